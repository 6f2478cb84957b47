"""From text to COUNTS, and reading COUNTS back."""
