"""The model, and perhaps the counts, that a system learns from."""

from typing import Any, NamedTuple

from preptensor.counting.counts import Counts, as_counts
from preptensor.model.model import Model, as_model
from preptensor.storage.paths import PathLike


class Sources(NamedTuple):
    model: Model
    counts: Counts | None

    @classmethod
    def open(cls, model: Model | PathLike, counts: Counts | PathLike | None) -> "Sources":
        return cls(as_model(model), None if counts is None else as_counts(counts))

    def identity(self) -> dict[str, Any]:
        return {"model": self.model.identity} | ({"counts": self.counts.identity()} if self.counts else {})
