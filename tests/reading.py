"""Reading a corpus's file as the jobs do, in one process."""

from pathlib import Path

from preptensor.corpus.chunks import read_chunks
from preptensor.corpus.extraction import plain_text
from preptensor.corpus.records import Records
from preptensor.corpus.splits import Split
from preptensor.settings import Reading
from preptensor.text.tokens import encode, scan, sentence_ranges
from preptensor.text.words import REMOVED

CASES = Path(__file__).with_name("cases")


def read_with_report(path, split_bytes=10**9, chunk_bytes=10**6, **options):
    """The sentences, with "?" for what was removed, and the report of skipped records."""
    size, settings, records, found = path.stat().st_size, Reading(**options), Records(), []
    for start in range(0, size, split_bytes):
        own = Records()
        for chunk in read_chunks(Split(str(path), start, min(size, start + split_bytes), size), settings, chunk_bytes):
            text, spans = scan(plain_text(chunk, settings, own), settings.tokenized)
            words, indices = encode(text, spans, settings.tokenized)
            tokens = words.take(indices).to_pylist()
            found += [" ".join(tokens[a:b]).replace(REMOVED, "?") for a, b in sentence_ranges(spans)]
        records.add(own)
    records.check()
    return found, records.report().get(str(path))


def read(path, *sizes, **options):
    return read_with_report(path, *sizes, **options)[0]


def saved(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name
