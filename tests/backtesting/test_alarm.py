"""A backtest's alarm, against the binomial distribution."""

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.evaluation.outcomes import Outcomes
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.rules.rule import unlimited_rule
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.topics.backtest.alarm import alarm_level, breach_p_value
from problems import normal, on_a_line

MISSES = {"on": "misses", "of": "B", "rate": 0.1}
SLACK = [{"on": "misses", "of": "A", "rate": rate} for rate in (0.7, 0.8, 0.9)]


def with_misses(missed):
    return {"y": ["A"] * 50 + ["B"] * 200, "x": [-5.0] * (50 + missed) + [5.0] * (200 - missed)}


@pytest.mark.parametrize(("limits", "level"), [([MISSES], 0.025), ([MISSES, *SLACK], 0.0125)])
@pytest.mark.parametrize("at_priors", [False, True])
def test_the_alarm_starts_at_the_binomial_s_critical_count(limits, level, at_priors):
    scenario, most = on_a_line(normal(0), normal(2), limits=limits), int(stats.binom.isf(level, 200, 0.1))
    for missed, met, broken, mark in ((20, True, False, "✓"), (most, False, False, "≈"), (most + 1, False, True, "✗")):
        result = bd.backtest(scenario, with_misses(missed), at_priors=at_priors)
        check = result.to_dict()["limits"][0]
        assert (check["met"], check["broken"], result.limits_met) == (met, broken, not broken)
        assert mark in str(result) and ("✗" in str(result)) == broken


def test_groups_share_the_chance_of_a_false_alarm():
    rows = {name: values * 10 for name, values in with_misses(30).items()}
    rows["site"] = np.repeat(list("abcdefghij"), 250)
    found = bd.backtest(on_a_line(normal(0), normal(2), limits=[MISSES]), rows, by="site").to_dict()
    assert 0.005 < stats.binom.sf(29, 200, 0.1) < 0.025 and found["limits"][0]["broken"]
    assert not any(each["limits"][0]["broken"] for each in found["segments"].values())


@pytest.mark.parametrize("shares", [(0.02, 0.6), (0.3, 0.02)])
@pytest.mark.parametrize(("on", "of"), [("action", "say B"), ("errors_among_decided", None)])
def test_a_rate_that_is_weighted_to_the_priors_seldom_alarms_falsely_and_catches_a_breach(on, of, shares):
    rule, priors, size = unlimited_rule(on_a_line(normal(0), normal(2))), np.array([0.9, 0.1]), 40
    joint = priors[:, None] * np.array([[1 - each, each] for each in shares])
    true_rate = Constraint.of(Limit(on=on, of=of, stated_rate=1), rule).rate(joint)
    constraints = [Constraint.of(Limit(on=on, of=of, stated_rate=rate), rule) for rate in (true_rate, true_rate / 4)]
    chances, alarms = stats.binom.pmf(np.arange(size + 1)[:, None], size, shares), np.zeros(2)
    for first, second in np.argwhere(np.outer(*chances.T) > 1e-6):
        weights = np.array([size - first, first, size - second, second], float)
        cases = Outcomes(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), weights, {}, rule.policy.losses)
        p_values = [breach_p_value(each, cases.performance(priors, "other data"), True) for each in constraints]
        alarms += chances[first, 0] * chances[second, 1] * (np.array(p_values) <= alarm_level(1))
    assert alarms[0] <= 0.025 and alarms[1] > 0.9
