"""A user's candidate heads, and ranking them by a model alone."""

from collections.abc import Sequence

import numpy as np

from preptensor.attachment.data import NO_TAG, Candidates, Instance
from preptensor.errors import PreptensorError
from preptensor.model.model import Model


def make_instance(heads: Sequence[str], preposition: str, child: str) -> Instance:
    """A head is "word/V", "word/N", or a bare word, which is a verb if it is an inflected one or cannot be a noun."""
    from lemminflect import getAllLemmas

    words, are_verbs = [], []
    for head in [heads] if isinstance(heads, str) else heads:
        word, kind = (head[:-2], head[-1].upper()) if head[-2:].upper() in ("/V", "/N") else (head, "")
        lemmas = {} if kind else getAllLemmas(word.lower())
        inflected = set(lemmas.get("VERB", ())) - set(lemmas.get("NOUN", ()))
        words.append(word)
        are_verbs.append(kind == "V" or bool(inflected))
    if not (words and all(words) and preposition and child):
        raise PreptensorError("give at least one head, a preposition and a child, none of them empty")
    return Instance(words, are_verbs, [NO_TAG] * len(words), preposition, child)


def ranked(instance: Instance, scores: np.ndarray) -> list[tuple[str, float]]:
    probabilities = Candidates([instance]).softmax(scores).tolist()
    return sorted(zip(instance.heads, probabilities, strict=True), key=lambda pair: -pair[1])


def attach_by_model(model: Model, heads: Sequence[str], preposition: str, child: str) -> list[tuple[str, float]]:
    """Without labelled data: each head's share of how much more the phrase goes with it than with any word."""
    instance = make_instance(heads, preposition, child)
    return ranked(instance, np.array([model.affinity(head, preposition, child) for head in instance.heads]))
