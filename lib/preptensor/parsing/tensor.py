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
FOR_PERCEPTRON, FOR_COLLINS = TensorWeights(0.4, 0.35, 4.0), TensorWeights(1.0, 0.3, 5.0)
# Learnt on GUM's and CRAFT's training trees, by a logistic model that also had the parser's own opinion of each head.
_OF_HEADS = {"rate": 0.17, "child_role": 0.16, "association": 0.1, "naming": 0.19, "seen": 0.12}
_OF_ADJECTIVES = {"naming": 0.42}
_HEAD_REACH, _CHILD_REACH = 25, 6  # in words, from the preposition


def check_tensor(model: Model) -> None:
    if model.factors is None:
        raise PreptensorError(f"{model.path} holds plain vectors; the parser needs the output of decompose")


class Sentences(NamedTuple):
    words: list[list[str]]
    rows: np.ndarray  # as the chart has them
    row_starts: np.ndarray
    is_adjective: np.ndarray  # for each row


def phrase_hints(model: Model, weights: TensorWeights, sentences: Sentences) -> np.ndarray:
    """Hints.phrases. Each preposition that the model has gets its place there in the sentences' rows."""
    if model.phrase_model:
        return _by_likelihood(model.phrase_model, weights.odds, sentences)
    pieces, filled, rows = [np.zeros(0, np.float32)], 0, sentences.rows
    for words, first in zip(sentences.words, sentences.row_starts[:-1], strict=True):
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


def _by_likelihood(model: PhraseModel, weight: float, sentences: Sentences) -> np.ndarray:
    """Each noun, verb or adjective before a preposition gets a score with each word soon after it."""
    rows, row_starts = sentences.rows, sentences.row_starts
    words = [word for sentence in sentences.words for word in [*sentence, *[""] * PADDING]]  # one for each row
    sentence_of = np.repeat(np.arange(len(sentences.words)), np.diff(row_starts))
    kinds, first, length = rows[:, CLASS], row_starts[sentence_of], np.diff(row_starts)[sentence_of] - PADDING
    places = np.flatnonzero(kinds == PREPOSITION)
    slices = np.array([model.slices.find(words[place]) for place in places], int)
    places, slices = places[slices >= 0], slices[slices >= 0]
    sizes = length[places] ** 2
    rows[places, PHRASE_HINTS] = np.cumsum(sizes) - sizes

    def near(offsets: np.ndarray, is_wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        others = np.clip(places[:, None] + offsets, 0, len(rows) - 1)
        is_inside = (others == places[:, None] + offsets) & (sentence_of[others] == sentence_of[places, None])
        return others, is_inside & is_wanted[others]

    heads, is_head = near(np.arange(-_HEAD_REACH, 0), np.isin(kinds, [NOUN, VERB]) | sentences.is_adjective)
    children, is_child = near(np.arange(1, _CHILD_REACH + 1), np.isin(kinds, [NOUN, VERB, OTHER]))
    phrase, child_number, head_number = np.nonzero(is_child[:, :, None] & is_head[:, None, :])
    head, child, place = heads[phrase, head_number], children[phrase, child_number], places[phrase]
    has_object = kinds[head + 1] != PREPOSITION
    roles = np.where(kinds[head] == VERB, np.where(has_object, phrases.TRANSITIVE, phrases.VERB), phrases.NOUN)
    ids = model.ids(words)
    evidence = model.beyond_chance(model.evidence(ids[head], roles, slices[phrase], ids[child]), slices[phrase])
    scores = np.where(sentences.is_adjective[head], evidence.weighed(_OF_ADJECTIVES), evidence.weighed(_OF_HEADS))
    # Only the choice among heads is the model's to make, not whether there is a phrase at all.
    rivals = np.unique(phrase * _CHILD_REACH + child_number, return_inverse=True)[1]
    scores -= (np.bincount(rivals, scores) / np.bincount(rivals))[rivals]
    hints = np.zeros(sizes.sum(), np.float32)
    hints[rows[place, PHRASE_HINTS] + (head - first[place]) * length[place] + child - first[place]] = weight * scores
    return hints
