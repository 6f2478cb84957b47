"""How a token is spelt in a vocabulary. It needs no Numba, so that queries start quickly."""

import difflib
import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from preptensor.errors import PreptensorError, UnknownWordError

MAX_WORD_BYTES = 255
_A_NUMBER = "50"

REMOVED = "\ufffc"  # stands for a formula or a template, so that its neighbours stay apart; it is never a word
HOLE = f" {REMOVED} "

APOSTROPHES = "'’ʼ"
HYPHENS = "-\u2010\u2011"
INVISIBLE = "\u00ad\u200e\u200f\u2060\ufeff"  # soft hyphen, direction marks, word joiner, byte-order mark

_PLAIN = (
    dict.fromkeys(APOSTROPHES[1:], "'")
    | dict.fromkeys(HYPHENS[1:], "-")
    | dict.fromkeys(INVISIBLE, "")
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄ"}
)
_TYPOGRAPHIC = re.compile(f"[{''.join(_PLAIN)}]")


def utf8(text: str) -> bytes:
    """A user's text as the tokeniser takes it."""
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise PreptensorError(f"the text has a lone surrogate at character {error.start + 1}") from None


def plain(text: str) -> str:
    """Composed accents and plain apostrophes, hyphens and letters, with the case kept."""
    return unicodedata.normalize("NFC", _TYPOGRAPHIC.sub(lambda match: _PLAIN[match[0]], text))


def normalize(text: str, tokenized: bool = False) -> str:
    """The vocabulary's spelling of a token, or of many on separate lines."""
    return text.lower() if tokenized else plain(text).lower()


def stand_ins(word: str) -> tuple[str, ...]:
    """What may serve for a word, best first: itself, a compound's last part, and for a number a usual one."""
    word = normalize(word)
    return word, word.rpartition("-")[2] or word, _A_NUMBER if word[:1].isdigit() else word


class Lexicon:
    """Numbered words, which a user may spell with capitals or curly apostrophes."""

    def __init__(
        self,
        words: list[str],
        tokenized: bool,
        description: str,
        foreign: bool = False,
        listed: "Lexicon | None" = None,
    ) -> None:
        """`foreign` words come from another tool, so each is also found under its plain spelling.

        The `listed` prepositions are not among the words.
        """
        self._words, self._tokenized, self._description = words, tokenized, description
        self._is_foreign, self._listed = foreign, listed

    @cached_property
    def _ids(self) -> dict[str, int]:
        ids = dict(zip(reversed(self._words), reversed(range(len(self._words))), strict=True))
        for number, word in enumerate(self._words if self._is_foreign else ()):
            if not word.isascii() and (spelling := plain(word)).strip():
                ids.setdefault(spelling, number)
        return ids

    def translation(self, other: "Lexicon") -> np.ndarray:
        """For each of these words, its number in `other`, or -1."""
        if other._words[: len(self)] == self._words:
            return np.arange(len(self))
        return np.array(list(map(other.find_exactly, self._words)))

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, index: int) -> str:
        return self._words[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __contains__(self, word: str) -> bool:
        return self.find(word) >= 0

    def find_exactly(self, word: str) -> int:
        return self._ids.get(word, -1)

    def find(self, word: str) -> int:
        """The word's number, or -1."""
        found = self._ids.get(word)
        return self._ids.get(normalize(word, self._tokenized), -1) if found is None else found

    def index(self, word: str) -> int:
        if (found := self.find(word)) < 0:
            if self._listed and word in self._listed:
                raise UnknownWordError(f"{word!r} is a listed preposition, so it is not a head or a child")
            close = difflib.get_close_matches(word.lower(), self._words[:20_000], n=3, cutoff=0.8)
            hint = f"; did you mean {' or '.join(close)}?" if close else ""
            raise UnknownWordError(f"{word!r} is not in {self._description}{hint}")
        return found

    def spelling(self, word: str) -> str:
        return self._words[self.index(word)]
