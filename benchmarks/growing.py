"""Merging the parts of a corpus against counting it, and going on from an earlier model against starting afresh."""

import shutil

from benchmarks.bench import JOBS, Bench
from benchmarks.measure import measure, row
from preptensor.corpus.splits import corpus_files
from preptensor.model.model import Model

_PARTS = 10


def run(bench: Bench) -> None:
    files = [file.path for file in sorted(corpus_files(bench.corpus), key=lambda file: -file.size)]
    if len(files) < _PARTS:
        return row("This needs a corpus of ten files: give DATA.")
    parts = [bench.work / f"part-{number}" for number in range(_PARTS)]
    for number, part in enumerate(parts):
        measure("preptensor", "count", "--input", *files[number::_PARTS], "--output", part, "--min-count", 1)
    counting = bench.time("spark-submit", JOBS / "count_triples.py", "--input", bench.corpus)
    row("counting it all", f"{counting.seconds:.1f} s", f"{counting.gigabytes:.1f} GB")
    merging = bench.time("spark-submit", JOBS / "merge_counts.py", "--counts", *parts, "--min-count", 5)
    row(
        "merging ten parts",
        f"{merging.seconds:.1f} s",
        f"{merging.gigabytes:.1f} GB",
        f"{counting.seconds / merging.seconds:.2f}x",
    )

    most, earlier, cold, warm = (bench.work / name for name in ("nine-parts", "earlier", "cold", "warm"))
    measure("preptensor", "merge", "--counts", *parts[1:], "--min-count", 5, "--output", most)
    measure("preptensor", "decompose", "--counts", most, "--output", earlier)
    for folder, options in ((cold, []), (warm, ["--start-from", earlier])):
        measure("preptensor", "decompose", "--counts", bench.output, "--output", folder, *options, fresh=folder)
    fits = {folder: [step["fit"] for step in Model(folder).manifest["history"]] for folder in (cold, warm)}
    row("afresh", f"{len(fits[cold])} sweeps", f"fit {fits[cold][-1]:.5f}")
    row("from the model of nine parts: each sweep's fit", *(f"{fit:.5f}" for fit in fits[warm]))
    old, new = Model(earlier), Model(warm)
    cosines = [old[word] @ new[word] for word in list(old.words)[:20_000] if word in new]
    row("  a common word's cosine with its earlier vector", f"{sum(cosines) / len(cosines):.3f}")
    shutil.rmtree(bench.output)
