"""Inputs small enough to work by hand, which other tools get wrong."""

import re
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

import bayesdec_gui as bd
from problems import evaluated, plotted, scored

G = {"class": ["A", "A", "B", "B"], "x": [0, 2, 4, 6]}


@pytest.mark.parametrize("bad", ["bad", "worse"])
def test_the_positive_class_is_the_one_named_however_it_sorts(bad):
    scenario = scored([bad, bad, "good", "good"], [0.9, 0.4, 0.5, 0.1], bad)
    assert evaluated(scenario)["performance"]["auc"] == 0.75


def test_backward_scores_are_flagged_and_never_flipped():
    with pytest.warns(UserWarning, match="below 0.5"):
        found = evaluated(scored([1, 1, 0, 0], [0.1, 0.6, 0.5, 0.9]))
    assert (found["performance"]["auc"], found["performance"]["risk"]) == (0.25, 0.5)
    assert "AUC is 0.25" in found["data"]["warning"]


def test_tied_scores_move_together_in_any_row_order():
    rows = [(0.8, 1), (0.8, 1), (0.8, 0), (0.3, 1), (0.3, 0), (0.3, 0)]
    for order in list(permutations(rows))[::97]:
        scores, labels = zip(*order, strict=True)
        assert np.array(plotted(scored(labels, scores), "roc", "ROC")) == pytest.approx(
            np.array([[0, 1, 3], [0, 2, 3]]) / 3
        )


def test_of_two_equally_good_cuts_one_is_taken_and_not_their_mean():
    scenario = scored([0, 1, 0, 1], [1, 2, 3, 4], calibration="isotonic")
    (cut,) = evaluated(scenario)["thresholds"]
    assert 1 < cut["at"] < 2 or 3 < cut["at"] < 4
    assert sum(bd.decide(scenario, {"s": [1, 2, 3, 4]}).actions != ["say 0", "say 1"] * 2) == 1


def test_a_cut_is_shown_with_its_operator_and_enough_digits():
    scenario = scored([0, 1], [0.12341, 0.12344], calibration="isotonic")
    (cut,) = evaluated(scenario)["thresholds"]
    assert (0.12341 < cut["at"] <= 0.12344, cut["operator"]) == (True, ">=")
    assert f"≥ {cut['at']} " in str(bd.evaluate(scenario))
    printed = re.search(r"[>≥] ([\d.]+) +say y = 1", str(bd.evaluate(scored([0, 1], [0.12341, 0.12344]))))
    assert 0.12341 < float(printed[1]) < 0.12344


@pytest.mark.filterwarnings("ignore:Warning. the AUC")
def test_net_benefit_treats_a_case_right_at_the_threshold():
    scenario = scored([1, 1, 0, 0], [0, 0.2, 0.2, 0.6], calibration="none")
    thresholds, benefits = plotted(scenario, "decision-curve", "above the threshold")
    assert benefits[thresholds == 0.2] == pytest.approx([0.125])


def test_one_class_has_a_brier_score_and_no_auc():
    scenario = scored([1, 1], [0.9, 0.7])
    found = evaluated(scenario)["evaluation"]
    assert (found["as_given"]["brier_score"], found["auc"]) == (pytest.approx(0.05), None)
    assert "undefined" in str(bd.evaluate(scenario))


def test_equal_probabilities_make_one_calibration_bin():
    scenario = scored([1, 0, 0, 0], [0.7] * 4)
    assert np.array(plotted(scenario, "reliability", "scores as given")) == pytest.approx(np.array([[0.7], [0.25]]))
    assert evaluated(scenario)["evaluation"]["as_given"]["calibration_error"] == pytest.approx(0.45)


@pytest.mark.parametrize("model", ["qda", "lda", "naive"])
@pytest.mark.parametrize("extra", [{}, {"always": [7] * 4}])
def test_the_divisor_is_n_and_a_constant_column_is_noted(model, extra):
    scenario = bd.fit(G | extra, "class", model=model)
    assert bd.decide(scenario, {"x": [2.5]}).posteriors[0, 0] == pytest.approx(0.8807970780, abs=1e-10)
    assert ("“always” is left out" in scenario.notes) == bool(extra)


def test_a_singular_class_is_named_or_regularised_openly():
    data = {"class": list("AAABBB"), "u": [0, 1, 2, 4, 5, 6], "v": [0, 2, 4, 0, 2, 1]}
    with pytest.raises(bd.ScenarioError, match=r"class “A” .* is singular"):
        bd.fit(data, "class", model="qda")
    assert "with shared variances. The cases are too few" in bd.fit(data, "class").notes
    assert "regularised" in bd.fit(data, "class", shrinkage=0.1).notes


def test_the_textbook_points_give_the_textbook_scenario():
    data = {"class": [1] * 4 + [2] * 4, "x1": [3, 2, 4, 3, 3, 1, 3, 5], "x2": [4, 6, 6, 8, 0, -2, -4, -2]}
    textbook = bd.load(Path(__file__).parents[1] / "cases" / "plane" / "duda-hart-stork.bayesdec")
    assert bd.fit(data, "class", model="qda").features == textbook.features
