"""Counting from parses and fitting by likelihood, as whole processes."""

from benchmarks.bench import Bench
from benchmarks.measure import measure, row


def run(bench: Bench) -> None:
    counts = bench.work / "syntax-counts"
    measure("preptensor", "attach", "A test of it")  # compiles the parser
    runs = {
        "count --syntax": measure(
            "preptensor", "count", "--syntax", "--input", bench.corpus, "--output", counts, fresh=counts
        ),
        "decompose": bench.time("preptensor", "decompose", "--counts", counts, repeats=1),
    }
    for query in (
        ["join", "born", "paris"],
        ["paraphrase", "carried out"],
        ["attach", "with a fork", "--heads", "ate/V", "pizza/N"],
    ):
        runs[query[0]] = measure("preptensor", *query, "--model", bench.output, repeats=bench.options.repeats)
    for label, timed in runs.items():
        row(label, f"{timed.seconds:.2f} s", f"{timed.gigabytes:.1f} GB")
