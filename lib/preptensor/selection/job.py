"""Correcting a whole corpus on Spark, with the code that corrects one essay."""

from functools import lru_cache, partial
from typing import Any

import pyarrow as pa
from threadpoolctl import threadpool_limits

from preptensor.selection.corrector import Corrector
from preptensor.settings import CorrectCorpus, resolve
from preptensor.spark.corpus_job import run_corpus_job
from preptensor.storage.folder import Finished
from preptensor.storage.paths import PathLike, Paths

_SCHEMA = pa.schema(
    {"start": pa.int64(), "before": pa.string(), "written": pa.string(), "after": pa.string()}
    | {"suggestion": pa.string(), "confidence": pa.float64()}
)


def correct_corpus(
    corrector: PathLike, inputs: Paths, output: PathLike, config: Any = None, **options: Any
) -> Finished:
    """Write the suggestions for a corpus to `output`/suggestions. The workers must see `corrector` too."""
    settings, used = resolve(CorrectCorpus, config, **options), Finished(corrector).identity()
    convert = partial(_suggestions, used["path"], used["fingerprint"], settings.confidence)
    return run_corpus_job("suggestions", inputs, output, settings, {"corrector": used}, convert)


@lru_cache(1)
def _corrector(path: str, fingerprint: str) -> Corrector:
    return Corrector(path)


def _suggestions(path: str, fingerprint: str, confidence: float, text: bytes, chunk_name: str) -> tuple[dict, dict]:
    corrector = _corrector(path, fingerprint)
    with threadpool_limits(1):  # Spark runs a task on each core already
        suggestions, prepositions = corrector.check(text, confidence, keep_lines=True)  # it is unwrapped already
    table = pa.Table.from_pylist([suggestion._asdict() for suggestion in suggestions], _SCHEMA)
    return {"suggestions": table}, {"prepositions": prepositions, "suggestions": len(suggestions)}
