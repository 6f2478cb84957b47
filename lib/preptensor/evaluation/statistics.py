"""Bootstrap intervals and paired tests, for measures that are functions of sums over instances."""

from collections.abc import Callable

import numpy as np

_SAMPLES = 2000

# `outcomes` has a row of numbers for each instance; a measure takes their sums along the last axis.
Measure = Callable[[np.ndarray], np.ndarray]


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, 1)


def share(sums: np.ndarray) -> np.ndarray:
    """The measure for outcomes of the form (right, all)."""
    return ratio(sums[..., 0], sums[..., 1])


def _resampled_sums(outcomes: np.ndarray) -> np.ndarray:
    # Few distinct rows occur, so drawing how often each is taken is the same as drawing instances.
    rows, counts = np.unique(outcomes, axis=0, return_counts=True)
    return np.random.default_rng(0).multinomial(len(outcomes), counts / len(outcomes), _SAMPLES) @ rows


def interval(outcomes: np.ndarray, measure: Measure) -> list[float]:
    """The central 95% of the measure over resampled instances."""
    return np.percentile(measure(_resampled_sums(outcomes)), [2.5, 97.5]).tolist()


def paired_test(first: np.ndarray, second: np.ndarray, measure: Measure) -> dict:
    """The first system's lead on the same instances, with its interval and a two-sided p-value."""
    ours, theirs = np.hsplit(_resampled_sums(np.hstack([first, second])), 2)
    leads = measure(ours) - measure(theirs)
    tail = min(np.sum(leads <= 0), np.sum(leads >= 0))
    return {
        "difference": float(measure(first.sum(axis=0)) - measure(second.sum(axis=0))),
        "interval": np.percentile(leads, [2.5, 97.5]).tolist(),
        "p_value": min(1.0, 2 * (int(tail) + 1) / (_SAMPLES + 1)),
    }


def calibration_error(confidence: np.ndarray, is_right: np.ndarray, bins: int = 10) -> float:
    """The mean gap between confidence and accuracy, over bins of confidence."""
    numbers = np.minimum(confidence * bins, bins - 1).astype(int)
    return float(np.abs(np.bincount(numbers, confidence - is_right)).sum() / max(1, len(confidence)))
