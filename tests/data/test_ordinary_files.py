"""The files in `tests/inputs`, each of which stands for a kind that people really have, through the commands."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

import bayesdec_gui as bd

INPUTS = Path(__file__).parents[1] / "inputs"


@pytest.fixture
def build(command, tmp_path):
    """Runs `fit` or `scores` on an input, and gives the scenario and what went to standard error."""

    def run(job, name, *flags, label="y"):
        code, _, said = command(job, INPUTS / name, "--label", label, *flags, "-o", tmp_path / "s.bayesdec")
        assert code == 0, said
        return bd.load(tmp_path / "s.bayesdec"), said

    return run


@pytest.fixture
def decide(command, tmp_path):
    """Decides an input with the scenario that was built last, and gives the actions and the warnings."""

    def run(name):
        code, _, said = command("decide", tmp_path / "s.bayesdec", INPUTS / name, "-o", tmp_path / "out.csv")
        assert code == 0, said
        return [row["action"] for row in csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines())], said

    return run


def results(scenario):
    return bd.evaluate(scenario).to_dict()


@pytest.mark.parametrize("name", ["g.csv", "hidden-sheet.xlsx", "spaces.txt", "r-row-names.txt", "g.arff", "g.dta"])
def test_every_format_gives_the_same_fit(name, build, assert_is_g):
    assert_is_g(build("fit", name, "--model", "qda")[0])


@pytest.mark.parametrize(
    ("name", "column"), [("row-numbers.csv", "Id"), ("ticket-codes.csv", "ticket"), ("pandas-index.parquet", "")]
)
def test_an_identifier_is_left_out_with_a_note(name, column, build, assert_is_g):
    scenario, said = build("fit", name, "--model", "qda")
    assert_is_g(scenario)
    assert f"{column}” is left out, because" in said


def test_an_identifier_that_is_named_is_kept_and_warned_of(build):
    scenario, said = build("fit", "row-numbers.csv", "--features", "Id,x")
    assert scenario.data.columns == ("Id", "x")
    assert "“Id”, “x” alone gives away “y”" in said
    assert build("fit", "ticket-codes.csv", "--features", "ticket,x")[0].data.categories == ("ticket",)


def test_a_file_without_a_header_or_labels_is_matched_by_the_fitted_layout(build, decide):
    build("fit", "no-header.csv", "--features", "3,4", "--model", "naive", label="2")
    assert decide("no-header-new.csv")[0] == ["say A", "say A", "say B", "say B"]


def test_labels_saved_as_floats_are_the_same_classes(build, assert_is_g):
    scenario, _ = build("fit", "float-labels.csv")
    assert_is_g(scenario)
    assert scenario.classes == ("0", "1")


def test_a_dot_is_a_missing_label(build, assert_is_g):
    scenario, _ = build("fit", "dot-for-missing.csv")
    assert_is_g(scenario)
    assert results(scenario)["data"]["left_out"] == 2


def test_tables_are_counted_from_every_cell(build):
    scenario, _ = build("fit", "gaps.csv", "--model", "naive")
    cap, root = scenario.to_dict()["features"]
    safe, toxic = map(scenario.classes.index, ("safe", "toxic"))
    assert results(scenario)["data"]["rows"] == 8
    assert dict(zip(cap["outcomes"], cap["likelihoods"][toxic], strict=True)) == {
        "bell": 0.25,
        "cone": 0.5,
        "flat": 0.25,
    }
    assert dict(zip(root["outcomes"], root["likelihoods"][safe], strict=True)) == {"bulb": 0.5, "club": 0.5}


def test_a_category_enters_a_logistic_model_as_an_indicator(build, tmp_path):
    scenario, _ = build("fit", "logistic-with-category.csv", "--model", "logistic")
    rows = list(csv.DictReader((INPUTS / "logistic-with-category.csv").read_text("utf-8").splitlines()))
    design = np.array([[1, float(row["age"]), row["smoker"] == "yes"] for row in rows])
    is_ill = np.array([row["y"] == "ill" for row in rows])
    posteriors = bd.decide(scenario, INPUTS / "logistic-with-category.csv").posteriors[:, 0]
    assert posteriors == pytest.approx(expit(design @ scenario.to_dict()["features"][0]["weights"][0]))
    assert design.T @ (is_ill - posteriors) == pytest.approx([0, 0, 0], abs=1e-6)  # the likelihood equations
    assert json.loads((tmp_path / "s.bayesdec").read_bytes())["version"] == 3


def test_a_row_of_totals_is_not_decided(build, decide):
    build("fit", "g.csv")
    actions, said = decide("total-row.csv")
    assert actions == ["say A", "say B"]
    assert "Row 4 is left out, because it holds totals" in said


def test_a_class_with_scores_but_no_cases_is_kept(build):
    scenario, said = build("scores", "absent-class.csv")
    assert scenario.classes == ("cat", "dog", "fox")
    assert "no case of “fox”" in said
    assert results(scenario)["evaluation"]["as_given"]["risk"] == pytest.approx(0.25)


def test_scores_are_found_under_a_common_prefix(build):
    assert results(build("scores", "prefixed-scores.csv")[0])["performance"]["error_rate"] == pytest.approx(0.25)


def test_scores_in_percent_are_warned_of(build, decide):
    build("scores", "probabilities.csv", "--score", "s", "--positive", "ill")
    assert "outside all that the rule has seen (0 to 1): 4 of 4" in decide("percent-scores.csv")[1]


def test_six_separated_cases_give_no_interval_of_zero_width(build):
    document = results(build("scores", "separated.csv", "--score", "s", "--positive", "ill")[0])
    assert document["evaluation"]["auc_interval"] == pytest.approx({"low": 0.025 ** (1 / 3), "high": 1})
    (point,) = document["operating_points"]
    assert point["positive_predictive_value"] == 1
    assert point["positive_predictive_value_interval"]["low"] < 0.75
    assert point["sensitivity_interval"] == pytest.approx({"low": 3 / (3 + 1.959964**2), "high": 1})


def test_a_number_cell_is_a_number_whatever_the_decimal_mark(build):
    flags = "--score", "s", "--positive", build("fit", "numbers.xlsx")[0].classes[1]
    plain, with_comma = (
        build("scores", "numbers.xlsx", *flags)[0],
        build("scores", "numbers.xlsx", *flags, "--decimal", ",")[0],
    )
    assert with_comma.features == plain.features
    assert max(plain.to_dict()["features"][0]["span"]) < 100


@pytest.mark.parametrize(
    ("name", "classes"), [("french-cp1252.csv", ("décédé", "guéri")), ("ticks-utf8.csv", ("x", "✓"))]
)
def test_labels_keep_their_letters(name, classes, build):
    assert build("scores", name, "--score", "s", "--positive", classes[1])[0].classes == classes
