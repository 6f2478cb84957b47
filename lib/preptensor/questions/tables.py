"""The tables of COUNTS that questions are answered from. Words are ids, and -1 is no word of the vocabulary."""

from typing import NamedTuple

import numpy as np

from preptensor.text.english import lemma_ids, word_classes

HEAD, CHILD = ROLES = ("head", "child")  # a head has the preposition, and a child is governed by it
EXAMPLES, SENTENCES, WORD_FACTS = "examples", "sentences", "word-facts.parquet"
ROWS_PER_GROUP, SENTENCES_PER_GROUP = 8192, 1024
FILES = tuple(f"{folder}/part-*.parquet" for folder in ("phrases/*", "phrase-totals/*", EXAMPLES, SENTENCES))


def phrases_folder(role: str) -> str:
    return f"phrases/role={role}"


def totals_folder(role: str) -> str:
    return f"phrase-totals/role={role}"


def sentences_file(part: int) -> str:
    return f"{SENTENCES}/part-{part:05}.parquet"


class WordFacts(NamedTuple):
    """A row for each word of the vocabulary."""

    word_class: np.ndarray  # of text.english
    lemma: np.ndarray  # the id of the commonest word with the same lemma

    @classmethod
    def of(cls, words: list[str], frequencies: list[int]) -> "WordFacts":
        return cls(word_classes(words), lemma_ids(words, frequencies))


class PhraseRows(NamedTuple):
    """Sorted by their columns. The word has the table's role, and its partner the other."""

    preposition: np.ndarray
    word: np.ndarray
    partner: np.ndarray
    count: np.ndarray  # type: ignore[assignment]


class TotalRows(NamedTuple):
    """The same, summed over the partners. Each file is sorted by word."""

    word: np.ndarray
    preposition: np.ndarray
    count: np.ndarray  # type: ignore[assignment]


class ExampleRows(NamedTuple):
    """A row for each phrase, sorted as the heads' table. The preposition is the bytes start..end of its sentence."""

    preposition: np.ndarray
    head: np.ndarray
    child: np.ndarray
    part: np.ndarray
    sentence: np.ndarray  # its row in that part of the sentences
    start: np.ndarray
    end: np.ndarray


def totals_of(phrases: PhraseRows) -> TotalRows:
    is_first = (np.diff(phrases.word, prepend=-2) != 0) | (np.diff(phrases.preposition, prepend=-1) != 0)
    starts = np.flatnonzero(is_first)
    order = np.argsort(phrases.word[starts], kind="stable")
    sums = np.add.reduceat(phrases.count, starts)
    return TotalRows(phrases.word[starts[order]], phrases.preposition[starts[order]], sums[order])
