"""Lets TensorLy's own `parafac` run on our sparse tensor, through its two backend interfaces."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import tensorly
from tensorly.backend.numpy_backend import NumpyBackend
from tensorly.decomposition import parafac
from tensorly.tenalg.core_tenalg import CoreTenalgBackend

from preptensor.decomposition import dense
from preptensor.decomposition.mttkrp import Products
from preptensor.decomposition.tensor import SparseTensor


class Operand:
    """All that `parafac` asks of a tensor."""

    dtype = np.float64  # of the rank x rank matrices that it makes; the factors stay float32

    def __init__(self, tensor: SparseTensor, rank: int) -> None:
        self.shape, self.ndim = tensor.shape, 3
        values = tensor.by_row.values
        pieces = np.split(values, range(1 << 14, len(values), 1 << 14))
        self.norm = float(np.sqrt(sum(float(piece @ piece) for piece in pieces)))
        self.products = Products(tensor, rank)

    def sweep(self, factors: list[np.ndarray]) -> tuple[list[np.ndarray], float]:
        """Solve for U, W and Q in turn. Returns them and the fit, 1 - |X - model| / |X|."""
        rank = factors[0].shape[1]
        with _using(tensorly.backend, _Backend()), _using(tensorly.tenalg, _Algebra()):
            result, errors = parafac(self, rank, n_iter_max=1, init=(np.ones(rank), factors), return_errors=True)
        return list(result.factors), 1 - float(errors[-1])


class _Backend(NumpyBackend, backend_name="preptensor"):  # type: ignore[call-arg]
    def __init__(self) -> None:
        self._grams: list[tuple[np.ndarray, np.ndarray]] = []

    @staticmethod
    def shape(tensor: Any) -> tuple[int, ...]:
        return tensor.shape

    @staticmethod
    def norm(tensor: Operand, order: int) -> float:
        return tensor.norm

    @staticmethod
    def conj(array: np.ndarray) -> np.ndarray:
        return array

    copy = conj  # parafac replaces factors and never writes to one

    def dot(self, transposed: np.ndarray, factor: np.ndarray) -> np.ndarray:
        """`parafac` multiplies only a factor by itself, and asks for each such product three times."""
        for known, gram in self._grams:
            if known is factor:
                return gram
        self._grams = [*self._grams[-3:], (factor, dense.gram(factor))]
        return self._grams[-1][1]

    @staticmethod
    def solve(gram: np.ndarray, transposed: np.ndarray) -> np.ndarray:
        return dense.times(transposed.T, dense.pseudo_inverse(gram)).T


class _Algebra(CoreTenalgBackend, backend_name="preptensor"):  # type: ignore[call-arg]
    @staticmethod
    def unfolding_dot_khatri_rao(tensor: Operand, cp_tensor: Any, mode: int) -> np.ndarray:
        return tensor.products(cp_tensor[1], mode)  # the weights stay 1 during a sweep


@contextmanager
def _using(manager: Any, backend: Any) -> Iterator[None]:
    # TensorLy's own context manager restores the old backend for all threads.
    before = manager.current_backend()
    manager.set_backend(backend, local_threadsafe=True)
    try:
        yield
    finally:
        manager.set_backend(before, local_threadsafe=True)
