"""Tokens as integers: a word is its id, from 0 up, and preposition k is FIRST_PREPOSITION - k."""

UNKNOWN, BOUNDARY, FIRST_PREPOSITION = -1, -2, -3

REACH = 4  # a stored context has this many tokens on each side of its preposition
CONTEXT_COLUMNS = (
    *(f"left{step}" for step in range(REACH, 0, -1)),
    "preposition",
    *(f"right{step}" for step in range(1, REACH + 1)),
)
PLACES = (*range(-REACH, 0), *range(1, REACH + 1))  # of a token, from its preposition

NEIGHBOURS = ("_next", "_second")  # in counts from parses: the slices of words that are one and two apart
