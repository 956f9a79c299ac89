"""A rule that differs by group, or has a count, is never taken for the one line of thresholds that is drawn for it."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import bayesdec_gui as bd
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.evaluation.trial import TrialThreshold
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.topics.decide.unused import unused_actions
from bayesdec_gui.topics.evaluate.result import performance_results
from bayesdec_gui.topics.pin.result import moves, pin
from bayesdec_gui.topics.steps.text import steps_text
from bayesdec_gui.util.progress import ignore_progress

ACTIONS, LOSS = ["pass", "check", "stop"], np.array([[0, 0.5, 4], [6, 0.5, 0]])
MISSES = {"on": "misses", "of": "1", "rate": 0.1, "in_each": "team", "confidence": "none"}
CHECKS = {"on": "action", "of": "check", "count": 15, "in_each": "team"}


@cache
def rows():
    """The teams are numbers, which are read as groups only where a limit names them. Team 3 is the hardest."""
    random, team = np.random.default_rng(0), np.repeat([1, 2, 3], 200)
    y = (np.arange(len(team)) % 4 == 0).astype(int)
    return pd.DataFrame({"y": y, "s": random.normal(y * (4 - team)), "team": team})


def scored(limit, loss=LOSS):
    return replace(bd.scores(rows(), "y", "s", 1, actions=ACTIONS, loss=loss, calibration="logistic"), limits=[limit])


@cache
def fitted():
    scenario = bd.fit(rows(), "y", features=["s"], model="lda", actions=ACTIONS, loss=LOSS)
    return replace(scenario, limits=[MISSES | {"rate": 0.05}], groups={"team": "3"})


def actions(scenario):
    return bd.decide(scenario, rows()).actions


@pytest.mark.parametrize("limit", [MISSES, CHECKS])
def test_the_users_threshold_is_not_tried_as_a_cut_for_all_cases(limit):
    analysis = analysis_with_data(scored(limit))
    low, _ = analysis.line.thresholds
    assert not TrialThreshold(analysis.rule, analysis.cases.rows, low.at, 1).figures(ignore_progress).in_place_of_cuts


@pytest.mark.parametrize("limit", [MISSES, CHECKS])
def test_a_pinned_rule_keeps_its_groups_when_their_limit_is_removed(limit):
    free = replace(before := scored(limit), limits=())
    found = moves(analysis_with_data(free), pin(before)).get().moves
    shares = pd.Series(zip(actions(before), actions(free), strict=True)).value_counts(normalize=True)
    expected = {pair: share for pair, share in shares.items() if pair[0] != pair[1]}
    assert expected
    assert {(each.before, each.now): each.share for each in found} == pytest.approx(expected)


def test_the_overall_risk_is_not_that_of_one_groups_rule_on_all_cases():
    risk = LOSS[rows()["y"], list(map(ACTIONS.index, actions(fitted())))].mean()
    assert performance_results(analysis_with_data(fitted()))["performance"]["risk"] == pytest.approx(risk)


def test_the_steps_name_their_group_and_claim_nothing_of_all_cases():
    text = steps_text(analysis_with_data(fitted()))
    assert "The rule, for team = 3" in text
    assert "over all cases" not in text


def test_an_action_that_only_some_groups_get_is_not_called_unused():
    scenario = replace(scored(MISSES, [[0, 2.6, 4], [6, 2.6, 0]]), groups={"team": "1"})
    analysis = analysis_with_data(scenario)
    only_elsewhere = set(actions(scenario)) - {ACTIONS[each.action] for each in analysis.line.regions}
    assert only_elsewhere
    assert not only_elsewhere & {ACTIONS[each.action] for each in unused_actions(analysis)}


def test_a_plot_along_the_score_names_its_group():
    analysis = analysis_with_data(replace(scored(MISSES), groups={"team": "1"}))
    assert charts(analysis, Figure(("posterior", "risk")))["risk"].caption == ["The regions are for team = 1."]
