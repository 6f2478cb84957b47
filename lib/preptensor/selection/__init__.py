"""Preposition selection: finding and correcting wrong prepositions (section 4 of the paper)."""
