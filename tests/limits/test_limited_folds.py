"""The figures for new cases are those of the rule that the user has, and not of a stricter one."""

import math
from dataclasses import replace

import numpy as np
import pytest

import bayesdec_gui as bd
from bayesdec_gui.analysis.figures import on_new_cases
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.solving.fold_search import rate_in_fold

MISSES = {"on": "misses", "of": "1", "rate": 0.1}


@pytest.mark.parametrize(("passed", "cases", "in_fold"), [(1, 41, 37), (2, 20, 18), (4, 60, 54), (86, 1000, 900)])
def test_the_folds_cuts_let_as_many_new_cases_pass_as_the_whole_one(passed, cases, in_fold):
    """The share of new cases below the j-th lowest of n is j / (n + 1), on average."""
    counts = [math.floor(in_fold * rate_in_fold(passed / cases, cases, in_fold, (j + 0.5) / 10)) for j in range(10)]
    assert np.mean(counts) + 1 == pytest.approx((in_fold + 1) * (passed + 1) / (cases + 1), abs=0.05)
    assert np.ptp(counts) <= 1


@pytest.mark.parametrize(
    ("positives", "limit", "miss"),
    [
        (41, MISSES, 0.3),
        (41, MISSES | {"confidence": 0.9}, "0.3 * amount"),
        (41, MISSES | {"in_each": "ward"}, 0.3),
        (10, MISSES | {"confidence": "none"}, 0.3),
    ],
)
def test_a_fold_may_miss_the_one_case_that_the_rule_may(positives, limit, miss):
    """One positive lies below every negative, so a fold that may miss none clears no case at all."""
    scores = [*range(70), -0.5, *np.linspace(49.5, 80.5, positives - 1)]
    rows = {"y": [0] * 70 + [1] * positives, "s": scores, "amount": np.ones(len(scores)), "ward": ["a"] * len(scores)}
    scenario = bd.scores(rows, "y", "s", 1, calibration="logistic", loss=[[0, 1], [miss, 0]], limits=[limit])
    saved = scenario.rule
    assert saved.figures.conditional[0][0] == pytest.approx(50 / 70)
    # Eight folds in ten may miss one, as may the fold that holds it out.
    assert 0.75 * 50 / 70 < saved.on_new_cases.conditional[0][0] < 54 / 70
    restored = on_new_cases(analysis_with_data(scenario)).get().performance
    fresh = on_new_cases(analysis_with_data(replace(scenario, rule=None))).get().performance
    np.testing.assert_array_equal(restored.conditional, fresh.conditional)


def test_a_fold_in_which_the_margins_clash_gives_some_of_them_up():
    random, y = np.random.default_rng(0), np.repeat([0, 1], 100)
    limits = [MISSES | {"rate": 0.2}, {"on": "false_positives", "of": "1", "rate": 0.2}]
    saved = bd.scores({"y": y, "s": random.normal(2 * y)}, "y", "s", 1, calibration="logistic", limits=limits).rule
    assert any(each.shortfall == "no rule" for each in saved.confidences)
    np.testing.assert_allclose(saved.on_new_cases.conditional, saved.figures.conditional, atol=0.04)
