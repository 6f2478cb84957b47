"""Reading and querying a MODEL, without Spark."""

from functools import cached_property
from typing import Any

import numpy as np

from preptensor.model.store import VECTORS, VOCABULARY, read_factors
from preptensor.storage.files import PathLike
from preptensor.storage.folder import Finished
from preptensor.text.words import Lexicon


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows of length 1. A zero row stays zero."""
    return vectors / np.maximum(np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None], 1e-30)


class Model:
    def __init__(self, path: PathLike) -> None:
        folder = Finished(path, "model")
        self.path, self.manifest = folder.path, folder.manifest
        words = folder.read_table(VOCABULARY, ["word"])["word"].to_pylist()
        self.words = Lexicon(words, self.manifest["tokenized"], "the model's vocabulary")
        self.prepositions: list[str] = self.manifest["prepositions"]
        self.vectors = folder.read_array(VECTORS)
        self.factors = read_factors(folder)

    def vector(self, word: str) -> np.ndarray:
        return self.vectors[self.words.index(word)].copy()

    @cached_property
    def _preposition_ids(self) -> np.ndarray:
        return np.array([self.words.index(word) for word in self.prepositions])

    def similar(self, word: str, n: int = 10) -> list[tuple[str, float]]:
        """The nearest words by cosine; for a preposition, the nearest prepositions."""
        index = self.words.index(word)
        is_preposition = np.isin(np.arange(len(self.words)), self._preposition_ids)
        ids = np.flatnonzero(is_preposition == is_preposition[index])
        scores = unit(self.vectors[ids]) @ unit(self.vectors[index])
        return [(self.words[ids[i]], float(scores[i])) for i in np.argsort(-scores)[: n + 1] if ids[i] != index][:n]

    def to_cp_tensor(self) -> Any:
        from tensorly.cp_tensor import CPTensor

        assert self.factors
        return CPTensor((self.factors.weights, list(self.factors[:3])))
