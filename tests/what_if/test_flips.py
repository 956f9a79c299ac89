from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.inputs import scenario_inputs
from bayesdec_gui.files.examples import examples
from bayesdec_gui.topics.sensitivity.result import sensitivities
from bayesdec_gui.topics.sensitivity.sweeps import action_map, risk_sweep, rule_sweep, triangle_regions
from problems import confidence, normal, on_a_line, random_scenario

SCENARIOS = {name: each for name, each in examples().items() if name != "birds"}
SCENARIOS |= {f"random {seed}": replace(random_scenario(seed), observation={"x": 2}) for seed in range(8)}
SCENARIOS["a narrow band"] = on_a_line(
    normal(0), normal(2), loss=[[0, 1], [50, 0]], reject=confidence(0.501), observation={"x": 2}
)
SCENARIOS["a narrow class far away"] = on_a_line(normal(0, 3), normal(40, 0.01), observation={"x": 1})
del SCENARIOS["fraud"]  # its limits make the rule move in steps, between which a search cannot see


def action(scenario_input, value):
    """By `decide`, which shares no search with the flips."""
    try:
        scenario = scenario_input.with_value(value)
    except bd.ScenarioError:
        return None
    if not scenario.observation:
        analysis = Analysis(scenario)
        return analysis.policy.actions[analysis.case.action]
    return bd.decide(scenario, {name: [x] for name, x in scenario.observation.items()}).actions[0]


@pytest.mark.parametrize("name", SCENARIOS)
@pytest.mark.slow
def test_the_action_changes_at_each_flip_and_no_sooner(name):
    analysis = Analysis(SCENARIOS[name])
    found = sensitivities(analysis).get()
    for each in (*found.sensitive, *found.insensitive):
        scenario_input, now = each.scenario_input, analysis.policy.actions[analysis.case.action]
        for side, flip in ((-1, each.below), (1, each.above)):
            end = scenario_input.value + side * 30 * scenario_input.scale if flip is None else flip.at
            if flip is not None:
                step = side * (1 if scenario_input.span.whole else 1e-8 * (abs(end) or scenario_input.scale))
                assert action(scenario_input, end if flip.inclusive else end + step) == flip.action != now, (
                    scenario_input.name
                )
                end -= step
            assert {action(scenario_input, x) for x in np.linspace(scenario_input.value, end, 6)} <= {now, None}, (
                scenario_input.name
            )


def flips(scenario):
    return {each["input"]: each for each in bd.evaluate(scenario, what_if=True).to_dict()["flips"]}


def test_flips_in_closed_form():
    found = flips(on_a_line(normal(0), normal(2), loss=[[0, 1], [5, 0]], observation={"x": 0.5}))
    assert found["loss of say A for B"]["below"]["at"] == pytest.approx(np.e)
    assert found["prior of A"]["above"]["at"] == pytest.approx(5 / (5 + np.e))
    reach = np.sqrt(0.25 + 2 * np.log(5))
    assert [found["mean of B"][side]["at"] for side in ("below", "above")] == pytest.approx([0.5 - reach, 0.5 + reach])


def test_a_narrow_region_is_not_stepped_over():
    assert flips(SCENARIOS["a narrow band"])["prior of A"]["above"]["action"] == "reject"
    assert flips(SCENARIOS["a narrow class far away"])["mean of B"]["below"]["at"] == pytest.approx(1.034, abs=1e-3)


def test_sweeps_follow_the_closed_forms():
    analysis = Analysis(on_a_line(normal(0), normal(2), observation={"x": 0.5}))
    prior, miss = (scenario_inputs(analysis)[name] for name in ("prior of A", "loss of say A for B"))
    band = max(rule_sweep(analysis, prior, "x", (-3, 5)).get(), key=lambda each: len(each.x) * (each.action == 1))
    assert band.low[:-1] == pytest.approx(1 + np.log(band.x / (1 - band.x))[:-1] / 2)
    p, best, kept = (each[1:-1] for each in risk_sweep(analysis, prior).get()[:3])
    cut = 1 + np.log(p / (1 - p)) / 2
    assert best == pytest.approx(p * stats.norm.sf(cut) + (1 - p) * stats.norm.cdf(cut - 2))
    assert kept == pytest.approx(stats.norm.sf(1))
    edge = max(action_map(analysis, prior, miss).get(), key=lambda each: len(each.x) * (each.action == 1))
    assert edge.low[:-1] == pytest.approx((np.e * edge.x / (1 - edge.x))[:-1], abs=0.002)


def test_zero_one_loss_cuts_the_triangle_in_three():
    areas = np.zeros(3)
    for each in triangle_regions(Analysis(on_a_line(normal(0), normal(1), normal(2)))):
        areas[each.action] += np.trapezoid(each.high - each.low, each.x)
    assert areas == pytest.approx([1 / 6] * 3, abs=1e-3)
