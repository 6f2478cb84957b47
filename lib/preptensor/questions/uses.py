"""The main uses of a preposition: its phrases, grouped by the model's vectors of their two words."""

import numpy as np

from preptensor.model.model import Model
from preptensor.model.vectors import best, unit
from preptensor.questions.answer import Row
from preptensor.questions.index import PhraseIndex
from preptensor.questions.tables import PhraseRows

_USES, _FEWEST_PAIRS_PER_USE = 10, 5
_PAIRS = 3000  # the commonest are grouped
_HEAD_WEIGHT = 0.9  # beside the child's 1
_STARTS, _STEPS = 4, 10
_NAMING_WORDS, _EXAMPLES = 3, 4
_NAMING_SHARE = 0.15  # of the first naming word's weight, at least


def phrase_text(index: PhraseIndex, preposition: int, head: int, child: int) -> str:
    return f"{index.label(head)} {index.prepositions[preposition]} {index.label(child)}"


def find_uses(index: PhraseIndex, model: Model, preposition: int, phrases: PhraseRows) -> list[Row]:
    """A use's count and share are of the phrases that were grouped."""
    pairs, counts = _commonest_pairs(index, phrases)
    in_model = index.words.translation(model.words)[pairs]
    is_known = (in_model >= 0).all(axis=1)
    pairs, counts, in_model = pairs[is_known], counts[is_known], in_model[is_known]
    if not len(pairs):
        return []
    heads, children = (unit(model.vectors[ids]) for ids in in_model.T)
    points = np.hstack([_HEAD_WEIGHT * heads, children])
    points = unit(points - points.mean(axis=0))
    # A word with very many pairs, such as "years" after "over", would take several groups.
    weights = np.sqrt(counts / np.bincount(pairs[:, 0])[pairs[:, 0]] ** 0.5 / np.bincount(pairs[:, 1])[pairs[:, 1]])
    groups, closeness = _cluster(points, weights, max(1, min(_USES, len(pairs) // _FEWEST_PAIRS_PER_USE)))

    uses = []
    for group in np.unique(groups):
        own = np.flatnonzero(groups == group)
        own = own[np.argsort(-closeness[own] * np.log1p(counts[own]), kind="stable")]
        names = [_naming_words(index, words, closeness[own] * np.sqrt(counts[own])) for words in pairs[own].T]
        count = int(counts[own].sum())
        examples = [phrase_text(index, preposition, *pair) for pair in _varied(pairs[own])]
        uses.append(
            {"word": " ... ".join(names), "count": count, "share": count / int(counts.sum()), "examples": examples}
        )
    return sorted(uses, key=lambda use: -use["count"])


def _commonest_pairs(index: PhraseIndex, phrases: PhraseRows) -> tuple[np.ndarray, np.ndarray]:
    heads, children, size = index.shown_as[phrases.word], index.shown_as[phrases.partner], len(index.words)
    is_shown = (heads >= 0) & (children >= 0)
    keys, numbers = np.unique((heads.astype(np.int64) * size + children)[is_shown], return_inverse=True)
    counts = np.bincount(numbers, phrases.count[is_shown])
    chosen = np.argsort(-counts, kind="stable")[:_PAIRS]
    return np.column_stack(np.divmod(keys[chosen], size)), counts[chosen]


def _cluster(points: np.ndarray, weights: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """k-means by cosine: each point's group, and its cosine with the group. Importing SciPy's would take longer."""
    random, tried = np.random.default_rng(0), []
    for _ in range(_STARTS):
        centres = points[random.choice(len(points), size, replace=False, p=weights / weights.sum())]
        for _ in range(_STEPS):
            cosines = points @ centres.T
            membership = cosines.argmax(axis=1) == np.arange(size)[:, None]
            centres = unit((membership * weights).astype(np.float32) @ points)
        tried.append((cosines.argmax(axis=1), cosines.max(axis=1)))
    return max(tried, key=lambda one: weights @ one[1])


def _naming_words(index: PhraseIndex, words: np.ndarray, weights: np.ndarray) -> str:
    distinct, numbers = np.unique(words, return_inverse=True)
    sums = np.bincount(numbers, weights.clip(0))
    heaviest = best(np.where(sums >= _NAMING_SHARE * sums.max(), sums, -np.inf), _NAMING_WORDS)
    return "/".join(map(index.label, distinct[heaviest]))


def _varied(pairs: np.ndarray) -> list[list[int]]:
    """The first few, with no head twice and no child more than twice."""
    chosen: list[list[int]] = []
    for head, child in pairs.tolist():
        is_new = all(head != other for other, _ in chosen) and sum(child == other for _, other in chosen) < 2
        if is_new and len(chosen) < _EXAMPLES:
            chosen.append([head, child])
    return chosen
