"""Preposition vectors from word-word-preposition tensors."""

from importlib import import_module
from typing import Any

# Imported on first use, so that a query never pays for Spark, Numba or TensorLy.
_HOMES = {
    "count": "counting.job",
    "merge": "counting.merging",
    "Counts": "counting.counts",
    "decompose": "decomposition.job",
    "export_counts": "export",
    "export_vectors": "export",
    "train_baseline": "baselines.job",
    "evaluate_similarity": "evaluation.similarity",
    "evaluate_paraphrase": "evaluation.paraphrase",
    "evaluate_prepositions": "evaluation.prepositions",
    "Report": "evaluation.report",
    "evaluate_attachment": "evaluation.attachment",
    "evaluate_selection": "evaluation.selection",
    "train_attacher": "attachment.attacher",
    "Attacher": "attachment.attacher",
    "train_corrector": "selection.training",
    "Corrector": "selection.corrector",
    "correct_corpus": "selection.job",
    "correct_dataframe": "selection.job",
    "parse_dataframe": "parsing.job",
    "attach_by_model": "attachment.heads",
    "train_parser": "parsing.parser",
    "Parser": "parsing.parser",
    "parse_corpus": "parsing.job",
    "evaluate_parser": "evaluation.parser",
    "read_treebank": "parsing.trees.treebank",
    "reproduce": "reproduction.page",
    "download": "reproduction.download",
    "Model": "model.model",
    "PreptensorError": "errors",
    "UnknownWordError": "errors",
    "sentences": "text.tokens",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'preptensor' has no attribute {name!r}")
    return getattr(import_module(f"preptensor.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
