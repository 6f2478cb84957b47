"""The prose of a document, with the way back to the document's own bytes."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from preptensor.text.markup import Cut, Stripped, strip_markup, with_cuts
from preptensor.text.tokens import find_spans, sentence_ranges
from preptensor.text.words import HOLE
from preptensor.text.wrapping import unwrap

GONE, SPACE, BREAK, OPAQUE = b"", b" ", b"\n", HOLE.encode()  # what markup may leave in the prose

_SIGN_OF_CODE = rb"://|\bwww\.|\w[@_\\=]\w|\w\(\)|/[\w.-]{1,200}(?:/|\.[a-z]{2,4}\b)"
_CODE = re.compile(rb"`[^`\n\r]{1,500}`|(?<![!-\xff])(?=[!-\xff]{0,500}?(?:%b))[!-\xff]*[^\0- .,;:!?]" % _SIGN_OF_CODE)
_ANY_SIGN = re.compile(rb"[`/@_\\=]|\(\)|www\.")


class Prose:
    """`text` is what a reader reads of `data`. In it, a line end always ends a sentence."""

    def __init__(self, data: bytes, layers: list[Stripped], tokenized: bool = False) -> None:
        """Each of the `layers` was made from the one before it, and the first from `data`."""
        self.data, self.tokenized, self._layers = data, tokenized, layers
        self.text = layers[-1].text if layers else data

    @classmethod
    def of_plain(cls, data: bytes, keep_lines: bool = False) -> "Prose":
        """Wrapped lines are joined, unless `keep_lines`."""
        return cls._without_code(data, [strip_markup(data if keep_lines else unwrap(data))])

    @classmethod
    def of_marked_up(cls, data: bytes, markup: Iterable[Cut]) -> "Prose":
        stripped = with_cuts(data, markup)
        return cls._without_code(data, [stripped, strip_markup(stripped.text)])

    @classmethod
    def of_tokens(cls, data: bytes) -> "Prose":
        """A line is a sentence, with white space between its tokens."""
        return cls(data, [], tokenized=True)

    @classmethod
    def _without_code(cls, data: bytes, layers: list[Stripped]) -> "Prose":
        text = layers[-1].text
        return cls(data, [*layers, with_cuts(text, _code_cuts(text))])

    @cached_property
    def spans(self) -> np.ndarray:
        """Of the tokens of `text`, with its punctuation. An empty span ends each sentence."""
        return find_spans(self.text, self.tokenized, punctuation=True)

    def sentences(self) -> Iterator[tuple[int, int]]:
        return sentence_ranges(self.spans)

    def token(self, number: int) -> str:
        start, end = self.spans[number]
        return self.text[start:end].decode()

    def original(self, spans: np.ndarray) -> np.ndarray:
        """Where spans of `text` are in `data`."""
        for layer in reversed(self._layers):
            spans = layer.original(spans)
        return spans

    @cached_property
    def _line_starts(self) -> np.ndarray:
        data = np.frombuffer(self.data + b" ", np.uint8)
        ends = (data[:-1] == ord("\n")) | (data[:-1] == ord("\r")) & (data[1:] != ord("\n"))
        return np.append(0, np.flatnonzero(ends) + 1)

    def line_of(self, position: int) -> tuple[int, int]:
        """The line of a byte of `data`, from 1, and the byte where that line starts."""
        line = int(np.searchsorted(self._line_starts, position, "right"))
        return line, int(self._line_starts[line - 1])

    def around(self, start: int, end: int, reach: int = 60) -> tuple[str, str, str]:
        """Some bytes of `data`, between some of the text before and after them on their line."""
        before = (self.data[max(0, start - reach) : start] + b" ").splitlines()[-1][:-1]
        after = (self.data[end : end + reach].splitlines() or [b""])[0]
        left, middle, right = (part.replace(b"\x1f", b" ") for part in (before, self.data[start:end], after))
        return left.decode(errors="ignore").lstrip("\ufeff"), middle.decode(), right.decode(errors="ignore")


def _code_cuts(text: bytes) -> Iterator[Cut]:
    """URLs, addresses, paths and identifiers, which any kind of document may hold without marking them."""
    position = 0
    while sign := _ANY_SIGN.search(text, position):  # most lines have none, and are spared the slow pattern
        start = max(position, text.rfind(b"\n", position, sign.start()))
        position = text.find(b"\n", sign.end()) % (len(text) + 1)
        yield from ((*match.span(), OPAQUE) for match in _CODE.finditer(text, start, position))
