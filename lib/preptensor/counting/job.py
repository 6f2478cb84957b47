"""The counting job: text to COUNTS, in two Spark jobs.

The first reads and tokenises the text, keeps it as blocks, and counts the words. The second turns the blocks
into sorted runs of triples, shuffles those by key range, and writes each range. Spark only ever moves a few
large binary values, since its cost is per row.
"""

from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from preptensor.corpus.records import Records
from preptensor.corpus.splits import corpus_files
from preptensor.counting import steps
from preptensor.counting.counts import VOCABULARY, Counts
from preptensor.counting.parts import key_boundaries
from preptensor.counting.triples import Rules
from preptensor.counting.vocabulary import Vocabulary, join_vocabularies
from preptensor.errors import PreptensorError
from preptensor.settings import Count, resolve
from preptensor.spark.session import spark_context
from preptensor.spark.tasks import collect, corpus_chunks, shuffle
from preptensor.storage.inputs import InputFile, check_unchanged, described
from preptensor.storage.outputs import Claim, Recipe, produce
from preptensor.storage.paths import PathLike, Paths
from preptensor.text.prepositions import EXTRA_SLICE, load_prepositions


def count(inputs: Paths, output: PathLike, config: Any = None, **options: Any) -> Counts:
    """Count the triples of `inputs` into the folder `output`. `options` are the fields of settings.Count."""
    settings = resolve(Count, config, **options)
    prepositions = load_prepositions(settings.prepositions, settings.tokenized)
    return count_files(corpus_files(inputs, output), output, prepositions, settings)


def count_files(sources: list[InputFile], output: PathLike, prepositions: tuple[str, ...], settings: Count) -> Counts:
    """With no prepositions, this counts GloVe's pairs, in slices named "1" to the window by their distance."""
    recipe = Recipe(
        "counts",
        (
            VOCABULARY,
            "triples/preposition=*/part-*.parquet",
            "places/place=*/part-*.parquet",
            "contexts/part-*.parquet",
        ),
        msgspec.structs.asdict(settings) | {"prepositions": prepositions},
        described(sources),
    )
    produce(output, recipe, partial(_fill, sources, prepositions, settings))
    return Counts(output)


def _fill(sources: list[InputFile], prepositions: tuple[str, ...], settings: Count, claim: Claim) -> dict[str, Any]:
    with spark_context() as context:
        from pyspark import StorageLevel

        chunks = corpus_chunks(context, sources, settings)
        blocks = chunks.mapPartitions(partial(steps.tokenize, claim, settings)).persist(StorageLevel.DISK_ONLY)
        try:
            vocabulary, records = _count_words(blocks, prepositions, settings)
            check_unchanged(sources)
            outputs = _count_triples(blocks, vocabulary, settings, claim)
        finally:
            with suppress(Exception):  # the JVM may be what failed
                blocks.unpersist()
    parts = [output for output in outputs if "slice" in output]
    if not parts:
        raise PreptensorError("no two words of the vocabulary occur together; lower --min-count or add text")
    claim.write_table(VOCABULARY, vocabulary.table)
    claim.check_written(output["file"] for output in outputs)
    return _summary(vocabulary, _slice_names(vocabulary, settings), records, parts)


def _count_words(blocks: Any, prepositions: tuple[str, ...], settings: Count) -> tuple[Vocabulary, Records]:
    tasks = blocks.getNumPartitions()
    partitions = max(min(tasks, blocks.context.defaultParallelism), tasks // 8)
    shuffled = shuffle(blocks.mapPartitions(partial(steps.sum_words, partitions)), partitions)
    results = collect(shuffled.mapPartitions(partial(steps.rank_words, prepositions, settings)), "Reading text")
    records = Records()
    for _, more in results:
        records.add(more)
    records.check()
    return join_vocabularies([part for part, _ in results], prepositions, settings), records


def _count_triples(blocks: Any, vocabulary: Vocabulary, settings: Count, claim: Claim) -> list[dict]:
    context, prepositions = blocks.context, tuple(vocabulary.prepositions)
    word_bits = (len(vocabulary.table) + len(prepositions) + 2).bit_length()  # a place may hold any code
    rules = Rules(settings.window, settings.ordered, word_bits, len(prepositions), not prepositions)
    boundaries = key_boundaries(vocabulary, rules, context.defaultParallelism)
    words = context.broadcast(vocabulary.table["word"].combine_chunks())
    for_contexts = claim if settings.contexts else None
    runs = blocks.mapPartitionsWithIndex(partial(steps.emit_runs, for_contexts, words, prepositions, rules, boundaries))
    write = partial(steps.write_range, claim, _slice_names(vocabulary, settings), rules)
    return collect(shuffle(runs, len(boundaries) + 1).mapPartitionsWithIndex(write), "Counting triples")


def _slice_names(vocabulary: Vocabulary, settings: Count) -> list[str]:
    distances = [str(distance) for distance in range(1, settings.window + 1)]
    return [*vocabulary.prepositions, EXTRA_SLICE] if vocabulary.prepositions else distances


def _summary(vocabulary: Vocabulary, names: list[str], records: Records, parts: list[dict]) -> dict[str, Any]:
    slices: dict[str, dict[str, Any]] = {
        name: {"occurrences": vocabulary.prepositions.get(name, 0), "entries": 0, "increments": 0, "parts": []}
        for name in names
    }
    for part in parts:
        described = slices[part["slice"]]
        described["entries"] += part["entries"]
        described["increments"] += part["increments"]
        described["parts"].append(part["file"])
    totals = {
        "sentences": vocabulary.sentences,
        "tokens": vocabulary.tokens,
        "prepositions": sum(vocabulary.prepositions.values()),
        "vocabulary": len(vocabulary.table),
        "entries": sum(part["entries"] for part in parts),
        "increments": sum(part["increments"] for part in parts),
        "overlong_tokens": vocabulary.overlong,
        "skipped_records": records.skipped,
    }
    return {"totals": totals, "skipped": records.report(), "slices": slices}
