"""The result of a decomposition."""

from typing import NamedTuple

import numpy as np


class Factors(NamedTuple):
    """The model of entry (i, j, k) is sum(weights * u[i] * w[j] * q[k]). The last row of q is the extra slice."""

    u: np.ndarray
    w: np.ndarray
    q: np.ndarray
    weights: np.ndarray
