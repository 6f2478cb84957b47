"""The model of Collins (1996)."""
