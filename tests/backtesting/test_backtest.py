"""Backtests, against sums by hand."""

import json
import re
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import stats

import bayesdec_gui as bd

LOSS = np.array([[0, 1], [5, 0]])
CUT = 1 + np.log(0.9 / 0.1 / 5) / 2


def typed(**changes):
    per_class = [{"family": "normal", "mean": mean, "sd": 1} for mean in (0, 2)]
    given = {
        "classes": ["good", "bad"],
        "priors": [0.9, 0.1],
        "features": [{"kind": "distribution", "name": "x", "per_class": per_class}],
        "actions": ["pass", "flag"],
        "loss": LOSS,
    }
    return bd.Scenario(**given | changes)


def month(share=0.1, bad_mean=2.0, size=2000, seed=0):
    random = np.random.default_rng(seed)
    is_bad = random.random(size) < share
    return {
        "truth": np.where(is_bad, "bad", "good"),
        "x": random.normal(bad_mean * is_bad).round(4),
        "amount": random.lognormal(1.5, 1, size).round(2),
        "region": random.choice(["north", "south"], size),
    }


def losses(rows):
    return LOSS[(rows["truth"] == "bad") * 1, (rows["x"] > CUT) * 1]


def test_the_loss_is_the_one_incurred_at_the_file_s_own_mix():
    rows = month(0.3)
    found, is_bad = bd.backtest(typed(), rows).to_dict(), rows["truth"] == "bad"
    assert (found["rows"], found["risk"]) == (2000, pytest.approx(losses(rows).mean()))
    assert found["expected_risk"] == pytest.approx(0.9 * stats.norm.sf(CUT) + 0.5 * stats.norm.cdf(CUT - 2))
    assert found["counts"]["bad"] == {"pass": (rows["x"][is_bad] < CUT).sum(), "flag": (rows["x"][is_bad] > CUT).sum()}
    half_width = 1.96 * stats.sem(losses(rows))
    assert list(found["risk_interval"].values()) == pytest.approx(
        found["risk"] + half_width * np.array([-1, 1]), abs=0.008
    )
    at_priors = bd.backtest(typed(), rows, at_priors=True).to_dict()["risk"]
    assert at_priors == pytest.approx(0.9 * losses(rows)[~is_bad].mean() + 0.1 * losses(rows)[is_bad].mean())


def test_each_row_costs_its_own_amount_and_a_weight_repeats_it():
    scenario, rows = typed(loss=[[0, 1], ["amount", 0]], per_case={"amount": 5}), month(0.3, size=300)
    is_flagged, is_bad = bd.decide(scenario, rows).actions == "flag", rows["truth"] == "bad"
    weights = np.arange(300) % 3
    with pytest.warns(UserWarning, match="100 with no weight"):
        found = bd.backtest(scenario, rows | {"w": weights}, "truth", weight="w").to_dict()
    assert found["risk"] == pytest.approx(
        np.average(np.where(is_bad, ~is_flagged * rows["amount"], is_flagged), weights=weights)
    )
    repeated = bd.backtest(scenario, {name: x.repeat(weights) for name, x in rows.items()}, "truth").to_dict()
    assert found["counts"] == repeated["counts"]
    assert found["risk_interval"] == pytest.approx(repeated["risk_interval"], rel=0.05)


def test_a_broken_limit_exits_1_and_is_not_solved_again(command, tmp_path):
    bd.save(typed(limits=[{"on": "action", "of": "flag", "rate": 0.05}]), scenario := tmp_path / "a.bayesdec")
    cut = bd.evaluate(bd.load(scenario)).to_dict()["thresholds"][0]["at"]
    for share, status in ((0.02, 0), (0.25, 1)):
        pl.DataFrame(rows := month(share)).write_csv(tmp_path / "new.csv")
        code, out, _ = command("backtest", scenario, tmp_path / "new.csv", "--json")
        (limit,), flagged = json.loads(out)["limits"], int((rows["x"] > cut).sum())
        assert (code, limit["met"], limit["reached"]) == (status, not status, pytest.approx(flagged / 2000))
        wilson = stats.binomtest(flagged, 2000).proportion_ci(method="wilson")
        assert list(limit["reached_interval"].values()) == pytest.approx(list(wilson))
    assert "A limit is broken" in command("backtest", scenario, tmp_path / "new.csv")[1]


def test_clashing_limits_and_unknown_labels_are_bad_input(command, tmp_path):
    pl.DataFrame(month() | {"truth": ["good"] * 1999 + ["ugly"]}).write_csv(data := tmp_path / "new.csv")
    bd.save(typed(), scenario := tmp_path / "a.bayesdec")
    code, _, error = command("backtest", scenario, data, "--label", "truth")
    assert code == 2 and "row 2001 has “ugly”" in error
    bd.save(typed(limits=[{"on": on, "of": "bad", "rate": 0.01} for on in ("misses", "false_positives")]), scenario)
    code, _, error = command("backtest", scenario, data)
    assert code == 2 and "clash" in error


def test_groups_have_the_figures_of_their_own_rows():
    rows = month()
    segments = bd.backtest(typed(), rows, by="region").to_dict()["segments"]
    assert {name: each["risk"] for name, each in segments.items()} == pytest.approx(
        {name: losses(rows)[rows["region"] == name].mean() for name in ("north", "south")}
    )
    quartiles = bd.backtest(typed(), rows, by="amount").to_dict()["segments"]
    assert [each["rows"] for each in quartiles.values()] == pytest.approx([500] * 4, abs=3)


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%Y-%m-%dT10:30:00", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y 08:00", "%Y%m%d", "%d-%b-%Y", "%B %d, %Y"],
)
def test_dates_are_grouped_by_week_or_month(form):
    days = [date(2025, 12, 29) + timedelta(i % 40) for i in range(400)]
    rows = month(size=400) | {"day": [each.strftime(form) for each in days]}

    def sizes(period):
        found = bd.backtest(typed(), rows, by="day", period=period).to_dict()["segments"]
        return {name: each["rows"] for name, each in found.items()}

    assert sizes("month") == {"2025-12": 30, "2026-01": 310, "2026-02": 60}
    assert sizes(None) == {f"2026-W0{week}": 70 for week in range(1, 6)} | {"2026-W06": 50}


def test_a_date_that_could_be_read_two_ways_is_refused():
    with pytest.raises(bd.ScenarioError, match="day or the month"):
        bd.backtest(typed(), month(size=4) | {"day": ["01/02/2026", "03/04/2026"] * 2}, by="day")


@pytest.mark.parametrize(
    ("new", "expected"),
    [({}, (False, [], False)), ({"share": 0.4}, (True, [], False)), ({"bad_mean": 0.7}, (False, ["bad"], True))],
)
@pytest.mark.parametrize("make", [typed, lambda: bd.scores(month(size=4000, seed=1), "truth", "x", "bad")])
def test_what_changed_is_named(make, new, expected):
    found = bd.backtest(make(), month(size=4000, seed=2, **new)).to_dict()["changes"]
    assert (found["mix_changed"], found["changed_classes"], found["calibration_changed"]) == expected


def test_a_changed_class_is_given_with_its_old_and_new_median():
    old, new = month(size=4000, seed=1), month(size=4000, seed=2, bad_mean=0.7)
    before, after = (np.median(each["x"][each["truth"] == "bad"]) for each in (old, new))
    text = " ".join(str(bd.backtest(bd.scores(old, "truth", "x", "bad"), new, label="truth")).split())
    shown = re.search(r"median for “bad” went from (\S+) to (\S+)\.", text).groups()
    assert list(map(float, shown)) == pytest.approx([before, after], abs=0.01)


def test_what_new_priors_and_a_refit_would_save():
    old = bd.fit(month(size=4000, seed=1), "truth", ["x"], model="lda", loss={"good": [1, 0], "bad": [0, 5]})
    rows = month(0.5, size=8000)
    found = bd.backtest(old, rows).to_dict()
    mix = np.mean(rows["truth"] == "bad")
    saved = found["risk"] - bd.backtest(replace(old, priors=[mix, 1 - mix]), rows).to_dict()["risk"]
    best_cut = 1 - np.log(5) / 2
    least = 0.5 * stats.norm.sf(best_cut) + 2.5 * stats.norm.cdf(best_cut - 2)
    assert found["changes"]["saving_by_priors"] == pytest.approx(saved)
    assert found["changes"]["saving_by_refit"] == pytest.approx(found["risk"] - least, abs=0.03)


def test_no_error_in_a_few_cases_still_has_an_interval_and_an_absent_class_no_rate():
    scenario = typed(limits=[{"on": "misses", "of": "bad", "rate": 0.3}])
    found = bd.backtest(scenario, {"truth": ["good"] * 10, "x": [-1.0] * 10}).to_dict()
    assert found["risk"] == found["risk_interval"]["low"] == 0 < found["risk_interval"]["high"]
    assert (found["limits"][0]["reached"], found["limits"][0]["met"]) == (None, None)
    with pytest.raises(bd.ScenarioError, match="no case of “bad”"):
        bd.backtest(scenario, {"truth": ["good"] * 10, "x": [-1.0] * 10}, at_priors=True)


def test_adapt_finds_one_in_six(command, tmp_path):
    model = {"kind": "scores", "names": ["p"], "priors": [0.5, 0.5], "scale": "probability"}
    bd.save(typed(features=[model], priors=[0.5, 0.5]), tmp_path / "a.bayesdec")
    (tmp_path / "new.csv").write_text("p\n" + "0.8\n" * 3 + "0.2\n" * 7)
    code, out, _ = command(
        "adapt", tmp_path / "a.bayesdec", tmp_path / "new.csv", "-o", tmp_path / "b.bayesdec", "--json"
    )
    assert code == 0 and bd.load(tmp_path / "b.bayesdec").priors == pytest.approx([5 / 6, 1 / 6], abs=1e-12)
    low, high = json.loads(out)["priors_interval"]["bad"].values()
    at_best, at_high = stats.binom.logpmf(3, 10, 0.2 + 0.6 * np.array([1 / 6, high]))
    assert low == 0 and 2 * (at_best - at_high) == pytest.approx(stats.chi2.ppf(0.95, 1))


def test_adapt_solves_three_classes_and_warns_when_more_than_the_priors_changed(recwarn):
    rates = np.array([[0.7, 0.2, 0.1], [0.2, 0.6, 0.2], [0.1, 0.1, 0.8]])
    table = {"kind": "table", "name": "t", "outcomes": list("uvw"), "likelihoods": rates}
    three = bd.Scenario(classes=list("abc"), priors=[1 / 3] * 3, features=[table], actions=["go"], loss=[[0]] * 3)
    counts = np.rint(1000 * np.array([0.5, 0.2, 0.3]) @ rates).astype(int)
    assert bd.adapt(three, {"t": np.repeat(list("uvw"), counts)}).priors == pytest.approx([0.5, 0.2, 0.3], abs=1e-6)
    assert bd.adapt(typed(), {"x": month(0.4)["x"]}).priors[1] == pytest.approx(0.4, abs=0.03)
    assert not recwarn
    with pytest.warns(UserWarning, match="alone cannot explain"):
        bd.adapt(typed(), {"x": month(0.4, bad_mean=4)["x"]})


def test_rounding_is_no_change():
    old, new = month(size=20_000, seed=1), month(size=20_000, seed=2)
    for old_places, new_places in ((4, 1), (1, 4)):
        scenario = bd.scores(old | {"x": old["x"].round(old_places)}, "truth", "x", "bad")
        assert not bd.backtest(scenario, new | {"x": new["x"].round(new_places)}).to_dict()["changes"][
            "changed_classes"
        ]


def test_another_table_of_counts_is_not_taken_for_the_training_data(recwarn):
    def counts(*cases):
        return {"y": list("iiww"), "t": list("+-+-"), "n": cases}

    scenario = bd.fit(counts(80, 20, 20, 80), "y", weight="n")
    assert "has changed" in str(bd.backtest(scenario, counts(300, 700, 500, 5000))) and not recwarn
    with pytest.warns(UserWarning, match="these very rows"):
        bd.backtest(scenario, counts(80, 20, 20, 80))


def test_at_the_priors_the_mix_is_no_change_and_a_group_of_one_class_has_its_rate():
    scenario, rows = typed(limits=[{"on": "misses", "of": "bad", "rate": 0.5}]), month(0.5, size=6000)
    found = bd.backtest(scenario, rows | {"group": rows["truth"]}, "truth", by="group", at_priors=True).to_dict()
    assert not found["changes"]["mix_changed"] and found["forecast_risk"] == pytest.approx(
        found["expected_risk"], rel=0.06
    )
    assert found["segments"]["bad"]["limits"][0]["reached"] == pytest.approx(
        np.mean(rows["x"][rows["truth"] == "bad"] < CUT)
    )


def test_missing_scores_are_reported():
    rows = month(size=100)
    with pytest.warns(UserWarning, match="missing value.*: 10 of 100"):
        bd.backtest(typed(), rows | {"x": np.append([np.nan] * 10, rows["x"][10:])})


def test_adapt_warns_of_scores_that_are_not_calibrated():
    rows = month(0.3, size=4000)
    scenario = bd.scores(rows | {"x": rows["x"] + 1}, "truth", "x", "bad", scale="logit", calibration="none")
    with pytest.warns(UserWarning) as caught:
        bd.adapt(scenario, {"x": month(0.3, seed=1)["x"] + 1})
    assert any("biased" in str(each.message) for each in caught)
