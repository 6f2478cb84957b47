"""Triples from parses. The words, their places and all that follows are as in counting by windows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from preptensor.counting.blocks import Block, Keep
from preptensor.errors import PreptensorError
from preptensor.parsing import relations
from preptensor.parsing.job import ParserSource, open_in_task
from preptensor.parsing.parser import BATCH_TOKENS
from preptensor.parsing.tokens import lines_of, tokens_of
from preptensor.storage.paths import PathLike
from preptensor.text.tokens import encode, scan

_BLOCK_BYTES = 2 << 20


class Syntax(NamedTuple):
    source: ParserSource
    prepositions: frozenset[str]
    uses: dict[str, Any]  # how COUNTS records the parser

    @classmethod
    def of(cls, parser: PathLike | None, prepositions: tuple[str, ...]) -> "Syntax":
        if any(word.startswith("_") for word in prepositions):
            raise PreptensorError("--syntax takes no preposition that starts with _")
        source, uses = ParserSource.of(parser)
        return cls(source, frozenset(prepositions), uses)

    def blocks(self, text: bytes, tokenized: bool, keep: Keep | None) -> Iterator[Block]:
        engine = open_in_task(self.source).engine
        for lines in lines_of(text, _BLOCK_BYTES):
            stripped, spans = scan(lines, tokenized)
            if not len(spans):
                continue
            found, (starts, ends) = [], spans.T.copy()
            for tokens in tokens_of(lines, tokenized, engine.splits_hyphens).batches(BATCH_TOKENS):
                rows = relations.find_relations(engine.parse(tokens), self.prepositions)
                found.append(_as_words(rows, tokens.offsets, starts, ends))
            words, indices = encode(stripped, spans, tokenized)
            occurrences = np.bincount(indices, minlength=len(words)).astype(np.int32)
            block = Block(words, occurrences, indices, 0, len(indices), np.vstack(found))
            yield keep(stripped, spans, block) if keep else block


def _as_words(rows: np.ndarray, offsets: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The rows with counting's words for the parser's tokens. "Well-known" is three tokens, and one word."""
    words = np.searchsorted(starts, offsets, "right") - 1
    words[(words < 0) | (offsets >= ends[words])] = -1  # punctuation
    own = np.append(words, -1)[rows[:, 1:]]
    is_whole = ((own >= 0) == (rows[:, 1:] >= 0)).all(axis=1)
    kept = is_whole & (own[:, 0] != own[:, 2]) & (own[:, 0] != own[:, 1])
    return np.column_stack([rows[kept, 0], own[kept]]).astype(np.int32)
