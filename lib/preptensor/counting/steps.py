"""What the tasks of the counting job run, in order. Each step takes and gives one partition's values."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from preptensor.corpus.chunks import Chunk
from preptensor.corpus.extraction import plain_text
from preptensor.corpus.records import Records
from preptensor.counting import runs
from preptensor.counting.blocks import Block, Coder, make_blocks
from preptensor.counting.codes import REACH
from preptensor.counting.contexts import gather_contexts
from preptensor.counting.parts import write_contexts, write_parts
from preptensor.counting.triples import Rules, relation_keys, sorted_keys
from preptensor.counting.vocabulary import Vocabulary, WordCounts, select_words
from preptensor.settings import Count
from preptensor.storage.outputs import Claim

if TYPE_CHECKING:
    from preptensor.counting.syntax import Syntax


def tokenize(
    claim: Claim, settings: Count, syntax: "Syntax | None", chunks: Iterable[Chunk]
) -> Iterator[Block | Records]:
    claim.check()  # find an output that the workers cannot see now, not hours later
    records = Records()
    for chunk in chunks:
        text = plain_text(chunk, settings, records)
        if syntax:
            yield from syntax.blocks(text, settings.tokenized)
            continue
        # A pair reaches two windows ahead, and whether its far end is near a preposition, a third.
        yield from make_blocks(text, settings.tokenized, margin=max(3 * settings.window, REACH))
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
    claim: Claim | None, words: Any, prepositions: tuple, rules: Rules, edges: np.ndarray, task: int, items: Iterable
) -> Iterator[tuple[int, bytes | str]]:
    """Packed runs for each range of keys. With a `claim`, also writes the contexts and passes on the file's name."""
    coder, contexts, parsed = Coder(words.value, prepositions), [], []

    def texts() -> Iterator[tuple[np.ndarray, int, int]]:
        for block in (item for item in items if isinstance(item, Block)):
            yield (text := (coder.codes(block), block.first, block.last))
            if block.relations is not None:
                parsed.append(relation_keys(block.relations, text[0], rules))
            if claim:
                contexts.append(gather_contexts(*text))

    def parsed_keys() -> Iterator[np.ndarray]:
        if parsed:
            yield np.sort(np.concatenate(parsed))

    for keys in chain(sorted_keys(texts(), rules), parsed_keys()):
        for number, piece in enumerate(np.split(keys, np.searchsorted(keys, edges))):
            if len(piece):
                yield number, runs.pack(piece)
    if claim and any(piece.size for piece in contexts):
        claim.check()
        yield 0, write_contexts(claim, task, contexts)


def write_range(
    claim: Claim, names: list[str], rules: Rules, number: int, items: Iterable[tuple[int, bytes | str]]
) -> Iterator[dict]:
    """Describes each file that was written."""
    written = []

    def packed_runs() -> Iterator[bytes]:
        for _, item in items:
            if isinstance(item, str):
                written.append({"file": item})
            else:
                yield item

    run = runs.merge(packed_runs())
    claim.check()
    yield from written
    yield from write_parts(claim, number, run, names, rules)
