import numpy as np
import pytest
from scipy import stats

from preptensor.evaluation.statistics import interval, paired_test


def accuracy(sums):
    return sums[..., 0] / sums[..., 1]


def outcomes(right):
    return np.column_stack([right, np.ones(len(right))])


def test_the_interval_equals_the_binomial_one():
    expected = stats.binomtest(1600, 2000).proportion_ci()
    assert interval(outcomes(np.arange(2000) < 1600), accuracy) == pytest.approx(expected, abs=0.003)


def test_the_paired_test_agrees_with_mcnemars():
    first, second = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [800, 110, 85, 300], axis=1)
    found = paired_test(outcomes(first), outcomes(second), accuracy)
    assert found["difference"] == pytest.approx(25 / 1295)
    assert found["p_value"] == pytest.approx(stats.binomtest(110, 195).pvalue, abs=0.025)
    assert paired_test(outcomes(first), outcomes(first), accuracy)["p_value"] == 1
