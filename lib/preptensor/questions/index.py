"""A corpus's phrases and words, as the questions see them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from preptensor.errors import PreptensorError
from preptensor.questions.tables import ExampleRows, PhraseRows, TotalRows
from preptensor.storage.lookup import Lookup
from preptensor.text import english
from preptensor.text.words import Lexicon

_POOLS = {english.NUMBER: "[number]", english.YEAR: "[year]"}


class Line(NamedTuple):
    left: str
    preposition: str
    right: str
    file: str


class Wording(NamedTuple):
    examples: Lookup[ExampleRows]
    read: Callable[[ExampleRows], list[Line]]


class Forms(NamedTuple):
    """A word that was asked about, with the inflections that count as it."""

    word: str
    ids: np.ndarray
    frequency: int
    described: str


@dataclass
class PhraseIndex:
    path: str
    is_parsed: bool
    words: Lexicon
    frequencies: np.ndarray
    prepositions: Lexicon
    occurrences: np.ndarray  # of each preposition
    phrases: dict[str, Lookup[PhraseRows]]  # by role
    totals: dict[str, Lookup[TotalRows]]
    wording: Wording | None

    def forms(self, word: str, exact: bool) -> Forms:
        if not isinstance(word, str) or len(word.split()) != 1:
            raise PreptensorError(f"give one word, not {word!r}")
        word = word.strip()
        if word in self.prepositions:
            self.words.index(word)  # says that it is one
        spellings = [word] if exact else [word, *english.forms_of(word.lower())]
        ids = np.array(sorted(set(map(self.words.find, spellings)) - {-1}) or [self.words.index(word)])
        frequency, names = int(self.frequencies[ids].sum()), [self.words[number] for number in ids]
        merged = "" if names == [word.lower()] else f" ({', '.join(names)})"
        return Forms(word.lower(), ids, frequency, f"{word.lower()}{merged}: {frequency:,} occurrences")

    def members(self, word: str, exact: bool) -> np.ndarray:
        """The ids behind a partner as it is shown, which may be a pool such as "[year]"."""
        for kind, label in _POOLS.items():
            if word == label:
                return np.flatnonzero(self.classes == kind)
        return self.forms(word, exact).ids

    @cached_property
    def classes(self) -> np.ndarray:
        return english.word_classes(self.words)

    @cached_property
    def shown_as(self) -> np.ndarray:
        """For each id, and for -1: the id that stands for it in lists, or -1 for a function word.

        Years are pooled under the commonest of them, and so are other numbers.
        """
        shown = np.arange(len(self.words))
        shown[np.isin(self.classes, [english.DETERMINER, english.CLOSED])] = -1
        for kind in _POOLS:
            shown[self.classes == kind] = np.argmax(self.classes == kind)
        return np.append(shown, -1)

    def summed(self, ids: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distinct ids that stand for these in lists, with their summed counts."""
        shown = self.shown_as[ids]
        distinct, numbers = np.unique(shown[shown >= 0], return_inverse=True)
        return distinct, np.bincount(numbers, counts[shown >= 0]).astype(np.int64)

    @cached_property
    def shown_frequencies(self) -> np.ndarray:
        return np.bincount(self.shown_as[:-1] + 1, self.frequencies, len(self.words) + 1)[1:]

    def label(self, word: int) -> str:
        return _POOLS.get(int(self.classes[word]), self.words[word])
