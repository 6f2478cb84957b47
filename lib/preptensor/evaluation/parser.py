"""How well a parser brackets, finds heads, and attaches prepositional phrases."""

from typing import Any, NamedTuple

import numpy as np

from preptensor.errors import PreptensorError
from preptensor.evaluation.brackets import agreement, parseval
from preptensor.evaluation.report import Findings, Report, table, write_report
from preptensor.evaluation.statistics import interval, paired_test, share
from preptensor.machine import in_threads
from preptensor.model.model import Model, as_model
from preptensor.parsing.dependencies import prepositional_phrases, to_dependencies
from preptensor.parsing.parser import Parser
from preptensor.parsing.treebank import read_treebank, treebank_files
from preptensor.parsing.trees import PARTIAL, PUNCTUATION, Tree
from preptensor.settings import TrainParser
from preptensor.storage.folder import Finished
from preptensor.storage.inputs import described
from preptensor.storage.paths import PathLike, Paths

_SHORT = 40
_OURS, _NO_TENSOR = "this parser", "without the tensor"
_COLUMNS = {"precision": "LP", "recall": "LR", "f1": "F1", "crossing_brackets": "CBs", "no_crossing": "0 CBs"}
_COLUMNS |= {"tagging_accuracy": "tags", "dependency_accuracy": "heads", "attachment_accuracy": "PPs"}


class Scored(NamedTuple):
    metrics: dict[str, Any]
    phrases: np.ndarray  # for each sentence: its PPs with the right head, and all its PPs
    errors: list[dict[str, Any]]


def evaluate_parser(
    parser: PathLike,
    test: Paths,
    output: PathLike,
    model: Model | PathLike | None = None,
    gold_tags: bool = False,
    ablation: bool = False,
) -> Report:
    """With a `model`, also measures without it. `ablation` trains again on the parser's treebank, twice."""
    folder, tensor = Finished(parser, "parser"), None if model is None else as_model(model)
    inputs = {"parser": folder.identity(), "test": described(treebank_files(test)), "model": tensor and tensor.identity}

    def find(_: Any) -> Findings:
        trees, ours = read_treebank(test), Parser(parser, tensor)
        parsers = {_OURS: ours} | ({_NO_TENSOR: Parser(ours.parts)} if tensor else {})
        parsers |= _ablations(ours) if ablation else {}
        return _findings({name: score_parser(one, trees, gold_tags) for name, one in parsers.items()}, gold_tags)

    return write_report(output, {"task": "parser", "gold_tags": gold_tags, "ablation": ablation}, inputs, find)


def _ablations(parser: Parser) -> dict[str, Parser]:
    from preptensor.parsing.training import train_model

    paths = [file["path"] for file in parser.manifest["inputs"]]
    if described(treebank_files(paths)) != parser.manifest["inputs"]:
        raise PreptensorError("the parser's treebank has changed since it was trained, so --ablation cannot compare")
    trees, tagger = read_treebank(paths), {"tagger": parser.parts["tagger"]}
    return {
        f"without {name}": Parser(
            train_model(trees, TrainParser(**parser.manifest["settings"] | {name: False})) | tagger
        )
        for name in ("words", "distance")
    }


def score_parser(parser: Parser, trees: list[Tree], gold_tags: bool) -> Scored:
    def parse(gold: Tree) -> Tree:
        tokens = gold.leaves()
        return parser.parse_tagged(tokens if gold_tags else parser.tag([token.word or "" for token in tokens]))

    parses = in_threads(parse, trees)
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
