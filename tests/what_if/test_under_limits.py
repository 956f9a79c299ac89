"""What if keeps to the limits, or gives no answer."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.inputs import scenario_inputs
from bayesdec_gui.catalogue.plots import PLOTS
from bayesdec_gui.catalogue.report_contents import offered_sections
from bayesdec_gui.catalogue.sections import SECTIONS
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.files.examples import examples
from bayesdec_gui.solving.solving import LimitSolver
from bayesdec_gui.topics.sensitivity.result import sensitivity_to
from bayesdec_gui.topics.sensitivity.sweeps import risk_sweep
from bayesdec_gui.topics.sensitivity.text import flip_text
from bayesdec_gui.util.deferred import Unavailable
from bayesdec_gui.util.effort import USUAL_EFFORT
from problems import normal, on_a_line

MISSES = {"on": "misses", "of": "B", "rate": 0.05}
LIMITED = on_a_line(normal(0), normal(2), limits=[MISSES], observation={"x": 0.5}, prior_cases=50)
THE_LIMIT = "limit on misses of B"


def sensitivity(scenario, name):
    analysis = Analysis(scenario, effort=USUAL_EFFORT)
    return sensitivity_to(analysis, scenario_inputs(analysis)[name]).get()


def without_an_answer(scenario):
    for section in SECTIONS:
        if section.key in ("minimax", "plan", "information", "uncertainty"):
            try:
                section.to_json(Analysis(scenario))
            except Unavailable:
                yield section.key


def scored():
    y = np.repeat(["A", "B"], 150)
    rows = {"y": y, "x": np.random.default_rng(0).normal(2.0 * (y == "B"))}
    return replace(bd.scores(rows, "y", "x", "B", limits=[MISSES | {"confidence": "none"}]), observation={"x": 0.5})


@pytest.mark.parametrize("log_odds", [1.0, 0.7, 1.3, 1.9, 2.4])
def test_every_digit_of_a_flip_is_right(log_odds):
    scenario = replace(LIMITED, limits=[MISSES | {"rate": 0.6}], observation={"x": 1 + log_odds / 2})
    found = sensitivity(scenario, "loss of say B for A")
    assert flip_text(found, found.above) == f"{np.exp(log_odds):.4g}"


def test_a_limit_flips_the_action_where_its_quantile_passes_the_case():
    assert sensitivity(LIMITED, THE_LIMIT).above.at == pytest.approx(stats.norm.cdf(0.5 - 2), abs=5e-6)


def test_slow_limits_are_solved_again_too(monkeypatch):
    monkeypatch.setattr(LimitSolver, "is_quick", lambda *_: False)
    scenario = scored()
    flip = sensitivity(scenario, THE_LIMIT).above

    def action_at(rate):
        return bd.decide(
            replace(scenario, limits=[MISSES | {"rate": rate, "confidence": "none"}]), {"x": [0.5]}
        ).actions[0]

    assert (action_at(0.9 * flip.at), action_at(1.1 * flip.at)) == ("say B", "say A")
    analysis = Analysis(scenario)
    sweep = risk_sweep(analysis, scenario_inputs(analysis)[THE_LIMIT]).get()
    assert np.nanmax(sweep.optimal_risks) > np.nanmin(sweep.optimal_risks)


@pytest.mark.parametrize("why", ["not at hand", "no rule meets"])
def test_nothing_is_swept_if_the_limits_cannot_be_solved_again(why, tmp_path):
    if why == "not at hand":
        bd.save(scored(), tmp_path / "rule.bayesdec")
        analysis = Analysis(bd.load(tmp_path / "rule.bayesdec"))
    else:
        analysis = Analysis(replace(LIMITED, limits=[MISSES, MISSES | {"of": "A"}]))
    for plot in ("tornado", "sweep", "map"):
        with pytest.raises(bd.ScenarioError, match=why):
            PLOTS[plot].build(analysis, Figure((plot,)))
    assert "What would change the decision" not in [each.title for each in offered_sections(analysis)]


def test_no_figure_is_given_for_a_rule_without_its_limits(tmp_path):
    evaluation = bd.evaluate(replace(LIMITED, prices={"x": 1}))
    assert not {"value_of_information", "uncertainty", "credible_bands"} & set(evaluation.to_dict())
    assert "sure to be" not in str(evaluation) and "plan" not in str(evaluation)
    assert set(without_an_answer(LIMITED)) == {"minimax", "plan", "information", "uncertainty"}
    for plot in ("minimax", "plan", "information", "chance", "worth"):
        with pytest.raises(bd.ScenarioError, match="limits"):
            PLOTS[plot].build(Analysis(LIMITED), Figure((plot,)))
    for name in ("plan.py", "plan.json"):
        with pytest.raises(bd.ScenarioError, match="could break the limits"):
            bd.rule(LIMITED, tmp_path / name, plan=True)


def test_a_limit_with_room_to_spare_leaves_one_case_s_values_but_no_other_rule():
    slack, free = (replace(LIMITED, limits=limits, prior_cases=None) for limits in ([MISSES | {"rate": 0.5}], []))
    found, without = (bd.evaluate(each).to_dict() for each in (slack, free))
    assert found["value_of_information"] == without["value_of_information"]
    assert set(without_an_answer(slack)) == {"minimax", "plan"}


def test_learn_shows_no_rule_without_the_limits():
    scenario = examples()["five-patients"]
    assert "learnt_decisions" in bd.evaluate(scenario).to_dict()
    found = bd.evaluate(replace(scenario, limits=[MISSES | {"of": "cancer"}])).to_dict()
    assert "estimates" in found and not {"learnt_decisions", "learnt_thresholds"} & set(found)
