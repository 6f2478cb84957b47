"""The tensor's score for each (head, preposition, child) that a sentence allows."""

import numpy as np

from preptensor.errors import PreptensorError
from preptensor.model.model import Model
from preptensor.parsing.items import CLASS, PREPOSITION, TENSOR_ROW

# Of the head's PMI with the preposition, and of the fitted triple. Chosen on development data, for each model's units.
WEIGHTS = {True: (0.4, 0.35), False: (1.0, 0.3)}


def check_tensor(model: Model) -> None:
    if model.factors is None:
        raise PreptensorError(f"{model.path} holds plain vectors; the parser needs the output of decompose")


def tensor_scores(model: Model, words: list[str], tokens: np.ndarray, learned: bool) -> np.ndarray:
    """[row, head, child], where `tokens` gets the row of each preposition that the model has. Unknown words score 0."""
    assert model.factors
    slices = np.array([model.slices.find(word.lower()) for word in words])
    places = np.flatnonzero((tokens[: len(words), CLASS] == PREPOSITION) & (slices >= 0))
    tokens[places, TENSOR_ROW] = np.arange(len(places))
    ids = np.array([model.words.find(word.lower()) for word in words])
    known = (ids >= 0) & (ids < len(model.factors.u))
    ids[~known] = 0
    with_preposition, with_child = model.affinities(ids, slices[places], ids)
    # Only the choice among heads is the tensor's to make, not whether there is a phrase at all.
    with_preposition -= (with_preposition * known).sum(axis=1, keepdims=True) / max(1, known.sum())
    pair, triple = WEIGHTS[learned]
    scores = (pair * with_preposition[:, :, None] + triple * with_child * known) * known[:, None]
    return np.ascontiguousarray(scores, np.float32)
