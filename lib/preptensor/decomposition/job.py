"""The decomposition job: COUNTS to a MODEL, on one machine."""

from functools import partial
from typing import Any
from uuid import uuid4

import msgspec
from threadpoolctl import threadpool_limits

from preptensor import machine
from preptensor.counting.counts import VOCABULARY, Counts, as_counts
from preptensor.decomposition import embedding, values
from preptensor.decomposition.als import Als, Hook, orthogonalize
from preptensor.decomposition.fitting import fit
from preptensor.decomposition.tensor import load_tensor
from preptensor.decomposition.weighted import Weighted
from preptensor.errors import PreptensorError
from preptensor.model.model import Model
from preptensor.model.store import MODEL_FILES, write_tensor, write_vectors
from preptensor.model.verbs import Verbs, verb_table
from preptensor.progress import say
from preptensor.settings import Decompose, resolve
from preptensor.simd import padded
from preptensor.storage.outputs import Claim, Recipe, produce
from preptensor.storage.paths import PathLike

_FACTOR_COPIES = 7  # U and W, and the most that a sweep or the refinement holds beside them
_BYTES_PER_ENTRY = {("als", False): 12, ("als", True): 21, ("weighted", False): 14, ("weighted", True): 18}


def decompose(
    counts: Counts | PathLike, output: PathLike, config: Any = None, hook: Hook = orthogonalize, **options: Any
) -> Model:
    """Fit a model to `counts` in the folder `output`. `options` are the fields of settings.Decompose.

    For ALS, `hook(factors, sweep)` gets [U, W, Q] before each of the first `orthogonalize` sweeps, and returns them.
    """
    settings = resolve(Decompose, config, **options)
    if settings.method == "weighted":
        if options.get("values") == "association" or hook is not orthogonalize:
            raise PreptensorError("--values association and hooks are for --method als")
        settings = msgspec.structs.replace(settings, values="log")
    source = as_counts(counts)
    # Nothing tells whether a user's hook is the one that ran before, so its runs are never taken as equal.
    described = msgspec.structs.asdict(settings) | {"hook": "orthogonalize" if hook is orthogonalize else uuid4().hex}
    recipe = Recipe("model", MODEL_FILES, described, {"counts": source.identity()})
    with threadpool_limits(1, "blas"):
        produce(output, recipe, partial(_fill, source, settings, hook))
    return Model(output)


def _fill(counts: Counts, settings: Decompose, hook: Hook, claim: Claim) -> dict[str, Any]:
    counts.check_whole()
    _check_memory(counts, settings)
    tensor = load_tensor(counts, settings.min_triple_count)
    say(f"{' x '.join(f'{n:,}' for n in tensor.shape)} tensor, {len(tensor.by_row.values):,} non-zeros")
    totals = values.slice_totals(tensor)

    method: Als | Weighted
    if settings.method == "weighted":
        tensor = tensor._replace(by_column=tensor.by_row)  # frees the second index, which it does not use
        method = Weighted(tensor.by_row, tensor.shape, settings)
    else:
        values.take_log(tensor) if settings.values == "log" else values.take_association(tensor, totals)
        method = Als(tensor, settings, hook)
    state, history = fit(method, settings.iterations, claim)
    factors = method.factors(state).without_unseen(totals)
    del method, state

    verbs = Verbs(verb_table(counts.words), counts.words, counts.prepositions)
    if settings.vectors == "refined":
        if settings.values != "association":
            del tensor
            tensor = load_tensor(counts, settings.min_triple_count)
            values.take_association(tensor, totals)
        vectors, phrases = embedding.refined_vectors(factors, tensor, verbs)
    else:
        vectors, phrases = embedding.factor_vectors(factors), None

    write_tensor(claim, factors, totals, phrases)
    occurrences = [counts.manifest["slices"][name]["occurrences"] for name in counts.prepositions]
    frequencies = [*counts.read_table(VOCABULARY)["count"].to_pylist(), *occurrences]
    described = write_vectors(claim, [*counts.words, *counts.prepositions], frequencies, vectors, verbs.table)
    return described | {"prepositions": counts.prepositions, "tokenized": counts.tokenized, "history": history}


def _check_memory(counts: Counts, settings: Decompose) -> None:
    words, _, slices = counts.shape
    entries = counts.manifest["totals"]["entries"]
    if (least := settings.min_triple_count) > 1:
        entries = sum(len(part[0]) for name in counts.slice_names for part in counts.parts(name, least))
        if not entries:
            raise PreptensorError(f"no triple occurs {least} times; lower --min-triple-count")
    entries *= 1 if counts.ordered else 2
    tensor = entries * _BYTES_PER_ENTRY[settings.method, counts.ordered] + 8 * words * slices
    if settings.method == "weighted":  # a fiber is cut into at least one piece for each core
        tensor += entries * min(machine.cores() // 3, 22)
    factors = 4 * _FACTOR_COPIES * words * padded(settings.rank) + 100 * settings.rank**2
    available = machine.available_memory()
    if tensor + factors > available:
        raise PreptensorError(
            f"this needs about {(tensor + factors) / 1e9:.1f} GB of memory ({tensor / 1e9:.1f} for the tensor, "
            f"{factors / 1e9:.1f} for the factors) and {available / 1e9:.1f} GB is free; lower --rank, raise "
            "--min-triple-count, count again with a lower --max-vocab, or use a larger machine"
        )
