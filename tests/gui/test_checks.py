"""Evaluate's sections, the pin, and the two walk-throughs that end in them."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import bayesdec_gui as bd
from bayesdec_gui.display.charts.marks import Area, Bars, Curve, Dot, Guide
from bayesdec_gui.files.examples import resource

NEXT_MONTH = resource("examples/simulated-fraud-next-month.csv")


def test_next_month_s_payments_break_a_limit(open_app, user):
    app, user.path = open_app("fraud"), NEXT_MONTH
    app.workspace("Evaluate")
    before, rows = app.scenario, pl.read_csv(NEXT_MONTH)
    app.press("+ Validate…")
    rows = rows.with_columns(action=pl.Series(bd.decide(before, NEXT_MONTH).actions.tolist())).with_columns(
        loss=pl.when(action="review")
        .then(2)
        .when(action="block", label="legitimate")
        .then(10)
        .when(action="approve", label="fraud")
        .then("amount")
        .otherwise(0)
    )
    assert "✗ A limit is broken: misses of “fraud”" in app.scroll_to().text.toPlainText()
    assert f"mean loss was {rows['loss'].mean():.3g} a case" in (text := app.section())
    assert "mix of classes has changed" in text
    app.pick("Groups of Section 1", "region")
    app.scroll_to()
    app.choose("Plot of Section 1", "Loss by group")
    by_region = rows.group_by("region").agg(pl.mean("loss")).sort("region")["loss"].to_list()
    assert [dot.at.y for dot in app.marks(0, Dot)] == pytest.approx(by_region)
    app.pick("Groups of Section 1", "week of date")
    assert "2026-W13" in app.section() and replace(app.scenario, sections=()) == before
    assert "Cross-validated" in app.scroll_to(0).text.toPlainText()


def test_a_file_with_no_labels_shows_drift_and_one_that_may_have_them_is_asked_about(open_app, user, tmp_path):
    rows = pl.read_csv(NEXT_MONTH).head(4000)
    rows.select("score", "amount", flag=pl.col("label").eq("fraud") * 1).write_csv(path := tmp_path / "new.csv")
    app, user.path = open_app("fraud"), path
    app.workspace("Evaluate")
    app.press("+ Validate…")
    app.wait_until(lambda: app.named("Column of true classes").currentText() == "flag")
    app.choose("Column of true classes", "(no column: there are no labels yet)")
    app.press("Use these cases")
    assert "With no labels yet" in app.section() and "There is drift in “score”" in app.section()
    actions = bd.decide(app.scenario, path).actions
    assert app.marks(0, Bars)[0].y[-1] > 2
    app.choose("Plot of Section 1", "Actions")
    assert [each.y[0] for each in app.marks(0, Bars) if not each.key] == pytest.approx(
        [np.mean(actions == name) for name in ("review", "block")]
    )


def test_a_file_that_cannot_be_used_says_why(open_app, user):
    app, user.path = open_app(), NEXT_MONTH
    app.workspace("Evaluate")
    app.press("+ Validate…")
    assert "no column is called" in app.section()


def test_two_markers_are_compared_in_the_window_and_the_report(open_app, user, tmp_path):
    app, rows = open_app("marker"), pl.read_csv(resource("examples/simulated-case-control.csv"))
    app.workspace("Evaluate")
    app.pick("+ Compare", "usual_test")
    first, second = (roc_auc_score(rows["status"] == "case", rows[name]) for name in ("marker", "usual_test"))
    verdict = f"The AUC of “marker” is higher by {first - second:.3g}"
    assert verdict in app.section()
    assert [each.key for each in app.marks(0, Curve) if each.key] == ["marker", "usual_test"] and len(
        app.marks(0, Area)
    ) == 2
    app.type_into("loss", 1, 0, "40")
    assert verdict in app.section()
    user.path = tmp_path / "report.html"
    app.menu("Report")
    app.press("Save…")
    assert verdict in (page := user.path.read_text("utf-8")) and "test for correlated curves" in page
    user.path = tmp_path / "results.csv"
    app.menu("Results")
    assert "compared_pairs_1,1,auc_p_value" in user.path.read_text("utf-8")
    app.pick("Rules of Section 1", "usual_test")
    assert not app.scenario.sections


def test_the_pin_shows_a_ghost_and_who_moves(open_app):
    app = open_app()
    app.choose("Reject rule", "never")
    app.press("Pin")
    assert "No case gets another action" in app.answer
    app.type_into("loss", 0, 1, "1")
    old, new = (5 + log / 2 for log in (np.log(0.7 / 1.5), np.log(0.7 / 0.3)))
    moved = sum(prior * np.diff(stats.norm.cdf([old, new], mean))[0] for prior, mean in ((0.3, 6), (0.7, 4)))
    assert re.search(rf"→ .*\n{moved:.3g}", app.answer)
    assert [each.at for each in app.marks(0, Guide) if each.label.startswith("before")] == pytest.approx([old])
    app.press("Unpin")
    assert "Since the pin" not in app.answer


def test_the_pinned_rule_is_a_rival_on_data_and_a_ghost_in_the_plane(open_app):
    app = open_app("birds")
    app.settle()
    app.press("Pin")
    app.type_into("loss", 0, 1, "30")
    app.settle()
    assert "Cases that move" in app.answer and any(mark.key == "before" for mark in app.plots.panes[0].chart.marks)
    app.workspace("Evaluate")
    app.pick("+ Compare", "the pinned rule")
    assert "this rule − the pinned rule" in app.section()
    app.choose("Cases to evaluate on", "the model")
    assert "as shares of each class" in app.section(0)


def test_a_table_of_counts_and_priors_from_new_cases(open_app, user, tmp_path):
    app = open_app(bd.published(tp=80, fn=20, fp=20, tn=80, pretest=0.5, threshold=0.5))
    (user_path := tmp_path / "new.csv").write_text("test\n" + "positive\n" * 3 + "negative\n" * 7)
    user.path = user_path
    app.menu("Estimate the prevalence")
    app.press("Use this prevalence")
    assert app.scenario.priors == pytest.approx([1 / 6, 5 / 6])


def test_a_file_that_is_written_again_is_read_again(open_app, user, tmp_path):
    app, user.path = open_app(), tmp_path / "new.csv"
    user.path.write_text("truth,marker\ncancer,9\nhealthy,1\n")
    app.workspace("Evaluate")
    app.press("+ Validate…")
    assert "loss was 0 a case" in app.section()
    user.path.write_text("truth,marker\ncancer,1.0\nhealthy,1.0\n")
    app.workspace("Decide")
    app.workspace("Evaluate")
    assert "loss was 2.5 a case" in app.section()
