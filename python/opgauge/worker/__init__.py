"""Hosts one Python implementation for the coordinator."""
