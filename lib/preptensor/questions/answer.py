"""The answer to a question: one table, which a terminal or a page shows in sections."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from preptensor.errors import PreptensorError

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]


@dataclass
class Section:
    heading: str
    rows: list[Row]
    implied: tuple[str, ...] = ()  # columns that the heading makes needless


@dataclass
class Answer:
    title: str
    columns: list[str]
    sections: list[Section]
    facts: dict[str, Any] = field(default_factory=dict)  # such as the total, of which the rows are a sample
    notes: list[str] = field(default_factory=list)
    commonest_first: bool = False  # across the sections, when they are one table

    @property
    def rows(self) -> list[Row]:
        rows = [{column: row[column] for column in self.columns} for section in self.sections for row in section.rows]
        return sorted(rows, key=lambda row: -row["count"]) if self.commonest_first else rows

    def frame(self) -> pd.DataFrame:
        import pandas as pd

        frame = pd.DataFrame(self.rows, columns=self.columns)
        frame.attrs.update(self.facts)
        return frame


def row_limit(n: int | None, default: int | None) -> int | None:
    """None for no limit, which a user asks for with 0."""
    if n is not None and n < 0:
        raise PreptensorError(f"ask for some rows, or for all with 0; not for {n}")
    return default if n is None else n or None


def split_words(given: Sequence[str | None]) -> list[str]:
    """So that "depend on" may be one argument or two."""
    return [word for some in given if some is not None for word in str(some).split()]
