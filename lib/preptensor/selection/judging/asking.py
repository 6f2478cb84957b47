"""Putting the questions about some places to the judge."""

from collections.abc import Sequence

import numpy as np

from preptensor.selection.judging.judge import Judge, Pieces
from preptensor.selection.judging.passages import QUESTION_PIECES, Place
from preptensor.selection.judging.verdicts import Cases

_NEIGHBOUR_PIECES = 14


def ask(
    judge: Judge, places: Sequence[Place], doubts: np.ndarray, deletable: np.ndarray, size: int = QUESTION_PIECES
) -> Cases:
    """Which preposition belongs at each place, and for the `deletable` ones, whether its neighbours need it."""
    guesses = judge.guess([place.question(judge.mask, size) for place in places])
    asked = [
        pair for number in np.flatnonzero(deletable).tolist() for pair in _about_neighbours(places[number], judge.mask)
    ]
    neighbours = np.full((len(places), 4), np.nan)
    neighbours[deletable] = judge.expect([pair[0] for pair in asked], [pair[1] for pair in asked]).reshape(-1, 4)
    written = np.array([place.written for place in places], int)
    return Cases(written, guesses, doubts, neighbours, odds_factors=np.ones(len(places)))


def _about_neighbours(place: Place, mask: int) -> list[tuple[Pieces, int]]:
    """Questions with their answers: the word before, with the preposition and without; then the word after."""
    (start, end), whole = place.piece_range(), place.passage.pieces
    closed_up = whole[:start] + whole[end:] or whole
    before = place.passage.starts[max(0, place.position - 1)]
    asked = []
    for pieces, hidden in ((whole, before), (closed_up, before), (whole, end), (closed_up, start)):
        hidden = min(hidden, len(pieces) - 1)
        first = max(0, min(start - _NEIGHBOUR_PIECES // 2, len(pieces) - _NEIGHBOUR_PIECES))
        masked = (*pieces[:hidden], mask, *pieces[hidden + 1 :])
        asked.append((masked[first : first + _NEIGHBOUR_PIECES], pieces[hidden]))
    return asked
