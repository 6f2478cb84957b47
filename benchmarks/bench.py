"""The inputs that benchmarks share, each prepared once."""

import argparse
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import preptensor
from benchmarks.measure import Run, measure
from preptensor.corpus.chunks import read_chunks
from preptensor.corpus.formats import Records, plain_text
from preptensor.corpus.splits import Split
from preptensor.counting.counts import Counts
from preptensor.samples import WIKIPEDIA, gensim_sample
from preptensor.storage.files import list_inputs, writing

WORDS = 50_000
JOBS = Path(__file__).parent.parent / "jobs"


class Bench:
    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.options, self.work = options, work.resolve()
        self.corpus = options.data / "corpus" if options.data else gensim_sample(WIKIPEDIA)
        self.output = self.work / "output"
        self.work.mkdir(parents=True, exist_ok=True)

    def time(self, *command: Any, repeats: int | None = None) -> Run:
        """Time a command that writes `self.output`."""
        return measure(*command, "--output", self.output, fresh=self.output, repeats=repeats or self.options.repeats)

    def _texts(self) -> Iterator[bytes]:
        for file in list_inputs(self.corpus):
            for chunk in read_chunks(Split(file.path, 0, file.size), "text"):
                yield plain_text(chunk, "text", Records()) + b"\n"

    @cached_property
    def raw(self) -> Path:
        """The corpus as one uncompressed file."""
        if not (path := self.work / "raw.txt").exists():
            with writing(path) as stream:
                stream.writelines(self._texts())
        return path

    @cached_property
    def tokenized(self) -> Path:
        if not (path := self.work / "tokenized.txt").exists():
            with writing(path) as stream, self.raw.open() as raw:
                while lines := raw.readlines(1 << 22):
                    stream.writelines(f"{' '.join(s)}\n".encode() for s in preptensor.sentences("".join(lines)))
        return path

    def counts(self, prepositions: str = "selection") -> Counts:
        path = self.work / f"counts-{prepositions}"
        options = ["--max-vocab", WORDS, "--prepositions", prepositions]
        measure("preptensor", "count", "--input", self.raw, "--output", path, *options)
        return Counts(path)
