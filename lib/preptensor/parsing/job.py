"""Parsing a whole corpus on Spark, with the code that parses one sentence."""

from functools import lru_cache, partial
from typing import Any

import pyarrow as pa
from threadpoolctl import threadpool_limits

from preptensor.model.model import Model
from preptensor.parsing.attachment import check_tensor
from preptensor.parsing.dependencies import to_conllu
from preptensor.parsing.parser import Parser, attachments
from preptensor.parsing.trees import PARTIAL
from preptensor.settings import Reading, resolve
from preptensor.spark.corpus_job import run_corpus_job
from preptensor.storage.folder import Finished
from preptensor.storage.paths import PathLike, Paths

_TREES = pa.schema({"sentence": pa.int64(), "tree": pa.string(), "conllu": pa.string(), "partial": pa.bool_()})
_TRIPLES = pa.schema({"sentence": pa.int64(), "head": pa.string(), "preposition": pa.string(), "child": pa.string()})


def parse_corpus(
    parser: PathLike, inputs: Paths, output: PathLike, model: PathLike | None = None, config: Any = None, **options: Any
) -> Finished:
    """Write `output`/trees and `output`/triples. The workers must see `parser` and `model` too."""
    settings, uses = resolve(Reading, config, **options), {"parser": Finished(parser, "parser").identity()}
    if model:
        check_tensor(tensor := Model(model))
        uses["model"] = tensor.identity
    folders = tuple((used["path"], used["fingerprint"]) for used in uses.values())
    return run_corpus_job("parses", inputs, output, settings, uses, partial(_parse, folders, settings.tokenized))


@lru_cache(1)
def _parser(folders: tuple[tuple[str, str], ...]) -> Parser:
    return Parser(*(path for path, _ in folders))


def _parse(folders: tuple, tokenized: bool, text: bytes) -> tuple[dict, dict]:
    parser, trees, triples = _parser(folders), [], []
    with threadpool_limits(1):  # Spark runs a task on each core already
        for number, words in enumerate(parser.sentences(text, tokenized)):
            tree = parser.parse_tagged(parser.tag(words))
            partly = tree.label == PARTIAL
            trees.append({"sentence": number, "tree": str(tree), "conllu": to_conllu(tree), "partial": partly})
            triples += [{"sentence": number} | found._asdict() for found in attachments([tree])]
    tables = {"trees": pa.Table.from_pylist(trees, _TREES), "triples": pa.Table.from_pylist(triples, _TRIPLES)}
    return tables, {"sentences": len(trees), "partial": sum(row["partial"] for row in trees), "triples": len(triples)}
