"""Phrase-structure trees, treebanks, and the dependencies that head rules find in them."""
