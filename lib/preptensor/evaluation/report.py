"""Writing a REPORT: metrics.json for programs, report.txt for people, and the errors to browse."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from preptensor.storage.folder import Finished
from preptensor.storage.outputs import Claim, Recipe, produce
from preptensor.storage.paths import PathLike

METRICS, TEXT, ERRORS = "metrics.json", "report.txt", "errors.jsonl"


class Findings(NamedTuple):
    metrics: dict[str, Any]
    tables: list[str]
    errors: list[dict[str, Any]] | None = None


class Report(Finished):
    def __init__(self, path: PathLike) -> None:
        super().__init__(path, "report")
        self.check_whole()
        self.mention_revision()
        self.metrics: dict[str, Any] = self.read_json(METRICS)

    def __str__(self) -> str:
        return self.read_text(TEXT).rstrip()

    def errors(self) -> Any:
        """The instances that the system got wrong, as a pandas frame."""
        import pandas as pd

        return pd.DataFrame([json.loads(line) for line in self.read_text(ERRORS).split("\n") if line])


def write_report(
    output: PathLike,
    settings: dict[str, Any],
    inputs: dict[str, Any],
    find: Callable[[Claim], Findings],
    names: tuple[str, ...] = (),
) -> Report:
    """`find` runs unless the report is up to date. `names` are any further files that it writes."""

    def fill(claim: Claim) -> dict[str, Any]:
        findings = find(claim)
        claim.write_json(METRICS, findings.metrics)
        claim.write_text(TEXT, "\n\n".join(findings.tables) + "\n")
        if findings.errors is not None:
            claim.write_text(ERRORS, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in findings.errors))
        return {"totals": {name: value for name, value in findings.metrics.items() if isinstance(value, int | float)}}

    produce(output, Recipe("report", (METRICS, TEXT, ERRORS, *names), settings, inputs), fill)
    return Report(output)


def cell(value: Any) -> str:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    from tabulate import tabulate

    # Without disable_numparse, words such as "nan" and "007" would be rewritten as numbers.
    body = tabulate([list(map(cell, row)) for row in rows], header, disable_numparse=True)
    return f"{title}\n\n{body}"
