"""Counting from 5M to 500M tokens, and decomposing at the paper's vocabulary of a million words."""

import gzip
import json
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np

import preptensor
from benchmarks.bench import JOBS, Bench
from benchmarks.generated import WORDS, generate
from benchmarks.measure import Run, row

_TENSOR_FILES = 6


def run(bench: Bench) -> None:
    row("", "seconds", "per 1M tokens", "task memory", "all memory")
    text = bench.raw.read_bytes()
    for share in (10, 3, 1):
        (part := bench.work / "part.txt").write_bytes(text[: text.rindex(b"\n", 0, len(text) // share)])
        _show(bench, "real", _count(bench, part))
    (packed := bench.work / "one.txt.gz").write_bytes(gzip.compress(text, 1))
    _show(bench, "real, as one gzip file", _count(bench, packed))
    _show_tasks(bench)
    files = generate(bench.work / "generated")
    _show(bench, "generated", _count(bench, *files))
    _show_tasks(bench)
    _show(bench, "generated", _count(bench, *files[:_TENSOR_FILES]))

    shutil.rmtree(counts := bench.work / "large-counts", ignore_errors=True)
    large = preptensor.Counts(bench.output.rename(counts))
    row(
        f"{large.shape}, about {2 * large.manifest['totals']['entries'] / 1e6:.0f}M non-zeros",
        "iteration",
        "process",
        "memory",
    )
    for method in ("als", "weighted"):
        options = ["--counts", counts, "--method", method, "--iterations", 2]
        timed = bench.time("preptensor", "decompose", *options, repeats=1)
        seconds = preptensor.Model(bench.output).manifest["history"][-1]["seconds"]
        row(
            f"  {method}, rank 200, two iterations",
            f"{seconds:.1f} s",
            f"{timed.seconds:.0f} s",
            f"{timed.gigabytes:.1f} GB",
        )


def _count(bench: Bench, *inputs: Path) -> Run:
    shutil.rmtree(events := bench.work / "events", ignore_errors=True)
    events.mkdir()
    log = {"enabled": "true", "dir": events, "compress": "false", "rolling.enabled": "false"}
    properties = [part for name, value in log.items() for part in ("--conf", f"spark.eventLog.{name}={value}")]
    options = ["--input", *inputs, "--prepositions", "attachment", "--max-vocab", WORDS]
    return bench.time("spark-submit", *properties, JOBS / "count_triples.py", *options, repeats=1)


def _show(bench: Bench, label: str, timed: Run) -> None:
    millions = preptensor.Counts(bench.output).manifest["totals"]["tokens"] / 1e6
    memory = (f"{size:.2f} GB" for size in (timed.largest_python, timed.gigabytes))
    row(f"{millions:.0f}M tokens, {label}", f"{timed.seconds:.1f}", f"{timed.seconds / millions:.2f}", *memory)


def _show_tasks(bench: Bench) -> None:
    seconds = defaultdict(list)
    for event in map(json.loads, next((bench.work / "events").glob("local-*")).read_text().splitlines()):
        if event["Event"] == "SparkListenerTaskEnd":
            seconds[event["Stage ID"]].append(
                (event["Task Info"]["Finish Time"] - event["Task Info"]["Launch Time"]) / 1e3
            )
    for number, times in enumerate(seconds.values(), 1):
        row(f"  stage {number}: {len(times)} task(s)", f"median {np.median(times):.2f}", f"most {max(times):.2f}")
