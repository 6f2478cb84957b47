"""Reading any share of a file whose records end at a boundary, such as a line end, in bounded memory."""

import codecs
import math
from collections.abc import Iterator
from typing import IO

from preptensor.corpus.splits import Split
from preptensor.errors import PreptensorError
from preptensor.storage.files import is_compressed
from preptensor.text import wrapping

MAX_RECORD_BYTES = 512 << 20
_PAST_THE_END = 1 << 16  # read at a time, to finish the last record

Pieces = Iterator[tuple[int, bytes]]  # each with its offset in the file


def read_share(stream: IO[bytes], split: Split, boundary: bytes, chunk_bytes: int, unwrap: bool) -> Pieces:
    """Whole records: those that start in `split`. If `unwrap`, a soft line end is no boundary."""
    start, end = (0, math.inf) if is_compressed(split.path) else (split.start, split.end)
    first = max(0, start - len(boundary) - wrapping.MARGIN * unwrap)
    if first:
        stream.seek(first)
    blocks = _blocks(stream, end - first, chunk_bytes)
    for offset, data in _whole_records(_unwrapped(blocks) if unwrap else blocks, first, start, end, boundary):
        if len(data) > MAX_RECORD_BYTES:
            raise PreptensorError(f"{split.path} has a line of over {MAX_RECORD_BYTES >> 20} MiB; break it up")
        skip = len(codecs.BOM_UTF8) if offset == 0 and data.startswith(codecs.BOM_UTF8) else 0
        yield offset + skip, data[skip:]


def _blocks(stream: IO[bytes], wanted: float, chunk_bytes: int) -> Iterator[bytes]:
    while data := stream.read(int(min(chunk_bytes, wanted if wanted > 0 else _PAST_THE_END))):
        wanted -= len(data)
        yield data


def _unwrapped(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Each byte is judged with a margin on both sides, so it does not matter where blocks end."""
    held, done = b"", 0
    for block in blocks:
        held += block
        if (ready := len(held) - wrapping.MARGIN) > done:
            yield wrapping.unwrap(held)[done:ready]
            done = min(ready, wrapping.MARGIN)
            held = held[ready - done :]
    yield wrapping.unwrap(held)[done:]


def _whole_records(blocks: Iterator[bytes], offset: int, start: int, end: float, boundary: bytes) -> Pieces:
    """`blocks` begin at `offset`. A record past the limit is given as soon as that is known, unfinished."""
    held, is_inside = bytearray(), start == 0
    for block in blocks:
        searched = max(0, len(held) - len(boundary) + 1)
        held += block
        if not is_inside:  # the record that reaches into this share belongs to the one before
            found = held.find(boundary, max(0, start - len(boundary) - offset))
            is_inside = found >= 0
            passed = found + len(boundary) if is_inside else max(0, len(held) - len(boundary))
            del held[:passed]
            offset, searched = offset + passed, 0
            if offset >= end:
                return
            if not is_inside:
                continue
        last = held.find(boundary, max(searched, int(end) - len(boundary) - offset)) if end < math.inf else -1
        found = last if last >= 0 else held.rfind(boundary, searched)
        if found >= 0 or len(held) > MAX_RECORD_BYTES:
            size = found + len(boundary) if found >= 0 else len(held)
            yield offset, bytes(memoryview(held)[:size])
            if last >= 0:
                return
            del held[:size]
            offset += size
    if held and is_inside:
        yield offset, bytes(held)
