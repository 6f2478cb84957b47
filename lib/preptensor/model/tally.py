"""Counts of each preposition with a word or a pair of words, which are looked up without being loaded."""

from typing import NamedTuple

import numpy as np

_BITS = 10  # of a preposition's number


class Tally(NamedTuple):
    keys: np.ndarray  # sorted: what is counted, then the preposition's number
    counts: np.ndarray

    @classmethod
    def of(cls, things: np.ndarray, prepositions: np.ndarray, counts: np.ndarray) -> "Tally":
        keys = things.astype(np.int64) << _BITS | prepositions
        order = np.argsort(keys)
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        sums = np.add.reduceat(counts[order], starts) if len(keys) else counts
        return cls(keys[order[starts]], sums.astype(np.float32))

    def entries(self) -> tuple[np.ndarray, np.ndarray]:
        """The thing and the preposition of each count."""
        return self.keys >> _BITS, self.keys & (1 << _BITS) - 1

    def get(self, things: np.ndarray, prepositions: np.ndarray | int) -> np.ndarray:
        """A negative thing has no counts."""
        wanted = things.astype(np.int64) << _BITS | prepositions
        if not len(self.keys):
            return np.zeros(len(wanted), np.float32)
        places = np.minimum(np.searchsorted(self.keys, wanted), len(self.keys) - 1)
        return np.where(self.keys[places] == wanted, self.counts[places], 0)

    def rows(self, things: np.ndarray, size: int) -> np.ndarray:
        """For each thing, the counts of all `size` prepositions."""
        firsts = np.searchsorted(self.keys, things.astype(np.int64) << _BITS)
        sizes = np.searchsorted(self.keys, things.astype(np.int64) + 1 << _BITS) - firsts
        places = np.arange(sizes.sum()) + np.repeat(firsts - np.cumsum(sizes) + sizes, sizes)
        rows = np.zeros((len(things), size), np.float32)
        rows[np.repeat(np.arange(len(things)), sizes), self.keys[places] & (1 << _BITS) - 1] = self.counts[places]
        return rows
