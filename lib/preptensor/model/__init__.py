"""Storing, querying and exporting a MODEL."""
