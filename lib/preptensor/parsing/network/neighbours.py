"""Word vectors that follow syntax: the main axes of how often each common token stands one or two places away."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from preptensor.errors import PreptensorError
from preptensor.jit import kernel
from preptensor.parsing.network.words import key_of
from preptensor.parsing.tokens import Tokens

SIZE = 48
_WORDS, _NEIGHBOURS, _LEAST = 50_000, 500, 5
_MOST_TOKENS = 100_000_000
_OFFSETS = (-2, -1, 1, 2)


def neighbour_vectors(texts: Iterable[Tokens]) -> tuple[list[str], np.ndarray]:
    """The keys of the commonest words, after one for all others, and a vector for each. Components have size 1."""
    numbers: dict[str, int] = {"": 0}  # the end of a sentence
    keys, pieces, capitals = {}, [], Counter[int]()
    for tokens in texts:
        for word in tokens.words:
            if word not in keys:
                keys[word] = numbers.setdefault(key_of(word), len(numbers))
        own = np.array([keys[word] for word in tokens.words], np.int32)
        pieces.append(np.insert(own[tokens.indices], tokens.starts[1:], 0))
        inside = np.bincount(np.delete(tokens.indices, tokens.starts[:-1]), minlength=len(own))
        for word, number, count in zip(tokens.words, own.tolist(), inside.tolist(), strict=True):
            if word[:1].isupper():
                capitals[number] += count
        if sum(map(len, pieces)) > _MOST_TOKENS:
            break
    text = np.concatenate([np.zeros(1, np.int32), *pieces])
    frequency = np.bincount(text, minlength=len(numbers))
    frequency[0] = len(text)
    kept = np.argsort(-frequency, kind="stable")[: min(_WORDS, np.count_nonzero(frequency >= _LEAST))]
    if len(kept) < SIZE:
        raise PreptensorError(f"the text has too few words that occur {_LEAST} times to learn from")
    ranks = np.full(len(numbers), len(kept), np.int32)
    ranks[kept] = np.arange(len(kept))
    counts = np.zeros((len(kept), len(_OFFSETS), _NEIGHBOURS), np.float32)
    _count(ranks[text], counts)

    vectors = _main_axes(counts.reshape(len(kept), -1), SIZE - 1)
    capitalised = np.array([capitals[number] for number in kept.tolist()]) / frequency[kept]
    vectors = np.column_stack([vectors, 3 * capitalised - 1.5]).astype(np.float32)
    vectors[0] = 0
    spelt = list(numbers)
    return [spelt[number] for number in kept], vectors


@kernel
def _count(text: np.ndarray, counts: np.ndarray) -> None:
    for position in range(2, len(text) - 2):
        if text[position] < len(counts):
            for number, offset in enumerate(_OFFSETS):
                neighbour = text[position + offset]
                is_beyond = abs(offset) == 2 and text[position + offset // 2] == 0
                if neighbour < _NEIGHBOURS and not is_beyond:
                    counts[text[position], number, neighbour] += 1


def _main_axes(counts: np.ndarray, size: int) -> np.ndarray:
    """Of the square roots of each word's shares, with rare neighbours raised. `counts` is overwritten."""
    counts /= np.sqrt(counts.sum(axis=0) + 1)
    counts /= counts.sum(axis=1, keepdims=True) + 1e-9
    roots = np.sqrt(counts, out=counts)
    common = roots[: len(roots) // 4 + size]
    roots -= common.mean(axis=0)
    variances, axes = np.linalg.eigh(common.T @ common)
    vectors = roots @ (axes[:, -size:] * np.maximum(variances[-size:], 1e-9) ** -0.3)
    return vectors / np.maximum(np.sqrt(np.mean(vectors**2, axis=1, keepdims=True)), 1e-9)
