"""Small operations on rows of vectors."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows of length 1. A zero row stays zero."""
    return vectors / np.maximum(np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None], 1e-30)


def cosines(vectors: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """The cosine of each row with `vector`, without a copy of the rows."""
    return vectors @ unit(vector) / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-30)


def triple_similarity(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """<a, b, c> over the product of the three 3-norms (section 4 of the paper), along the last axis."""
    norms = [np.cbrt(np.einsum("...i,...i,...i", abs(x), x, x)) for x in (a, b, c)]
    return np.einsum("...i,...i,...i", a, b, c) / np.maximum(norms[0] * norms[1] * norms[2], 1e-30)


def best(scores: np.ndarray, n: int) -> np.ndarray:
    """Where the `n` highest finite scores are, highest first."""
    order = np.argsort(-scores, kind="stable")[: max(n, 0)]
    return order[np.isfinite(scores[order])]
