"""Seeded inputs."""

import numpy as np

from preptensor.decomposition.tensor import SparseTensor, build_fibers
from preptensor.parsing.trees.tree import Tree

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


def random_tree(random, size, punctuation=True):
    """A tree of `size` words, with flat and nested phrases and unary chains."""
    if size == 1:
        tree = Tree(random.choice(["NN", "VBZ", "IN"]), word=random.choice(["a", "b", "c", "(", "é"]))
    else:
        cuts = sorted(random.sample(range(1, size), min(size - 1, random.choice([1, 1, 2, 3]))))
        children = [random_tree(random, b - a, punctuation) for a, b in zip([0, *cuts], [*cuts, size], strict=True)]
        if punctuation and random.random() < 0.2:
            children.insert(random.randrange(1, len(children)), Tree(",", word=","))
        tree = Tree(random.choice(["NP", "VP", "PP"]), children)
    while random.random() < 0.1:
        tree = Tree(random.choice(["NP", "S"]), [tree])
    return tree
