"""The files of a MODEL folder."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from preptensor.errors import PreptensorError
from preptensor.model.factors import Factors
from preptensor.storage.folder import Finished, Folder

VOCABULARY = "vocabulary.parquet"
VECTORS = "vectors.npy"
MODEL_FILES = (VOCABULARY, VECTORS, *(f"{name}.npy" for name in Factors._fields))


def write_model(
    folder: Folder,
    words: list[str],
    counts: Sequence[int],
    vectors: np.ndarray,
    factors: Factors | None = None,
) -> dict[str, Any]:
    """Row i of `vectors` belongs to words[i]. Returns the totals for the manifest."""
    import pyarrow as pa

    arrays = {"vectors": vectors} | (factors._asdict() if factors else {})
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise PreptensorError("the fitted vectors are not finite, so no model was written; try another --seed")
    for name, array in arrays.items():
        folder.write_array(f"{name}.npy", np.ascontiguousarray(array, np.float32))
    ids = np.arange(len(words), dtype=np.int32)
    folder.write_table(VOCABULARY, pa.table({"id": ids, "word": words, "count": pa.array(counts, pa.int64())}))
    return {"totals": {"vectors": len(words), "dimensions": vectors.shape[1]}}


def read_factors(folder: Finished) -> Factors | None:
    if "u.npy" not in folder.manifest["files"]:
        return None
    return Factors(*(folder.read_array(f"{name}.npy") for name in Factors._fields))
