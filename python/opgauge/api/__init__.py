"""The Python front door. It builds a command line, runs the program and wraps its JSON."""
