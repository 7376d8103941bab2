"""Templates and chart files."""
