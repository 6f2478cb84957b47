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
        """In the table's order: the rows that have, in each of the named columns, one of its values."""


class StoredTable(Generic[Rows]):
    """The Parquet files of integers in a folder's `subfolder`."""

    def __init__(self, folder: Finished, subfolder: str, kind: type[Rows]) -> None:
        self._folder, self._kind = folder, kind
        self._columns: tuple[str, ...] = kind._fields  # type: ignore[attr-defined]
        self._files = [name for name in folder.manifest["files"] if name.startswith(f"{subfolder}/")]

    def rows(self, **wanted: Values) -> Rows:
        pieces: list[list[np.ndarray]] = [[np.empty(0, np.int32)] * len(self._columns)]
        for name in self._files:
            footer = self._folder.read_footer(name)
            groups = list(range(footer.num_row_groups))
            for column, values in wanted.items():
                groups = _may_hold(footer, groups, self._columns.index(column), np.sort(values))
            if groups:
                table = self._folder.read_row_groups(name, groups)
                pieces.append([np.from_dlpack(table[column].combine_chunks()) for column in self._columns])
        return _filtered(self._kind(*map(np.concatenate, zip(*pieces, strict=True))), wanted)


class TableInMemory(Generic[Rows]):
    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    def rows(self, **wanted: Values) -> Rows:
        return _filtered(self._rows, wanted)


def _may_hold(footer: Any, groups: list[int], column: int, values: np.ndarray) -> list[int]:
    statistics = [footer.row_group(group).column(column).statistics for group in groups]
    first = np.searchsorted(values, [one.min_raw for one in statistics])
    end = np.searchsorted(values, [one.max_raw for one in statistics], "right")
    return np.array(groups, int)[first < end].tolist()


def _filtered(rows: Held, wanted: dict[str, Values]) -> Held:
    is_kept = np.ones(len(rows[0]), bool)
    for column, values in wanted.items():
        is_kept &= np.isin(getattr(rows, column), values)
    return where(rows, is_kept)


def where(rows: Any, chosen: np.ndarray) -> Any:
    """Some of the rows, by a mask or by their numbers."""
    return type(rows)(*(column[chosen] for column in rows))
