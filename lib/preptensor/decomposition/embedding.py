"""From factors to the vectors of words, prepositions and phrasal verbs."""

import msgspec
import numpy as np

from preptensor.decomposition import dense, values
from preptensor.decomposition.als import Als
from preptensor.decomposition.mttkrp import sum_fibers
from preptensor.decomposition.tensor import SparseTensor
from preptensor.model.factors import Factors
from preptensor.model.store import Phrases
from preptensor.model.vectors import unit
from preptensor.model.verbs import Verbs
from preptensor.settings import Decompose

# Chosen on development data; docs/methods.md has the comparison.
_WHITENING = 0.7
_FEWEST_PHRASE_ENTRIES = 10
_STARTING_SWEEPS, _BLEND_WHITENING, _AXIS_WORDS = 4, 0.5, 50_000


def factor_vectors(factors: Factors, prepositions: int) -> np.ndarray:
    """The paper's vectors: the rows of U, then of Q, with a component's weight shared among the three modes."""
    return np.vstack([factors.u, factors.q[:prepositions]]) * np.cbrt(factors.weights)


def refined_vectors(factors: Factors, tensor: SparseTensor, verbs: Verbs) -> tuple[np.ndarray, Phrases]:
    """A word is the sum of its contexts in `tensor`, each context being its principal coordinates in the model.

    A phrasal verb is the same sum over one slice, for all the verb's forms, so it lands among the words.
    """
    contexts = _principal_coordinates(factors)
    sums = sum_fibers(tensor.by_row, contexts, tensor.by_row.row_starts)
    for index in tensor.indexes[1:]:
        sums += sum_fibers(index, contexts, index.row_starts)
    centre = _centre(sums)
    variances, axes = _axes(dense.gram(sums))
    whiten = axes * _power(variances, -_WHITENING / 2)

    fibers, slices = tensor.by_row, tensor.shape[2]
    ranges = [np.arange(*fibers.row_starts[word : word + 2]) for word in verbs.form_ids]
    members = np.concatenate([np.empty(0, np.int64), *ranges])
    keys = np.repeat(verbs.form_lemmas, list(map(len, ranges))) * slices + fibers.slices[members]
    entries = np.bincount(keys, np.diff(fibers.starts)[members])
    wanted = np.flatnonzero((entries[keys] >= _FEWEST_PHRASE_ENTRIES) & (keys % slices < len(verbs.prepositions)))
    order = wanted[np.argsort(keys[wanted], kind="stable")]
    phrases, starts = np.unique(keys[order], return_index=True)
    in_phrases = unit(sum_fibers(fibers, contexts, np.append(starts, len(order)), members[order])) - centre

    del contexts
    vectors = unit(dense.times(sums, whiten))
    return vectors, Phrases(*np.divmod(phrases, slices), entries[phrases], unit(dense.times(in_phrases, whiten)))


def starting_vectors(
    tensor: SparseTensor, totals: np.ndarray, settings: Decompose, verbs: Verbs
) -> tuple[np.ndarray, Phrases]:
    """From a short run of ALS on counts from parses, for the likelihood to build on."""
    values.take_association(tensor, totals)
    method = Als(tensor, msgspec.structs.replace(settings, orthogonalize=_STARTING_SWEEPS - 1))
    state = method.start()
    for sweep in range(_STARTING_SWEEPS):
        method.step(state, sweep)
    factors = method.factors(state).without_unseen(totals)
    del method, state
    sums, phrases = refined_vectors(factors, tensor, verbs)
    # A word's own coordinates keep the slices apart, so they tell how it is used; its sum tells what it is about.
    both = np.hstack([sums, _principal_coordinates(factors)])
    variances, axes = _axes(dense.gram(both[:_AXIS_WORDS]))
    projection = (axes * _power(variances, -_BLEND_WHITENING / 2))[:, : settings.rank]
    projected = unit(phrases.vectors @ projection[: settings.rank].astype(np.float32))
    return unit(dense.times(both, projection)), phrases._replace(vectors=projected)


def preposition_vectors(factors: Factors, prepositions: int) -> np.ndarray:
    """The rows of Q, partly whitened: its main axes follow frequency, and would make all prepositions alike."""
    rows = factors.q[:prepositions] * factors.weights
    _centre(rows)
    variances, axes = _axes(dense.gram(rows))
    return unit(rows @ (axes * _power(variances, -_WHITENING / 2)) @ axes.T).astype(np.float32)


def _principal_coordinates(factors: Factors) -> np.ndarray:
    """Each word's row and column of the fitted tensor, on their main axes, found from rank x rank matrices."""
    u, w, q = factors.u, factors.w, (factors.q * factors.weights).astype(np.float64)
    uu, ww, uw = dense.gram(u), dense.gram(w), u.T @ w
    # The fitted rows X[i, :, :] have the inner products of the rows of u @ left; likewise the columns.
    left, right = (axes * np.sqrt(variances) for variances, axes in (_axes(gram * (q.T @ q)) for gram in (ww, uu)))
    across = left.T @ uw @ right
    variances, axes = _axes(np.block([[left.T @ uu @ left, across], [across.T, right.T @ ww @ right]]))
    rank = u.shape[1]
    projection = axes[:, :rank] * _power(variances[:rank], -1 / 4)
    coordinates = dense.times(u, left @ projection[:rank])
    coordinates += dense.times(w, right @ projection[rank:])
    _centre(coordinates)
    return unit(coordinates)


def _centre(vectors: np.ndarray) -> np.ndarray:
    """In place: rows of length 1, less their mean, which is returned. A zero row stays zero."""
    vectors[:] = unit(vectors)
    known = vectors.any(axis=1, keepdims=True)
    centre = (vectors.sum(axis=0, dtype=np.float64) / (known.sum() + 1)).astype(np.float32)
    np.subtract(vectors, centre, out=vectors, where=known)
    return centre


def _axes(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    variances, axes = np.linalg.eigh(gram)
    return np.maximum(variances[::-1], 0), axes[:, ::-1]


def _power(variances: np.ndarray, exponent: float) -> np.ndarray:
    """A negative power that drops the axes that hold only rounding error."""
    return np.where(variances > 1e-6 * variances[0], variances, np.inf) ** exponent
