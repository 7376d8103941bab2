"""Draws the inputs of a user's operator, runs its reference, and judges outputs."""
