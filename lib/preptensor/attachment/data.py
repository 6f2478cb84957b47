"""Attachment instances, from Belinkov's files or the RRR format."""

from typing import NamedTuple

import numpy as np

from preptensor.errors import PreptensorError
from preptensor.storage.files import read_lines
from preptensor.storage.inputs import InputFile, list_inputs
from preptensor.storage.paths import PathLike, absolute, locate
from preptensor.text.words import plain

NO_TAG = "?"
_BELINKOV = ("heads.words", "heads.pos", "heads.next.pos", "preps.words", "children.words", "labels", "nheads")


class Instance(NamedTuple):
    heads: list[str]  # in the order of the sentence
    are_verbs: list[bool]
    next_tags: list[str]  # the part of speech after each head, or NO_TAG
    preposition: str
    child: str
    label: int = 0  # the right head, from 0
    line: int = 0


class Candidates:
    """Instances laid flat, with a row for each candidate head."""

    def __init__(self, instances: list[Instance]) -> None:
        self.instances = instances
        sizes = np.array([len(instance.heads) for instance in instances])
        self.starts = np.cumsum(sizes) - sizes
        self.owner = np.repeat(np.arange(len(sizes)), sizes)
        self.sizes = sizes[self.owner]
        self.place = np.arange(len(self.owner)) - self.starts[self.owner]
        self.distance = self.sizes - self.place  # the nearest head has 1
        self.heads = [head for instance in instances for head in instance.heads]
        self.is_verb = np.array([verb for instance in instances for verb in instance.are_verbs])
        self.next_tags = [tag for instance in instances for tag in instance.next_tags]
        self.labels = (self.place == np.array([instance.label for instance in instances])[self.owner]).astype(int)

    def __len__(self) -> int:
        return len(self.owner)

    def highest(self, values: np.ndarray) -> np.ndarray:
        """For each row, the highest value among its instance's rows."""
        return np.maximum.reduceat(values, self.starts)[self.owner]

    def softmax(self, scores: np.ndarray) -> np.ndarray:
        powers = np.exp(scores - self.highest(scores))
        return powers / np.add.reduceat(powers, self.starts)[self.owner]

    def choose(self, scores: np.ndarray) -> np.ndarray:
        """Each instance's best head; of equals, the nearest."""
        return np.maximum.reduceat(np.where(scores == self.highest(scores), self.place, -1), self.starts)


def data_files(path: PathLike) -> list[InputFile]:
    """One file in the RRR format, or Belinkov's seven, of which `path` is the common prefix."""
    system, inner = locate(path)
    if system.isfile(inner):
        return list_inputs(path)
    prefix = absolute(path).rstrip(".")
    if not any(system.exists(f"{inner.rstrip('.')}.{name}") for name in _BELINKOV):
        raise PreptensorError(f"{path} is neither a file in the RRR format nor the prefix of Belinkov's files")
    return [list_inputs(f"{prefix}.{name}")[0] for name in _BELINKOV]


def read_instances(path: PathLike) -> list[Instance]:
    paths = [file.path for file in data_files(path)]
    instances = _read_rrr(paths[0]) if len(paths) == 1 else _read_belinkov(paths)
    if not instances:
        raise PreptensorError(f"{path} holds no instances")
    return instances


def _read_rrr(path: str) -> list[Instance]:
    instances = []
    for number, line in enumerate(read_lines(path), 1):
        if fields := plain(line).split():
            if len(fields) != 6 or fields[5].upper() not in ("V", "N"):
                raise PreptensorError(f"{path}, line {number}: expected 'id verb noun preposition noun V|N'")
            _, verb, noun, preposition, child, label = fields
            right = int(label.upper() == "N")
            instances.append(Instance([verb, noun], [True, False], [NO_TAG] * 2, preposition, child, right, number))
    return instances


def _read_belinkov(paths: list[str]) -> list[Instance]:
    columns = [[(number, plain(line)) for number, line in enumerate(read_lines(path), 1)] for path in paths]
    filled = [[(number, line) for number, line in column if line.strip()] for column in columns]
    # Only in heads.next.pos can a blank line be data, so there it is matched by its number.
    if len(filled[2]) != len(filled[0]):
        if filled[0] and len(columns[2]) < filled[0][-1][0]:
            raise PreptensorError(f"{paths[2]} has fewer lines than {paths[0]}")
        wanted = {number for number, _ in filled[0]}
        filled[2] = [(number, line) for number, line in columns[2] if number in wanted or line.strip()]
    for path, column in zip(paths, filled, strict=True):
        if len(column) != len(filled[0]):
            raise PreptensorError(f"{path} has {len(column)} lines, but {paths[0]} has {len(filled[0])}")
    return [_belinkov_instance(row, paths) for row in zip(*filled, strict=True)]


def _belinkov_instance(row: tuple[tuple[int, str], ...], paths: list[str]) -> Instance:
    heads, kinds, _, preposition, child, label, size = (line.split() for _, line in row)
    tags = [tag.strip() for tag in row[2][1].rstrip().split("\t")]
    checks = [
        (1, len(kinds) == len(heads) and set(kinds) <= {"1", "-1"}, f"1 or -1 for each of {len(heads)} heads"),
        (2, len(tags) <= len(heads), f"at most {len(heads)} tags"),
        (3, len(preposition) == 1, "one word"),
        (4, len(child) == 1, "one word"),
        (5, len(label) == 1 and label[0].isdecimal() and 1 <= int(label[0]) <= len(heads), f"1 to {len(heads)}"),
        (6, size == [str(len(heads))], f"{len(heads)}, the number of heads"),
    ]
    for file, holds, expected in checks:
        if not holds:
            raise PreptensorError(f"{paths[file]}, line {row[file][0]}: expected {expected}, not {row[file][1]!r}")
    tags += [""] * (len(heads) - len(tags))
    return Instance(
        heads, [kind == "1" for kind in kinds], tags, preposition[0], child[0], int(label[0]) - 1, row[0][0]
    )
