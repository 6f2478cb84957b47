"""How often each preposition occurs with given tokens at given places around it.

A table is one sorted int64 array. An item is a hash of the tokens, a preposition's number and their count, from
its high bits to its low ones, so it is built by one sort and read from disk without being loaded.
"""

from typing import NamedTuple

import numpy as np

from preptensor.counting.codes import REACH
from preptensor.machine import in_threads

_PREPOSITION_BITS, _COUNT_BITS = 10, 16
_LOW_BITS = _PREPOSITION_BITS + _COUNT_BITS
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_COUNT_STEPS = 2048  # counts are kept as logarithms, which is exact for small ones and leaves room for any


class Pattern(NamedTuple):
    places: tuple[tuple[int, ...], ...]  # relative to the preposition; the table pools these alternatives
    stemmed: bool = False
    min_count: int = 1
    skip_below: int = 0  # leave out contexts that have one of the first tokens, the most frequent, in these places


def _hashes(columns: list[np.ndarray]) -> np.ndarray:
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        mixed ^= mixed >> np.uint64(29)
        mixed += column.astype(np.uint64) + np.uint64(1)
        mixed *= _MIXER
    return (mixed >> np.uint64(_LOW_BITS + 1)).view(np.int64)


def build_tables(patterns: list[Pattern], contexts: np.ndarray, labels: np.ndarray, stems: np.ndarray) -> list:
    """`labels` numbers the preposition of each row of `contexts`."""

    def build(pattern: Pattern) -> np.ndarray:
        pieces = []
        for places in pattern.places:
            columns = [contexts[:, REACH + place] for place in places]
            kept = np.minimum.reduce(columns) >= pattern.skip_below if pattern.skip_below else slice(None)
            columns = [stems[column[kept]] if pattern.stemmed else column[kept] for column in columns]
            pieces.append(_hashes(columns) << _PREPOSITION_BITS | labels[kept])
        keys = np.concatenate(pieces)
        del pieces
        keys.sort()
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        counts = np.diff(starts, append=len(keys))
        common = counts >= pattern.min_count
        steps = np.rint(np.log2(counts[common], dtype=np.float32) * _COUNT_STEPS).astype(np.int64)
        return keys[starts[common]] << _COUNT_BITS | steps

    return in_threads(build, patterns)


def look_up(table: np.ndarray, columns: list[np.ndarray], prepositions: int) -> np.ndarray:
    """For each row of tokens (stemmed, if the pattern is), the count of every preposition."""
    hashes, rows = np.unique(_hashes(columns), return_inverse=True)
    starts = np.searchsorted(table, hashes << _LOW_BITS)
    sizes = np.searchsorted(table, hashes << _LOW_BITS | (1 << _LOW_BITS) - 1, "right") - starts
    items = table[np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)]
    counts = np.zeros((len(hashes), prepositions), np.float32)
    labels = items >> _COUNT_BITS & (1 << _PREPOSITION_BITS) - 1
    counts[np.repeat(np.arange(len(hashes)), sizes), labels] = np.rint(2 ** (items % (1 << _COUNT_BITS) / _COUNT_STEPS))
    return counts[rows]
