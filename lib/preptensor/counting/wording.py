"""With --contexts: the sentences that have a preposition, as they were written, and where each phrase stands."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from preptensor.counting.blocks import Block
from preptensor.questions.tables import SENTENCES_PER_GROUP, sentences_file
from preptensor.storage.folder import Folder

_LONGEST = 256  # tokens; a longer sentence is kept in pieces


class Examples(NamedTuple):
    """Phrases of one task, on their way to the task that writes their range of keys."""

    keys: np.ndarray
    positions: np.ndarray  # rows of part, sentence, start and end


class SentenceKeeper:
    """Gathers one task's sentences."""

    def __init__(self, part: int, prepositions: tuple[str, ...]) -> None:
        self._part, self._prepositions = part, pa.array(prepositions, pa.string())
        self._tables: list[Any] = []
        self._kept = 0

    def keep(self, file: str, text: bytes, spans: np.ndarray, block: Block) -> Block:
        """The block, with the positions of its prepositions. `spans` are its tokens in `text`."""
        is_preposition = pc.is_in(block.words, self._prepositions).to_numpy(zero_copy_only=False)
        tokens = np.flatnonzero(is_preposition[block.indices[block.first : block.last]]) + block.first
        cuts = _cuts(spans, spans[0, 0] if block.first else 0)
        owners = np.searchsorted(cuts, spans[tokens, 0], "right") - 1
        is_new = np.diff(owners, prepend=-1) > 0
        rows = self._kept + np.cumsum(is_new) - 1
        positions = np.column_stack([tokens, np.full(len(rows), self._part), rows, spans[tokens] - cuts[owners, None]])

        sentences = pa.Array.from_buffers(pa.string(), len(cuts) - 1, [None, pa.py_buffer(cuts), pa.py_buffer(text)])
        sentences = sentences.take(owners[is_new])
        files = pa.DictionaryArray.from_arrays(np.zeros(len(sentences), np.int32), [file])
        self._tables.append(pa.table({"file": files, "text": sentences}))
        self._kept += len(sentences)
        return block._replace(positions=positions.astype(np.int32))

    def write(self, folder: Folder) -> list[str]:
        """The names of the files that it wrote."""
        if not self._kept:
            return []
        table = pa.concat_tables(self._tables).unify_dictionaries()
        options = {"compression": "zstd", "use_dictionary": ["file"], "write_statistics": False}
        folder.write_table(file := sentences_file(self._part), table, row_group_size=SENTENCES_PER_GROUP, **options)
        return [file]


def _cuts(spans: np.ndarray, start: int) -> np.ndarray:
    """The byte where each sentence starts, and where the last one ends."""
    ends = np.flatnonzero(spans[:, 0] == spans[:, 1])  # an empty span ends a sentence
    edges = np.concatenate([[0], ends, [len(spans)]])
    too_long = np.flatnonzero(np.diff(edges) > _LONGEST)
    inner = [np.arange(edges[number] + _LONGEST, edges[number + 1], _LONGEST) for number in too_long]
    return np.concatenate([[start], spans[np.sort(np.concatenate([ends, *inner])), 0], spans[-1:, 1]]).astype(np.int32)


def examples_of(block: Block, tokens: np.ndarray, keys: np.ndarray) -> Examples:
    assert block.positions is not None
    return Examples(keys, block.positions[np.searchsorted(block.positions[:, 0], tokens), 1:])


def in_order(pieces: list[Examples]) -> Examples:
    """By key, and within a key by part, whichever piece came first."""
    pieces = sorted(pieces, key=lambda piece: piece.positions[:1, 0].tolist())
    keys, positions = map(np.concatenate, zip(*pieces, strict=True))
    order = np.argsort(keys, kind="stable")
    return Examples(keys[order], positions.take(order, axis=0))
