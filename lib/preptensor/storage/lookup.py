"""Finding rows of a sorted table by Parquet's statistics, so that only a few row groups are read."""

from collections.abc import Sequence
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from preptensor.storage.folder import Finished

Rows = TypeVar("Rows", bound=tuple, covariant=True)  # a named tuple with an array for each column
Held = TypeVar("Held", bound=tuple)
Values = Sequence[int] | np.ndarray


class Lookup(Protocol[Rows]):
    def rows(self, **wanted: Values) -> Rows:
        """In the table's order: the rows that have, in each of one or more named columns, one of its values."""


class StoredTable(Generic[Rows]):
    """The Parquet files of integers in a folder's `subfolder`."""

    def __init__(self, folder: Finished, subfolder: str, kind: type[Rows]) -> None:
        self._folder, self._kind = folder, kind
        self._columns: tuple[str, ...] = kind._fields  # type: ignore[attr-defined]
        self._bounds: dict[tuple[str, str], np.ndarray] = {}
        self._files = [name for name in folder.manifest["files"] if name.startswith(f"{subfolder}/")]

    def rows(self, **wanted: Values) -> Rows:
        pieces: list[list[np.ndarray]] = [[np.empty(0, np.int32)] * len(self._columns)]
        for name in self._files:
            may_hold = np.logical_and.reduce([self._may_hold(name, *condition) for condition in wanted.items()])
            if groups := np.flatnonzero(may_hold).tolist():
                table = self._folder.read_row_groups(name, groups)
                pieces.append([np.from_dlpack(table[column].combine_chunks()) for column in self._columns])
        return _filtered(self._kind(*map(np.concatenate, zip(*pieces, strict=True))), wanted)

    def _may_hold(self, name: str, column: str, values: Values) -> np.ndarray:
        """For each of the file's row groups, whether one of the values is within the column's bounds."""
        if (name, column) not in self._bounds:
            footer, number = self._folder.read_footer(name), self._columns.index(column)
            each = (footer.row_group(group).column(number).statistics for group in range(footer.num_row_groups))
            self._bounds[name, column] = np.array([(one.min_raw, one.max_raw) for one in each]).T
        bounds, values = self._bounds[name, column], np.sort(values)
        return np.asarray(np.searchsorted(values, bounds[0]) < np.searchsorted(values, bounds[1], "right"))


class TableInMemory(Generic[Rows]):
    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    def rows(self, **wanted: Values) -> Rows:
        return _filtered(self._rows, wanted)


def _filtered(rows: Held, wanted: dict[str, Values]) -> Held:
    is_kept = np.ones(len(rows[0]), bool)
    for column, values in wanted.items():
        is_kept &= np.isin(getattr(rows, column), values)
    return where(rows, is_kept)


def where(rows: Any, chosen: np.ndarray) -> Any:
    """Some of the rows, by a mask or by their numbers."""
    return type(rows)(*(column[chosen] for column in rows))
