"""Dividing input files among tasks."""

import heapq
import math
import posixpath
from typing import NamedTuple

from preptensor.corpus.formats import UNDIVIDED
from preptensor.errors import PreptensorError
from preptensor.progress import say
from preptensor.storage.compression import extension_of
from preptensor.storage.files import is_compressed
from preptensor.storage.inputs import InputFile, list_inputs
from preptensor.storage.paths import PathLike, Paths

MAX_TASK_BYTES = 64 << 20
_SMALLEST_SHARE = 64  # a task below this share of the largest would be mostly start-up
_TYPICAL_COMPRESSION = 3.5
_DUMP_INDEX = "multistream-index"


class Split(NamedTuple):
    """The records of a file that start at a byte from `start` up to `end`. Some files are only read whole."""

    path: str
    start: int
    end: int

    @property
    def text_bytes(self) -> float:
        """A guess, good enough to balance tasks."""
        return (self.end - self.start) * (_TYPICAL_COMPRESSION if is_compressed(self.path) else 1)


class Plan(NamedTuple):
    tasks: list[list[Split]]
    oversized: list[Split]  # one task reads each, and deals its text out to others
    task_bytes: int


def corpus_files(inputs: Paths, output: PathLike | None = None) -> list[InputFile]:
    sources = list_inputs(inputs, leave_out=output)
    if indexes := [source for source in sources if _DUMP_INDEX in posixpath.basename(source.path)]:
        say(f"Passing over {len(indexes)} index file(s) of a Wikipedia dump, such as {indexes[0].path}.")
        sources = [source for source in sources if source not in indexes]
    if not any(source.size for source in sources):
        raise PreptensorError(f"the input is empty: {sources[0].path if sources else 'it'} has no text")
    return sources


def plan_tasks(inputs: list[InputFile], cores: int, largest: int = MAX_TASK_BYTES) -> Plan:
    whole = [Split(file.path, 0, file.size) for file in inputs if file.size]
    total = sum(split.text_bytes for split in whole)
    waves = max(1, math.ceil(total / (cores * largest)))
    task_bytes = max(largest // _SMALLEST_SHARE + 1, math.ceil(total / (cores * waves)))
    splits, oversized = [], []
    for file in whole:
        if not (is_compressed(file.path) or extension_of(file.path) in UNDIVIDED):
            starts = range(0, file.end, task_bytes)
            splits += [Split(file.path, start, min(start + task_bytes, file.end)) for start in starts]
        elif file.text_bytes > 1.5 * task_bytes:
            oversized.append(file)
        else:
            splits.append(file)
    return Plan(_pack(splits, task_bytes), oversized, task_bytes)


def _pack(splits: list[Split], task_bytes: int) -> list[list[Split]]:
    """Give each split, largest first, to the task that has least so far."""
    count = math.ceil(sum(split.text_bytes for split in splits) / task_bytes)
    tasks: list[list[Split]] = [[] for _ in range(count)]
    loads = [(0.0, number) for number in range(count)]
    for split in sorted(splits, key=lambda split: -split.text_bytes):
        load, number = loads[0]
        tasks[number].append(split)
        heapq.heapreplace(loads, (load + split.text_bytes, number))
    return [task for task in tasks if task]
