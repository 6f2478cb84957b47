"""How well a parser brackets, finds heads, and attaches prepositional phrases."""

from typing import Any, NamedTuple

import numpy as np

from preptensor.errors import PreptensorError
from preptensor.evaluation.brackets import agreement, parseval
from preptensor.evaluation.report import Findings, Report, table, write_report
from preptensor.evaluation.statistics import interval, paired_test, share
from preptensor.machine import in_threads
from preptensor.model.model import Model, as_model
from preptensor.parsing.builtin import open_parser
from preptensor.parsing.engine import Engine
from preptensor.parsing.stored import NetworkParts, ParserParts, read_parser
from preptensor.parsing.tensor import check_tensor
from preptensor.parsing.trees.dependencies import prepositional_phrases, to_dependencies
from preptensor.parsing.trees.tree import PARTIAL, PUNCTUATION, Tree
from preptensor.parsing.trees.treebank import read_treebank, treebank_files
from preptensor.settings import TrainParser
from preptensor.storage.folder import Finished
from preptensor.storage.inputs import described
from preptensor.storage.paths import PathLike, Paths

_SHORT = 40
_BATCH = 64
_OURS, _NO_TENSOR = "this parser", "without the tensor"
_COLUMNS = {"precision": "LP", "recall": "LR", "f1": "F1", "crossing_brackets": "CBs", "no_crossing": "0 CBs"}
_COLUMNS |= {"tagging_accuracy": "tags", "dependency_accuracy": "heads", "attachment_accuracy": "PPs"}


class Scored(NamedTuple):
    metrics: dict[str, Any]
    phrases: np.ndarray  # for each sentence: its PPs with the right head, and all its PPs
    errors: list[dict[str, Any]]


def evaluate_parser(
    parser: PathLike | None,
    test: Paths,
    output: PathLike,
    model: Model | PathLike | None = None,
    gold_tags: bool = False,
    ablation: bool = False,
) -> Report:
    """Of the built-in parser if `parser` is None. With a `model`, also measures without it.

    `ablation` measures without the network's hints, and trains again without words and without distance.
    """
    folder, tensor = open_parser(parser), None if model is None else as_model(model)
    if tensor:
        check_tensor(tensor)
    if ablation and parser is None:
        raise PreptensorError("--ablation trains again, so it needs a --parser whose treebank is at hand")
    inputs = {"parser": folder.identity(), "test": described(treebank_files(test)), "model": tensor and tensor.identity}

    def find(_: Any) -> Findings:
        trees, parts = read_treebank(test), read_parser(folder)
        engines = {_OURS: Engine(parts, tensor)} | ({_NO_TENSOR: Engine(parts)} if tensor else {})
        engines |= _ablations(folder, parts) if ablation else {}
        return _findings({name: score_parser(one, trees, gold_tags) for name, one in engines.items()}, gold_tags)

    return write_report(output, {"task": "parser", "gold_tags": gold_tags, "ablation": ablation}, inputs, find)


def _ablations(folder: Finished, parts: ParserParts) -> dict[str, Engine]:
    """Hints would bring words and distance back, so those are left out of a parser that has none."""
    from preptensor.parsing.training import prepare, shared_parts, train_model

    inputs = folder.manifest["inputs"]
    files = inputs if isinstance(inputs, list) else inputs["treebank"]  # a list in format 1
    if described(treebank_files(paths := [file["path"] for file in files])) != files:
        raise PreptensorError("the parser's treebank has changed since it was trained, so --ablation cannot compare")
    trees, tagger, engines = read_treebank(paths), parts.tagger, {}
    if isinstance(tagger, NetworkParts) and tagger.gives_hints:
        tagger = tagger._replace(gives_hints=False)
        engines["without hints"] = Engine(parts._replace(tagger=tagger))

    def without(name: str) -> Engine:
        settings = TrainParser(**folder.manifest["settings"] | {name: False})
        treebank = prepare(trees, settings)
        return Engine(ParserParts(shared_parts(treebank, settings), train_model(treebank, settings), tagger))

    return engines | dict(
        zip(("without words", "without distance"), in_threads(without, ("words", "distance")), strict=True)
    )


def score_parser(engine: Engine, trees: list[Tree], gold_tags: bool) -> Scored:
    batches = [trees[start : start + _BATCH] for start in range(0, len(trees), _BATCH)]
    parses = [tree for batch in in_threads(lambda some: engine.reparse(some, gold_tags), batches) for tree in batch]
    heads, phrases, errors = [], [], []
    for number, pair in enumerate(zip(trees, parses, strict=True), 1):
        gold, found = map(to_dependencies, pair)
        heads += [a.head == b.head for a, b in zip(gold, found, strict=True) if a.tag not in PUNCTUATION]
        wanted = prepositional_phrases(gold)
        wrong = [places for places in wanted if found[places[1]].head != places[0] + 1]
        phrases.append((len(wanted) - len(wrong), len(wanted)))
        errors += [
            {"sentence": number, "preposition": gold[place].word, "child": gold[child].word, "gold": gold[head].word}
            | {"predicted": gold[found[place].head - 1].word if found[place].head else None, "tree": str(pair[1])}
            for head, place, child in wrong
        ]
    agreements, counts = list(map(agreement, trees, parses)), np.array(phrases, float)
    metrics: dict[str, Any] = parseval(agreements) | {
        "f1_interval": interval(np.array([(2 * a.matched, a.gold + a.test) for a in agreements]), share),
        "up_to_40_words": parseval([one for one in agreements if one.length <= _SHORT]),
        "dependency_accuracy": sum(heads) / max(1, len(heads)),
        "attachment_accuracy": float(share(counts.sum(axis=0))),
        "prepositional_phrases": int(counts[:, 1].sum()),
        "partial_parses": sum(tree.label == PARTIAL for tree in parses),
    }
    return Scored(metrics, counts, errors)


def _findings(scored: dict[str, Scored], gold_tags: bool) -> Findings:
    ours = scored[_OURS]
    metrics = ours.metrics | {"variants": {name: one.metrics for name, one in scored.items() if name != _OURS}}
    shown = {_OURS: ours.metrics, f"  up to {_SHORT} words": metrics["up_to_40_words"]} | metrics["variants"]
    title = (
        f"{metrics['sentences']:,} sentences with {'gold tags' if gold_tags else 'our tags'}, "
        f"{metrics['prepositional_phrases']:,} prepositional phrases, {metrics['partial_parses']} partial parses"
    )
    tables = [table(title, ["", *_COLUMNS.values()], [[name, *map(one.get, _COLUMNS)] for name, one in shown.items()])]
    if plain := scored.get(_NO_TENSOR):
        test = paired_test(ours.phrases, plain.phrases, share)
        reduction = (len(plain.errors) - len(ours.errors)) / max(1, len(plain.errors))
        metrics["tensor"] = {"error_reduction": reduction, "paired_test": test}
        tables.append(
            f"Attachment errors: {len(plain.errors):,} without the tensor, {len(ours.errors):,} with it "
            f"({-reduction:+.1%}; p = {test['p_value']:.3f})"
        )
    return Findings(metrics, tables, ours.errors)
