"""A figure has one value wherever it is shown, and names the cases that it is on."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesdec_gui as bd

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
fit_qda = partial(bd.fit, model="qda")  # the default would be chosen afresh for each of 400 resamples


@pytest.mark.parametrize("at_priors", [False, True])
def test_rows_that_the_model_rules_out_count_nowhere(tmp_path, at_priors):
    random = np.random.default_rng(0)
    y = np.repeat(["a", "b"], 100)
    x = np.concatenate([random.uniform(-1, 2, 100), random.uniform(1, 3.2, 100)])
    pd.DataFrame({"y": y, "x": x}).to_csv(path := tmp_path / "rows.csv", index=False)
    uniforms = [{"family": "uniform", "low": low, "high": low + 2} for low in (0, 1)]
    scenario = bd.Scenario(
        classes=["a", "b"],
        priors=[0.5, 0.5],
        features=[{"kind": "distribution", "name": "x", "per_class": uniforms}],
        actions=["say a", "say b"],
        loss=[[0, 1], [3, 0]],
        data={"path": str(path), "label": "y", "labels": ["a", "b"], "columns": ["x"]},
    )
    has_an_action = (x >= 0) & (x <= 3)
    expected = np.mean(((y == "a") & (x >= 1))[has_an_action])  # from 1 up, "say b" is the safer
    evaluation, backtest = (
        bd.evaluate(scenario).to_dict()["evaluation"],
        bd.backtest(scenario, path, at_priors=at_priors),
    )
    compared = bd.compare(scenario, scenario, at_priors=at_priors).to_dict()["rules"][0]
    assert [evaluation["risk"], backtest.to_dict()["risk"], compared["risk"]] == pytest.approx([expected] * 3)
    assert evaluation["ruled_out"] == np.count_nonzero(~has_an_action)
    assert evaluation["counts"] == backtest.to_dict()["counts"]


@pytest.mark.parametrize("loss", [[[0, 4], [1, 0]], [[0, "amount"], [5, 0]]], ids=["fixed", "per case"])
@pytest.mark.parametrize(
    "make", [fit_qda, lambda *data, **more: bd.scores(*data, "fraud", **more)], ids=["fit", "scores"]
)
def test_a_limit_that_changes_no_decision_changes_no_figure(payments, make, loss):
    scenario = make(payments(), "y", "score", loss=loss)
    free = bd.evaluate(scenario).to_dict()
    limited = bd.evaluate(replace(scenario, limits=[{"on": "misses", "of": "fraud", "rate": 1}])).to_dict()
    assert limited["performance"] == free["performance"]
    assert limited["performance"]["basis"] == ("model" if make is fit_qda else "training data")
    assert limited["evaluation"]["risk"] == free["evaluation"]["risk"]


@pytest.mark.parametrize(
    "make", [fit_qda, lambda *data, **more: bd.scores(*data, "fraud", **more)], ids=["fit", "scores"]
)
@pytest.mark.parametrize("miss", [4, "amount"])
def test_the_users_cut_has_one_risk(payments, make, miss):
    rows = payments()
    scenario = replace(make(rows, "y", "score", loss={"fraud": [0, miss], "good": [1, 0]}), trial_threshold=0.7)
    is_fraud, is_stopped = rows["y"] == "fraud", rows["score"] >= 0.7
    risk = np.mean((is_fraud & ~is_stopped) * rows.get(miss, miss) + (~is_fraud & is_stopped))
    evaluation = bd.evaluate(scenario, what_if=True)
    found = evaluation.to_dict()
    assert found["trial"]["risk"] == pytest.approx(risk)
    assert found["trial"]["basis"] == found["evaluation"]["basis"] == "training data"
    assert found["trial"]["excess_risk"] == pytest.approx(risk - found["evaluation"]["risk"])
    assert found["trial"]["sensitivity"] == pytest.approx(is_stopped[is_fraud].mean())
    assert not {"trial_rates", "cut_in_use", "cap"} & set(found)
    assert str(evaluation).count(f"{risk:.3g}") >= 2


def test_a_cut_on_the_likelihood_ratio_under_the_model():
    normals = [{"mean": [mean, 0], "covariance": [[1, 0], [0, 1]]} for mean in (0, 2)]
    scenario = bd.Scenario(
        classes=["a", "b"],
        priors=[0.7, 0.3],
        positive="b",
        features=[{"kind": "gaussian", "names": ["x", "y"], "per_class": normals}],
        actions=["say a", "say b"],
        loss=[[0, 1], [1, 0]],
        trial_threshold=1.0,  # the log ratio is 2x − 2, so this is x = 1.5
    )
    trial = bd.evaluate(scenario).to_dict()["trial"]
    assert trial["risk"] == pytest.approx(0.7 * stats.norm.sf(1.5) + 0.3 * stats.norm.cdf(-0.5), abs=1e-4)


def test_under_zero_one_loss_the_risk_and_the_error_rate_have_one_interval(payments):
    rows = payments(300)
    scenario = bd.scores(rows, "y", "score", "fraud")
    found = bd.evaluate(scenario).to_dict()
    wilson = stats.binomtest(round(300 * found["evaluation"]["risk"]), 300).proportion_ci(method="wilson")
    for interval in (
        found["performance"]["error_rate_interval"],
        found["evaluation"]["risk_interval"],
        bd.backtest(scenario, rows).to_dict()["risk_interval"],
    ):
        assert (interval["low"], interval["high"]) == pytest.approx(wilson)


@pytest.mark.parametrize("seed", range(12))
def test_evaluate_backtest_and_decide_agree_on_random_problems(payments, seed):
    random, rows = np.random.default_rng(seed), payments(400, seed)
    loss = {"good": [0, 1, random.uniform(2, 9)], "fraud": [["amount", 20][seed % 2], 1, 0]}
    decision = {"actions": ["approve", "review", "block"], "loss": loss}
    decision["limits"] = [{"on": "action", "of": "review", "rate": random.uniform(0.02, 0.2)}][: seed % 3]
    if seed % 4 < 2:
        scenario = bd.fit(rows, "y", ["score", "channel"], **decision)
    else:
        scenario = bd.scores(
            rows, "y", "score", "fraud", calibration=random.choice(["isotonic", "logistic"]), **decision
        )
    chosen = bd.decide(scenario, pd.DataFrame(rows)).actions
    entries = (loss[y][decision["actions"].index(action)] for y, action in zip(rows["y"], chosen, strict=True))
    risk = np.mean([amount if each == "amount" else each for each, amount in zip(entries, rows["amount"], strict=True)])
    assert bd.evaluate(scenario).to_dict()["evaluation"]["risk"] == pytest.approx(risk)
    assert bd.backtest(scenario, rows).to_dict()["risk"] == pytest.approx(risk)


@pytest.mark.parametrize("limits", [[], [{"on": "misses", "of": "fraud", "rate": 0.2}]])
def test_sorting_the_rows_changes_no_forecast(payments, limits):
    rows = pd.DataFrame(payments(300))
    decision = {"loss": {"good": [0, 5], "fraud": ["amount", 0]}, "actions": ["pass", "stop"], "limits": limits}
    found = [
        bd.evaluate(bd.scores(each, "y", "score", "fraud", **decision)).to_dict()["evaluation"]["cross_validated"]
        for each in (rows, rows.sort_values("score"))
    ]
    assert found[0]["risk"] == pytest.approx(found[1]["risk"])


@pytest.mark.parametrize("has_folds", [False, True])
def test_a_rule_without_its_rows_keeps_the_interval_of_their_own_losses(payments, tmp_path, monkeypatch, has_folds):
    monkeypatch.setattr("bayesdec_gui.analysis.fixing._is_past_flattery", lambda _: not has_folds)
    rows = payments(4000)
    scenario = bd.scores(
        rows, "y", "score", "fraud", actions=["stop", "pass"], loss={"fraud": [0, "amount"], "good": [5, 0]}
    )
    bd.save(scenario, path := tmp_path / "rule.bayesdec")
    stops, is_fraud = bd.decide(scenario, rows).actions == "stop", rows["y"] == "fraud"
    losses = np.where(is_fraud, ~stops * rows["amount"], 5.0 * stops)
    error = sum(np.mean(each) * losses[each].var() / 4000 for each in (is_fraud, ~is_fraud)) ** 0.5
    expected = pytest.approx([losses.mean() - 1.96 * error, losses.mean() + 1.96 * error], rel=0.04)
    last_row = str(bd.backtest(bd.load(path), payments(300, 1))).partition("Mean loss")[2].splitlines()[0]
    assert list(map(float, re.findall(r"\((\S+) to (\S+)\)", last_row)[-1])) == expected
