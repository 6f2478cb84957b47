"""The value that stands for a count in the tensor that is decomposed."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from preptensor.decomposition.tensor import Fibers, SparseTensor, row_blocks
from preptensor.errors import PreptensorError
from preptensor.jit import kernel
from preptensor.machine import in_threads

# Chosen on development data; docs/methods.md has the comparison.
_SMOOTHING = 0.85  # flattens the words' totals, which would give rare pairs the highest association
_SHIFT = 2.0
_COMMON_WORDS = 10_000
_DAMPING = 0.35  # without it the many rare words take most of the components
_BLOCKS = 64


class Triples(NamedTuple):
    """Some of the tensor's stored entries, as arrays of one length."""

    word1: np.ndarray  # ids
    word2: np.ndarray
    slice: np.ndarray  # a number in Counts.slice_names
    count: np.ndarray  # type: ignore[assignment]
    word1_total: np.ndarray  # the word's summed counts on its side of that slice
    word2_total: np.ndarray
    slice_total: np.ndarray


ValueFunction = Callable[[Triples], np.ndarray]


def slice_totals(tensor: SparseTensor) -> np.ndarray:
    """Each word's summed counts in each slice: (1, words, slices), or (2, ...) for word1 and word2 if ordered."""
    totals = np.zeros((len(tensor.indexes), *tensor.shape[1:]), np.float32)
    for index, total in zip(tensor.indexes, totals, strict=True):
        _add_up(index, total)
    return totals


def take_log(tensor: SparseTensor) -> None:
    """log(1 + X), in place."""
    for index in tensor.indexes:
        in_threads(lambda part: np.log1p(part, out=part), np.array_split(index.values, _BLOCKS))


def take_association(tensor: SparseTensor, totals: np.ndarray) -> None:
    """log(1 + X / 2E), in place, where E is the count expected if a slice's two words were independent.

    This is a smooth form of positive PMI. Rows and columns of rare words are then scaled down.
    """
    smoothed = totals.transpose(0, 2, 1).copy()
    sizes = smoothed.sum(axis=2, keepdims=True, dtype=np.float64)
    smoothed **= _SMOOTHING
    smoothed *= np.sqrt(_SHIFT * sizes) / np.maximum(smoothed.sum(axis=2, keepdims=True, dtype=np.float64), 1)
    _scale(tensor, np.reciprocal(smoothed, out=smoothed, where=smoothed > 0))
    take_log(tensor)
    words = totals.sum(axis=(0, 2))
    common = max(np.sort(words)[::-1][:_COMMON_WORDS][-1], 1)
    smoothed[:] = np.minimum(words / common, 1) ** _DAMPING
    _scale(tensor, smoothed)


def take_own(tensor: SparseTensor, totals: np.ndarray, function: ValueFunction) -> None:
    """A user's values, in place. In a symmetric tensor word1 is the smaller id, so that it stays symmetric."""
    sizes = totals[0].sum(axis=0, dtype=np.float64)
    for side, fibers in enumerate(tensor.indexes):
        for first, last in row_blocks(fibers, max(_BLOCKS, len(fibers.values) >> 20)):
            starts = fibers.starts[fibers.row_starts[first] : fibers.row_starts[last] + 1]
            own = slice(starts[0], starts[-1])
            rows = np.repeat(np.arange(first, last), np.diff(fibers.starts[fibers.row_starts[first : last + 1]]))
            k = np.repeat(fibers.slices[fibers.row_starts[first] : fibers.row_starts[last]], np.diff(starts))
            i, j = (fibers.columns[own], rows) if side else (rows, fibers.columns[own])
            i, j = (np.minimum(i, j), np.maximum(i, j)) if len(tensor.indexes) == 1 else (i, j)
            found = function(Triples(i, j, k, fibers.values[own].copy(), totals[0, i, k], totals[-1, j, k], sizes[k]))
            if np.shape(found) != k.shape or not np.isfinite(found).all():
                raise PreptensorError("the function for values must return one finite number for each triple")
            fibers.values[own] = found


def _scale(tensor: SparseTensor, scales: np.ndarray) -> None:
    """Multiply entry (i, j, k) by scales[0, k, i] * scales[-1, k, j]."""
    for side, index in enumerate(tensor.indexes):
        in_threads(partial(_scale_rows, index, scales[side], scales[-1 - side]), row_blocks(index, _BLOCKS))


@kernel
def _add_up(fibers: Fibers, totals: np.ndarray) -> None:
    for row in range(len(totals)):
        for fiber in range(fibers.row_starts[row], fibers.row_starts[row + 1]):
            total = 0.0
            for entry in range(fibers.starts[fiber], fibers.starts[fiber + 1]):
                total += fibers.values[np.uint64(entry)]
            totals[row, fibers.slices[fiber]] = total


@kernel
def _scale_rows(fibers: Fibers, of_rows: np.ndarray, of_columns: np.ndarray, block: tuple[int, int]) -> None:
    row_starts, slice_of, starts, columns, values = fibers
    for row in range(block[0], block[1]):
        for fiber in range(row_starts[row], row_starts[row + 1]):
            k = np.uint32(slice_of[fiber])
            for entry in range(starts[fiber], starts[fiber + 1]):
                values[np.uint64(entry)] *= of_rows[k, row] * of_columns[k, np.uint32(columns[np.uint64(entry)])]
