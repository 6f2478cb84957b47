"""The decomposition job: COUNTS to a MODEL, on one machine."""

from functools import partial
from typing import Any

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from preptensor import machine
from preptensor.counting.counts import Counts
from preptensor.decomposition.als import Als, Hook, orthogonalize
from preptensor.decomposition.fitting import fit
from preptensor.decomposition.simd import padded
from preptensor.decomposition.tensor import load_tensor
from preptensor.errors import PreptensorError
from preptensor.model.model import Model
from preptensor.model.store import MODEL_FILES, write_model
from preptensor.progress import say
from preptensor.settings import Decompose, resolve
from preptensor.storage.files import PathLike
from preptensor.storage.outputs import Claim, Recipe, produce


def decompose(
    counts: Counts | PathLike,
    output: PathLike,
    config: Any = None,
    hook: Hook = orthogonalize,
    **options: Any,
) -> Model:
    """Fit a model to `counts` in the folder `output`. `options` are the fields of settings.Decompose.

    `hook(factors, sweep)` gets [U, W, Q] before each of the first `orthogonalize` sweeps, and returns them.
    """
    settings = resolve(Decompose, config, **options)
    source = counts if isinstance(counts, Counts) else Counts(counts)
    described = msgspec.structs.asdict(settings) | {"hook": getattr(hook, "__qualname__", type(hook).__name__)}
    recipe = Recipe("model", MODEL_FILES, described, {"counts": source.identity()})
    produce(output, recipe, partial(_fill, source, settings, hook))
    return Model(output)


def _fill(counts: Counts, settings: Decompose, hook: Hook, claim: Claim) -> dict[str, Any]:
    counts.check_whole()
    _check_memory(counts, settings)
    tensor = load_tensor(counts)
    say(f"{' x '.join(f'{n:,}' for n in tensor.shape)} tensor, {len(tensor.by_row.values):,} non-zeros")
    for index in tensor.indexes:
        np.log1p(index.values, out=index.values)
    with threadpool_limits(1, "blas"):
        state, history = fit(Als(tensor, settings, hook), settings.iterations, claim)
        del tensor, index
        factors = Als.factors(state)
    scale = np.cbrt(factors.weights)
    vectors = np.vstack([factors.u * scale, factors.q[:-1] * scale])
    occurrences = [counts.manifest["slices"][name]["occurrences"] for name in counts.prepositions]
    frequencies = [*counts.read_table("vocabulary.parquet")["count"].to_pylist(), *occurrences]
    described = write_model(claim, [*counts.words, *counts.prepositions], frequencies, vectors, factors)
    return described | {
        "prepositions": counts.prepositions,
        "tokenized": counts.tokenized,
        "history": history,
    }


def _check_memory(counts: Counts, settings: Decompose) -> None:
    words, _, slices = counts.shape
    entries = counts.manifest["totals"]["entries"] * (1 if counts.ordered else 2)
    tensor = entries * Als.bytes_per_entry(counts.ordered) + 4 * words * slices
    factors = 4 * Als.factor_copies * words * padded(settings.rank) + 100 * settings.rank**2
    available = machine.available_memory()
    if tensor + factors > available:
        raise PreptensorError(
            f"this needs about {(tensor + factors) / 1e9:.1f} GB of memory ({tensor / 1e9:.1f} for the tensor, "
            f"{factors / 1e9:.1f} for the factors) and {available / 1e9:.1f} GB is free; lower --rank, count "
            "again with a lower --max-vocab, or use a larger machine"
        )
