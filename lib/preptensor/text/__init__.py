"""The one place where text becomes tokens."""
