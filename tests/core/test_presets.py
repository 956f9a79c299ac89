"""The presets that are given no costs judge a rule by its rates alone."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.inputs import swept_inputs
from bayesdec_gui.editing.edits.limits import with_grey_zone
from bayesdec_gui.editing.edits.losses import false_positive_negative, in_terms_of, youden
from bayesdec_gui.editing.edits.structure import name_classes
from bayesdec_gui.editing.sheets.decision import LossSheet, RejectSheet
from problems import normal, on_a_line

PAIR = on_a_line(normal(0), normal(1.5))
PREVALENCES = [0.001, 0.3, 0.99]


@pytest.mark.parametrize("prevalence", PREVALENCES)
def test_a_2_by_2_table_keeps_its_test_s_rates_at_any_prevalence(prevalence):
    table = youden(bd.published(tp=80, fn=20, fp=10, tn=190, pretest=0.5, threshold=0.5))
    evaluation = bd.evaluate(replace(table, priors=[prevalence, 1 - prevalence], observation={"test": "positive"}))
    (point,) = evaluation.to_dict()["operating_points"]
    ppv = 0.8 * prevalence / (0.8 * prevalence + 0.05 * (1 - prevalence))
    assert [point[key] for key in ("sensitivity", "specificity", "positive_predictive_value")] == pytest.approx(
        [0.8, 0.95, ppv]
    )
    assert "positive: say ill" in str(evaluation) and "No costs are given" in str(evaluation)
    assert "sure to be" not in str(evaluation)


@pytest.mark.parametrize("prevalence", PREVALENCES)
@pytest.mark.parametrize("utility", [False, True])
def test_youden_s_cut_stays_when_the_priors_change(prevalence, utility, tmp_path):
    scenario = replace(youden(in_terms_of(PAIR, utility)), priors=[1 - prevalence, prevalence])
    bd.save(name_classes(scenario, ("well", "ill")), tmp_path / "saved")
    found = bd.evaluate(bd.load(tmp_path / "saved")).to_dict()
    assert [each["at"] for each in found["thresholds"]] == pytest.approx([0.75])
    assert found["performance"]["risk"] == pytest.approx(2 * stats.norm.sf(0.75))


@pytest.mark.parametrize("prevalence", PREVALENCES)
@pytest.mark.parametrize("distance", [0.3, 1.5, 4])
def test_the_grey_zone_does_better_than_any_single_action(prevalence, distance):
    scenario = replace(with_grey_zone(on_a_line(normal(0), normal(distance))), priors=[1 - prevalence, prevalence])
    found = bd.evaluate(scenario).to_dict()
    low, high = min(distance + stats.norm.ppf(0.1), distance / 2), max(stats.norm.ppf(0.9), distance / 2)
    assert [each["at"] for each in found["thresholds"]] == pytest.approx(sorted({low, high}), abs=1e-5)
    errors = [stats.norm.sf(cut) + stats.norm.cdf(cut - distance) for cut in (low, high)]
    assert found["performance"]["risk"] == pytest.approx(np.mean(errors), abs=1e-5)
    assert found["performance"]["risk"] < found["evaluation"]["best_constant"]["risk"] == pytest.approx(1)


def test_the_map_of_two_inputs_does_not_fall_back_on_both_priors():
    assert not swept_inputs(Analysis(youden(PAIR)), None, None)[1].startswith("prior")


def test_real_costs_put_the_grey_zone_into_their_own_units():
    assert false_positive_negative(with_grey_zone(PAIR), 1, 2, 30).reject.costs == (1, 15)


def test_questions_that_try_other_priors_hold_the_losses():
    following = replace(youden(PAIR), priors=[0.8, 0.2])
    found, expected = (
        bd.evaluate(each, what_if=True).to_dict() for each in (following, replace(following, loss=[[0, 1.25], [5, 0]]))
    )
    assert all(found[key] == expected[key] for key in ("minimax", "value_of_information", "strategy"))


def test_a_class_s_prior_can_be_typed_unless_the_name_is_taken():
    typed = LossSheet(replace(PAIR, priors=[0.8, 0.2])).with_typed({(1, 0): "2 / class_prior"})
    assert not typed.constants and "which is now 10" in LossSheet(typed).explanation(1, 0)
    assert "which is now 2." in LossSheet(replace(typed, constants={"class_prior": 1})).explanation(1, 0)
    assert "which is now 2.5" in RejectSheet(with_grey_zone(typed), False).explanation(1, 0)
    with pytest.raises(bd.ScenarioError, match="no finite value at class_prior = 0"):
        replace(typed, priors=[1, 0])
