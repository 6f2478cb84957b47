"""A pass of the weighted decomposition, against the paper's authors' C program."""

import re
import subprocess
import time
from statistics import median

import numpy as np

import preptensor
from benchmarks.bench import JOBS, Bench
from benchmarks.measure import row
from preptensor.decomposition.tensor import Fibers, load_tensor
from preptensor.decomposition.weighted import Weighted
from preptensor.machine import cores
from preptensor.settings import Decompose

PASSES = 2


def run(bench: Bench) -> None:
    counts = bench.counts()
    options = ["--method", "weighted", "--config", JOBS.parent / "conf/paper.toml"]
    whole = bench.time("preptensor", "decompose", "--counts", counts.path, *options, repeats=1)
    history = preptensor.Model(bench.output).manifest["history"]
    seconds = median(step["seconds"] for step in history)
    row(
        "preptensor, 20 passes",
        f"{seconds:.2f} s a pass",
        f"loss {history[-1]['loss']:.4f}",
        f"{whole.gigabytes:.1f} GB",
    )

    fibers = load_tensor(counts).by_row
    if bench.options.authors:
        _write_records(fibers, bench)
    # The C program fits log(X), not log(1 + X), and halves its loss, so ours does the same here.
    method = Weighted(fibers, counts.shape, Decompose(), shift=0)
    row("bytes per non-zero, beyond the factors", f"{method.entry_bytes() / len(fibers.values):.1f}")
    state = method.start()
    losses = [method.step(state, number) / 2 for number in range(PASSES)]
    row("", "pass", "ratio", *(f"loss {number + 1}" for number in range(PASSES)))
    row("preptensor", f"{seconds:.2f} s", "1.0x", *(f"{loss:.4f}" for loss in losses))
    if program := bench.options.authors:
        (bench.work / "words.txt").write_text("".join(f"{word} 1\n" for word in counts.words))
        command = [program.resolve(), "-input-file", "records.bin", "-vocab-file", "words.txt", "-save-file", "unused"]
        command += ["-threads", cores(), "-iter", PASSES, "-vector-size", 200, "-x-max", 10, "-cond", counts.shape[2]]
        with subprocess.Popen(list(map(str, command)), cwd=bench.work, stderr=subprocess.PIPE, text=True) as process:
            steps = [(time.perf_counter(), line) for line in process.stderr or () if re.search("alpha:|cost:", line)]
        peer = median(np.diff([moment for moment, _ in steps]))
        costs = [f"{float(line.split()[-1]):.4f}" for _, line in steps[1:]]
        row("the authors' C", f"{peer:.2f} s", f"{peer / seconds:.1f}x", *costs)
        (bench.work / "records.bin").unlink()


def _write_records(fibers: Fibers, bench: Bench) -> None:
    lengths = np.diff(fibers.starts)
    rows = np.repeat(np.arange(len(fibers.row_starts) - 1, dtype=np.int32), np.diff(fibers.row_starts))
    indices = [np.repeat(rows, lengths), fibers.columns, np.repeat(fibers.slices, lengths)]
    records = np.rec.fromarrays([*(index + 1 for index in indices), fibers.values]).view("V16")
    records[np.random.default_rng(0).permutation(len(records))].tofile(bench.work / "records.bin")
