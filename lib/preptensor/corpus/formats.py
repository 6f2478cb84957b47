"""The plain text in a chunk of each format, and an account of the records that had none."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec

from preptensor.corpus.chunks import Chunk, Format, read_chunks
from preptensor.corpus.splits import Split
from preptensor.errors import PreptensorError
from preptensor.progress import say
from preptensor.storage.files import InputFile, decode

_DOCUMENT_TAG = re.compile(rb"\n(?:<doc [^\n]*|</doc>)")
_HOPELESS_RECORDS = 1000


@dataclass
class Records:
    """JSON records read and skipped, by file."""

    read: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    causes: dict[str, str] = field(default_factory=dict)

    def add(self, other: "Records") -> None:
        self.read += other.read
        self.skipped += other.skipped
        self.causes = other.causes | self.causes

    def report(self) -> dict[str, dict]:
        return {path: {"records": count, "cause": self.causes[path]} for path, count in self.skipped.items()}

    def check(self) -> None:
        """A few bad records are dirt; a file that is mostly bad records is a mistake."""
        for path, skipped in self.skipped.items():
            if skipped > self.read[path]:
                raise PreptensorError(f"{path}: {self.causes[path]}")


def skipped_lines(report: dict[str, dict]) -> list[str]:
    return [f"Skipped {bad['records']:,} of the records in {path}: {bad['cause']}" for path, bad in report.items()]


def plain_text(chunk: Chunk, text_column: str, records: Records) -> bytes:
    """Valid UTF-8 in which a line break ends a paragraph."""
    decode(chunk.data, chunk.path, "utf-8")
    if chunk.format is Format.JSON_LINES:
        return _json_text(chunk, text_column, records)
    if chunk.format is Format.DOCUMENTS:
        return _DOCUMENT_TAG.sub(b"\n", b"\n" + chunk.data)
    if chunk.format is Format.WIKIPEDIA:
        from preptensor.corpus.wikipedia import article_text

        return article_text(chunk.data, chunk.path).encode()
    return chunk.data


def read_corpus(sources: list[InputFile], text_column: str = "text") -> Iterator[bytes]:
    """All the text, in this one process. Skipped records are reported at the end."""
    records = Records()
    for source in sources:
        for chunk in read_chunks(Split(source.path, 0, source.size), text_column):
            yield plain_text(chunk, text_column, records)
    records.check()
    for line in skipped_lines(records.report()):
        say(line)


def _json_text(chunk: Chunk, column: str, records: Records) -> bytes:
    decoder = msgspec.json.Decoder(dict)
    texts, skipped = [], 0
    for line in chunk.data.splitlines():
        if not line.strip():
            continue
        try:
            record = decoder.decode(line)
        except msgspec.DecodeError as error:
            cause = f"each line must be one JSON object ({error})"
        else:
            if isinstance(record.get(column), str):
                texts.append(record[column])
                continue
            cause = f"no text in the field {column!r} (the fields are {', '.join(record)}); set --text-column"
        skipped += 1
        records.causes.setdefault(chunk.path, cause)
        if skipped == _HOPELESS_RECORDS and not texts:
            raise PreptensorError(f"{chunk.path}: {cause}")
    records.read[chunk.path] += len(texts)
    if skipped:
        records.skipped[chunk.path] += skipped
    return "\n".join(texts).encode()
