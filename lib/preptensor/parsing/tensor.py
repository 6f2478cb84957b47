"""The tensor's hints to the chart: a score for each (head, preposition, child) that a sentence allows."""

from typing import NamedTuple

import numpy as np

from preptensor.errors import PreptensorError
from preptensor.model.model import Model
from preptensor.parsing.chart.sentence import CLASS, PHRASE_HINTS, PREPOSITION


class TensorWeights(NamedTuple):
    pair: float  # of the head's PMI with the preposition
    triple: float  # of the fitted entry


# Chosen on development data, for each model's units.
FOR_PERCEPTRON, FOR_COLLINS = TensorWeights(0.4, 0.35), TensorWeights(1.0, 0.3)


def check_tensor(model: Model) -> None:
    if model.factors is None:
        raise PreptensorError(f"{model.path} holds plain vectors; the parser needs the output of decompose")


def phrase_hints(
    model: Model, weights: TensorWeights, sentences: list[list[str]], rows: np.ndarray, row_starts: np.ndarray
) -> np.ndarray:
    """Hints.phrases. Each preposition that the model has gets its place there in `rows`."""
    pieces, filled = [np.zeros(0, np.float32)], 0
    for words, first in zip(sentences, row_starts[:-1], strict=True):
        own = rows[first : first + len(words)]
        slices = np.array([model.slices.find(word.lower()) for word in words], int)
        if len(places := np.flatnonzero((own[:, CLASS] == PREPOSITION) & (slices >= 0))):
            own[places, PHRASE_HINTS] = filled + np.arange(len(places)) * len(words) ** 2
            pieces.append(_scores(model, weights, words, slices[places]).ravel())
            filled += len(pieces[-1])
    return np.concatenate(pieces, dtype=np.float32)


def _scores(model: Model, weights: TensorWeights, words: list[str], slices: np.ndarray) -> np.ndarray:
    """[preposition, head, child]. Unknown words score 0."""
    assert model.factors
    ids = np.array([model.words.find(word.lower()) for word in words])
    known = (ids >= 0) & (ids < len(model.factors.u))
    ids[~known] = 0
    with_preposition, with_child = model.affinities(ids, slices, ids)
    # Only the choice among heads is the tensor's to make, not whether there is a phrase at all.
    with_preposition -= (with_preposition * known).sum(axis=1, keepdims=True) / max(1, known.sum())
    return (weights.pair * with_preposition[:, :, None] + weights.triple * with_child * known) * known[:, None]
