"""From the user's files to pieces of plain text."""
