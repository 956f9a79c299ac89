"""A logistic model is reported for the positive class, with intervals, and can take a marker's logarithm."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import special

import bayesdec_gui as bd
from bayesdec_gui.cli import main
from bayesdec_gui.editing.sheets.likelihood import likelihood_sheet
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.topics.coefficients.result import coefficient_results
from bayesdec_gui.topics.steps.text import steps_text

TABLE = {"outcome": ["Poor", "Poor", "Good", "Good"], "smoker": ["yes", "no", "yes", "no"], "n": [30, 12, 20, 48]}
WOOLF = np.sqrt(1 / 30 + 1 / 12 + 1 / 20 + 1 / 48)


def coefficients(scenario):
    return coefficient_results(analysis_with_data(scenario))["coefficients"]


def from_table(**options):
    return bd.fit(TABLE, "outcome", "smoker", model="logistic", weight="n", weights_are="counts", **options)


def study(size=120):
    random = np.random.default_rng(1)
    marker, age = random.lognormal(0, 1, size).round(3), random.normal(60, 9, size).round()
    is_poor = random.random(size) < special.expit(np.log(marker) + (age - 65) / 15)
    return {"outcome": np.where(is_poor, "Poor", "Good"), "marker": marker, "age": age}


@pytest.mark.parametrize(("positive", "ratio"), [(None, 6), ("Good", 1 / 6)])
def test_one_category_gives_the_cross_product_ratio_with_woolfs_interval(positive, ratio):
    (found,) = coefficients(from_table(positive=positive))
    assert (found["name"], found["reference"], found["class"]) == ("smoker = yes", "no", positive or "Poor")
    assert found["odds_ratio"] == pytest.approx(ratio)
    ends = ratio * np.exp(np.array([-1.959964, 1.959964]) * WOOLF)
    assert list(found["odds_ratio_interval"].values()) == pytest.approx(ends, rel=1e-5)


def test_each_of_three_classes_gets_woolfs_error_against_the_last():
    table = {"y": list("aabbcc"), "smoker": ["yes", "no"] * 3, "n": [30, 12, 9, 7, 20, 48]}
    first, second = coefficients(bd.fit(table, "y", "smoker", model="logistic", weight="n", weights_are="counts"))
    assert (first["class"], first["against"], second["class"]) == ("a", "c", "b")
    assert first["standard_error"] == pytest.approx(WOOLF, rel=1e-4)
    assert second["standard_error"] == pytest.approx(np.sqrt(1 / 9 + 1 / 7 + 1 / 20 + 1 / 48), rel=1e-4)


def test_copies_of_a_patient_and_sampling_weights_narrow_no_interval():
    once = {name: np.repeat(TABLE[name], TABLE["n"]) for name in ("outcome", "smoker")} | {"who": np.arange(110)}
    thrice = {name: np.tile(values, 3) for name, values in once.items()}
    for scenario in (
        bd.fit(thrice, "outcome", "smoker", model="logistic", case="who"),
        bd.fit(
            once | {"w": np.full(110, 40)}, "outcome", "smoker", model="logistic", weight="w", weights_are="sampling"
        ),
    ):
        assert coefficients(scenario)[0]["standard_error"] == pytest.approx(WOOLF * np.sqrt(110 / 109), rel=1e-5)


def test_separated_classes_need_a_penalty_whose_intervals_are_the_posteriors():
    rows = {"outcome": ["Good"] * 3 + ["Poor"] * 3, "x": np.array([1.0, 2, 3, 4, 5, 7])}
    with pytest.raises(bd.ScenarioError, match="separable"):
        bd.fit(rows, "outcome", model="logistic")
    scenario = bd.fit(rows, "outcome", model="logistic", estimate="map", width=2)
    design = np.column_stack([np.ones(6), rows["x"]])
    p = special.expit(design @ scenario.features[0].weights[0])
    hessian = design.T * (p * (1 - p)) @ design + np.diag([0, 1 / 4])
    (found,) = coefficients(scenario)
    assert found["standard_error"] == pytest.approx(np.sqrt(np.linalg.inv(hessian)[1, 1]), rel=1e-5)
    assert "p_value" not in found
    assert "The fit is penalised" in str(bd.evaluate(scenario))


def test_the_table_and_the_steps_are_for_the_positive_class_and_an_edit_drops_the_intervals():
    scenario = from_table()
    sheet = likelihood_sheet(scenario, 0)
    assert sheet.columns[0].text == "for Poor"
    assert [row[0] for row in sheet.contents] == pytest.approx([42 / 110, np.log(12 / 48), np.log(6)])
    assert "gives “Poor” the log odds" in steps_text(
        analysis_with_data(replace(scenario, observation={"smoker": "no"}))
    )
    assert sheet.with_entries({(0, 0): 0.2}).features[0].priors == pytest.approx((0.8, 0.2))
    (edited,) = coefficients(sheet.with_entries({(2, 0): 1.0}))
    assert edited["odds_ratio"] == pytest.approx(np.e)
    assert "odds_ratio_interval" not in edited


def test_a_logarithm_is_the_same_fit_as_a_column_of_them_and_takes_raw_values():
    rows = study()
    rows["marker"][0] = 0
    floor = np.sort(rows["marker"])[1] / 2
    logged = bd.fit(rows, "outcome", log="marker")
    by_hand = bd.fit(rows | {"marker": np.log2(rows["marker"].clip(floor))}, "outcome", model="logistic")
    ours, theirs = (bd.evaluate(each).to_dict() for each in (logged, by_hand))
    assert ours["coefficients"][0]["per"] == "doubling"
    assert ours["coefficients"][0]["odds_ratio_interval"] == pytest.approx(
        theirs["coefficients"][0]["odds_ratio_interval"]
    )
    assert ours["on_new_cases"]["auc"] == pytest.approx(theirs["on_new_cases"]["auc"], abs=0.04)
    raw, ages = np.array([8, 0, -3, np.nan, 0.5]), [50, 60, 70, 80, np.nan]
    found = bd.decide(logged, {"marker": raw, "age": ages}).posteriors
    assert found == pytest.approx(bd.decide(by_hand, {"marker": np.log2(raw.clip(floor)), "age": ages}).posteriors)


def test_a_logarithm_is_refused_where_there_is_none():
    rows = study()
    with pytest.raises(bd.ScenarioError, match="needs logistic regression"):
        bd.fit(rows, "outcome", model="lda", log="marker")
    rows["marker"][3] = -2
    with pytest.raises(bd.ScenarioError, match="“marker” holds -2, which has no logarithm"):
        bd.fit(rows, "outcome", log="marker")


def test_the_odds_ratios_outlive_the_data_and_a_refit_keeps_the_logarithm(tmp_path):
    rows, data, saved = study(), tmp_path / "study.csv", tmp_path / "study.bayesdec"
    data.write_text("outcome,marker,age\n" + "".join(f"{a},{b},{c}\n" for a, b, c in zip(*rows.values(), strict=True)))
    assert main(["fit", str(data), "--label", "outcome", "--log", "marker", "-o", str(saved)]) == 0
    data.unlink()
    assert json.loads(saved.read_bytes())["data"]["fit"]["log"] == ["marker"]
    assert coefficients(bd.load(saved)) == coefficients(bd.fit(rows, "outcome", log="marker"))
    more = study(150)
    refitted = bd.refit(bd.load(saved), {"outcome": more["outcome"], "Marker": more["marker"], "age": more["age"]})
    assert refitted.features == bd.fit(more, "outcome", log="marker").features
