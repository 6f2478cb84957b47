"""Sorted runs of (key, count): packed for the shuffle, and merged after it."""

from collections.abc import Iterable

import numpy as np

from preptensor.jit import inlined, kernel

Run = tuple[np.ndarray, np.ndarray]


def pack(keys: np.ndarray, counts: np.ndarray | None = None) -> bytes:
    """Sorted keys with repeats, as varints: each gap to the last key, then its count if that is above 1."""
    packed = np.empty((10 if counts is None else 20) * len(keys), np.uint8)
    return packed[: _pack(keys, counts, packed)].tobytes()


def merge(packed_runs: Iterable[bytes]) -> Run:
    """The distinct keys in order, with their summed counts. Memory follows the result, not the input."""
    stack: list[Run] = []
    for packed in packed_runs:
        run = _unpack(np.frombuffer(packed, np.uint8))
        while stack and len(stack[-1][0]) < 1.5 * len(run[0]):
            run = _merged(stack.pop(), run)
        stack.append(run)
    run = stack.pop() if stack else (np.empty(0, np.int64), np.empty(0, np.int64))
    while stack:
        run = _merged(stack.pop(), run)
    return run


@inlined
def _put(packed: np.ndarray, size: int, value: int) -> int:
    while value >= 0x80:
        packed[np.uint64(size)] = value & 0x7F | 0x80
        value >>= 7
        size += 1
    packed[np.uint64(size)] = value
    return size + 1


@inlined
def _get(packed: np.ndarray, position: int) -> tuple:
    value = shift = 0
    while packed[np.uint64(position)] >= 0x80:
        value |= (packed[np.uint64(position)] & 0x7F) << shift
        shift += 7
        position += 1
    return value | np.int64(packed[np.uint64(position)]) << shift, position + 1


@kernel
def _pack(keys: np.ndarray, counts: np.ndarray | None, packed: np.ndarray) -> int:
    size = previous = start = 0
    while start < len(keys):
        key, end = keys[np.uint64(start)], start + 1
        while end < len(keys) and keys[np.uint64(end)] == key:
            end += 1
        count = end - start if counts is None else counts[start:end].sum()
        size = _put(packed, size, (key - previous) << 1 | (count > 1))
        if count > 1:
            size = _put(packed, size, count)
        previous, start = key, end
    return size


def _unpack(packed: np.ndarray) -> Run:
    keys, counts = np.empty((2, len(packed)), np.int64)
    size = _unpack_into(packed, keys, counts)
    return keys[:size], counts[:size]


@kernel
def _unpack_into(packed: np.ndarray, keys: np.ndarray, counts: np.ndarray) -> int:
    position = size = key = 0
    while position < len(packed):
        value, position = _get(packed, position)
        key += value >> 1
        count = 1
        if value & 1:
            count, position = _get(packed, position)
        keys[np.uint64(size)], counts[np.uint64(size)] = key, count
        size += 1
    return size


def _merged(first: Run, second: Run) -> Run:
    keys, counts = np.empty((2, len(first[0]) + len(second[0])), np.int64)
    size = _merge_into(first, second, keys, counts)
    return keys[:size], counts[:size]


@kernel
def _merge_into(first: Run, second: Run, keys: np.ndarray, counts: np.ndarray) -> int:
    (keys_a, counts_a), (keys_b, counts_b) = first, second
    a = b = size = 0
    while a < len(keys_a) and b < len(keys_b):
        key_a, key_b = keys_a[np.uint64(a)], keys_b[np.uint64(b)]
        take_a, take_b = key_a <= key_b, key_b <= key_a
        keys[np.uint64(size)] = min(key_a, key_b)
        counts[np.uint64(size)] = take_a * counts_a[np.uint64(a)] + take_b * counts_b[np.uint64(b)]
        a, b, size = a + take_a, b + take_b, size + 1
    for rest_keys, rest_counts, start in ((keys_a, counts_a, a), (keys_b, counts_b, b)):
        for position in range(start, len(rest_keys)):
            keys[size], counts[size] = rest_keys[position], rest_counts[position]
            size += 1
    return size
