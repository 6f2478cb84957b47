"""Parsing raw text on one core, warm and batched, against spaCy's small English model if it is installed.

Also a first run, which compiles the kernels, and the memory of whole processes.
"""

import os
import time
from collections.abc import Callable
from importlib.util import find_spec
from statistics import median

from threadpoolctl import threadpool_limits

import preptensor
from benchmarks.bench import JOBS, Bench
from benchmarks.measure import measure, row

_TIMED_BYTES = 500_000


def _seconds(parse: Callable[[], object], repeats: int) -> float:
    parse()  # warm
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        parse()
        times.append(time.perf_counter() - began)
    return median(times)


def run(bench: Bench) -> None:
    with bench.raw.open("rb") as corpus:
        corpus.seek(bench.raw.stat().st_size // 2)
        lines = corpus.readlines(10 * _TIMED_BYTES)[1:]
    text, repeats = b"".join(lines[: len(lines) // 10]), bench.options.repeats
    parser = preptensor.Parser()
    size = sum(len(parses.tags) for parses in parser.batches(text))
    row(f"{size:,} tokens of raw text, one core", "tokens/s", "ratio")
    with threadpool_limits(1):
        ours = _seconds(lambda: [parses.trees() for parses in parser.batches(text, threads=1)], repeats)
        row("the built-in parser, to trees", f"{size / ours:,.0f}", "1.00x")
        arrays = _seconds(lambda: list(parser.batches(text, threads=1)), repeats)
        row("  to arrays", f"{size / arrays:,.0f}", f"{arrays / ours:.2f}x")
        if find_spec("en_core_web_sm"):
            import spacy

            pipeline = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer", "attribute_ruler", "senter"])
            paragraphs = text.decode().splitlines()
            peer = min(_seconds(lambda n=n: list(pipeline.pipe(paragraphs, batch_size=n)), repeats) for n in (64, 256))  # type: ignore[misc]
            row("spaCy's en_core_web_sm, tagger and parser", f"{size / peer:,.0f}", f"{peer / ours:.2f}x")

    sentence = ["preptensor", "attach", "He ate pizza with a fork"]
    cold = os.environ | {"NUMBA_CACHE_DIR": str(bench.work / f"kernels-{time.time()}")}
    row("attach: a first run; then", *(f"{measure(*sentence, env=cold).seconds:.1f} s" for _ in range(2)))
    for share in (10, 1):
        (path := bench.work / "to-parse.txt").write_bytes(b"".join(lines[: len(lines) // share]))
        commands = {
            "parse": ["preptensor", "parse"],
            "parse --format conllu": ["preptensor", "parse", "--format", "conllu"],
            "spark-submit parse_corpus.py": ["spark-submit", JOBS / "parse_corpus.py", "--output", bench.output],
        }
        for label, command in commands.items():
            whole = measure(*command, "--input", path, fresh=bench.output)  # type: ignore[misc]
            row(f"{label}, {path.stat().st_size / 1e6:.1f} MB", f"{whole.seconds:.1f} s", f"{whole.gigabytes:.2f} GB")
