"""What a reviewer reads about a study with the user's own cuts: it claims no more than is known, in one form."""

import html
import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.cli import main
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.document import as_text
from bayesdec_gui.display.estimates import auc_cell
from bayesdec_gui.topics.methods.text import methods_blocks

ILL = np.arange(360) % 6 == 0
ROWS = pl.DataFrame(
    {
        "truth": np.where(ILL, "ill", "well"),
        "marker": np.random.default_rng(0).normal(1.5 * ILL).round(1),
        "old": np.random.default_rng(1).normal(1.0 * ILL).round(1),
        "sex": np.where(np.arange(360) < 60, "F", "M"),
    }
)


def study(*cuts, rows=ROWS):
    return bd.scores(rows, "truth", "marker", "ill", cuts=list(cuts))


def test_the_methods_say_when_a_cut_is_the_best_on_these_cases():
    cuts = np.unique(ROWS["marker"])
    is_wrong = (ROWS["marker"].to_numpy() >= cuts[:, None]) != ILL
    least_loss = cuts[is_wrong.sum(axis=1).argmin()]
    youden = cuts[(is_wrong[:, ILL].mean(axis=1) + is_wrong[:, ~ILL].mean(axis=1)).argmin()]
    first, second, neither = (as_text(methods_blocks(Analysis(study(at)))) for at in (least_loss, youden, -1))
    assert f"no cut-off has a better expected loss than {least_loss:g}." in first and "Youden" not in first
    assert f"no cut-off has a higher Youden's index than {youden:g}." in second
    assert "no cut-off has" not in neither and "optimistic if a cut-off was chosen after seeing them" in neither


@pytest.fixture(scope="module")
def report(qapp, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    ROWS.write_csv(folder / "first.csv")
    ROWS[::-1][:320].write_csv(folder / "second.csv")
    sections = [{"vs": [{"column": "old"}]}, {"by": "sex"}, {"on": {"path": str(folder / "second.csv")}}]
    bd.save(replace(study(0, 2, rows=folder / "first.csv"), sections=sections), folder / "study.bayesdec")
    assert main(["report", str(folder / "study.bayesdec"), "-o", str(folder / "report.html")]) == 0
    page = (folder / "report.html").read_text("utf-8")
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def test_plain_counts_are_not_said_to_be_on_new_cases_or_to_have_chosen_the_cuts(report):
    assert "On the data, this rule's expected loss is" in report
    assert "On new cases" not in report and "chose the rule" not in report


def test_a_comparison_does_not_blame_the_marker_for_the_cuts(report):
    assert re.search(r"The AUC of “marker” is higher by [^“]+ “old” at its best beats “marker” at your cuts", report)


def test_the_auc_has_one_form(report):
    auc = roc_auc_score(ILL, ROWS["marker"])
    assert f"AUC of marker {auc:.3f} 95%" in report and f"against {auc:.3f} in derivation" in report
    assert {len(each) for each in re.findall(r"AUC (?:was )?0\.(\d+)", report)} == {3}
    assert [auc_cell(each) for each in (0.7, 0.9996, 1)] == ["0.700", "0.9996", "1.000"]


def test_subgroups_say_which_test_gave_each_p_value_and_how_their_losses_are_weighted(report):
    assert "a chi-squared test for specificity at marker ≥ 0," in report
    assert re.search(r"Fisher's exact test for sensitivity and for specificity at marker ≥ 2,", report)
    assert "compared among the groups by sex with" in report and "In each group, the classes are weighted" in report


def test_the_roc_has_the_axes_of_the_accuracy_table():
    (chart,) = charts(Analysis(study(0)), Figure(("roc",))).values()
    assert (chart.x_label, chart.y_label) == ("1 − specificity", "sensitivity")


def test_the_prevalence_has_one_form(report):
    assert set(re.findall(r"at a prevalence of ([\d.]+)%", report)) == {"16.7"}
    assert re.search(r"Prevalence of ill [\d.]+% 16.7%", report)
