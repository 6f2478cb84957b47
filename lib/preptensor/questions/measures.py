"""Measures of association, as corpus linguists know them."""

import math
from typing import Any

import numpy as np


def log_dice(together: Any, first: Any, second: Any) -> Any:
    """Rychlý's measure: 14 if two things only occur together, and one less for half as often."""
    return 14 + np.log2(2 * together / (first + second))


def log_likelihood(count: Any, total: Any, other_count: Any, other_total: Any) -> Any:
    """Dunning's G² for the difference between two shares."""
    observed = np.array(np.broadcast_arrays(count, total - count, other_count, other_total - other_count), float)
    pooled = (count + other_count) / (total + other_total)
    expected = np.array([total * pooled, total * (1 - pooled), other_total * pooled, other_total * (1 - pooled)])
    ratios = np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0)
    return np.maximum(2 * (observed * np.log(ratios)).sum(axis=0), 0)


def p_value(log_likelihood: float) -> float:
    """By the χ² distribution with one degree of freedom."""
    return math.erfc(math.sqrt(log_likelihood / 2))


def log_ratio(count: int, total: int, other_count: int, other_total: int) -> float:
    """How many times one share doubles the other. If either is 0, one more sighting is shared by the totals' sizes."""
    added = 0 if count and other_count else 1 / (total + other_total)
    return math.log2((count / total + added) / (other_count / other_total + added))
