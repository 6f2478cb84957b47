"""From COUNTS to a MODEL."""
