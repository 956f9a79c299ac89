"""Values as laboratories and surveys write them, and that a saved rule reads every later case alike."""

import json
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.readers.dates import parse_dates
from bayesdec_gui.files.readers.groups import groupings_by_date, read_groups
from bayesdec_gui.files.readers.memory import table_of
from bayesdec_gui.files.readers.missing_codes import find_codes
from bayesdec_gui.files.readers.ratings import known_ratings, numbered
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.util.progress import ignore_progress

INPUTS = Path(__file__).parents[1] / "inputs"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def values_read(scenario, name):
    return scenario._rows.dataset.columns[name]


def auc(scenario):
    return bd.evaluate(scenario).to_dict()["evaluation"]["auc"]


def scored(cells):
    """Returns the scenario for cells that are given from the lowest, of which the upper half are mostly ill."""
    labels = ["ill" if i >= len(cells) / 2 else "well" for i in range(len(cells))]
    return bd.scores({"y": labels * 3 + labels[::-1], "s": list(cells) * 4}, "y", "s", "ill", calibration="logistic")


@pytest.mark.parametrize("flags", [(), ("--missing", "-9999,-8888")])
def test_special_codes_are_missing_and_the_others_rank_as_they_should(flags, command, tmp_path):
    job = "scores", INPUTS / "special-codes.csv", "--label", "y", "--score", "s", "--positive", "bad", "--lower"
    job += "--calibration", "isotonic"
    code, _, said = command(*job, *flags, "-o", tmp_path / "s.bayesdec")
    assert code == 0
    assert flags or "“-9999” and “-8888” mean a missing value" in said
    scenario = bd.load(tmp_path / "s.bayesdec")
    assert auc(scenario) == pytest.approx(35 / 36)
    posteriors = bd.decide(scenario, {"s": np.array([-9999.0, -8888.0, np.nan])}).posteriors
    assert (posteriors == posteriors[-1]).all()
    assert replace(scenario, observation={"s": -9999}).observation == {}


@pytest.mark.parametrize(
    ("values", "sure", "doubtful"),
    [
        ([18, 40, 85, 99, 999, 999], [999], []),
        ([18, 40, 85, 99, 99, 99], [], []),
        ([1, 2, 3, 4, 5, 98, 99], [98, 99], []),
        ([1, 2, 3, 4, 5, 9, 9, 9], [], [9]),
        ([20_000, 50_000, 90_000, -999, -999], [-999], []),
        ([0, 12, 80, -9, -9, -9, -7, -7, -7], [-7, -9], []),
        ([-3.5, 0.2, 4.1, -9999], [-9999], []),
        ([120, 450, 800, 999, 999, 999], [], []),
        ([120, 999, 999, 999, 1500], [], []),
        ([19, 29, 49, 199, 999, 999], [], []),
        ([-850, -20, 400, -999, -999], [], []),
        ([-5, 0, 12, -9, -9, -9], [], []),
        ([5, 20, 210, 999], [], [999]),
    ],
)
def test_a_code_is_a_number_of_the_usual_kind_that_no_real_value_comes_near(values, sure, doubtful):
    assert find_codes(np.array(values, float)) == (sure, doubtful)


def test_a_code_belongs_to_its_column_and_the_user_has_the_last_word():
    data = {"y": list("aabbab"), "age": [20, 35, 999, 60, 999, 71], "amount": [450, 999, 999, 1200, 700, 80]}
    scenario = bd.fit(data, "y", model="naive")
    assert np.isnan(values_read(scenario, "age")).sum() == 2
    assert values_read(scenario, "amount").tolist() == data["amount"]
    assert values_read(bd.fit(data, "y", model="naive", missing=[]), "age").tolist() == data["age"]


def test_results_beyond_a_limit_rank_lowest_and_highest():
    scenario = bd.scores(INPUTS / "detection-limit.csv", "y", "trop", "mi", calibration="isotonic")
    assert len(values_read(scenario, "trop")) == 14
    assert auc(scenario) == pytest.approx(41 / 49)


def test_a_marker_that_is_mostly_below_its_limit_is_still_a_number():
    scenario = bd.fit(INPUTS / "detection-limit-fit.csv", "y")
    assert not scenario.data.categories
    assert list(bd.decide(scenario, INPUTS / "detection-limit-new.csv").actions) == ["say mi"]


def test_limits_are_read_with_decimal_commas_and_without_their_number(file_of):
    cells = ["<LOD", "BLQ", "≤ 0,5", "0,5", "1,250", "20", "> 20,0", ">ULOQ"]
    text = "y;s\n" + "".join(f"{'ab'[i % 2]};{cell}\n" for i, cell in enumerate(cells))
    values = values_read(bd.scores(file_of(text), "y", "s", "b"), "s")
    assert values[2:7] == pytest.approx([0.4995, 0.5, 1.25, 20, 20.02])
    assert 0 < values[0] == values[1] < values[2] and values[7] > values[6]


@pytest.mark.parametrize("bands", [["<18", "18-65", ">65"], ["<=50K", ">50K"], ["<30", ">30", "NO"]])
def test_bands_stay_categories(bands):
    assert bd.fit({"y": list("aaabbb") * 2, "x": bands * (12 // len(bands))}, "y", model="naive").data.categories == (
        "x",
    )


def test_a_limit_without_a_number_is_refused_by_a_rule_that_never_saw_one():
    with pytest.raises(bd.ScenarioError, match="“<LOD” does not give its limit"):
        bd.decide(scored([1, 2, 3, 4]), {"s": ["<LOD"]})


@pytest.mark.parametrize(
    "scale",
    [
        "none, mild, moderate, severe",
        "Low, Medium, High, Very high",
        "Strongly disagree, Disagree, Neither agree nor disagree, Somewhat agree, Agree, Strongly Agree",
        "never, sometimes, often, always",
        "poor, fair, good, very good, excellent",
        "neg, trace, 1+, 2+, 3+",
        "-, +, ++, +++",
        "0, 1, 2, 3+",
        "I, II, III, IV, V, IX",
        "Stage 0, Stage IIA, Stage IIB, Stage III",
        "1 - poor, 2 - so-so, 10 - superb",
    ],
)
def test_usual_ratings_are_a_score_in_their_own_order(scale):
    ratings = scale.split(", ")
    assert (np.diff(values_read(scored(ratings), "s")[: len(ratings)]) > 0).all()


def test_a_step_that_the_rows_lack_keeps_its_place_and_other_words_have_no_order():
    assert known_ratings(["severe", "None", "mild"]) == {"None": 0, "mild": 1, "moderate": 2, "severe": 3}
    assert known_ratings(["red", "low"]) == known_ratings(["A", "B", "C"]) == known_ratings(["12", "12a"]) == {}
    assert numbered(["nil", "1", "2a", "2b", "4", "more"]) == {"nil": 0, "1": 1, "2a": 2, "2b": 3, "4": 4, "more": 5}


def test_an_order_that_cannot_be_known_is_asked_for_and_then_used(command, file_of, tmp_path):
    data = file_of("y,s\n" + "ok,green\nok,amber\nbad,amber\nbad,red\n" * 2)
    job = "scores", data, "--label", "y", "--score", "s", "--positive", "bad", "-o", tmp_path / "s.bayesdec"
    code, _, said = command(*job)
    assert code == 2 and "from the lowest to the highest (--order)" in said
    assert "“amber” is not a number or one of the ratings" in command(*job, "--order", "green,red")[2]
    assert "no column that is read as numbers holds" in command(*job, "--order", "cold,hot")[2]
    assert command(*job, "--order", "green,amber,red", "--calibration", "isotonic")[0] == 0
    assert auc(bd.load(tmp_path / "s.bayesdec")) == 7 / 8
    assert not bd.fit(data, "y", order=["green", "amber", "red"]).data.categories


def test_an_order_that_the_data_state_is_used_and_travels(tmp_path):
    order, labels = ["green", "amber", "red"], ["ok", "ok", "bad", "bad", "ok"]
    cells = ["green", "amber", "amber", "red", None]
    names = {"s": {1: "green", 2: "amber", 3: "red", 9: "Refused"}}
    frame = pd.DataFrame({"y": labels, "s": [1.0, 2, 2, 3, 9]})
    pyreadstat.write_sav(frame, tmp_path / "d.sav", variable_value_labels=names)
    for data in (
        pd.DataFrame({"y": labels, "s": pd.Categorical(cells, order, ordered=True)}),
        pl.DataFrame({"y": labels, "s": pl.Series(cells, dtype=pl.Enum(order))}),
        tmp_path / "d.sav",
    ):
        scenario = bd.scores(data, "y", "s", "bad", calibration="isotonic")
        assert auc(scenario) == 7 / 8
        assert list(bd.decide(scenario, {"s": ["Red", "green"]}).actions) == ["say bad", "say ok"]


def test_na_beside_other_regions_is_a_region(tmp_path):
    bd.save(bd.fit(INPUTS / "na-region.csv", "y", model="naive"), tmp_path / "s.bayesdec")
    scenario = bd.load(tmp_path / "s.bayesdec")
    fraud, ok = np.arange(14, 35, 4), np.arange(10, 38, 3)
    odds = 4 * stats.norm.pdf(24, fraud.mean(), fraud.std()) / stats.norm.pdf(24, ok.mean(), ok.std())
    assert bd.decide(scenario, INPUTS / "na-region-new.csv").posteriors[0, 0] == pytest.approx(odds / (1 + odds))
    assert analysis_with_data(scenario).rows.fingerprint == scenario.data.fingerprint


@pytest.mark.parametrize(("name", "others"), [("sex", "MF"), ("state", ["CA", "NY"]), ("region", ["north", "south"])])
def test_na_among_other_categories_is_missing(name, others):
    scenario = bd.fit({"y": list("aaabbb"), name: [*others, "NA"] * 2, "x": [1, 3, 2, 5, 4, 7]}, "y", model="naive")
    assert np.isnan(values_read(scenario, name)).sum() == 2


@pytest.mark.parametrize(
    ("cells", "new"),
    [
        (["<LOD", "<5", "5", "12", "40", "-9999", "-9999", ">100", ">ULOQ"], ["< 12", "≥40", "bdl", "-9999.0", "<=0"]),
        (["None", "mild", "Don't know", "severe"], ["none", "MODERATE", "3"]),
        (["-", "+", "++", "+++"], ["++++"]),
    ],
)
def test_every_way_of_deciding_reads_a_cell_alike(cells, new, tmp_path):
    bd.save(scored(cells), tmp_path / "s.bayesdec")
    scenario, cells = bd.load(tmp_path / "s.bayesdec"), cells + new
    decisions = bd.decide(scenario, {"s": cells})
    actions = list(decisions.actions)
    assert set(actions) == {"say ill", "say well"}
    for cell, posteriors in zip(cells, decisions.posteriors, strict=True):
        typed = replace(scenario, observation={"s": cell}).observation.get("s", np.nan)
        assert bd.decide(scenario, {"s": [typed]}).posteriors[0].tolist() == posteriors.tolist()
    truth = [action.removeprefix("say ") for action in actions]
    assert bd.backtest(scenario, {"s": cells, "y": truth}).to_dict()["risk"] == 0


def test_a_file_of_release_2_reads_its_rows_and_new_cases_as_it_did(file_of, tmp_path):
    data = file_of("y,x,region\n" + "'a',1,EU\n'a',3,NA\n'a',-999,APAC\n'b',4,EU\n'b',8,NA\n'b',-999,APAC\n")
    table = {"kind": "table", "name": "region", "outcomes": ["APAC", "EU"], "likelihoods": [[0.5, 0.5]] * 2}
    normals = [{"family": "normal", "mean": mean, "sd": 500} for mean in (-300, 0)]
    keys = {
        "classes": ["'a'", "'b'"],
        "priors": [0.4, 0.6],
        "features": [{"kind": "distribution", "name": "x", "per_class": normals}, table],
        "actions": ["A", "B"],
        "loss": [[0, 1], [1, 0]],
        "data": {"path": data.name, "label": "y", "labels": ["'a'", "'b'"], "columns": ["x", "region"]}
        | {"categories": ["region"]},
    }
    scenario = bd.load(file_of(json.dumps({"format": "bayesdec", "version": 2, **keys}), "old.bayesdec"))
    assert list(bd.decide(scenario, data).actions) == list("BBABBA")
    rows = analysis_with_data(scenario).rows
    assert (rows.classes, rows.outcomes["region"], rows.columns["x"].min()) == (("'a'", "'b'"), ("APAC", "EU"), -999)
    assert bd.backtest(scenario, data).to_dict()["risk"] == 0.5


def test_a_phone_number_is_left_out_and_the_columns_used_are_listed(command, tmp_path):
    _, shown, said = command(
        "fit", INPUTS / "phone.csv", "--label", "y", "--model", "lda", "-o", tmp_path / "s.bayesdec"
    )
    assert "Columns used as numbers: “x”." in shown and "phone numbers" in said


@pytest.mark.parametrize(
    ("name", "form", "is_used"),
    [
        ("ZipCode", "9{:04}", False),
        ("postcode", "SW{:.1s} 1AA", False),
        ("tel", "+44207946{:04}", False),
        ("x2", "(212) 555-{:04}", False),
        ("x2", "212555{:04}", False),
        ("phone calls", "{}", True),
        ("cell count", "450{:04}", True),
        ("zip median income", "5{:04}", True),
    ],
)
def test_phone_numbers_and_postcodes_are_told_from_measurements(name, form, is_used):
    numbers = np.random.default_rng(1).integers(1000, 9999, 16).tolist()
    cells = [form.format(str(each) if "s}" in form else each) for each in numbers]
    scenario = bd.fit({"y": list("ab") * 8, "x": np.arange(16) % 5, name: cells}, "y", model="naive")
    assert (name in scenario.data.columns) == is_used


def test_one_of_two_columns_of_the_same_name_is_found_again(tmp_path):
    bd.save(bd.scores(INPUTS / "same-name.csv", "y", "1", 1, calibration="isotonic"), tmp_path / "s.bayesdec")
    scenario = bd.load(tmp_path / "s.bayesdec")
    assert auc(scenario) == 1
    assert bd.backtest(scenario, INPUTS / "same-name.csv").to_dict()["risk"] == 0


@pytest.mark.parametrize(
    ("foot", "rows"), [(",,\n,8,8\n", 8), ("\n,36,34\n,4.5,4.25\n", 8), ("\nb,8,8\n", 9), ("\n,8,7\n", 9)]
)
def test_unnamed_statistics_below_an_empty_row_are_no_cases(foot, rows, file_of):
    text = (INPUTS / "footer.csv").read_text("utf-8").partition(",,")[0] + foot
    with pytest.warns(UserWarning, match="statistics of the rows above" if rows == 8 else "Empty rows"):
        assert len(bd.decide(bd.fit(INPUTS / "footer.csv", "y", model="lda"), file_of(text)).actions) == rows


def test_single_quotes_round_cells_are_dropped_and_apostrophes_are_not(file_of):
    assert bd.scores(INPUTS / "single-quotes.csv", "y", "s", 1).classes == ("-1", "1")
    quoted = file_of("'y', 's'\n" + "'Crohn''s, mild', '1'\n'none', '2'\n" * 2)
    assert bd.scores(quoted, "y", "s", "none").classes == ("Crohn's, mild", "none")
    assert bd.scores(file_of("y,s\n" + "'t Hooft,1\nJones',2\n" * 2), "y", "s", "Jones'").classes[0] == "'t Hooft"


def test_garbled_names_bring_up_the_encoding(command, tmp_path):
    job = "fit", INPUTS / "gbk.csv", "--label", "诊断", "--model", "lda", "-o", tmp_path / "s.bayesdec"
    code, _, said = command(*job)
    assert code == 2 and "cp1252" in said and "--encoding" in said
    assert command(*job, "--encoding", "gbk")[0] == 0


@pytest.mark.parametrize(
    ("dates", "options"),
    [
        ("05JAN2026 20JAN2026 03FEB2026 27FEB2026", {}),
        ("05JAN26:10:30:00 20jan26:00:00:00 3-Feb-26 27-Feb-2026", {}),
        ("46027 46042.5 46056 46080", {}),
        ("24111 24126 24140 24164", {}),
        ("05/01/26 20/01/26 03/02/26 27/02/26", {}),
        ("26/01/05 26/01/20 26/02/03 26/02/27", {"dates": "ymd"}),
    ],
)
def test_dates_of_sas_and_excel_fall_in_their_months(dates, options):
    scenario = bd.scores(INPUTS / "base.csv", "y", "s", 1)
    cases = pl.read_csv(INPUTS / "sas-dates.csv").with_columns(date=pl.Series(dates.split()))
    segments = bd.backtest(scenario, cases, by="date", period="month", **options).to_dict()["segments"]
    assert {name: each["risk"] for name, each in segments.items()} == {"2026-01": 0, "2026-02": 0.5}


@pytest.mark.parametrize(
    "texts", ["26/03/05", "26/03/05 26/04/20", "26.03.05 25.12.06", "10/01/01 26/12/01", "10/01/31 26/04/30"]
)
def test_a_year_that_could_be_first_or_last_is_never_guessed(texts):
    with pytest.raises(bd.ScenarioError, match="whether the year comes first or last"):
        parse_dates(texts.split(), "date", None)
    assert parse_dates(["26/03/05"], "date", "dmy") == [date(2005, 3, 26)]


def test_the_window_is_offered_each_order_that_the_dates_leave_open():
    table = table_of({"date": ["26/03/05", "26/04/20"]}, TableSpec())
    monthly = [each for each in groupings_by_date(table, 0) if each.period == "month"]
    assert {each.dates: read_groups(table, each, ignore_progress).names[:-1] for each in monthly} == {
        "dmy": ("2005-03", "2020-04"),
        "ymd": ("2026-03", "2026-04"),
    }
