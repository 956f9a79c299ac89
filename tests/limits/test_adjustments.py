"""Every kind of adjustment does the same in a batch, case by case, as code and from a file."""

from dataclasses import replace

import numpy as np
import pytest

import bayesdec_gui as bd
from bayesdec_gui.files.code.python import python_arithmetic
from bayesdec_gui.files.code.spellings import Spellings
from bayesdec_gui.rules.adjustment import Adjustment, Cuts, Group, GroupPrices, ListedActions, Number, Prices
from bayesdec_gui.rules.batch import decide_columns
from bayesdec_gui.rules.case import belief_given
from bayesdec_gui.rules.restoring import restored_adjustment
from bayesdec_gui.rules.rule import unlimited_rule
from problems import normal, on_a_line

RULE = unlimited_rule(on_a_line(normal(0), normal(2)))
"""It says B above x = 1, and the log odds of B are 2x − 2."""
X = np.array([-1.0, 0.25, 0.5, 0.75, 2.0])
MISS = np.array([[0, 0], [1.0, 0]])
ADJUSTMENTS = {
    # Misses cost e^2 in the group from 0.4 up, which puts its cut at 0.
    Prices: (Prices(np.ones(1), 0 * MISS, (GroupPrices(Group("x", 0.4), (np.e**2 - 1) * MISS),)), [0, 0, 1, 1, 1]),
    Cuts: (Cuts(Number("x"), np.array([0.25, 0.6]), np.array([0, 1, 0])), [0, 1, 1, 0, 0]),
    ListedActions: (ListedActions(-np.logaddexp(0, [[-1.0], [1.0]]), np.array([1])), [0, 0, 1, 0, 1]),
}


@pytest.mark.parametrize("kind", Adjustment.__subclasses__())
def test_an_adjustment_decides_alike_by_every_route(kind):
    adjustment, expected = ADJUSTMENTS[kind]
    for each in (adjustment, restored_adjustment(adjustment.saved(RULE.model), RULE.model)):
        rule = RULE.adjusted(each)
        assert decide_columns(rule, {"x": X}, len(X))._chosen.tolist() == expected
        assert rule.policy.choose(belief_given(rule.model, {"x": X}, len(X)), {"x": X}).tolist() == expected
    module = {}
    exec(python_arithmetic(rule, Spellings(None), None), module)
    assert [rule.policy.actions.index(module["decide"](x)) for x in X] == expected


def test_prices_meet_a_limit_in_each_group_as_cheaply_as_a_cut_in_each():
    random = np.random.default_rng(0)
    y, region = random.random(4000) < 0.3, random.integers(2, size=4000)
    x = random.normal(y * (1.5 + region))
    rows, limit = (
        {"y": y * 1, "x": x, "region": region},
        {"on": "misses", "of": "1", "rate": 0.05, "confidence": "none"},
    )
    scenario = replace(bd.fit(rows, "y", ["x"], model="lda"), limits=[limit | {"in_each": "region"}])
    is_called = bd.decide(scenario, rows).actions == "say 1"
    for k in range(2):
        positives, own = np.sort(x[y & (region == k)]), region == k
        allowed = int(0.05 * len(positives))
        cheapest = min(np.mean((x[own] >= cut) != y[own]) for cut in positives[: allowed + 1])
        assert np.count_nonzero(own & y & ~is_called) <= allowed
        assert np.mean(is_called[own] != y[own]) <= 1.02 * cheapest
