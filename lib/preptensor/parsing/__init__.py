"""The Collins (1996) parser, and a learned model for the same chart."""
