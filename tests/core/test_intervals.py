"""The intervals of a test's rates, against published values."""

import math

import numpy as np
import pytest

from bayesdec_gui.evaluation.intervals import binary_intervals, koopman, wilson


def test_wilson_s_interval():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=5e-5)  # Newcombe (1998), table II
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=5e-5)


def test_koopman_s_interval():
    assert koopman(36, 40, 16, 80) == pytest.approx((2.94, 7.15), abs=5e-3)  # Koopman (1984)
    assert koopman(4, 6, 0, 6) == pytest.approx((1.4724, math.inf), abs=5e-5)


@pytest.mark.parametrize("counts", [[[3, 0], [0, 3]], [[0, 3], [0, 3]], [[3, 0], [3, 0]], [[10**6, 1], [0, 10**6]]])
def test_no_interval_has_zero_width(counts):
    assert all(low < high for low, high in binary_intervals(np.array(counts), 0.1))
