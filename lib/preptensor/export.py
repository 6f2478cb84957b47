"""Counts and vectors in other tools' formats."""

from typing import IO

import numpy as np

from preptensor.counting.counts import Counts, as_counts
from preptensor.errors import PreptensorError
from preptensor.model.model import Model, as_model
from preptensor.storage import files
from preptensor.storage.paths import PathLike

_ROWS = 1 << 20


def export_counts(counts: Counts | PathLike, output: PathLike, log: bool = False) -> None:
    """Write X, or log(1+X), as FROSTT text: "word1 word2 slice value", numbered from 1."""
    import pyarrow as pa
    import pyarrow.csv

    source = as_counts(counts)
    source.check_whole()
    layout = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ", batch_size=1 << 16)
    with files.writing_new(output) as stream:
        for number, name in enumerate(source.slice_names, 1):
            matrix = source.slice(name).tocoo()
            for start in range(0, matrix.nnz, _ROWS):
                rows, columns, values = (a[start : start + _ROWS] for a in (matrix.row, matrix.col, matrix.data))
                values = np.log1p(values, dtype=np.float32) if log else values
                table = pa.table([rows + 1, columns + 1, np.full(len(rows), number), values], list("ijkx"))
                pyarrow.csv.write_csv(table, stream, layout)


def export_vectors(model: Model | PathLike, output: PathLike, binary: bool = False) -> None:
    """Write the vectors of words and prepositions in word2vec's text or binary format."""
    source = as_model(model)
    if spaced := next((word for word in source.words if " " in word), None):
        raise PreptensorError(f"word2vec's formats cannot hold {spaced!r}, which has a space in it")
    with files.writing_new(output) as stream:
        stream.write(b"%d %d\n" % source.vectors.shape)
        (_write_binary if binary else _write_text)(list(source.words), source.vectors, stream)


def _write_binary(words: list[str], vectors: np.ndarray, stream: IO[bytes]) -> None:
    for word, vector in zip(words, vectors.astype("<f4", copy=False), strict=True):
        stream.write(b"%b %b\n" % (word.encode(), vector.tobytes()))


def _write_text(words: list[str], vectors: np.ndarray, stream: IO[bytes]) -> None:
    import msgspec

    for word, vector in zip(words, vectors.astype(np.float64).round(7), strict=True):
        # A JSON encoder prints floats many times faster than string formatting does.
        numbers = msgspec.json.encode(vector.tolist())[1:-1].replace(b",", b" ")
        stream.write(b"%b %b\n" % (word.encode(), numbers))
