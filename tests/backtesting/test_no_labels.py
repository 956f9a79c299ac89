"""Backtests of cases that have no labels yet, against closed forms."""

import json

import numpy as np
import polars as pl
import pytest
from scipy import special, stats

import bayesdec_gui as bd
from problems import normal, on_a_line

CUT = 1 + np.log(0.9 / 0.1 / 5) / 2
PROBLEM = {"classes": ["good", "bad"], "priors": [0.9, 0.1], "actions": ["pass", "flag"], "loss": [[0, 1], [5, 0]]}


def typed(**changes):
    return on_a_line(normal(0), normal(2), **PROBLEM | changes)


def values(share=0.1, size=2000):
    """Return the quantiles of each class, so that no figure is off by chance."""
    sizes = size - round(share * size), round(share * size)
    return np.concatenate([stats.norm.ppf((np.arange(n) + 0.5) / n, 2 * k) for k, n in enumerate(sizes)])


def true_risk(share):
    return (1 - share) * stats.norm.sf(CUT) + 5 * share * stats.norm.cdf(CUT - 2)


def test_the_loss_is_the_one_expected_and_nothing_that_needs_labels_is_given():
    x = values()
    bad = special.expit(2 * x - 2 + np.log(0.1 / 0.9))
    result = bd.backtest(typed(), {"x": x})
    found = result.to_dict()
    assert found["risk"] == pytest.approx(np.where(x > CUT, 1 - bad, 5 * bad).mean())
    assert found["unlabelled"] == {"pass": (x < CUT).sum(), "flag": (x > CUT).sum()}
    assert found["risk_interval"] is None and not found["drift"]["changed"]
    assert not {"operating_points", "changes", "estimated_mix"} & set(found)
    assert "sensitivity" not in str(result) and "True class" not in str(result)
    for blank in ({"label": [None] * len(x)}, {"outcome": [""] * len(x)}):
        assert bd.backtest(typed(), {"x": x} | blank).to_dict() == found
    with pytest.raises(bd.ScenarioError, match="no labels to weight by"):
        bd.backtest(typed(), {"x": x}, at_priors=True)


def test_the_loss_follows_a_new_mix_in_each_group_but_not_a_drift_that_no_mix_explains():
    rows = {"x": np.append(values(0.1), values(0.4)), "month": ["a"] * 2000 + ["b"] * 2000}
    found = bd.backtest(typed(), rows, by="month").to_dict()
    assert found["estimated_mix"]["bad"] == pytest.approx(0.25, abs=0.002)
    risks = [each["risk"] for each in (found, *found["segments"].values())]
    assert risks == pytest.approx([true_risk(share) for share in (0.25, 0.1, 0.4)], rel=0.01)
    assert [each["drift"]["changed"] for each in found["segments"].values()] == [False, True]
    a_few = bd.backtest(typed(), rows | {"label": ["good"] * 3 + [None] * 3997}).to_dict()
    assert a_few["risk"] == pytest.approx(true_risk(0.25), rel=0.01)
    wider = bd.backtest(typed(), {"x": 1.5 * values()})
    found = wider.to_dict()
    assert found["drift"]["changed"] and not found["drift"]["at_new_mix"] and "in doubt" in str(wider)
    assert found["risk"] == pytest.approx(found["forecast_risk"])


def test_an_action_s_share_is_tested_exactly_and_a_limit_that_needs_labels_is_only_expected():
    scenario = typed(limits=[{"on": "action", "of": "flag", "rate": 0.2}, {"on": "misses", "of": "bad", "rate": 0.4}])
    fewest = int(stats.binom.isf(0.025, 200, 0.2)) + 1
    for flagged in (fewest - 1, fewest):
        result = bd.backtest(scenario, {"x": [5.0] * flagged + [0.0] * (200 - flagged)})
        share = result.to_dict()["limits"][0]
        assert (share["reached"], share["met"]) == (pytest.approx(flagged / 200), False)
        assert share["broken"] == (flagged == fewest) != result.limits_met
    misses = bd.backtest(scenario, {"x": values()}).to_dict()["limits"][1]
    assert misses["expected"] == pytest.approx(stats.norm.cdf(CUT - 2), abs=0.003)
    misses = bd.backtest(scenario, {"x": [0.0] * 500}).to_dict()["limits"][1]
    assert (misses["expected"], misses["reached"], misses["met"], misses["broken"]) == (1, None, None, False)


@pytest.mark.parametrize(
    "name, labels", [("result", [0, 1]), ("result", ["good", "pending"]), ("outcome", ["p", "q"]), ("k", ["yes", "no"])]
)
def test_a_column_that_may_hold_the_labels_is_never_passed_over(name, labels):
    rows = {"x": [0.0, 3.0], name: labels, "sex": ["f", "m"]}
    with pytest.raises(bd.ScenarioError, match=f"“{name}” may stand for them"):
        bd.backtest(typed(), rows)
    with pytest.raises(bd.ScenarioError, match="no column is called “lable”"):
        bd.backtest(typed(), rows, "lable")
    assert bd.backtest(typed(), rows, "none").to_dict()["unlabelled"] == {"pass": 1, "flag": 1}


def test_a_saved_rule_finds_drift_in_an_amount_without_its_training_file(tmp_path, command):
    random = np.random.default_rng(0)
    rows = pl.DataFrame(
        {"y": np.arange(1000) // 900, "x": values(size=1000), "amount": random.lognormal(2, 1, 1000)}
    ).with_columns(weekend=np.arange(1000) % 2)
    rows.write_csv(training := tmp_path / "old.csv")
    scenario = bd.scores(training, "y", "x", 1, loss=[[0, 1], ["amount", 0]], calibration="logistic")
    bd.save(scenario, saved := tmp_path / "rule.bayesdec")
    training.unlink()
    rows.drop("y").with_columns(pl.col("amount") * 2).write_csv(new := tmp_path / "new.csv")
    status, out, _ = command("backtest", saved, new, "--json")
    found = json.loads(out)
    score, amount = found["drift"]["columns"]
    # The weekend is coded like the classes, but is known not to be the label.
    assert (status, sum(found["unlabelled"].values()), score["changed"], amount["changed"]) == (0, 1000, False, True)
    assert (amount["share"], amount["expected_share"]) == pytest.approx(
        [(factor * rows["amount"] > amount["above"]).mean() for factor in (2, 1)]
    )


def test_an_amount_that_tells_of_the_class_is_allowed_for():
    def month(seed):
        random, y = np.random.default_rng(seed), np.arange(5000) // 4000
        return y, {"x": random.normal(2 * y), "amount": random.lognormal(1 + y, 0.5)}

    (y, old), (truth, new) = month(0), month(1)
    scenario = bd.scores(old | {"y": y}, "y", "x", 1, loss=[[0, 10], ["amount", 0]], calibration="logistic")
    found = bd.backtest(scenario, new).to_dict()
    incurred = bd.backtest(scenario, new | {"y": truth}).to_dict()["risk"]
    assert found["allowing_for"] == {"columns": ["amount"], "risk": pytest.approx(incurred, rel=0.1)}
    assert found["risk"] != pytest.approx(incurred, rel=0.1)


def test_drift_in_a_category_names_it():
    table = {"kind": "table", "name": "c", "outcomes": list("rgb"), "likelihoods": [[0.5, 0.4, 0.1], [0.1, 0.8, 0.1]]}
    scenario = bd.Scenario(features=[table], **PROBLEM)
    (found,) = bd.backtest(scenario, {"c": list("rrrrgggbbb") * 30}).to_dict()["drift"]["columns"]
    assert (found["outcomes"], found["changed"]) == (["b"], True)
    assert (found["share"], found["expected_share"]) == pytest.approx((0.3, 0.1), abs=0.002)


def test_one_reject_cost_serves_every_class_whose_scores_are_named_by_numbers(tmp_path, command):
    random = np.random.default_rng(0)
    labels = np.arange(300) % 3
    posteriors = special.softmax(random.normal(2 * np.eye(3)[labels]), axis=1)
    rows = pl.DataFrame(posteriors, list("012"))
    rows.with_columns(label=labels).write_csv(old := tmp_path / "old.csv")
    rows.write_csv(new := tmp_path / "new.csv")
    flags = "scores", old, "--label", "label", "--calibration", "none", "--reject", "0.3", "-o", tmp_path / "r.bayesdec"
    counts = []
    for limit in ((), ("--limit", "action:reject=10%@none")):
        assert command(*flags, *limit)[0] == 0
        counts.append(bd.backtest(bd.load(flags[-1]), new).to_dict()["unlabelled"])
    assert counts[0]["reject"] == np.sum(posteriors.max(axis=1) < 0.7) > 30  # Chow's rule
    assert 25 <= counts[1]["reject"] <= 30 and sum(counts[1].values()) == 300


def test_the_unlabelled_share_of_a_rate_cannot_be_taken_for_an_estimate_of_the_rate():
    scenario = typed(limits=[{"on": "misses", "of": "bad", "rate": 0.9}])
    x = values()
    labels = [None if value > 3 else "good" if i < 1800 else "bad" for i, value in enumerate(x)]
    backtest = bd.backtest(scenario, pl.DataFrame({"x": x, "y": labels}), label="y")
    share = backtest.to_dict()["limits"][0]["estimated_share"]
    assert share == pytest.approx(stats.norm.sf(1), abs=0.02)
    assert f"({100 * share:.3g}% lack labels)" in str(backtest)


def test_a_gap_in_drift_near_one_is_not_rounded_up_to_it():
    x = values()
    rows = pl.DataFrame({"s": 1 - 1e-5 * special.expit(-x), "y": ["good"] * 1800 + ["bad"] * 200})
    text = str(bd.backtest(bd.scores(rows, "y", "s", "bad"), rows.select("s").tail(1000)))
    assert "above 0.99999" in text
