"""From text to finished vectors with the defaults, against word2vec with the paper's settings."""

import preptensor
from benchmarks.bench import Bench
from benchmarks.measure import measure, row


def run(bench: Bench) -> None:
    counts, passes = bench.work / "default-counts", bench.options.word2vec_passes
    options = ["--input", bench.corpus, "--output", counts]
    ours = measure("preptensor", "count", *options, fresh=counts).seconds
    ours += bench.time("preptensor", "decompose", "--counts", counts, repeats=1).seconds
    row("preptensor count and decompose", f"{ours:.0f} s", "1.0x")
    peer = bench.time("preptensor", "baseline", "--input", bench.corpus, "--iterations", passes, repeats=1).seconds
    row(f"word2vec, {passes} of the paper's 20 passes", f"{peer:.0f} s", f"{peer / ours:.1f}x")
    row("  its last pass", f"{preptensor.Model(bench.output).manifest['history'][-1]['seconds']:.0f} s")
