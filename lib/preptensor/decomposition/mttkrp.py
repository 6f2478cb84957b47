"""The sparse products of an ALS sweep (MTTKRP: matricised tensor times Khatri-Rao product).

With y = sum_j X[i, j, k] w_j for each fiber (i, k), the product for the first mode is row i = sum_k y * q_k.
The second mode is the same on the transposed slices, with u for w. The third is row k = sum_j y * w_j over the
second mode's own y, so those of the long fibers are kept, and a sweep passes over the entries about twice.

Fetching a factor's rows from the cache sets the speed, so they are held in half precision, and summed in
single. `dense.shorten` has rounded the factors to that many digits already, so nothing is lost here. Columns
are taken in panels as wide as the processor's registers.
"""

from functools import partial

import numpy as np

from preptensor import simd
from preptensor.decomposition import dense
from preptensor.decomposition.tensor import Fibers, SparseTensor, row_blocks
from preptensor.jit import inlined, kernel
from preptensor.machine import in_threads
from preptensor.simd import LANES, Width, load, multiply, multiply_add, prefetch, splat, store

_KEPT_BYTES_PER_ENTRY = 3
_SHORTEST_KEPT = 32  # a shorter fiber is quicker to sum again than to store and fetch
_BLOCKS = 64
_LOOK_AHEAD = 12
_HALF_EXPONENT = 15


class Products:
    """Buffers for one tensor and rank. The result of a call is overwritten by the next."""

    def __init__(self, tensor: SparseTensor, rank: int) -> None:
        self._tensor, self._rank = tensor, rank
        words, _, slices = tensor.shape
        panels = -(-rank // simd.register_floats())
        self._width = simd.width_of(-(-rank // panels))
        self._size = size = LANES * len(self._width)
        self._words = simd.aligned_zeros((panels, words, size + size % (2 * LANES)), simd.narrowest_dtype())
        self._unscale = np.ones(panels * size, np.float32)
        self._slices = simd.aligned_zeros((slices, panels * size))
        self._result = simd.aligned_zeros((words, panels * size))

        lengths = np.diff(tensor.by_column.starts)
        room = _KEPT_BYTES_PER_ENTRY * len(tensor.by_column.values) // (4 * panels * size)
        too_many = np.partition(lengths, -room - 1)[-room - 1] if room < len(lengths) else 0
        is_kept = lengths >= max(_SHORTEST_KEPT, too_many + 1)
        self._slots = np.where(is_kept, np.cumsum(is_kept) - 1, -1).astype(np.int32)
        self._no_slots = np.full(len(tensor.by_row.slices), -1, np.int32)
        self._kept = simd.aligned_zeros((panels, int(is_kept.sum()), size))
        self._kept_for: np.ndarray | None = None
        self._tasks = [
            [(panel, (*block, panel * size)) for panel in range(panels) for block in row_blocks(index, _BLOCKS)]
            for index in (tensor.by_row, tensor.by_column)
        ]

    def __call__(self, factors: list[np.ndarray], mode: int) -> np.ndarray:
        u, w, q = factors
        if mode == 2:
            if self._kept_for is not u:
                self(factors, 1)
            return self._for_slices(w)
        self._hold(u if mode else w)
        self._slices[:, : self._rank] = q * self._unscale[: self._rank]
        fibers, slots = (self._tensor.by_column, self._slots) if mode else (self._tensor.by_row, self._no_slots)

        def run(task: tuple[int, tuple[int, int, int]]) -> None:
            panel, block = task
            sums = (self._words[panel], slots, self._kept[panel])
            _word_rows(fibers, block, sums, self._slices, self._result, self._width)

        in_threads(run, self._tasks[mode])
        self._kept_for = u if mode else None
        return self._result[:, : self._rank]

    def _hold(self, factor: np.ndarray) -> None:
        """Fill the panels, each column scaled by a power of two into the range of half precision."""
        blocks = dense.blocks(factor)
        largest = np.max(in_threads(lambda rows: np.abs(factor[rows]).max(axis=0), blocks), axis=0)
        self._unscale[: self._rank] = np.ldexp(1.0, np.maximum(np.frexp(largest)[1], -100) - _HALF_EXPONENT)
        scale = 1 / self._unscale

        def fill(rows: slice) -> None:
            self._result[rows, : self._rank] = factor[rows]
            for number, panel in enumerate(self._words):
                _narrow(self._result[rows], scale, number * self._size, panel[rows], self._width)

        in_threads(fill, blocks)

    def _for_slices(self, w: np.ndarray) -> np.ndarray:
        in_threads(lambda rows: np.copyto(self._result[rows, : self._rank], w[rows]), dense.blocks(w))

        def run(task: tuple[int, tuple[int, int, int]]) -> np.ndarray:
            panel, block = task
            rows = simd.aligned_zeros(self._slices.shape)
            sums = (self._words[panel], self._slots, self._kept[panel])
            _slice_rows(self._tensor.by_column, block, sums, self._result, rows, self._width)
            return rows

        return (np.sum(in_threads(run, self._tasks[1]), 0, np.float64) * self._unscale)[:, : self._rank]


@kernel
def _narrow(source: np.ndarray, scale: np.ndarray, offset: int, panel: np.ndarray, width: Width) -> None:
    for row in range(len(source)):
        scaled = multiply(load(source, row * source.shape[1] + offset, width), load(scale, offset, width))
        store(panel, row * panel.shape[1], scaled)


@inlined
def _fiber_sum(
    columns: np.ndarray, values: np.ndarray, start: int, end: int, panel: np.ndarray, width: Width
) -> object:
    y = splat(0.0, width)
    for entry in range(start, end):
        ahead = columns[np.uint64(min(entry + _LOOK_AHEAD, len(columns) - 1))]
        prefetch(panel, ahead * panel.shape[1], width)
        row = load(panel, columns[np.uint64(entry)] * panel.shape[1], width)
        y = multiply_add(splat(values[np.uint64(entry)], width), row, y)
    return y


@kernel
def _word_rows(fibers: Fibers, block: tuple, sums: tuple, q: np.ndarray, result: np.ndarray, width: Width) -> None:
    row_starts, slice_of, starts, columns, values = fibers
    first, last, offset = block
    panel, slots, kept = sums
    for row in range(first, last):
        place = row * result.shape[1] + offset
        store(result, place, splat(0.0, width))
        for fiber in range(row_starts[row], row_starts[row + 1]):
            y = _fiber_sum(columns, values, starts[fiber], starts[fiber + 1], panel, width)
            if slots[fiber] >= 0:
                store(kept, slots[fiber] * kept.shape[1], y)
            q_row = load(q, slice_of[fiber] * q.shape[1] + offset, width)
            store(result, place, multiply_add(y, q_row, load(result, place, width)))


@kernel
def _slice_rows(fibers: Fibers, block: tuple, sums: tuple, w: np.ndarray, result: np.ndarray, width: Width) -> None:
    row_starts, slice_of, starts, columns, values = fibers
    first, last, offset = block
    panel, slots, kept = sums
    for row in range(first, last):
        for fiber in range(row_starts[row], row_starts[row + 1]):
            if slots[fiber] >= 0:
                y = load(kept, slots[fiber] * kept.shape[1], width)
            else:
                y = _fiber_sum(columns, values, starts[fiber], starts[fiber + 1], panel, width)
            place = slice_of[fiber] * result.shape[1] + offset
            w_row = load(w, row * w.shape[1] + offset, width)
            store(result, place, multiply_add(y, w_row, load(result, place, width)))


def sum_fibers(fibers: Fibers, factor: np.ndarray, starts: np.ndarray, members: np.ndarray | None = None) -> np.ndarray:
    """Row g is the sum of y over the fibers members[starts[g]:starts[g + 1]]; by default, all in their order."""
    groups = (starts, np.arange(len(fibers.slices)) if members is None else members)
    result = np.empty((len(starts) - 1, factor.shape[1]), np.float32)
    size = min(simd.padded(factor.shape[1]), simd.register_floats())
    panel = simd.aligned_zeros((len(factor), size))

    def add(columns: slice, rows: slice) -> None:
        sums = np.zeros((len(result[rows]), size), np.float32)
        _group_rows(fibers, groups, rows.start, panel, sums, simd.width_of(size))
        result[rows, columns] = sums[:, : result[rows, columns].shape[1]]

    for first in range(0, factor.shape[1], size):
        part = factor[:, first : first + size]
        panel[:, : part.shape[1]] = part
        in_threads(partial(add, slice(first, first + size)), dense.blocks(result, 512))
    return result


@kernel
def _group_rows(fibers: Fibers, groups: tuple, first: int, panel: np.ndarray, sums: np.ndarray, width: Width) -> None:
    _, _, starts, columns, values = fibers
    group_starts, members = groups
    for row in range(len(sums)):
        place = row * sums.shape[1]
        for fiber in members[group_starts[first + row] : group_starts[first + row + 1]]:
            y = _fiber_sum(columns, values, starts[fiber], starts[fiber + 1], panel, width)
            store(sums, place, multiply_add(splat(1.0, width), y, load(sums, place, width)))
