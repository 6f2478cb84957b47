"""Everything that a user calls, as a whole process, on a small and a large input.

Beside each stands the cost of starting Python and just reading that input. Then come spark-submit and a first
run, which compiles the kernels.
"""

import bz2
import gzip
import json
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.bench import JOBS, Bench
from benchmarks.measure import measure, row
from preptensor.samples import WIKIPEDIA, gensim_sample

_READ = """import sys, fsspec, pathlib
for root in map(pathlib.Path, sys.argv[1:]):
    for file in [root] if root.is_file() else filter(pathlib.Path.is_file, root.rglob("*")):
        fsspec.open(file, compression="infer").open().read()"""
_LARGE_TEXT, _DUMP_COPIES = 60 << 20, 5
Call = tuple[str, list[Any], Path]  # a label, a command, and its input


def run(bench: Bench) -> None:
    row("--help", f"{measure('preptensor', '--help', repeats=5).seconds:.2f} s")
    measure("preptensor", "demo", "--output", demo := bench.work / "demo")
    measure("preptensor", "decompose", "--counts", bench.counts().path, "--output", model := bench.work / "model")
    small = _calls(bench, "small", demo / "counts", demo / "model", gensim_sample("lee_background.cor").read_bytes())
    text = bench.raw.read_bytes()[:_LARGE_TEXT].rpartition(b"\n")[0]
    large = _calls(bench, "large", Path(bench.counts().path), model, text)
    row("", "small", "reading it", "large", "reading it")
    for pair in zip(small, large, strict=True):
        commands = [one for _, command, source in pair for one in (command, [sys.executable, "-c", _READ, source])]
        row(pair[0][0], *(f"{measure(*command, fresh=bench.output).seconds:.2f} s" for command in commands))

    cold = os.environ | {"NUMBA_CACHE_DIR": str(bench.work / f"kernels-{time.time()}")}
    jobs = {
        "count_triples.py": ["--input", bench.work / "small/text.txt"],
        "decompose.py": ["--counts", demo / "counts"],
    }
    for job, options in jobs.items():
        command = ["spark-submit", JOBS / job, *options, "--output", bench.output]
        seconds = [measure(*command, fresh=bench.output, env=env).seconds for env in (os.environ, cold)]
        row(f"spark-submit {job}, small; and a first run", *(f"{value:.2f} s" for value in seconds))


def _formats(folder: Path, text: bytes, copies: int) -> list[Path]:
    lines, dump = text.decode().split("\n"), bz2.decompress(gensim_sample(WIKIPEDIA).read_bytes())
    start, end = dump.index(b"<page>"), dump.rindex(b"</mediawiki>")
    writers = {
        "text.txt": lambda: text,
        "text.gz": lambda: gzip.compress(text, 1),
        "text.bz2": lambda: bz2.compress(text),
        "text.jsonl": lambda: "".join(json.dumps({"text": line}) + "\n" for line in lines).encode(),
        "text.parquet": lambda: pd.DataFrame({"text": lines}).to_parquet(row_group_size=20_000),
        "dump.xml": lambda: dump[:start] + dump[start:end] * copies + dump[end:],
    }
    folder.mkdir(exist_ok=True)
    for name, write in writers.items():
        if not (folder / name).exists():
            (folder / name).write_bytes(write())
    return [folder / name for name in writers]


def _calls(bench: Bench, size: str, counts: Path, model: Path, text: bytes) -> Iterator[Call]:
    def python(code: str) -> list[Any]:
        return [sys.executable, "-c", f"import preptensor as p; counts = p.Counts({str(counts)!r}); {code}"]

    def writes(*arguments: Any) -> list[Any]:
        return ["preptensor", *arguments, "--output", bench.output]

    for file in _formats(bench.work / size, text, _DUMP_COPIES if size == "large" else 1):
        yield f"count {file.name}", writes("count", "--input", file), file
    triples, vectors = counts / "triples", model / "vectors.npy"
    yield "Python: open counts", python("counts.shape"), counts / "manifest.json"
    yield 'Python: the slice of "of"', python("counts.slice('of')"), triples / "preposition=of"
    yield (
        "Python: load the tensor",
        python("from preptensor.decomposition import tensor; tensor.load_tensor(counts)"),
        triples,
    )
    for method in ("als", "weighted"):
        for rank in (50, 200, 300):
            options = ["--counts", counts, "--method", method, "--rank", rank, "--iterations", 2]
            if size == "small":
                measure(*writes("decompose", *options), fresh=bench.output)  # compiles for this rank
            yield f"decompose, {method}, rank {rank}, 2 iterations", writes("decompose", *options), triples
    yield "export counts", writes("export", "--counts", counts), triples
    for form in ("text", "binary"):
        yield f"export vectors as {form}", writes("export", "--model", model, "--format", form), vectors
    for query in (["similar", "war"], ["join", "born", "france"], ["paraphrase", "made from"]):
        yield query[0], ["preptensor", *query, "--model", model], vectors
    yield "evaluate similarity", writes("evaluate", "similarity", "--model", model), vectors
    if data := bench.options.data:
        yield (
            "evaluate paraphrase",
            writes("evaluate", "paraphrase", "--model", model, "--wordnet", data / "wordnet"),
            model,
        )
    yield (
        "correct an essay from counts alone",
        ["preptensor", "correct", "README.md", "--counts", counts, "--judge", "none"],
        counts / "places",
    )
