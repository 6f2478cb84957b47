import numpy as np
import pytest

from oracles import dense_tensor
from preptensor.decomposition import embedding, values
from preptensor.decomposition.mttkrp import sum_fibers
from preptensor.decomposition.tensor import load_tensor
from preptensor.model.vectors import unit


def as_dense(fibers, shape):
    sums = sum_fibers(fibers, np.eye(shape[1], dtype="f4"), np.arange(len(fibers.slices) + 1))
    full = np.zeros(shape)
    full[np.repeat(np.arange(shape[0]), np.diff(fibers.row_starts)), :, fibers.slices] = sums
    return full


@pytest.mark.parametrize("name", ["counts", "ordered_counts"])
def test_association_equals_its_formula(request, name, monkeypatch):
    monkeypatch.setattr(values, "_COMMON_WORDS", 20)
    counts = request.getfixturevalue(name)
    full, tensor = dense_tensor(counts), load_tensor(counts)
    values.take_association(tensor, values.slice_totals(tensor))
    words = full.sum((1, 2)) + full.sum((0, 2))
    damping = np.minimum(words / np.sort(words)[-20], 1) ** 0.35
    wanted = np.zeros(full.shape)
    for k in np.flatnonzero(full.any((0, 1))):
        x = full[:, :, k]
        rows, columns = x.sum(1) ** 0.85, x.sum(0) ** 0.85
        expected = x.sum() * np.outer(rows / rows.sum(), columns / columns.sum())
        wanted[:, :, k] = np.log1p(x / np.maximum(2 * expected, 1e-30)) * np.outer(damping, damping)
    assert np.allclose(as_dense(tensor.by_row, full.shape), wanted, atol=1e-4)
    assert np.allclose(as_dense(tensor.by_column, full.shape), wanted.transpose(1, 0, 2), atol=1e-4)


def test_principal_coordinates_equal_those_of_the_dense_model(model):
    u, w, q, weights = model.factors[:4]
    full = np.einsum("ir,jr,kr->ijk", u * weights, w, q)
    left, singular, _ = np.linalg.svd(np.hstack([full, full.transpose(1, 0, 2)]).reshape(len(u), -1), False)
    wanted = unit(left[:, :12] * singular[:12] ** 0.5)
    wanted = unit(wanted - wanted.sum(axis=0) / (len(u) + 1))
    found = embedding._principal_coordinates(model.factors)
    assert np.allclose(found @ found.T, wanted @ wanted.T, atol=0.01)
