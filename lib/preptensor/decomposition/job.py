"""The decomposition job: COUNTS to a MODEL, on one machine."""

from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from preptensor.counting.counts import VOCABULARY, Counts, as_counts
from preptensor.decomposition import embedding, values
from preptensor.decomposition.als import Als, Hook, orthogonalize
from preptensor.decomposition.earlier import EarlierModel
from preptensor.decomposition.fitting import History, State, fit
from preptensor.decomposition.likelihood import Likelihood
from preptensor.decomposition.memory import check_memory
from preptensor.decomposition.phrase_counts import phrase_counts
from preptensor.decomposition.tensor import SparseTensor, load_tensor
from preptensor.decomposition.values import ValueFunction
from preptensor.decomposition.verb_usage import verb_usage
from preptensor.decomposition.weighted import Weighted
from preptensor.errors import PreptensorError
from preptensor.model.model import Model, as_model
from preptensor.model.store import (
    MODEL_FILES,
    Phrases,
    write_factors,
    write_phrase_counts,
    write_phrases,
    write_slice_totals,
    write_usage,
    write_vectors,
)
from preptensor.model.verbs import Verbs, verb_table
from preptensor.progress import say
from preptensor.settings import Decompose, resolve
from preptensor.storage.outputs import Claim, Recipe, produce
from preptensor.storage.paths import PathLike


class _Own(NamedTuple):
    """What a researcher brings."""

    hook: Hook
    values: ValueFunction | None
    earlier: EarlierModel | None


class _Fitted(NamedTuple):
    vectors: np.ndarray  # of the words, then of the prepositions
    phrases: Phrases | None
    history: History


def decompose(
    counts: Counts | PathLike,
    output: PathLike,
    config: Any = None,
    hook: Hook = orthogonalize,
    start_from: Model | PathLike | None = None,
    **options: Any,
) -> Model:
    """Fit a model to `counts` in the folder `output`. `options` are the fields of settings.Decompose.

    For ALS, `hook(factors, sweep)` gets [U, W, Q] before each of the first `orthogonalize` sweeps, and returns them.
    `values` may be a function that gets some `values.Triples` at a time, and returns what to fit for each.
    With `start_from`, the fit goes on from that earlier model, and keeps its axes.
    """
    values = options.pop("values") if callable(options.get("values")) else None
    resolve(Decompose, config, **options)  # a bad setting is named before any folder is opened
    source = as_counts(counts)
    own = _Own(hook, values, EarlierModel(as_model(start_from), source) if start_from else None)
    options = own.earlier.defaults() | options if own.earlier else options
    settings = _settled(resolve(Decompose, config, **options), source, own, options.get("values"))
    inputs = {"counts": source.identity()} | (own.earlier.checked_identity(settings) if own.earlier else {})
    # Nothing tells whether a user's function is the one that ran before, so its runs are never taken as equal.
    described = msgspec.structs.asdict(settings) | {"hook": "orthogonalize" if hook is orthogonalize else uuid4().hex}
    described |= {"values": f"own {uuid4().hex}"} if own.values else {}
    recipe = Recipe("model", MODEL_FILES, described, inputs)
    with threadpool_limits(1, "blas"):
        produce(output, recipe, partial(_fill, source, settings, own))
    return Model(output)


def _settled(settings: Decompose, counts: Counts, own: _Own, given_values: str | None) -> Decompose:
    """With the method that "best" stands for. Fails if it cannot use what was given."""
    has_own, method = own.hook is not orthogonalize or own.values, settings.method
    is_for_factors = settings.values == "log" or settings.vectors == "factors"
    if method == "best":
        method = "likelihood" if counts.syntax and not (has_own or is_for_factors) else "als"
    if method != "als" and (has_own or (method == "weighted" and given_values == "association")):
        raise PreptensorError("--values association, hooks and functions for values are for --method als")
    if method == "likelihood" and not counts.syntax:
        raise PreptensorError(f"--method likelihood needs counts from parses; {counts.path} was made without --syntax")
    if method == "likelihood" and is_for_factors:
        raise PreptensorError("--values log and --vectors factors are not for --method likelihood")
    return msgspec.structs.replace(settings, method=method, values="log" if method == "weighted" else settings.values)


def _fill(counts: Counts, settings: Decompose, own: _Own, claim: Claim) -> dict[str, Any]:
    counts.check_whole()
    check_memory(counts, settings)
    verbs = Verbs(verb_table(counts.words), counts.words, counts.prepositions)
    if settings.method == "likelihood":
        fitted, slices = (
            _by_likelihood(counts, settings, own.earlier, verbs, claim),
            [*counts.prepositions, counts.slice_names[-1]],
        )
    else:
        fitted, slices = _by_least_squares(counts, settings, own, verbs, claim), counts.slice_names

    write_phrases(claim, fitted.phrases)
    occurrences = [counts.manifest["slices"][name]["occurrences"] for name in counts.prepositions]
    frequencies = [*counts.read_table(VOCABULARY)["count"].to_pylist(), *occurrences]
    described = write_vectors(claim, [*counts.words, *counts.prepositions], frequencies, fitted.vectors, verbs.table)
    about = {"prepositions": counts.prepositions, "slice_names": slices, "tokenized": counts.tokenized}
    return described | about | {"history": fitted.history}


def _load(counts: Counts, settings: Decompose) -> tuple[SparseTensor, np.ndarray]:
    tensor = load_tensor(counts, settings.min_triple_count)
    say(f"{' x '.join(f'{n:,}' for n in tensor.shape)} tensor, {len(tensor.by_row.values):,} non-zeros")
    return tensor, values.slice_totals(tensor)


def _by_least_squares(counts: Counts, settings: Decompose, own: _Own, verbs: Verbs, claim: Claim) -> _Fitted:
    tensor, totals = _load(counts, settings)
    method: Als | Weighted
    if settings.method == "weighted":
        tensor = tensor._replace(by_column=tensor.by_row)  # frees the second index, which it does not use
        method = Weighted(tensor.by_row, tensor.shape, settings)
    else:
        if own.values:
            values.take_own(tensor, totals, own.values)
        else:
            values.take_log(tensor) if settings.values == "log" else values.take_association(tensor, totals)
        method = Als(tensor, settings, own.hook, keeps_order=bool(own.earlier))
    state, history = fit(method, settings.iterations, claim, own.earlier.factors() if own.earlier else None)
    factors = method.factors(state).without_unseen(totals)
    del method, state
    write_factors(claim, factors)
    write_slice_totals(claim, totals)

    if settings.vectors == "factors":
        return _Fitted(embedding.factor_vectors(factors, len(counts.prepositions)), None, history)
    if settings.values != "association" and not own.values:
        del tensor
        tensor = load_tensor(counts, settings.min_triple_count)
        values.take_association(tensor, totals)
    words, phrases = embedding.refined_vectors(factors, tensor, verbs)
    if own.earlier:
        words, phrases = own.earlier.aligned(words, phrases)
    return _Fitted(
        np.vstack([words, embedding.preposition_vectors(factors, len(counts.prepositions))]), phrases, history
    )


def _by_likelihood(
    counts: Counts, settings: Decompose, earlier: EarlierModel | None, verbs: Verbs, claim: Claim
) -> _Fitted:
    def find_vectors() -> State:
        say("Finding word vectors to start from.")
        words, phrases = embedding.starting_vectors(*_load(counts, settings), settings, verbs)
        if earlier:
            words, phrases = earlier.aligned(words, phrases)
            words = earlier.blended(words)
        return {"vectors": words} | {f"phrase_{name}": array for name, array in phrases._asdict().items()}

    tallies = phrase_counts(counts, settings.min_triple_count)
    method = Likelihood(tallies, find_vectors, settings)
    state, history = fit(method, settings.passes, claim, earlier.factors() if earlier else None)
    factors = method.factors(state)
    write_factors(claim, factors)
    write_phrase_counts(claim, tallies)
    write_usage(claim, verb_usage(counts, tallies, verbs))
    prepositions = embedding.preposition_vectors(factors, len(counts.prepositions))
    prepositions[np.bincount(tallies.triples.entries()[1], minlength=len(prepositions)) == 0] = 0
    phrases = Phrases(*(state[f"phrase_{name}"] for name in Phrases._fields))
    return _Fitted(np.vstack([state["vectors"], prepositions]), phrases, history)
