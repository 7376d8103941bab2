"""The part of opgauge that runs under the user's Python."""
