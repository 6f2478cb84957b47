"""A text as written, with its prepositions found."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from preptensor.learning.tokens import Tokens
from preptensor.text.markup import strip_markup
from preptensor.text.tokens import SENTENCE_END, encode, find_spans
from preptensor.text.wrapping import SOFT, unwrap


class Text:
    """Token n is words[indices[n]], at the bytes spans[n]. `places` are the tokens that are prepositions."""

    def __init__(self, data: bytes, prepositions: Collection[str], keep_lines: bool = False) -> None:
        """Wrapped lines are joined, unless `keep_lines`."""
        stripped = strip_markup(data if keep_lines else unwrap(data))
        spans = find_spans(stripped.text)
        self.data, self.spans = data, stripped.original(spans)
        words, self.indices = encode(stripped.text, spans)
        self.words: list[str] = words.to_pylist()
        self.places = np.flatnonzero(self.among(prepositions))
        self.written = [self.words[index] for index in self.indices[self.places].tolist()]

    def among(self, words: Collection[str]) -> np.ndarray:
        """Whether each token is one of `words`."""
        wanted = set(words)
        return np.array([word in wanted for word in self.words], bool)[self.indices]

    def contexts(self, tokens: Tokens, reach: int, skip: Collection[str] = ()) -> np.ndarray:
        """The ids from `reach` before each preposition to `reach` after, in its sentence, less the words `skip`."""
        kept = np.flatnonzero(~self.among(skip))
        ids = np.pad(tokens.ids(self.words)[self.indices[kept]], reach, constant_values=tokens.boundary)
        contexts = ids[np.searchsorted(kept, self.places)[:, None] + np.arange(2 * reach + 1)]
        for side in (contexts[:, reach:], contexts[:, reach::-1]):
            side[np.logical_or.accumulate(side == tokens.boundary, axis=1)] = tokens.boundary
        return contexts

    @cached_property
    def _line_starts(self) -> np.ndarray:
        data = np.frombuffer(self.data + b" ", np.uint8)
        ends = (data[:-1] == 10) | (data[:-1] == 13) & (data[1:] != 10)
        return np.append(0, np.flatnonzero(ends) + 1)

    def line_starts(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The line of each token, from 1, and the byte where that line starts."""
        lines = np.searchsorted(self._line_starts, self.spans[places, 0], "right")
        return lines, self._line_starts[lines - 1]

    def around(self, place: int, reach: int = 60) -> tuple[str, str, str]:
        """A token as it was typed, between some of the text before and after it on its line."""
        start, end = self.spans[place]
        before = (self.data[max(0, start - reach) : start] + b" ").splitlines()[-1][:-1]
        after = self.data[end : end + reach].splitlines() or [b""]
        left, word, right = (
            part.replace(SOFT, b" ").decode(errors="ignore") for part in (before, self.data[start:end], after[0])
        )
        return left.lstrip("\ufeff"), word, right

    def unknown_share(self, tokens: Tokens) -> float:
        known = np.array([word in tokens for word in self.words])[self.indices]
        return float(1 - known[~self.among([SENTENCE_END])].mean())
