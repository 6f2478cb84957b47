"""The counting job: text to COUNTS, in two Spark jobs.

The first reads and tokenises the text, keeps it as blocks, and counts the words. The second turns the blocks
into sorted runs of triples, shuffles those by key range, and writes each range. Spark only ever moves a few
large binary values, since its cost is per row.
"""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec
import pyarrow as pa

from preptensor.corpus.records import Records
from preptensor.corpus.splits import corpus_files
from preptensor.counting import steps
from preptensor.counting.codes import NEIGHBOURS
from preptensor.counting.counts import VOCABULARY, Counts
from preptensor.counting.parts import key_boundaries
from preptensor.counting.triples import Rules
from preptensor.counting.vocabulary import Vocabulary, join_vocabularies
from preptensor.errors import PreptensorError
from preptensor.parsing.kinds import RELATIONS
from preptensor.questions import tables
from preptensor.settings import Count, resolve
from preptensor.spark.session import spark_context
from preptensor.spark.tasks import collect, corpus_chunks, shuffle
from preptensor.storage.inputs import InputFile, check_unchanged, described
from preptensor.storage.outputs import Claim, Recipe, produce
from preptensor.storage.paths import PathLike, Paths
from preptensor.text.prepositions import EXTRA_SLICE, load_prepositions

if TYPE_CHECKING:
    from preptensor.counting.syntax import Syntax

_KEYS = 1 << 62
_PARSED_TASKS_JOINED = 16
_PARSED_TASK_BYTES = 2 << 20  # some seconds of parsing, so that no core waits long at the end
_FILES = (
    VOCABULARY,
    tables.WORD_FACTS,
    *(f"{folder}/part-*.parquet" for folder in ("triples/*", "places/*", "roles/*", "contexts")),
)


def count(
    inputs: Paths, output: PathLike, config: Any = None, parser: PathLike | None = None, **options: Any
) -> Counts:
    """Count the triples of `inputs` into the folder `output`. `options` are the fields of settings.Count.

    With `syntax=True` they come from the parses of `parser`, or of the built-in parser.
    """
    settings, syntax = resolve(Count, config, **options), None
    prepositions, sources = load_prepositions(settings.prepositions, settings.tokenized), corpus_files(inputs, output)
    if settings.syntax:
        from preptensor.counting.syntax import Syntax

        settings, syntax = msgspec.structs.replace(settings, ordered=True), Syntax.of(parser, prepositions)
    elif parser:
        raise PreptensorError("--parser is for --syntax; give both, or neither")
    return count_files(sources, output, prepositions, settings, syntax)


def count_files(
    sources: list[InputFile],
    output: PathLike,
    prepositions: tuple[str, ...],
    settings: Count,
    syntax: "Syntax | None" = None,
) -> Counts:
    """With no prepositions, this counts GloVe's pairs, in slices named "1" to the window by their distance."""
    inputs = syntax.uses | {"files": described(sources)} if syntax else described(sources)
    stored = msgspec.structs.asdict(settings) | {"prepositions": prepositions}
    recipe = Recipe("counts", (*_FILES, *tables.FILES), stored, inputs, read_in_part=tables.FILES)
    produce(output, recipe, partial(_fill, sources, prepositions, settings, syntax))
    return Counts(output)


def _fill(
    sources: list[InputFile], prepositions: tuple[str, ...], settings: Count, syntax: "Syntax | None", claim: Claim
) -> dict[str, Any]:
    with spark_context() as context:
        from pyspark import StorageLevel

        sizes = {"largest": _PARSED_TASK_BYTES} if syntax else {}
        chunks = corpus_chunks(context, sources, settings, **sizes)
        tokenize = partial(steps.tokenize, claim, settings, prepositions, syntax)
        blocks = chunks.mapPartitionsWithIndex(tokenize).persist(StorageLevel.DISK_ONLY)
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
    rules = Rules(settings.window, settings.ordered, word_bits, len(prepositions), not prepositions, settings.syntax)
    if rules.tables << 2 * word_bits > _KEYS:
        raise PreptensorError(f"the vocabulary is too large for {len(prepositions)} prepositions; set --max-vocab")
    boundaries = key_boundaries(vocabulary, rules, context.defaultParallelism, settings.contexts)
    words = vocabulary.table["word"].combine_chunks()
    facts = tables.WordFacts.of(words.to_pylist(), vocabulary.table["count"].to_pylist())
    claim.write_table(tables.WORD_FACTS, pa.table(facts._asdict()))
    coding = context.broadcast(steps.Coding(words, facts.word_class))
    for_contexts = claim if settings.contexts else None
    if settings.syntax:  # the tasks that parse are small, and larger ones find more repeats to combine
        blocks = blocks.coalesce(max(context.defaultParallelism, blocks.getNumPartitions() // _PARSED_TASKS_JOINED))
    runs = blocks.mapPartitionsWithIndex(
        partial(steps.emit_runs, for_contexts, coding, prepositions, rules, boundaries)
    )
    write = partial(steps.write_range, claim, _slice_names(vocabulary, settings), rules)
    return collect(shuffle(runs, len(boundaries) + 1).mapPartitionsWithIndex(write), "Counting triples")


def _slice_names(vocabulary: Vocabulary, settings: Count) -> list[str]:
    distances = [str(distance) for distance in range(1, settings.window + 1)]
    parsed = [*RELATIONS, *NEIGHBOURS] if settings.syntax else []
    return [*vocabulary.prepositions, *parsed, EXTRA_SLICE] if vocabulary.prepositions else distances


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
