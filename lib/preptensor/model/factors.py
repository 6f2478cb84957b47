"""The result of a decomposition."""

from typing import Any, NamedTuple

import numpy as np


class Factors(NamedTuple):
    """Entry (i, j, k) is sum(weights * u[i] * w[j] * q[k]). The last row of q is the extra slice."""

    u: np.ndarray
    w: np.ndarray
    q: np.ndarray
    weights: np.ndarray
    # Eq. 2 adds these to the sum.
    u_bias: np.ndarray | None = None
    w_bias: np.ndarray | None = None
    q_bias: np.ndarray | None = None

    def entries(self, i: Any, j: Any, k: Any) -> np.ndarray:
        """The fitted values at indices that broadcast together."""
        values = np.einsum("...r,...r,...r", self.u[i] * self.weights, self.w[j], self.q[k])
        for bias, index in zip(self[4:], (i, j, k), strict=True):
            values = values if bias is None else values + bias[index]
        return values

    def as_cp(self) -> tuple[np.ndarray, list[np.ndarray]]:
        weights, factors = np.array(self.weights), [np.array(factor) for factor in self[:3]]
        for mode, bias in enumerate(self[4:]):
            if bias is not None:
                columns = [bias if other == mode else np.ones(len(f), np.float32) for other, f in enumerate(factors)]
                factors = [np.column_stack(pair) for pair in zip(factors, columns, strict=True)]
                weights = np.append(weights, np.float32(1))
        return weights, factors
