"""Orth-ALS (Sharan and Valiant 2017) for Eq. 1: least squares over every entry, absent ones as zeros."""

from collections.abc import Callable, Sequence

import numpy as np

from preptensor.decomposition import dense
from preptensor.decomposition.fitting import History, State
from preptensor.decomposition.tensor import SparseTensor
from preptensor.errors import PreptensorError
from preptensor.model.factors import Factors
from preptensor.settings import Decompose

Hook = Callable[[list[np.ndarray], int], Sequence[np.ndarray]]


def orthogonalize(factors: list[np.ndarray], sweep: int) -> list[np.ndarray]:
    """The default hook: orthonormal columns for W, and for Q if it has as many rows as columns.

    U is left alone, because a sweep begins by solving for it.
    """
    u, *others = factors
    return [
        u,
        *(dense.orthonormal(factor) if len(factor) >= factor.shape[1] else factor for factor in others),
    ]


class Als:
    step_name, measure = "sweep", "fit"

    def __init__(
        self, tensor: SparseTensor, settings: Decompose, hook: Hook = orthogonalize, keeps_order: bool = False
    ) -> None:
        from preptensor.decomposition.tensorly_bridge import Operand

        self._operand = Operand(tensor, settings.rank)
        self._settings, self._hook, self._keeps_order = settings, hook, keeps_order

    def start(self) -> State:
        random, rank = np.random.default_rng(self._settings.seed), self._settings.rank
        sizes = zip("uwq", self._operand.shape, strict=True)
        return {name: dense.shorten(random.standard_normal((size, rank), np.float32)) for name, size in sizes}

    def start_from(self, earlier: Factors) -> State:
        # U is solved for first, and then W, so the rows of new words need no guess.
        return {name: dense.shorten(np.require(getattr(earlier, name), np.float32, ["C", "W"])) for name in "uwq"}

    def step(self, state: State, number: int) -> float:
        factors = [state.pop(name) for name in "uwq"]
        if number < self._settings.orthogonalize:
            shapes = [factor.shape for factor in factors]
            factors = [
                dense.shorten(np.require(factor, np.float32, ["C", "W"])) for factor in self._hook(factors, number)
            ]
            if [factor.shape for factor in factors] != shapes:
                raise PreptensorError(f"the hook must return three factors of the shapes {shapes}")
        factors, fit = self._operand.sweep(factors)
        state.update(zip("uwq", factors, strict=True))
        return fit

    def has_settled(self, history: History) -> bool:
        # Orthogonalising holds the fit back, so only sweeps after it can tell.
        free = history[self._settings.orthogonalize :]
        return len(free) > 1 and abs(free[-1]["fit"] - free[-2]["fit"]) < self._settings.tolerance

    @staticmethod
    def error_ratio(fit: float) -> float:
        return 1 - fit

    def factors(self, state: State) -> Factors:
        """Columns of unit length: in an earlier model's order, or else heaviest component first."""
        lengths = [np.sqrt(np.diag(dense.gram(state[name]))) for name in "uwq"]
        weights = np.prod(lengths, axis=0)
        order = np.arange(len(weights)) if self._keeps_order else np.argsort(-weights, kind="stable")
        u, w, q = (
            np.take(state[name], order, axis=1) / np.where(length > 0, length, 1)[order].astype(np.float32)
            for name, length in zip("uwq", lengths, strict=True)
        )
        return Factors(u, w, q, weights[order].astype(np.float32))
