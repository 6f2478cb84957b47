import numpy as np
import pytest
import tensorly
from tensorly.decomposition import parafac
from tensorly.tenalg import unfolding_dot_khatri_rao

from generated import sparse_from_dense
from oracles import dense_tensor
from preptensor import simd
from preptensor.decomposition import dense
from preptensor.decomposition.als import Als, orthogonalize
from preptensor.decomposition.mttkrp import Products
from preptensor.decomposition.tensor import load_tensor
from preptensor.settings import Decompose


def random_factors(shape, rank, seed=0):
    random = np.random.default_rng(seed)
    return [dense.shorten(random.standard_normal((size, rank), np.float32)) for size in shape]


def check_products(tensor, full, rank):
    products = Products(tensor, rank)
    factors = random_factors(full.shape, rank)
    factors[0] *= 2.0 ** np.resize([-30, 0, 30], rank)  # far outside half precision's range
    factors[1] *= 2.0 ** np.resize([20, -20], rank)
    for mode in (2, 0, 1, 2, 0, 2):
        expected = unfolding_dot_khatri_rao(full, (None, [f.astype(float) for f in factors]), mode)
        assert (np.abs(products(factors, mode) - expected) <= 1e-5 * np.abs(expected).max(axis=0)).all()


@pytest.mark.parametrize("rank", [1, 17, 200, 300])
def test_products_equal_dense_tensorly(rank):
    random = np.random.default_rng(rank)
    full = random.random((90, 90, 5)) * (random.random((90, 90, 5)) < [0.9, 0.4, 0.05, 0, 0.5])
    full[7], full[:, 9] = 0, 0
    check_products(sparse_from_dense(full), full, rank)


@pytest.mark.parametrize("name", ["counts", "ordered_counts"])
def test_products_on_loaded_counts(request, name):
    counts = request.getfixturevalue(name)
    check_products(load_tensor(counts), dense_tensor(counts), 12)


def test_products_on_a_small_processor(counts, monkeypatch):
    monkeypatch.setattr(simd, "register_floats", lambda: 32)
    monkeypatch.setattr(simd, "narrowest_dtype", lambda: np.float32)
    check_products(load_tensor(counts), dense_tensor(counts), 70)


def test_sweeps_equal_dense_parafac(counts):
    full = np.log1p(dense_tensor(counts))
    als = Als(sparse_from_dense(full), Decompose(rank=8, orthogonalize=0))
    state = als.start()
    start = (np.ones(8), [state[name].astype(float) for name in "uwq"])
    fits = [als.step(state, number) for number in range(5)]
    expected, errors = parafac(full, 8, n_iter_max=5, init=start, return_errors=True)
    assert fits == pytest.approx([1 - error for error in errors], abs=2e-4)
    u, w, q, weights = als.factors(state)[:4]
    difference = tensorly.cp_to_tensor((weights, [u, w, q])) - tensorly.cp_to_tensor(expected)
    assert np.linalg.norm(difference) < 0.01 * np.linalg.norm(full)
    assert (tensorly.get_backend(), tensorly.tenalg.get_backend()) == ("numpy", "core")


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_tensor_is_recovered(seed):
    planted = random_factors((80, 80, 12), 6, seed=100 + seed)
    als = Als(sparse_from_dense(tensorly.cp_to_tensor((None, planted))), Decompose(rank=6, seed=seed))
    state = als.start()
    assert [als.step(state, number) for number in range(30)][-1] > 0.998
    for found, truth in zip(als.factors(state), planted, strict=False):
        cosines = found.T @ (truth / np.linalg.norm(truth, axis=0))
        assert np.abs(cosines).max(axis=0).min() > 0.999


def test_a_rank_above_the_vocabulary_and_empty_slices():
    full = np.zeros((5, 5, 4))
    full[:4, :4, :2] = np.random.default_rng(0).random((4, 4, 2))
    als = Als(sparse_from_dense(full), Decompose(rank=40))
    state = als.start()
    assert 0.98 < [als.step(state, number) for number in range(10)][-1] <= 1


@pytest.mark.parametrize("dependent", [False, True])
def test_the_hook_orthogonalises_the_modes_that_can_be(dependent):
    factors = random_factors((300, 300, 5), 20)
    if dependent:
        factors[1][:, 3] = 0
    _, w, q = orthogonalize(factors, 0)
    assert np.abs(w.T @ w - np.eye(20)).max() < 1e-3
    assert np.abs(w @ (w.T @ factors[1]) - factors[1]).max() < 0.01
    assert q is factors[2]


def test_only_a_component_too_short_to_invert_is_left_at_zero():
    inverse = dense.pseudo_inverse(np.diag([4.0, 1e-32, 1e-50]))
    np.testing.assert_allclose(np.diag(inverse), [0.25, 1e32, 0])
