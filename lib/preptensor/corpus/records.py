"""An account of the records that were read and skipped, which adds up across tasks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from preptensor.errors import PreptensorError

_LISTED = 10  # places, for each file
_HOPELESS = 1000  # bad records without a good one


class Skip(NamedTuple):
    chunk: int  # its offset; -1 if `line` counts from the start of the file
    line: int  # from 1
    cause: str


@dataclass
class FileRecords:
    unit: str = "line"
    read: int = 0
    skipped: int = 0
    first_skips: list[Skip] = field(default_factory=list)
    lines: Counter[int] = field(default_factory=Counter)  # in each chunk, since a task cannot know where its own start

    def skip(self, skip: Skip) -> None:
        self.skipped += 1
        self._keep([skip])

    def add(self, other: "FileRecords") -> None:
        self.unit = other.unit if other.unit != "line" else self.unit
        self.read += other.read
        self.skipped += other.skipped
        self.lines += other.lines
        self._keep(other.first_skips)

    def _keep(self, skips: Iterable[Skip]) -> None:
        self.first_skips = sorted([*self.first_skips, *skips])[:_LISTED]

    def places(self) -> list[int]:
        return [
            skip.line + sum(lines for offset, lines in self.lines.items() if offset < skip.chunk)
            for skip in self.first_skips
        ]

    def give_up_if_hopeless(self, path: str) -> None:
        if self.skipped >= _HOPELESS and not self.read:
            raise PreptensorError(f"{path}: {self.first_skips[0].cause}")


class Records:
    def __init__(self) -> None:
        self.files: dict[str, FileRecords] = defaultdict(FileRecords)

    def add(self, other: "Records") -> None:
        for path, file in other.files.items():
            self.files[path].add(file)

    @property
    def skipped(self) -> int:
        return sum(file.skipped for file in self.files.values())

    def report(self) -> dict[str, dict]:
        return {
            path: {"records": file.skipped, f"{file.unit}s": file.places(), "cause": file.first_skips[0].cause}
            for path, file in sorted(self.files.items())
            if file.skipped
        }

    def check(self) -> None:
        """A few bad records are dirt; a file that is mostly bad records is a mistake."""
        for path, file in self.files.items():
            if file.skipped > file.read:
                raise PreptensorError(f"{path}, {file.unit} {file.places()[0]}: {file.first_skips[0].cause}")


def skipped_lines(report: dict[str, dict]) -> list[str]:
    lines = []
    for path, bad in report.items():
        places = [f"{unit} {place}" for unit in ("line", "row", "page") for place in bad.get(f"{unit}s", [])]
        where = f" ({', '.join(places)}{', ...' * (bad['records'] > len(places))})" if places else ""
        lines.append(f"Skipped {bad['records']:,} of the records in {path}{where}: {bad['cause']}")
    return lines
