"""Prepositional phrase attachment (section 5 of the paper)."""
