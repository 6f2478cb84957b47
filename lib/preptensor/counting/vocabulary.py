"""Word counts: summed in each task, shuffled by word, and ranked on the driver."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from preptensor.errors import PreptensorError
from preptensor.jit import kernel
from preptensor.settings import Count
from preptensor.text.tokens import OVERLONG, SENTENCE_END
from preptensor.text.words import REMOVED

MAX_VOCABULARY = (1 << 26) - 1024  # two ids and a slice number must fit in a 63-bit key
_PENDING_ROWS = 1 << 21
_SCHEMA = pa.schema({"word": pa.string(), "count": pa.int64()})


class Vocabulary(NamedTuple):
    table: Any  # id, word, count
    prepositions: dict[str, int]
    tokens: int
    sentences: int
    overlong: int


class WordCounts:
    """Sums (word, count) rows as they arrive."""

    def __init__(self) -> None:
        self._tables = [_SCHEMA.empty_table()]

    def add(self, words: Any, counts: Any) -> None:
        self._tables.append(pa.table([words, counts], names=_SCHEMA.names).cast(_SCHEMA))
        if sum(map(len, self._tables[1:])) > max(_PENDING_ROWS, len(self._tables[0])):
            self._tables = [self.total()]

    def total(self) -> Any:
        rows = pa.concat_tables(self._tables)
        encoded = rows["word"].combine_chunks().dictionary_encode()
        counts = np.zeros(len(encoded.dictionary), np.int64)
        np.add.at(counts, encoded.indices.to_numpy(), rows["count"].to_numpy())
        return pa.table([encoded.dictionary, counts], schema=_SCHEMA)

    def by_partition(self, partitions: int) -> Iterator[tuple[int, Any]]:
        total = self.total()
        if len(total):
            _, offsets, data = total["word"].combine_chunks().buffers()
            hashes = _hashes(np.frombuffer(offsets, np.int32, len(total) + 1), np.frombuffer(data, np.uint8))
            owners = hashes % partitions
            order = np.argsort(owners, kind="stable")
            for owner, rows in enumerate(np.split(order, np.searchsorted(owners[order], range(1, partitions)))):
                yield owner, total.take(rows)


@kernel
def _hashes(offsets: np.ndarray, data: np.ndarray) -> np.ndarray:
    hashes = np.empty(len(offsets) - 1, np.int64)
    for word in range(len(hashes)):
        value = 0
        for position in range(offsets[word], offsets[word + 1]):
            value = (value * 1000003 + data[position]) & 0xFFFFFFFFFF
        hashes[word] = value ^ value >> 20
    return hashes


def _ranked(table: Any, settings: Count) -> Any:
    # Arrow orders strings by their UTF-8 bytes, which is the order of code points.
    ranked = table.sort_by([("count", "descending"), ("word", "ascending")])
    return ranked.slice(0, settings.max_vocab) if settings.max_vocab else ranked


def select_words(total: Any, prepositions: tuple[str, ...], settings: Count) -> Vocabulary:
    """The vocabulary among one partition's words, which occur in no other partition."""
    is_special = pc.is_in(total["word"], pa.array([SENTENCE_END, OVERLONG, REMOVED, *prepositions]))
    special = dict(zip(*total.filter(is_special).to_pydict().values(), strict=True))
    sentences, overlong = special.pop(SENTENCE_END, 0), special.pop(OVERLONG, 0)
    kept = total.filter(pc.and_not(pc.greater_equal(total["count"], settings.min_count), is_special))
    tokens = pc.sum(total["count"], min_count=0).as_py() - sentences - special.pop(REMOVED, 0)
    return Vocabulary(_ranked(kept, settings), special, tokens, sentences, overlong)


def join_vocabularies(
    parts: list[Vocabulary], prepositions: tuple[str, ...], settings: Count, given: Any = None
) -> Vocabulary:
    """If words are `given`, the vocabulary is just those, in their order."""
    table = pa.concat_tables(part.table for part in parts)
    if given is None:
        table = _ranked(table, settings)
    else:
        counts = table["count"].take(pc.index_in(given, table["word"].combine_chunks())).fill_null(0)
        table = pa.table([given, counts], schema=_SCHEMA)
    joined = Vocabulary(
        table.add_column(0, "id", pa.array(np.arange(len(table), dtype=np.int32))),
        {word: sum(part.prepositions.get(word, 0) for part in parts) for word in prepositions},
        sum(part.tokens for part in parts),
        sum(part.sentences for part in parts),
        sum(part.overlong for part in parts),
    )
    if not joined.tokens:
        raise PreptensorError("the input is empty: it holds no words")
    if prepositions and not any(joined.prepositions.values()):
        raise PreptensorError(f"the input has none of the listed prepositions ({settings.prepositions})")
    if not len(table):
        raise PreptensorError(f"no word occurs {settings.min_count} times; lower --min-count or add text")
    if len(table) > MAX_VOCABULARY:
        raise PreptensorError(f"the vocabulary has over {MAX_VOCABULARY:,} words; set --max-vocab")
    return joined
