"""Text that lies in a Spark DataFrame."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
import pyarrow as pa

from preptensor.corpus.chunks import CHUNK_BYTES, Chunk, batched
from preptensor.corpus.containers import Entry
from preptensor.corpus.formats import Format
from preptensor.errors import PreptensorError
from preptensor.spark.session import NO_CONNECT, spark_context
from preptensor.storage.filetypes import bad_byte_cause, first_bad_byte

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

NAME = "DataFrame"  # in place of a file's
_ROWS_PER_PARTITION = 10**9  # so that row 3,000,000,007 is the seventh of partition 3
_TEXT_BYTES = 1 << 19  # worked on at a time

# From some texts: a table, and for each of its rows the number of the text that it is about.
Expand = Callable[[list[bytes]], tuple[np.ndarray, Any]]


def is_frame(value: object) -> "TypeGuard[DataFrame]":
    if type(value).__name__ == "DataFrame" and not type(value).__module__.startswith("pyspark.sql"):
        raise PreptensorError("this is not a Spark DataFrame; spark.createDataFrame makes one of it")
    return type(value).__name__ == "DataFrame"


def refuse_connect(frame_or_session: object) -> None:
    if ".connect." in type(frame_or_session).__module__:
        raise PreptensorError(NO_CONNECT)


def checked(frame: Any, column: str) -> "DataFrame":
    if not is_frame(frame):
        raise PreptensorError(f"a Spark DataFrame is needed, not {type(frame).__name__}")
    refuse_connect(frame)
    kinds = dict(frame.dtypes)
    if frame.isStreaming:
        raise PreptensorError("a streaming DataFrame has no end; work on each batch with foreachBatch")
    if column not in kinds:
        raise PreptensorError(f"the DataFrame has no column {column!r}, only {', '.join(kinds)}; set text_column")
    if not kinds[column].startswith(("string", "binary", "varchar", "char")):
        raise PreptensorError(f"the column {column!r} of the DataFrame holds {kinds[column]}, not text")
    return frame


def _quoted(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def frame_chunks(frame: Any, column: str) -> Any:
    """An RDD of the chunks that a Parquet file of the same rows would give."""
    texts, cores = (
        frame.selectExpr(f"cast({_quoted(column)} as binary)"),
        frame.sparkSession.sparkContext.defaultParallelism,
    )
    if texts.rdd.getNumPartitions() < cores:
        texts = texts.repartition(cores)
    return texts.rdd.mapPartitionsWithIndex(_chunks)


def _chunks(partition: int, rows: Iterable[tuple]) -> Iterator[Chunk]:
    numbered = enumerate(rows, partition * _ROWS_PER_PARTITION + 1)
    entries = (Entry(row, bytes(text).replace(b"\0", b" ")) for row, (text,) in numbered if text)
    return batched(NAME, Format.PARQUET, entries, CHUNK_BYTES)


def expanded(frame: Any, column: str, schema: Any, expand: Expand) -> "DataFrame":
    """The rows that `expand` makes of each text, after the other columns of that text's row."""
    from pyspark.sql.pandas.types import from_arrow_schema
    from pyspark.sql.types import StructType

    others = [field for field in checked(frame, column).schema if field.name != column]
    if taken := [field.name for field in others if field.name.lower() in schema.names]:
        raise PreptensorError(f"the result has a column {taken[0]!r} of its own; rename or drop the DataFrame's")
    with spark_context(announce=False):  # the workers' settings are taken now, though they run later
        return frame.mapInArrow(partial(_expand, column, expand), StructType([*others, *from_arrow_schema(schema)]))


def _expand(column: str, expand: Expand, batches: Iterable[Any]) -> Iterator[Any]:
    for batch in batches:
        texts = [(text or b"").replace(b"\0", b" ") for text in batch[column].cast(pa.large_binary()).to_pylist()]
        for text in texts:
            if (position := first_bad_byte(text)) >= 0:
                raise PreptensorError(f"a row of the DataFrame: {bad_byte_cause(text, position)}")
        groups = np.cumsum(list(map(len, texts))) // _TEXT_BYTES
        for group in np.split(np.arange(len(texts)), np.flatnonzero(np.diff(groups)) + 1):
            rows, table = expand([texts[row] for row in group])
            result = pa.Table.from_batches([batch]).take(group[rows])
            for field, values in zip(table.schema, table.columns, strict=True):
                result = result.append_column(field, values)
            yield from result.remove_column(batch.schema.get_field_index(column)).to_batches()
