"""Seeded inputs."""

import numpy as np

from preptensor.decomposition.tensor import SparseTensor, build_fibers

WORDS = [f"w{n}" for n in range(150)] + [
    "<unk>",
    "_none",
    "null",
    "NaN",
    "Éa",
    "éa",
    "z",
    "日本",
    "𝒳",
    "İ",
    "ΟΔΟΣ",
]
PREPOSITIONS = ["of", "in", "To", "with", "beneath"]


def generate_sentences(number, seed):
    random = np.random.default_rng(seed)
    words = random.permutation(WORDS).tolist()
    weights = 1 / np.arange(1, len(words) + 1)
    tokens = [*words, *PREPOSITIONS, None]
    weights = np.array([*(0.75 * weights / weights.sum()), 0.08, 0.06, 0.04, 0.015, 0.005, 0.05])
    return [
        [tokens[n] or f"rare{random.integers(10**6)}" for n in random.choice(len(tokens), length, p=weights)]
        for length in random.integers(0, 25, number)
    ]


def write_sentences(path, sentences):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(" ".join(sentence) + "\n" for sentence in sentences), encoding="utf-8")
    return path


def sparse_from_dense(dense):
    def read(k):
        rows, columns = np.nonzero(dense[:, :, k])
        yield rows.astype(np.int32), columns.astype(np.int32), dense[rows, columns, k]

    by_row, by_column = (build_fibers(read, dense.shape, upright, not upright) for upright in (True, False))
    return SparseTensor(dense.shape, by_row, by_column)
