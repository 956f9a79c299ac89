"""Comparisons, intervals and ties, against publications and closed forms.

Set BAYESDEC_TEST_ASAH to a copy of the aSAH data of Turck et al. (2010), from R's pROC, to check pROC's figures too.
"""

import json
import os
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import bayesdec_gui as bd
from bayesdec_gui.editing.edits.losses import youden
from bayesdec_gui.evaluation.intervals import wilson

ASAH = os.environ.get("BAYESDEC_TEST_ASAH")
TOY = {"y": [1] * 5 + [0] * 5, "a": [3, 5, 7, 9, 0, 1, 2, 4, 6, 10], "b": [2, 8, 4, 7, None, 3, 1, 6, 5, None]}


def markers(size=150):
    random, y = np.random.default_rng(0), np.arange(size) % 3 == 0
    a = random.normal(1.5 * y)
    return {"y": y * 1, "a": a.round(1), "b": (0.5 * a + random.normal(size=size)).round(1)}


@pytest.mark.skipif(ASAH is None, reason="needs the aSAH data")
def test_the_published_figures_of_asah():
    s100b, wfns = (bd.scores(ASAH, "outcome", name, "Poor") for name in ("s100b", "wfns"))
    (pair,) = bd.compare(s100b, wfns).to_dict()["pairs"]
    found = pair["auc_difference"], *pair["auc_difference_interval"].values(), pair["auc_p_value"]
    assert found == pytest.approx([-0.0923103, -0.174214, -0.010406, 0.0271758], abs=5e-7)
    assert "≥ 0.22 and ≥ 0.52" in str(bd.evaluate(s100b)).replace("\u00a0", " ")
    assert bd.evaluate(replace(s100b, trial_threshold=0.22)).to_dict()["trial"]["error_rate"] == pytest.approx(29 / 113)


def test_a_rule_has_one_interval_wherever_it_is_shown():
    a, b = (bd.scores(markers(), "y", name, 1, calibration="logistic") for name in "ab")
    compared = bd.compare(a, b, at_priors=True).to_dict()["rules"][0]["risk_interval"]
    assert compared == pytest.approx(bd.evaluate(a).to_dict()["on_new_cases"]["risk_interval"])


def test_only_the_rows_that_all_have_are_compared(command, tmp_path):
    pl.DataFrame(TOY).write_csv(tmp_path / "toy.csv")
    for name in "ab":
        bd.save(bd.scores(tmp_path / "toy.csv", "y", name, 1), tmp_path / f"{name}.bayesdec")
    code, out, error = command("compare", tmp_path / "a.bayesdec", tmp_path / "b.bayesdec", "--json")
    found = json.loads(out)
    assert [(each["name"], each["auc"]) for each in found["rules"]] == [("a", 0.8125), ("b", 0.6875)]
    assert found["pairs"][0]["auc_p_value"] == pytest.approx(0.479500, abs=1e-6)
    assert code == 0 and "Only the 8 rows" in error


def test_delong_s_test_against_its_covariance_matrices():
    rows = markers()
    scores, y = np.array([rows["a"], rows["b"]]), rows["y"] == 1
    wins = (np.sign(scores[:, y, None] - scores[:, None, ~y]) + 1) / 2
    covariance = np.cov(wins.mean(axis=2)) / y.sum() + np.cov(wins.mean(axis=1)) / (~y).sum()
    difference, error = -np.diff(wins.mean(axis=(1, 2)))[0], np.sqrt([1, -1] @ covariance @ [1, -1])
    (pair,) = bd.compare(*(bd.scores(rows, "y", name, 1) for name in "ab")).to_dict()["pairs"]
    assert list(pair["auc_difference_interval"].values()) == pytest.approx(stats.norm.interval(0.95, difference, error))
    assert pair["auc_p_value"] == pytest.approx(2 * stats.norm.sf(abs(difference) / error))


def test_every_rule_pays_the_first_one_s_losses_whatever_its_order_of_classes():
    rows = markers(900)
    first = bd.scores(rows, "y", "a", 1, actions=["wait", "treat"], loss=[[0, 1], [4, 0]])
    second = bd.scores(rows, "y", "b", 0, lower=True, actions=["treat", "wait"], loss={0: [1, 0], 1: [0, 1]})
    rows = {name: values[1:] for name, values in rows.items()}  # their own rows would be cross-validated
    own = [
        np.array([[0, 1], [4, 0]])[rows["y"], (bd.decide(each, rows).actions == "treat") * 1]
        for each in (first, second)
    ]
    found = bd.compare({"one": first, "two": second}, data=rows).to_dict()
    assert [each["risk"] for each in found["rules"]] == pytest.approx(np.mean(own, axis=1))
    paired = stats.ttest_rel(*own).confidence_interval()
    assert list(found["pairs"][0]["risk_difference_interval"].values()) == pytest.approx(list(paired), abs=0.01)
    assert found["rules"][1]["auc"] == pytest.approx(roc_auc_score(rows["y"], rows["b"]))
    with pytest.raises(bd.ScenarioError, match="“phone” has no loss"):
        bd.compare(first, replace(first, actions=["wait", "treat", "phone"], loss=[[0, 1, 1], [4, 0, 1]]))


def test_two_rules_that_agree_still_have_intervals_of_some_width():
    scenario = bd.scores(markers(), "y", "a", 1)
    (pair,) = bd.compare(scenario, scenario).to_dict()["pairs"]
    assert (pair["risk_difference"], pair["auc_difference"], pair["auc_p_value"]) == (0, 0, 1)
    assert all(pair[key]["low"] < 0 < pair[key]["high"] for key in pair if key.endswith("interval"))


def test_a_published_table_of_counts():
    assert wilson(26, 41) == pytest.approx((0.481207, 0.764102), abs=1e-6)
    table = bd.published(tp=4, fn=2, fp=0, tn=6, pretest=0.5, threshold=0.5)
    (point,) = bd.evaluate(table).to_dict()["operating_points"]
    assert (point["sensitivity"], point["specificity"]) == pytest.approx((4 / 6, 1))
    assert point["specificity_interval"]["low"] == pytest.approx(0.609666, abs=1e-6)
    assert point["positive_likelihood_ratio_interval"]["low"] == pytest.approx(1.4724, abs=1e-4)


def test_each_of_three_classes_has_intervals():
    y = np.arange(90) % 3
    found = bd.evaluate(bd.fit({"y": y, "x": np.random.default_rng(0).normal(y)}, "y")).to_dict()
    counts = np.array([list(row.values()) for row in found["evaluation"]["counts"].values()])
    for k, rates in enumerate(found["class_rates"]):
        for key, right, size in (
            ("sensitivity", counts[k, k], 30),
            ("specificity", 60 - counts[:, k].sum() + counts[k, k], 60),
        ):
            expected = stats.binomtest(right, size).proportion_ci(method="wilson")
            assert list(rates[f"{key}_interval"].values()) == pytest.approx(list(expected))


@pytest.mark.parametrize("sign", [1, -1])
def test_cuts_that_tie_are_named(sign):
    scenario = bd.scores(
        {"y": [1] * 4 + [0] * 4, "x": sign * np.array([3, 4, 7, 8, 1, 2, 5, 6])},
        "y",
        "x",
        1,
        lower=sign < 0,
        calibration="isotonic",
    )
    assert bd.evaluate(scenario).to_dict()["thresholds"][0]["ties"] == sorted([sign * 2.5, sign * 6.5])
    assert "ties" not in bd.evaluate(replace(scenario, loss=[[0, 1], [2, 0]])).to_dict()["thresholds"][0]


def test_youden_s_preset_is_the_best_of_all_cuts_at_any_priors():
    rows = markers()
    best = max(
        np.mean(rows["a"][rows["y"] == 1] >= cut) + np.mean(rows["a"][rows["y"] == 0] < cut) for cut in rows["a"]
    )
    (point,) = bd.evaluate(youden(bd.scores(rows, "y", "a", 1, priors=[0.97, 0.03], calibration="isotonic"))).to_dict()[
        "operating_points"
    ]
    assert point["sensitivity"] + point["specificity"] == pytest.approx(best)


def test_the_user_s_cut_counts_a_case_on_it_as_above_and_can_be_either_edge():
    rows, loss = markers(), np.array([[0, 1, 5], [6, 1, 0]])
    scenario = replace(bd.scores(rows, "y", "a", 1, actions=["home", "test", "treat"], loss=loss), trial_threshold=0.8)
    found = bd.evaluate(scenario).to_dict()
    assert 0.8 in rows["a"] and found["trial"]["error_rate"] == pytest.approx(np.mean((rows["a"] >= 0.8) != rows["y"]))
    assert found["trial"]["sensitivity"] == pytest.approx(np.mean(rows["a"][rows["y"] == 1] >= 0.8))
    low, high = (each["at"] for each in found["thresholds"])
    expected = [loss[rows["y"], np.searchsorted(cuts, rows["a"], "right")].mean() for cuts in ([0.8, high], [low, 0.8])]
    assert [each["risk"] for each in found["trial"]["in_place_of"]] == pytest.approx(expected)
