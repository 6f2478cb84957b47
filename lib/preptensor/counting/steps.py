"""What the tasks of the counting job run, in order. Each step takes and gives one partition's values."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from preptensor.corpus.chunks import Chunk
from preptensor.corpus.formats import Records, plain_text
from preptensor.counting import runs
from preptensor.counting.blocks import Block, Coder, make_blocks
from preptensor.counting.parts import write_parts
from preptensor.counting.triples import Rules, sorted_keys
from preptensor.counting.vocabulary import Vocabulary, WordCounts, select_words
from preptensor.settings import Count
from preptensor.storage.outputs import Claim


def tokenize(claim: Claim, settings: Count, chunks: Iterable[Chunk]) -> Iterator[Block | Records]:
    claim.check()  # find an output that the workers cannot see now, not hours later
    records = Records()
    for chunk in chunks:
        text = plain_text(chunk, settings.text_column, records)
        # A pair reaches two windows ahead, and whether its far end is near a preposition, a third.
        yield from make_blocks(text, settings.tokenized, margin=3 * settings.window)
    yield records  # as data, since an accumulator would count a repeated task twice


def sum_words(partitions: int, items: Iterable[Block | Records]) -> Iterator[tuple[int, Any]]:
    counts = WordCounts()
    for item in items:
        if isinstance(item, Block):
            counts.add(item.words, item.occurrences)
        else:
            yield 0, item
    yield from counts.by_partition(partitions)


def rank_words(
    prepositions: tuple[str, ...], settings: Count, items: Iterable[tuple[int, Any]]
) -> Iterator[tuple[Vocabulary, Records]]:
    records, counts = Records(), WordCounts()
    for _, item in items:
        if isinstance(item, Records):
            records.add(item)
        else:
            counts.add(item["word"], item["count"])
    yield select_words(counts.total(), prepositions, settings), records


def emit_runs(
    words: Any, prepositions: tuple[str, ...], rules: Rules, boundaries: np.ndarray, items: Iterable[Any]
) -> Iterator[tuple[int, bytes]]:
    coder = Coder(words.value, prepositions)
    texts = ((coder.codes(item), item.first, item.last) for item in items if isinstance(item, Block))
    for keys in sorted_keys(texts, rules):
        for number, piece in enumerate(np.split(keys, np.searchsorted(keys, boundaries))):
            if len(piece):
                yield number, runs.pack(piece)


def write_range(
    claim: Claim, names: list[str], word_bits: int, number: int, items: Iterable[tuple[int, bytes]]
) -> Iterator[dict]:
    run = runs.merge(packed for _, packed in items)
    claim.check()
    return write_parts(claim, number, run, names, word_bits)
