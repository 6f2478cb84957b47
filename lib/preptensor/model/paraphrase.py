"""Ranking one-word verbs as paraphrases of a phrasal verb (section 3 and Appendix B of the paper)."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from preptensor.errors import PreptensorError, UnknownWordError
from preptensor.model.store import read_phrases, read_verbs
from preptensor.model.vectors import best, unit
from preptensor.model.verbs import Verbs, verb_table
from preptensor.text.prepositions import ALL

if TYPE_CHECKING:
    from preptensor.model.model import Model

# Chosen on the development half of the WordNet phrasal verbs, for word2vec as for the tensor.
_FREQUENCY_BONUS = 0.01
_PREPOSITION_WEIGHT = 0.5
_POOLED_PREPOSITION_WEIGHT = 0.3
_CONTEXT_WEIGHT = 8
_CONTEXT_DOUBT = 100  # a phrase with this many entries gets half of _CONTEXT_WEIGHT


class Phrase(NamedTuple):
    word: int
    verbs: list[int]  # that the word is a form of
    tag: str
    preposition: str


class Paraphraser:
    def __init__(self, model: "Model") -> None:
        self._model = model
        table = read_verbs(model.folder) if model.folder else verb_table(model.words)
        self.verbs = Verbs(table, model.words, model.prepositions)
        self._phrases = read_phrases(model.folder) if model.folder else None
        self._same_form: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        # Each gives a score for every verb.
        self.compositions: dict[str, Callable[[Phrase], np.ndarray]] = {
            "equation3": self._equation3,
            "hadamard": self._hadamard,
            "addition": self._addition,
            "tuned-addition": self._tuned_addition,
            "pooled-addition": self._pooled_addition,
        }
        if self._phrases:
            self.compositions["contexts"] = self._contexts
        self.without_preposition: dict[str, Callable[[Phrase], np.ndarray]] = {
            "verb alone": lambda phrase: self._tuned_addition(phrase, weight=0),
            "verb alone, all forms": lambda phrase: self._pooled_addition(phrase, weight=0),
        }

    def best_composition(self, has_slice: bool = True) -> str:
        return "contexts" if self._phrases and has_slice else "pooled-addition"

    def parse(self, text: str) -> Phrase:
        if len(words := text.split()) != 2:
            raise PreptensorError(f'a phrase is a verb and a preposition, such as "made from"; not {text!r}')
        model = self._model
        verbs, tag = self.verbs.analyse(words[0].lower())
        return Phrase(model.words.index(words[0].lower()), verbs, tag, model.words.spelling(words[1].lower()))

    def scores(self, phrase: Phrase, compose: Callable[[Phrase], np.ndarray]) -> np.ndarray:
        """For each verb; minus infinity for those that share a form with the phrase's own."""
        scores, verbs = compose(phrase).astype(np.float64), self.verbs
        own_forms = verbs.form_ids[np.isin(verbs.form_lemmas, phrase.verbs)]
        scores[verbs.form_lemmas[np.isin(verbs.form_ids, own_forms)]] = -np.inf
        return scores

    def paraphrase(self, text: str, n: int, composition: str) -> list[tuple[str, float]]:
        phrase, model = self.parse(text), self._model
        if phrase.preposition not in (*model.prepositions, *ALL):
            raise UnknownWordError(f"{phrase.preposition!r} is not a preposition")
        has_slice = phrase.preposition in model.prepositions
        name = self.best_composition(has_slice) if composition == "best" else composition
        if model.factors and not has_slice and "addition" not in name:
            raise UnknownWordError(f"{phrase.preposition!r} has no slice; count again with the default --prepositions")
        if name not in self.compositions:
            raise PreptensorError(f"this model's compositions are {', '.join(self.compositions)}; not {name!r}")
        scores = self.scores(phrase, self.compositions[name])
        return [(self.verbs.table[phrase.tag][verb][0], float(scores[verb])) for verb in best(scores, n)]

    # The paper's compositions. A verb scores as its best form does.

    def _best_form(self, scores: np.ndarray) -> np.ndarray:
        by_verb = np.full(len(self.verbs.lemmas), -np.inf)
        np.maximum.at(by_verb, self.verbs.form_lemmas, np.where(self._forms.any(axis=1), scores, -np.inf))
        return by_verb

    @cached_property
    def _forms(self) -> np.ndarray:
        return unit(self._model.vectors[self.verbs.form_ids])

    def _rows(self, words: np.ndarray | int, preposition: str | None) -> np.ndarray:
        """u_h * q_p, or without a preposition u_h * q_(K+1). Plain vectors have no such slice, so it is 1."""
        model, factors = self._model, self._model.factors
        if factors is None:
            return model.vectors[words] * (1 if preposition is None else model.vector(preposition))
        k = model.slices.find(preposition) if preposition else -1  # an uncounted one falls to the extra slice
        return factors.u[words] * factors.weights * factors.q[k]

    @cached_property
    def _plain_rows(self) -> tuple[np.ndarray, np.ndarray]:
        rows = self._rows(self.verbs.form_ids, None)
        return rows, np.linalg.norm(rows, axis=1)

    def _equation3(self, phrase: Phrase) -> np.ndarray:
        (rows, lengths), target = self._plain_rows, self._rows(phrase.word, phrase.preposition)
        distances = np.sqrt(np.maximum(lengths**2 - 2 * (rows @ target) + target @ target, 0))
        return self._best_form(np.where(lengths > 0, -distances, -np.inf))

    def _hadamard(self, phrase: Phrase) -> np.ndarray:
        rows, lengths = self._plain_rows
        return self._best_form(rows @ unit(self._rows(phrase.word, phrase.preposition)) / np.maximum(lengths, 1e-30))

    def _addition(self, phrase: Phrase) -> np.ndarray:
        model = self._model
        return self._best_form(self._forms @ unit(model.vectors[phrase.word] + model.vector(phrase.preposition)))

    # Ours, which prefer frequent verbs.

    @cached_property
    def _bonus(self) -> np.ndarray:
        return _FREQUENCY_BONUS * self.verbs.log_frequency

    def _tuned_addition(self, phrase: Phrase, weight: float = _PREPOSITION_WEIGHT) -> np.ndarray:
        """Addition, compared with each verb in the phrase's own tense."""
        model = self._model
        if phrase.tag not in self._same_form:
            ids = self.verbs.ids(phrase.tag)
            self._same_form[phrase.tag] = unit(model.vectors[ids]), np.where(ids >= 0, self._bonus, -np.inf)
        vectors, bonus = self._same_form[phrase.tag]
        return vectors @ (unit(model.vectors[phrase.word]) + weight * unit(model.vector(phrase.preposition))) + bonus

    @cached_property
    def _pooled(self) -> np.ndarray:
        """One vector for each verb from all its forms, of which the frequent count more."""
        verbs = self.verbs
        sums = np.zeros((len(verbs.lemmas), self._forms.shape[1]), np.float32)
        known, starts = np.unique(verbs.form_lemmas, return_index=True)
        sums[known] = np.add.reduceat(self._forms * (verbs.form_ids[:, None] + 10.0) ** -0.5, starts)
        pooled = unit(sums)
        return unit(pooled - pooled.mean(axis=0))

    def _pooled_addition(self, phrase: Phrase, weight: float = _POOLED_PREPOSITION_WEIGHT) -> np.ndarray:
        """Addition, with each verb pooled over its forms."""
        target = self._pooled[phrase.verbs[0]] + weight * unit(self._model.vector(phrase.preposition))
        return self._pooled @ target + self._bonus

    def _contexts(self, phrase: Phrase) -> np.ndarray:
        """The words around the verb in the preposition's slice, trusted as far as they are many."""
        assert self._phrases
        verbs, slices, entries, vectors = self._phrases
        in_slice = np.flatnonzero(slices == self._model.slices.find(phrase.preposition))
        found = in_slice[verbs[in_slice] == phrase.verbs[0]]
        target = self._pooled[phrase.verbs[0]]
        if len(found):
            weight = _CONTEXT_WEIGHT * entries[found[0]] / (entries[found[0]] + _CONTEXT_DOUBT)
            target = (target + weight * unit(vectors[found[0]] - self._usual_phrase)) / (1 + weight)
        return self._pooled @ target.astype(np.float32) + self._bonus

    @cached_property
    def _usual_phrase(self) -> np.ndarray:
        assert self._phrases
        entries, vectors = self._phrases.entries, self._phrases.vectors
        trust = (entries / (entries + _CONTEXT_DOUBT)).astype(np.float32)
        return trust @ vectors / trust.sum()
