"""What the attachment and selection systems share."""
