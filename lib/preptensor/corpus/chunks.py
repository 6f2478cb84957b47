"""Reading a split as chunks of whole records, in bounded memory."""

import codecs
import math
import re
from collections.abc import Iterator
from enum import Enum
from typing import IO, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from preptensor.corpus.splits import Split
from preptensor.errors import PreptensorError
from preptensor.storage import files

CHUNK_BYTES = 8 << 20
MAX_LINE_BYTES = 512 << 20
_SEARCH_BYTES = 1 << 16


class Format(Enum):
    TEXT = "text"
    JSON_LINES = "JSON Lines"
    DOCUMENTS = "WikiExtractor documents"
    WIKIPEDIA = "Wikipedia XML"
    PARQUET = "Parquet"


class Chunk(NamedTuple):
    path: str
    format: Format
    data: bytes
    offset: int  # tells a file's chunks apart, in order; in a file of plain text, the byte where this one starts


def read_chunks(split: Split, text_column: str, chunk_bytes: int = CHUNK_BYTES) -> Iterator[Chunk]:
    with files.reading(split.path) as stream:
        form = _recognize(split.path, stream.read(4096))
        if form is Format.PARQUET:
            pieces = _parquet_text(stream, split, text_column, chunk_bytes)
        else:
            boundary = b"</page>" if form is Format.WIKIPEDIA else b"\n"
            pieces = _records(stream, split, boundary, chunk_bytes)
        for offset, piece in pieces:
            yield Chunk(split.path, form, piece, offset)


def _recognize(path: str, head: bytes) -> Format:
    # WikiExtractor's files have no extension, so the content has to tell.
    start = head.removeprefix(codecs.BOM_UTF8).lstrip()
    name = path.lower()
    if name.endswith(".parquet") or head.startswith(b"PAR1\x15"):
        return Format.PARQUET
    if re.match(rb"(<\?xml[^>]*>\s*)?<mediawiki", start):
        return Format.WIKIPEDIA
    if start.startswith(b"<doc "):
        return Format.DOCUMENTS
    if re.match(rb'\{\s*"', start) or re.search(r"\.(json|jsonl|ndjson)(\.(gz|bz2|xz))?$", name):
        return Format.JSON_LINES
    return Format.TEXT


def _record_start(stream: IO[bytes], offset: int, stop: int, boundary: bytes) -> int:
    """The first place from `offset` on that follows a boundary or ends the file; `stop` at the latest."""
    if offset == 0:
        return 0
    position = max(0, offset - len(boundary))
    while position < stop:
        stream.seek(position)
        window = stream.read(_SEARCH_BYTES)
        if (found := window.find(boundary)) >= 0:
            return min(stop, position + found + len(boundary))
        if len(window) < _SEARCH_BYTES:
            return min(stop, position + len(window))
        position += _SEARCH_BYTES - len(boundary)
    return stop


def _records(stream: IO[bytes], split: Split, boundary: bytes, chunk_bytes: int) -> Iterator[tuple[int, bytes]]:
    start, remaining = 0, math.inf
    if not files.is_compressed(split.path):
        start = _record_start(stream, split.start, split.end, boundary)
        if start == split.end:
            return
        remaining = _record_start(stream, split.end, split.end + MAX_LINE_BYTES + 1, boundary) - start
    stream.seek(start)
    if start == 0 and stream.read(3) != codecs.BOM_UTF8:
        stream.seek(0)
    remaining -= stream.tell() - start

    offset = stream.tell()
    pending: list[bytes] = []
    while data := stream.read(int(min(chunk_bytes, remaining))):
        remaining -= len(data)
        found = data.rfind(boundary)
        cut = found + len(boundary) if found >= 0 else len(data)
        pending.append(data[:cut])
        if sum(map(len, pending)) > MAX_LINE_BYTES:
            raise PreptensorError(f"{split.path} has a line of over {MAX_LINE_BYTES >> 20} MiB; break it up")
        if found >= 0:
            yield offset, b"".join(pending)
            offset += sum(map(len, pending))
            pending = [data[cut:]]
    rest = b"".join(pending)
    if rest:
        yield offset, rest
    is_last = not stream.read(1)
    if boundary != b"\n" and is_last and not rest.rstrip().endswith(b"</mediawiki>"):
        raise PreptensorError(f"{split.path} is cut off before its end")


def _parquet_text(stream: IO[bytes], split: Split, column: str, chunk_bytes: int) -> Iterator[tuple[int, bytes]]:
    try:
        stored = pq.ParquetFile(stream, buffer_size=chunk_bytes, pre_buffer=False)
        schema = stored.schema_arrow
        if column not in schema.names:
            raise PreptensorError(
                f"{split.path} has no column {column!r}, only {', '.join(schema.names)}; set --text-column"
            )
        kind = schema.field(column).type
        if not any(name in str(kind) for name in ("string", "binary", "null")) or pa.types.is_nested(kind):
            raise PreptensorError(f"the column {column!r} of {split.path} holds {kind}, not text")
        end_row = 0
        for number in range(stored.num_row_groups):
            group = stored.metadata.row_group(number)
            row, end_row = end_row, end_row + group.num_rows
            inside = split.start <= group.column(0).data_page_offset < split.end
            if group.num_rows and (inside or files.is_compressed(split.path)):
                rows = min(1 << 16, max(1, group.num_rows * chunk_bytes // max(1, group.total_byte_size)))
                for batch in stored.iter_batches(rows, [number], [column], use_threads=False):
                    yield row, b"\n".join(batch[0].cast(pa.large_binary()).drop_null().to_pylist()).replace(b"\0", b" ")
                    row += len(batch)
    except pa.ArrowException as error:
        raise PreptensorError(f"{split.path} is not whole, readable Parquet: {error}") from None
