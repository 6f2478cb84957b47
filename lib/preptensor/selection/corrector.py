"""Correcting a user's text, and saving a trained corrector."""

from typing import Any, NamedTuple

import numpy as np

from preptensor.counting.counts import Counts
from preptensor.learning.sources import Sources
from preptensor.model.model import Model
from preptensor.selection import ranker
from preptensor.selection.data import read_annotated
from preptensor.selection.decisions import choosable
from preptensor.selection.evidence import CountEvidence, NetworkEvidence
from preptensor.selection.text import Text
from preptensor.settings import Correct, Training, resolve
from preptensor.storage.folder import Finished
from preptensor.storage.inputs import described, list_inputs
from preptensor.storage.outputs import Claim, Recipe, produce
from preptensor.storage.parts import FILES, StoredParts, write_parts
from preptensor.storage.paths import PathLike
from preptensor.text.words import utf8

_DEFAULT = Correct().confidence


class Suggestion(NamedTuple):
    line: int  # from 1
    column: int  # in characters, from 1
    written: str
    suggestion: str  # in the case of `written`
    confidence: float
    before: str  # some of the line on each side
    after: str
    start: int  # the written word's bytes in the UTF-8 text
    end: int


class Corrector:
    """From the folder of `train_corrector`; or from COUNTS, to work cautiously on corpus statistics alone."""

    def __init__(self, path: PathLike) -> None:
        folder = Finished(path)
        self.manifest, self._path = folder.manifest, folder.path
        if folder.manifest["kind"] == "counts":
            self._ranker = ranker.from_counts(Counts(path))
        else:
            stored = StoredParts(Finished(path, "corrector"))
            trained = ranker.Trained(stored.record(NetworkEvidence), stored.record(ranker.Judge))
            self._ranker = ranker.Ranker(stored.record(CountEvidence), trained)

    def __fspath__(self) -> str:
        return self._path

    def check(
        self, data: bytes, confidence: float = _DEFAULT, keep_lines: bool = False
    ) -> tuple[list[Suggestion], int]:
        """The suggestions for valid UTF-8, and how many prepositions were looked at."""
        text = Text(data, self._ranker.choices.words, keep_lines)
        decisions = self._ranker.decide(text, confidence)
        flagged = np.flatnonzero(decisions.flagged)
        places = text.places[flagged]
        suggestions, (position, column) = [], (-1, 0)
        for number, place, line, line_start in zip(flagged, places, *text.line_starts(places), strict=True):
            start, end = text.spans[place].tolist()
            if position < line_start:  # otherwise count on from the last one, since a line may be a whole book
                position, column = line_start, 1 - (line_start == 0 and data.startswith("\ufeff".encode()))
            position, column = start, column + len(data[position:start].decode())
            before, written, after = text.around(place)
            new = decisions.alternative[number]
            new = new.upper() if written.isupper() else new.capitalize() if written[0].isupper() else new
            likely = round(float(decisions.confidence[number]), 3)
            suggestions.append(Suggestion(int(line), int(column), written, new, likely, before, after, start, end))
        return suggestions, len(text.places)

    def suggest(self, text: str, confidence: float = _DEFAULT) -> list[Suggestion]:
        return self.check(utf8(text), confidence)[0]

    def correct(self, text: str, confidence: float = _DEFAULT) -> str:
        return apply_suggestions(utf8(text), self.suggest(text, confidence)).decode()


def apply_suggestions(data: bytes, suggestions: list[Suggestion]) -> bytes:
    """Every other byte stays as it is."""
    pieces, position = [], 0
    for suggestion in suggestions:
        pieces += [data[position : suggestion.start], suggestion.suggestion.encode()]
        position = suggestion.end
    return b"".join([*pieces, data[position:]])


def train_corrector(
    model: Model | PathLike,
    train: PathLike,
    output: PathLike,
    counts: Counts | PathLike | None = None,
    config: Any = None,
    **options: Any,
) -> Corrector:
    """Train on the corrections in `train`, and save all that the corrector needs in the folder `output`."""
    settings, sources = resolve(Training, config, **options), Sources.open(model, counts)
    recipe = Recipe("corrector", FILES, settings, sources.identity() | {"train": described(list_inputs(train))})

    def fill(claim: Claim) -> dict[str, Any]:
        training = read_annotated(train, choosable((sources.counts or sources.model).prepositions))
        totals = {"prepositions": len(training.gold), "other_edits": training.other_edits}
        fitted = ranker.fit(training, sources, settings.seed)
        assert fitted.trained
        parts = fitted.counted._asdict() | fitted.trained.learnt._asdict() | fitted.trained.judge._asdict()
        return write_parts(claim, parts) | {"totals": totals}

    produce(output, recipe, fill)
    return Corrector(output)
