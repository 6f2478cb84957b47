"""The tensor's hints to the chart: a score for each (head, preposition, child) that a sentence allows."""

from typing import NamedTuple

import numpy as np

from preptensor.errors import PreptensorError
from preptensor.model import phrases
from preptensor.model.model import Model
from preptensor.model.phrases import PhraseModel
from preptensor.parsing.chart.sentence import CLASS, NOUN, OTHER, PADDING, PHRASE_HINTS, PREPOSITION, VERB


class TensorWeights(NamedTuple):
    pair: float  # of the head's PMI with the preposition
    triple: float  # of the fitted entry
    odds: float  # of a head's log odds by a model that was fitted by likelihood


# Chosen on development data, for each model's units.
FOR_PERCEPTRON, FOR_COLLINS = TensorWeights(0.4, 0.35, 1.6), TensorWeights(1.0, 0.3, 2.0)
_HEAD_REACH, _CHILD_REACH = 25, 6  # in words, from the preposition


def check_tensor(model: Model) -> None:
    if model.factors is None:
        raise PreptensorError(f"{model.path} holds plain vectors; the parser needs the output of decompose")


def phrase_hints(
    model: Model, weights: TensorWeights, sentences: list[list[str]], rows: np.ndarray, row_starts: np.ndarray
) -> np.ndarray:
    """Hints.phrases. Each preposition that the model has gets its place there in `rows`."""
    if model.phrase_model:
        return _by_likelihood(model.phrase_model, weights.odds, sentences, rows, row_starts)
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


def _by_likelihood(
    model: PhraseModel, weight: float, sentences: list[list[str]], rows: np.ndarray, row_starts: np.ndarray
) -> np.ndarray:
    """Each noun or verb before a preposition, with each word soon after it, gets its log odds less the others' mean."""
    words = [word for sentence in sentences for word in [*sentence, *[""] * PADDING]]  # one for each row
    sentence_of = np.repeat(np.arange(len(sentences)), np.diff(row_starts))
    kinds, first, length = rows[:, CLASS], row_starts[sentence_of], np.diff(row_starts)[sentence_of] - PADDING
    places = np.flatnonzero(kinds == PREPOSITION)
    slices = np.array([model.slices.find(words[place]) for place in places], int)
    places, slices = places[slices >= 0], slices[slices >= 0]
    sizes = length[places] ** 2
    rows[places, PHRASE_HINTS] = np.cumsum(sizes) - sizes

    def near(offsets: np.ndarray, wanted: list[int]) -> tuple[np.ndarray, np.ndarray]:
        others = np.clip(places[:, None] + offsets, 0, len(rows) - 1)
        is_inside = (others == places[:, None] + offsets) & (sentence_of[others] == sentence_of[places, None])
        return others, is_inside & np.isin(kinds[others], wanted)

    (heads, is_head), (children, is_child) = (
        near(np.arange(-_HEAD_REACH, 0), [NOUN, VERB]),
        near(np.arange(1, _CHILD_REACH + 1), [NOUN, VERB, OTHER]),
    )
    phrase, child_number, head_number = np.nonzero(is_child[:, :, None] & is_head[:, None, :])
    head, child, place = heads[phrase, head_number], children[phrase, child_number], places[phrase]
    roles = np.where(kinds[head] == NOUN, phrases.NOUN, np.where(head + 1 == place, phrases.VERB, phrases.TRANSITIVE))
    ids = model.ids(words)
    scores = model.evidence(ids[head], roles, slices[phrase], ids[child]).weighed(phrases.ATTACHING)
    rivals = np.unique(phrase * _CHILD_REACH + child_number, return_inverse=True)[1]
    scores -= (np.bincount(rivals, scores) / np.bincount(rivals))[rivals]
    hints = np.zeros(sizes.sum(), np.float32)
    hints[rows[place, PHRASE_HINTS] + (head - first[place]) * length[place] + child - first[place]] = weight * scores
    return hints
