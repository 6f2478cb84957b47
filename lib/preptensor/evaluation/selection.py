"""Precision, recall and F1 of preposition correction (Tables 4 and 5 of the paper)."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from preptensor.counting.counts import Counts
from preptensor.evaluation.comparison import OURS, Variant, compare, identities, run_variants, span, variants
from preptensor.evaluation.report import Findings, Report, table, write_report
from preptensor.evaluation.statistics import interval, ratio
from preptensor.learning.sources import Sources
from preptensor.learning.tokens import Tokens
from preptensor.model.model import Model
from preptensor.selection import paper, ranker
from preptensor.selection.confusion import confusion_table
from preptensor.selection.data import Annotated, read_annotated
from preptensor.selection.decisions import Choices, Decisions, choosable
from preptensor.settings import Correct, Task, resolve
from preptensor.storage.inputs import described, list_inputs
from preptensor.storage.paths import PathLike, Paths, as_paths
from preptensor.text.prepositions import SELECTION

# The columns of an instance's outcome.
ERROR, EDITED, CORRECTED, DETECTED, TOLD = range(5)
MEASURES = {
    "precision": lambda sums: ratio(sums[..., CORRECTED], sums[..., EDITED]),
    "recall": lambda sums: ratio(sums[..., CORRECTED], sums[..., ERROR]),
    "f1": lambda sums: ratio(2 * sums[..., CORRECTED], sums[..., EDITED] + sums[..., ERROR]),
    "detection_precision": lambda sums: ratio(sums[..., DETECTED], sums[..., EDITED]),
    "detection_recall": lambda sums: ratio(sums[..., DETECTED], sums[..., ERROR]),
    "detection_f1": lambda sums: ratio(2 * sums[..., DETECTED], sums[..., EDITED] + sums[..., ERROR]),
    "correction_when_told": lambda sums: ratio(sums[..., TOLD], sums[..., ERROR]),
}


def evaluate_selection(
    model: Model | PathLike,
    train: PathLike,
    test: Paths,
    output: PathLike,
    counts: Counts | PathLike | None = None,
    compare: Sequence[Model | PathLike] | None = None,
    config: Any = None,
    **options: Any,
) -> Report:
    """Of several `test` files, the first gives the top-level metrics. `options` are the fields of settings.Task."""
    settings, paths = resolve(Task, config, **options), as_paths(test)
    found = variants(Sources.open(model, counts), compare, settings, paper.FEATURES)
    tests = [file for path in paths for file in list_inputs(path)]
    inputs = identities(found) | {"train": described(list_inputs(train)), "test": described(tests)}
    about = {"task": "selection"} | msgspec.structs.asdict(settings)
    return write_report(output, about, inputs, lambda _: _findings(train, [t.path for t in tests], found, settings))


def outcomes_of(test: Annotated, decisions: Decisions) -> np.ndarray:
    wrong = np.not_equal(test.text.written, test.gold)
    right = wrong & (decisions.alternative == np.array(test.gold, object))
    flagged = decisions.flagged
    return np.column_stack([wrong, flagged, flagged & right, flagged & wrong, right]).astype(float)


def _findings(train: PathLike, paths: list[str], found: dict[str, Variant], settings: Task) -> Findings:
    own = choosable(found[OURS].sources.model.prepositions)
    prepositions = tuple(sorted({*SELECTION, *own}))  # so that one which the model lacks is still scored
    training, *tests = (read_annotated(path, prepositions) for path in (train, *paths))

    def run(variant: Variant, seed: int) -> list[Decisions]:
        if settings.system == "paper":
            system = paper.PaperSystem(training, variant.sources.model, seed, variant.without)
            return [system.decide(t.text, np.not_equal(t.text.written, t.gold)) for t in tests]
        best = ranker.fit(training, variant.sources, seed)
        return [best.decide(t.text, Correct().confidence) for t in tests]  # exactly what `correct` suggests

    results = run_variants(found, settings, run)
    findings = [
        _test_findings(path, test, training, {n: [r[number] for r in runs] for n, runs in results.items()}, found)
        for number, (path, test) in enumerate(zip(paths, tests, strict=True))
    ]
    metrics = findings[0].metrics | {"further_tests": [finding.metrics for finding in findings[1:]]}
    title = f"Selection, {settings.system} system, mean of {settings.seeds} seed(s)"
    return Findings(
        metrics, [title, *(t for f in findings for t in f.tables)], [e for f in findings for e in f.errors or ()]
    )


def _confusion_alone(training: Annotated, test: Annotated) -> Decisions:
    """Changes every preposition to its commonest correction."""
    choices = Choices(sorted({*SELECTION, *test.text.written, *training.text.written, *training.gold}))
    confusion = confusion_table(*choices.examples(training)[1:], len(choices)) * (1 - np.eye(len(choices)))
    rows = confusion[choices.numbers(test.text.written)]
    return choices.decisions(test.text, rows.argmax(axis=1), rows.max(axis=1), np.ones(len(rows), bool))


def _test_findings(path: str, test: Annotated, training: Annotated, runs: dict, found: dict[str, Variant]) -> Findings:
    outcomes = {name: np.mean([outcomes_of(test, run) for run in by_seed], axis=0) for name, by_seed in runs.items()}
    outcomes["confusion table alone"] = outcomes_of(test, _confusion_alone(training, test))
    systems, side_by_side = compare(outcomes, MEASURES["f1"], "f1")
    for name, values in outcomes.items():
        systems[name] |= _measures(values)

    decisions = runs[OURS][0]
    model = found[OURS].sources.model
    lacking = Counter(word for word in test.text.written if word not in model.prepositions)
    metrics: dict[str, Any] = _measures(outcomes[OURS]) | {
        "test": path,
        "prepositions": len(test.gold),
        "errors": int(outcomes[OURS][:, ERROR].sum()),
        "other_edits": test.other_edits,
        "intervals": {name: interval(outcomes[OURS], measure) for name, measure in MEASURES.items()},
        "systems": systems,
        "unknown_words": test.text.unknown_share(Tokens.of(model)),
        "unknown_prepositions": dict(lacking),
    }
    rows = [[name.replace("_", " "), metrics[name], span(metrics["intervals"][name])] for name in MEASURES]
    title = f"{path}: {metrics['prepositions']:,} prepositions, {metrics['errors']:,} of them wrong"
    notes = f"Unknown to the model: {metrics['unknown_words']:.1%} of tokens"
    notes += "".join(f"; {word!r} {count} time(s), left as written" for word, count in lacking.items())
    notes += f". Edits of a preposition into something else, which count as no error: {test.other_edits:,}"
    tables = [table(title, ["measure", "value", "95% interval"], rows), side_by_side, notes]
    return Findings(metrics, tables, _errors(path, test, decisions))


def _measures(outcomes: np.ndarray) -> dict[str, Any]:
    return {name: float(measure(outcomes.sum(axis=0))) for name, measure in MEASURES.items()}


def _errors(path: str, test: Annotated, decisions: Decisions) -> list[dict[str, Any]]:
    text = test.text
    predicted = np.where(decisions.flagged, decisions.alternative, np.array(text.written, object))
    lines = text.line_starts(text.places)[0]
    return [
        {"file": path, "line": int(lines[n]), "written": text.written[n], "gold": test.gold[n]}
        | {"predicted": predicted[n], "text": "{}[{}]{}".format(*text.around(text.places[n]))}
        for n in np.flatnonzero(predicted != np.array(test.gold, object))
    ]
