"""The files of a MODEL folder."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from preptensor.errors import PreptensorError
from preptensor.model.factors import Factors
from preptensor.model.phrases import PhraseCounts
from preptensor.model.usage import Usage
from preptensor.model.verbs import Table
from preptensor.storage.folder import Finished, Folder

VOCABULARY, VERBS, PHRASES = "vocabulary.parquet", "verbs.parquet", "phrases.parquet"
VECTORS, PHRASE_VECTORS, SLICE_TOTALS = "vectors.npy", "phrase_vectors.npy", "slice_totals.npy"
_FACTORS = [f"{name}.npy" for name in Factors._fields]
MODEL_FILES = (
    VOCABULARY,
    VERBS,
    PHRASES,
    VECTORS,
    PHRASE_VECTORS,
    SLICE_TOTALS,
    *_FACTORS,
    "counts-*.npy",
    "usage-*.npy",
)


class Phrases(NamedTuple):
    """Row n is the vector of the verb verbs[n] with the preposition slices[n], summed over entries[n] entries."""

    verbs: np.ndarray
    slices: np.ndarray
    entries: np.ndarray
    vectors: np.ndarray


def write_vectors(
    folder: Folder, words: list[str], counts: Sequence[int], vectors: np.ndarray, verbs: Table
) -> dict[str, Any]:
    """What every model has. Row i of `vectors` belongs to words[i]. Returns the totals for the manifest."""
    import pyarrow as pa

    _write_floats(folder, VECTORS, vectors)
    ids = np.arange(len(words), dtype=np.int32)
    folder.write_table(VOCABULARY, pa.table({"id": ids, "word": words, "count": pa.array(counts, pa.int64())}))
    folder.write_table(VERBS, pa.table(verbs))
    return {"totals": {"vectors": len(words), "dimensions": vectors.shape[1]}}


def write_factors(folder: Folder, factors: Factors) -> None:
    for name, array in factors._asdict().items():
        if array is not None:
            _write_floats(folder, f"{name}.npy", array)


def write_slice_totals(folder: Folder, slice_totals: np.ndarray) -> None:
    _write_floats(folder, SLICE_TOTALS, slice_totals)


def write_phrase_counts(folder: Folder, counts: PhraseCounts) -> None:
    for name, array in counts.arrays().items():
        folder.write_array(f"counts-{name}.npy", array)


def read_phrase_counts(folder: Finished) -> PhraseCounts:
    return PhraseCounts.of_arrays(lambda name: folder.read_array(f"counts-{name}.npy"))


def write_usage(folder: Folder, usage: Usage) -> None:
    for name, array in usage._asdict().items():
        folder.write_array(f"usage-{name}.npy", array)


def read_usage(folder: Finished) -> Usage | None:
    names = [f"usage-{name}.npy" for name in Usage._fields]
    return Usage(*map(folder.read_array, names)) if names[0] in folder.manifest["files"] else None


def write_phrases(folder: Folder, phrases: Phrases | None) -> None:
    import pyarrow as pa

    if phrases is not None and len(phrases.verbs):
        columns = [column.astype(np.int64) for column in phrases[:3]]
        folder.write_table(PHRASES, pa.table(columns, ["verb", "slice", "entries"]))
        _write_floats(folder, PHRASE_VECTORS, phrases.vectors)


def _write_floats(folder: Folder, name: str, array: np.ndarray) -> None:
    if not np.isfinite(array).all():
        raise PreptensorError("the fitted vectors are not finite, so no model was written; try another --seed")
    folder.write_array(name, np.ascontiguousarray(array, np.float32))


def read_factors(folder: Finished) -> Factors | None:
    stored = [name for name in Factors._fields if f"{name}.npy" in folder.manifest["files"]]
    return Factors(**{name: folder.read_array(f"{name}.npy") for name in stored}) if stored else None


def read_verbs(folder: Finished) -> Table:
    return folder.read_table(VERBS).to_pydict()


def read_phrases(folder: Finished) -> Phrases | None:
    if PHRASES not in folder.manifest["files"]:
        return None
    verbs, slices, entries = folder.read_columns(PHRASES)
    return Phrases(verbs, slices, entries, folder.read_array(PHRASE_VECTORS))
