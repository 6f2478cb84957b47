"""Asking a corpus about a word: profiles, concordances and contrasts."""
