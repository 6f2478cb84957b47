"""Profiles, concordances and contrasts as whole processes, what --contexts costs, and what a rare word reads."""

import sys
from pathlib import Path

import preptensor
from benchmarks.bench import Bench
from benchmarks.generated import generate
from benchmarks.measure import measure, row

_QUESTIONS = [
    "profile depend",
    "profile time",
    "profile depend on",
    "profile of",
    "profile depend --format html",
    "profile depend --model",
    "profile over --model",
    "concordance depend on",
    "concordance in december",
    "contrast in on at",
]
_BYTES_READ = """import sys, psutil, preptensor
from preptensor.questions import concordance, profile
folder, word = sys.argv[1:]
def ask(index):
    preposition = profile.profile(index, [word], None, None).sections[0].rows[0]["preposition"]
    concordance.concordance(index, [word, preposition], None, None, 20, 0)
ask(preptensor.Counts(folder).phrase_index)  # so that imports are not counted
before = psutil.Process().io_counters().read_chars
ask(preptensor.Counts(folder).phrase_index)
print(psutil.Process().io_counters().read_chars - before)"""


def run(bench: Bench) -> None:
    counts, model = bench.work / "question-counts", bench.work / "question-model"
    count, repeats = ["preptensor", "count", "--input", bench.raw], bench.options.repeats
    bench.counts()  # compiles
    plain = bench.time(*count).seconds
    worded = measure(*count, "--contexts", "--output", counts, fresh=counts, repeats=repeats).seconds
    row("count; with --contexts", f"{plain:.1f} s", f"{worded:.1f} s", f"{worded / plain - 1:+.0%}")
    measure("preptensor", "decompose", "--counts", counts, "--output", model)
    for question in _QUESTIONS:
        arguments = [*question.split(), *[model] * question.endswith("--model"), "--counts", counts]
        timed = measure("preptensor", *arguments, repeats=3)
        row(question, f"{timed.seconds:.2f} s", f"{timed.gigabytes:.2f} GB")
    _show_rare_word(counts)

    large, files = bench.work / "large-question-counts", generate(bench.work / "generated")
    options = ["--contexts", "--max-vocab", 500_000, "--output", large]
    measure("preptensor", "count", "--input", *files, *options)
    _show_rare_word(large)


def _show_rare_word(folder: Path) -> None:
    counts = preptensor.Counts(folder)
    word, tokens = counts.words[len(counts.words) // 4], counts.manifest["totals"]["tokens"]
    read, size = int(measure(sys.executable, "-c", _BYTES_READ, folder, word).output), counts.manifest["files"].values()
    seconds = measure("preptensor", "profile", word, "--counts", folder, repeats=3).seconds
    row(f"{tokens / 1e6:.0f}M tokens, a rare word: profile", f"{seconds:.2f} s")
    row("  read for its profile and lines; stored", f"{read / 1e6:.1f} MB", f"{sum(size) / 1e6:,.0f} MB")
