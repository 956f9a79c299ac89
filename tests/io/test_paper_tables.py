"""The tables for a paper: their figures, and the files and pasted text that they become."""

import csv
from dataclasses import replace

import docx
import numpy as np
import openpyxl
import polars as pl
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.catalogue.report_contents import Contents
from bayesdec_gui.display.document import Grid
from bayesdec_gui.display.estimates import number_cell
from bayesdec_gui.display.paper_tables import html_to_paste, tab_separated
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.overwriting import check_replaceable
from bayesdec_gui.files.page import PageSources
from bayesdec_gui.files.report import report_of
from bayesdec_gui.files.table_files import table_content


def cohort(seed=0):
    """Has 26 of 41 ill and 14 of 72 well at 2 or more."""
    random, is_high = np.random.default_rng(seed), np.repeat([1, 0, 1, 0], [26, 15, 14, 58])
    columns = {"y": ["ill"] * 41 + ["well"] * 72, "marker": 1 + is_high + random.uniform(0.2, 0.8, 113)}
    return pl.DataFrame(columns | {"other": random.normal(size=113), "sex": random.choice(["f", "m"], 113)})


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    cohort().write_csv(path := tmp_path_factory.mktemp("study") / "cases.csv")
    return bd.scores(path, "y", "marker", positive="ill", cuts=[2])


def rows_of(scenario, name, path, **checks):
    bd.table(scenario, name, path, **checks)
    with path.open(encoding="utf-8-sig") as file:
        return {first: rest for first, *rest in csv.reader(file)}


def cell(part, whole):
    low, high = stats.binomtest(part, whole).proportion_ci(method="wilson")
    return f"{part / whole:.0%} ({100 * low:.0f} to {100 * high:.0f}), {part}/{whole}"


def test_each_rate_has_wilson_s_interval_and_its_count_under_its_cut_off(study, tmp_path):
    rows = rows_of(study, "accuracy", tmp_path / "a.csv")
    assert rows["Positive result"] == ["marker ≥ 2"] and rows["Sensitivity"] == ["63% (48 to 76), 26/41"]
    assert [rows[name] for name in ("Specificity", "PPV", "NPV")] == [[cell(58, 72)], [cell(26, 40)], [cell(58, 73)]]
    assert not any("cross-validated" in name for name in rows)  # the cut was not chosen on these rows


def test_a_predictive_value_at_other_priors_has_no_count(study, tmp_path):
    rows = rows_of(
        replace(study, priors=[0.1 if k == "ill" else 0.9 for k in study.classes]), "accuracy", tmp_path / "a.csv"
    )
    ppv = 0.1 * 26 / 41 / (0.1 * 26 / 41 + 0.9 * 14 / 72)
    assert rows["PPV"][0].startswith(f"{ppv:.0%} (") and "/" not in rows["PPV"][0] + rows["NPV"][0]
    assert rows["Sensitivity"] == [cell(26, 41)]


def test_sampling_weights_are_not_passed_off_as_cases(tmp_path):
    data = cohort().with_columns(w=2 + np.arange(113) % 3)
    scenario = bd.scores(data, "y", "marker", positive="ill", cuts=[2], weight="w", weights_are="sampling")
    assert "/" not in str(rows_of(scenario, "accuracy", tmp_path / "a.csv"))


def test_a_chosen_cut_on_a_falling_score_is_counted_and_cross_validated_apart(tmp_path):
    data = cohort().with_columns(marker=-pl.col("marker"))
    scenario = bd.scores(data, "y", "marker", positive="ill", lower=True)
    rows = rows_of(scenario, "accuracy", tmp_path / "a.csv")
    _, sign, cut = rows["Positive result"][0].replace("−", "-").split()
    assert sign in "<≤" and rows["Sensitivity"] == [cell((data["marker"][:41] < float(cut)).sum(), 41)]
    (expected,) = bd.evaluate(scenario).to_dict()["on_new_cases"]["operating_points"]
    assert rows["Sensitivity, cross-validated"][0].startswith(f"{expected['sensitivity']:.0%} (")


@pytest.mark.parametrize(
    ("name", "checks"),
    [
        ("accuracy", {}),
        ("cut-offs", {}),
        ("groups", {"by": "sex"}),
        ("comparison", {"vs": "other"}),
        ("validation", {"on": cohort(1)}),
    ],
)
def test_every_table_is_written_and_may_replace_its_earlier_self(study, tmp_path, name, checks):
    bd.table(study, name, tmp_path / "t.csv", **checks)
    check_replaceable(tmp_path / "t.csv", "export", study)
    plain = list(csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))
    assert len(plain) > 3 and len(set(map(len, plain))) == 1 and "…" not in str(plain)


def test_a_logistic_model_has_odds_ratios_and_its_cut_is_on_the_probability(tmp_path):
    model = bd.fit(cohort(), "y", positive="ill", model="logistic")
    assert "marker, per unit" in str(rows_of(model, "coefficients", tmp_path / "t.csv"))
    assert rows_of(model, "accuracy", tmp_path / "t.csv")["Positive result"] == ["P(ill) > 0.5"]


def test_a_spreadsheet_takes_nothing_for_a_date_or_a_formula(tmp_path):
    grid = Grid([("=1+1", "3/12"), ("1-2", "−0.5"), ("a\tb\x01<c>", "7")], ("007", "SEPT2"), name="groups")
    assert tab_separated(grid) == "007\t'SEPT2\n'=1+1\t3 of 12\n'1-2\t-0.5\na b <c>\t7\n"
    assert html_to_paste(grid).count("mso-number-format") == 6 and "&lt;c&gt;" in html_to_paste(grid)
    (path := tmp_path / "t.xlsx").write_bytes(table_content(grid, "xlsx"))
    sheet = openpyxl.load_workbook(path).active
    assert list(sheet.values) == [("007", "SEPT2"), ("=1+1", "3/12"), ("1-2", -0.5), ("a b <c>", 7)]
    assert sheet["A2"].data_type == "s"


def test_a_name_that_only_starts_like_a_month_is_left_alone():
    names = ("Marker 1", "Decile 2", "3 markers", "March 1", "2-Dec")
    assert tab_separated(Grid([], names)) == "Marker 1\tDecile 2\t3 markers\t'March 1\t'2-Dec\n"


def test_negative_cut_offs_are_numbers_in_csv(tmp_path):
    scenario = bd.scores(cohort(), "y", "other", positive="ill", cuts=[-0.5])
    _heading, *cuts = rows_of(scenario, "cut-offs", tmp_path / "t.csv")
    assert "-0.5" in cuts and sorted(cuts, key=float) == cuts


def test_a_post_test_table_replaces_an_earlier_one(tmp_path):
    for pretest, probability in ((0.5, "90%"), (0.1, "50%")):
        scenario = bd.published(sensitivity=0.9, specificity=0.9, pretest=pretest, threshold=0.2)
        assert rows_of(scenario, "post-test", tmp_path / "t.csv")["positive"] == ["treat", probability]


def test_a_report_names_a_missing_file_without_its_folder(study, tmp_path):
    gone = [{"on": {"path": str(tmp_path / "gone.csv")}}, {"vs": [{"path": str(tmp_path / "gone.bayesdec")}]}]
    scenario = replace(study, sections=gone)
    text = str(report_of(Contents.of(analysis_with_data(scenario, checks=PageSources().checks(scenario)))))
    assert "gone.csv: there is no such file" in text and "read gone.bayesdec" in text and tmp_path.name not in text


def test_a_section_with_no_results_keeps_its_title(study):
    found = bd.evaluate(replace(study, sections=[{"by": "site"}])).to_dict()["section_1"]
    assert found["title"] == "Subgroups by site" and "no column is called “site”" in found["unavailable"]


def test_the_command_says_what_a_table_needs_and_spares_a_manuscript(study, command, tmp_path):
    bd.save(study, file := tmp_path / "study.bayesdec")
    for name, cure in {"groups": "(--by)", "comparison": "(--vs)", "validation": "(--on)", "tea": "cut-offs"}.items():
        code, _, error = command("export", file, "--table", name, "-o", tmp_path / "t.docx")
        assert code == 2 and cure in error
    for path in (tmp_path / "t.xlsx", tmp_path / "t.docx"):
        assert [command("export", file, "--table", "accuracy", "-o", path)[0] for _ in range(2)] == [0, 0]
    edited = docx.Document(path)
    caption, note = (each.text for each in edited.paragraphs)
    assert caption == "Table. Accuracy for “ill”, in 113 cases" and "Wilson" in note
    edited.core_properties.last_modified_by = "An author"
    edited.save(path)
    assert "other than an earlier export" in command("export", file, "--table", "accuracy", "-o", path)[2]


@pytest.mark.parametrize(
    ("value", "interval", "text"),
    [
        (0.7314, (0.6301, 0.8326), "0.731 (0.630 to 0.833)"),
        (-0.0923, (-0.1742, -0.0001), "−0.092 (−0.174 to −0.0001)"),
        (3.261, (1.96, np.inf), "3.26 (1.96 to ∞)"),
        (0.99971, (0.99952, 0.99983), "0.9997 (0.9995 to 0.9998)"),
    ],
)
def test_a_number_and_its_interval_share_their_decimals(value, interval, text):
    assert number_cell(value, interval) == text
