"""The texts in the formats that a library takes apart: Parquet, CSV and TSV, and Common Crawl's WET."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from preptensor.corpus.divided import MAX_RECORD_BYTES
from preptensor.corpus.splits import Split
from preptensor.errors import PreptensorError
from preptensor.storage.files import is_compressed

_DELIMITERS = ",\t;|"
_TITLE_ROWS = 20  # a spreadsheet may have these above its header


class Entry(NamedTuple):
    place: int  # its line, row or page, from 1
    text: bytes
    fault: str | None = None


def parquet_entries(stream: IO[bytes], split: Split, column: str, chunk_bytes: int) -> Iterator[Entry]:
    """The rows of the groups that start in `split`."""
    is_whole = is_compressed(split.path)
    try:
        stored = pq.ParquetFile(
            pa.py_buffer(stream.read()) if is_whole else stream,
            buffer_size=chunk_bytes,
            pre_buffer=False,
            page_checksum_verification=True,
        )
        _check_column(stored.schema_arrow, column, split.path)
        end_row = 0
        for number in range(stored.num_row_groups):
            group = stored.metadata.row_group(number)
            first_row, end_row = end_row + 1, end_row + group.num_rows
            if group.num_rows and (is_whole or split.start <= group.column(0).data_page_offset < split.end):
                rows = min(1 << 16, max(1, group.num_rows * chunk_bytes // max(1, group.total_byte_size)))
                batches = stored.iter_batches(rows, [number], [column], use_threads=False)
                texts = chain.from_iterable(batch[0].cast(pa.large_binary()).to_pylist() for batch in batches)
                yield from (Entry(row, text.replace(b"\0", b" ")) for row, text in enumerate(texts, first_row) if text)
    except (pa.ArrowException, UnicodeDecodeError) as error:
        raise PreptensorError(f"{split.path} is not whole, readable Parquet: {error}") from None


def _check_column(schema: pa.Schema, column: str, path: str) -> None:
    if column not in schema.names:
        raise PreptensorError(f"{path} has no column {column!r}, only {', '.join(schema.names)}; set --text-column")
    kind = schema.field(column).type
    if not any(name in str(kind) for name in ("string", "binary", "null")) or pa.types.is_nested(kind):
        raise PreptensorError(f"the column {column!r} of {path} holds {kind}, not text")


class _Header(NamedTuple):
    line: int
    delimiter: str
    columns: int
    wanted: int


def csv_entries(stream: IO[bytes], path: str, column: str) -> Iterator[Entry]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    lines = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="")
    head = list(islice(lines, _TITLE_ROWS))
    header = _find_header(head, path, column)
    taken: list[str] = []  # the lines of the row that is being read

    def remembered() -> Iterator[str]:
        for line in chain(head[header.line :], lines):
            taken.append(line)
            yield line

    rows, number = csv.reader(remembered(), delimiter=header.delimiter, strict=True), header.line + 1
    while True:
        try:
            fields, fault = next(rows), ""
        except StopIteration:
            return
        except csv.Error as error:
            fields, fault = [], f"the row's quotation marks do not pair up ({error})"
        if header.delimiter == "\t" and (fault or _are_whole_rows(taken, header)):
            for place, line in enumerate(taken, number):  # many tools never quote in TSV, so the marks are just text
                yield from _row_entry(place, line.rstrip("\r\n").split("\t"), header)
        elif fault:
            yield from (Entry(place, b"", fault) for place in range(number, number + len(taken)))
        else:
            yield from _row_entry(number, fields, header)
        number += len(taken)
        taken.clear()


def _are_whole_rows(lines: list[str], header: _Header) -> bool:
    """Whether lines of TSV that a pair of quotation marks would join are each a row, as in dialogue."""
    return len(lines) > 1 and header.columns > 1 and all(line.count("\t") == header.columns - 1 for line in lines)


def _find_header(head: list[str], path: str, column: str) -> _Header:
    """The first row that names the column, under whichever delimiter sets it apart."""
    for number, line in enumerate(head, 1):
        for delimiter in "\t" + _DELIMITERS if ".tsv" in path.lower() else _DELIMITERS:
            names = [name.strip() for name in next(csv.reader([line], delimiter=delimiter), [])]
            for spelt in (names, [column if name.lower() == column.lower() else name for name in names]):
                if column in spelt:
                    return _Header(number, delimiter, len(names), spelt.index(column))
    first = next((line.strip() for line in head if line.strip()), "")
    raise PreptensorError(f"{path} has no column {column!r} (its first row is {first[:200]!a}); set --text-column")


def _row_entry(line: int, fields: list[str], header: _Header) -> Iterator[Entry]:
    if header.columns == 1:  # nobody quotes the commas of a lone column
        fields = [header.delimiter.join(fields)]
    if not any(map(str.strip, fields)):
        return
    if len(fields) <= header.wanted or any(map(str.strip, fields[header.columns :])):
        yield Entry(line, b"", f"the row has {len(fields)} fields, and the header {header.columns}")
    else:
        yield Entry(line, fields[header.wanted].encode(errors="surrogateescape"))


def wet_entries(stream: IO[bytes], path: str) -> Iterator[Entry]:
    from warcio.archiveiterator import WARCIterator
    from warcio.exceptions import ArchiveLoadFailed

    records, page = WARCIterator(_Forward(stream)), 0
    try:
        for record in records:
            if record.rec_type in ("response", "resource"):
                raise PreptensorError(f"{path} is a WARC archive of raw pages; give the crawl's WET files")
            text = record.content_stream().read(MAX_RECORD_BYTES)
            if len(text) != record.length:
                raise PreptensorError(f"{path} is cut off before its end")
            if record.rec_type == "conversion":
                yield Entry(page := page + 1, text)
    except (ArchiveLoadFailed, AttributeError) as error:
        raise PreptensorError(f"{path} is not a whole WET file: {' '.join(str(error).split())[:100]}") from None
    if records.err_count:
        raise PreptensorError(f"{path} is not a whole WET file: a record's length is wrong")


class _Forward:
    """warcio takes an EOFError for the proper end of its file, so a cut-off stream must fail in another way."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def read(self, size: int = -1) -> bytes:
        try:
            return self._stream.read(size)
        except EOFError:
            raise OSError("it is cut off before its end") from None
