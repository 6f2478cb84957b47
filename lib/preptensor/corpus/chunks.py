"""Reading a split as chunks of whole records."""

from collections.abc import Iterator
from typing import IO, NamedTuple

from preptensor.corpus import containers, divided
from preptensor.corpus.containers import Entry
from preptensor.corpus.formats import UNDIVIDED, Format, recognize
from preptensor.corpus.records import FileRecords, Skip
from preptensor.corpus.shares import Share, open_share
from preptensor.corpus.splits import Split
from preptensor.errors import PreptensorError
from preptensor.settings import Reading
from preptensor.storage import files
from preptensor.storage.compression import is_bzip2
from preptensor.storage.filetypes import HEAD_BYTES, bad_byte_cause, first_bad_byte

CHUNK_BYTES = 8 << 20
BOUNDARIES = {Format.TEXT: b"\n", Format.JSON_LINES: b"\n", Format.DOCUMENTS: b"</doc>", Format.WIKIPEDIA: b"</page>"}
_UNITS = {Format.PARQUET: "row", Format.WET: "page", Format.CSV: "line"}


class Chunk(NamedTuple):
    path: str
    format: Format
    data: bytes  # part of the file; or from a container, valid texts with a blank line after each
    offset: int  # tells a file's chunks apart, in order; in a file of plain text, the byte where this one starts
    records: FileRecords | None = None  # a container's


def read_chunks(split: Split, settings: Reading, chunk_bytes: int = CHUNK_BYTES) -> Iterator[Chunk]:
    with files.reading(split.path) as stream:
        form = recognize(split.path, head := stream.read(HEAD_BYTES))
        if form in BOUNDARIES:
            unwrap = form is Format.TEXT and not settings.tokenized
            with open_share(split, stream, head, divided.context_bytes(BOUNDARIES[form], unwrap)) as share:
                yield from _divided_chunks(share, split, form, unwrap, chunk_bytes)
            return
    if split.start and (form in UNDIVIDED.values() or files.is_compressed(split.path)):
        return  # its name did not tell, so it was planned in shares; the first reads it all
    with files.reading(split.path) as stream:
        if form is Format.HTML:
            if len(page := stream.read(divided.MAX_RECORD_BYTES + 1)) > divided.MAX_RECORD_BYTES:
                raise PreptensorError(f"{split.path} is a page of over {divided.MAX_RECORD_BYTES >> 20} MiB")
            yield Chunk(split.path, form, page, 0)
        else:
            yield from batched(split.path, form, _entries(stream, split, form, settings, chunk_bytes), chunk_bytes)


def _divided_chunks(share: Share, split: Split, form: Format, unwrap: bool, chunk_bytes: int) -> Iterator[Chunk]:
    for offset, data in divided.read_share(share, split.path, BOUNDARIES[form], chunk_bytes, unwrap):
        yield Chunk(split.path, form, data, offset)
    if is_bzip2(split.path) and not split.is_whole:  # the driver checks that the shares add up to the file
        yield Chunk(split.path, form, b"", share.first, FileRecords(sections=share.sections, packed_size=split.size))


def _entries(stream: IO[bytes], split: Split, form: Format, settings: Reading, chunk_bytes: int) -> Iterator[Entry]:
    if form is Format.PARQUET:
        return containers.parquet_entries(stream, split, settings.text_column, chunk_bytes)
    if form is Format.CSV:
        return containers.csv_entries(stream, split.path, settings.text_column)
    return containers.wet_entries(stream, split.path)


def batched(path: str, form: Format, entries: Iterator[Entry], chunk_bytes: int) -> Iterator[Chunk]:
    while True:
        texts, size, first, records = [], 0, 0, FileRecords(_UNITS[form])
        for place, text, fault in entries:
            first = first or place
            if not fault and (position := first_bad_byte(text)) >= 0:
                fault = bad_byte_cause(text, position)
            if fault:
                records.skip(Skip(-1, place, fault))
                records.give_up_if_hopeless(path)
                continue
            texts.append(text)
            records.read += 1
            if (size := size + len(text)) >= chunk_bytes:
                break
        if not first:
            return
        yield Chunk(path, form, b"\n\n".join(texts), first - 1, records)
