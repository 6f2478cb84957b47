"""From a MODEL to a REPORT."""
