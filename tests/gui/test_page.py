"""Evaluate as one page: its finding, and sections that stay, are undone, are saved, and cost nothing out of sight."""

import json
import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication
from sklearn.metrics import roc_auc_score

import bayesdec_gui as bd
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.display.charts.marks import Curve
from bayesdec_gui.editing.edits.structure import blank, name_classes
from bayesdec_gui.gui.panels.dialogs.figure import FigureDialog
from bayesdec_gui.gui.workspaces.evaluate.added import AddedSection

TITLES = ["Subgroups by sex", "Comparison with b", "Validation on second.csv"]


def cohort(seed, labels=("well", "ill")):
    random, ill = np.random.default_rng(seed), np.arange(60) % 3 == 0
    a, b = (random.normal(shift * ill).round(3) for shift in (2, 1))
    return pl.DataFrame({"y": np.array(labels)[ill * 1], "a": a, "b": b, "sex": ["F", "M"] * 30})


@pytest.fixture
def study(tmp_path):
    (folder := tmp_path / "study").mkdir()
    cohort(0).write_csv(folder / "first.csv")
    cohort(1).write_csv(folder / "second.csv")
    return bd.scores(folder / "first.csv", "y", "a", "ill", cuts=[1])


def test_sections_stay_are_undone_and_come_back_with_the_pin(open_app, user, study, tmp_path):
    app, rows, user.path = open_app(study), cohort(0), tmp_path / "study" / "second.csv"
    app.workspace("Evaluate")
    found, cleared = (rows.filter(y="ill")["a"] >= 1).mean(), (rows.filter(y="well")["a"] < 1).mean()
    assert f"find {found:.0%} of “ill” and clear {cleared:.0%} of “well”" in app.named("The finding").text()
    app.pick("+ Subgroups", "sex")
    app.pick("+ Compare", "b")
    app.press("+ Validate…")
    texts = [app.section(position) for position in (1, 2, 3)]
    difference = roc_auc_score(rows["y"] == "ill", rows["a"]) - roc_auc_score(rows["y"] == "ill", rows["b"])
    assert f"{difference:.3g}" in texts[1]

    app.press("Export the plot of Section 2")
    dialog = app.window.findChild(FigureDialog)
    (chart,) = charts(dialog._analysis, dialog._figures["The figure on screen"]).values()
    assert len([each for each in chart.marks if isinstance(each, Curve) and each.key]) == 2
    assert app.named("Plot").findText("Validation on second.csv: Calibration") > 0
    dialog.reject()

    app.press("Remove Section 1")
    assert [each.title for each in app.scenario.sections] == TITLES[1:] and app.section(1) == texts[1]
    app.menu("Undo")
    app.press("Pin")
    user.path = tmp_path / "study" / "study.bayesdec"
    app.menu("Save as")
    shutil.move(tmp_path / "study", tmp_path / "moved")
    user.path = tmp_path / "moved" / "study.bayesdec"
    app.menu("Open…")
    app.settle()
    assert [app.section(position) for position in (1, 2, 3)] == texts and "No case gets another" in app.answer
    saved = json.loads(user.path.read_bytes())
    assert saved["sections"][2] == {"on": {"path": "second.csv"}} and "data" not in saved["pin"]
    assert saved["rule"]["digest"] == saved["pin"]["rule"]["digest"]


def test_a_section_out_of_sight_costs_an_edit_nothing_and_the_wheel_scrolls(open_app, study, monkeypatch):
    app = open_app(replace(study, sections=[{"by": "sex"}, {"vs": [{"column": "b"}]}, {"by": "b"}]))
    app.workspace("Evaluate")
    before, shown, show = app.section(3), [], AddedSection.show_results
    app.scroll_to(0)
    monkeypatch.setattr(AddedSection, "show_results", lambda self: (shown.append(self.name), show(self)))
    app.type_into("loss", 1, 0, "9")
    app.settle()
    assert "Section 3" not in shown
    assert app.section(3) != before

    viewport, bar = app.plots.viewport(), app.named("Results page").verticalScrollBar()
    place, buttons = QPointF(viewport.rect().center()), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    event = QWheelEvent(place, place, QPoint(), QPoint(0, 120), *buttons, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(viewport, event)
    assert not event.isAccepted() and bar.maximum() > 0


def test_files_hold_the_sections_and_a_missing_cohort_spoils_only_its_own(study, tmp_path):
    rows = cohort(1, ("no", "yes"))
    rows.write_csv(tmp_path / "coded.csv")
    coded = {"on": {"path": str(tmp_path / "coded.csv")}, "label": "y", "labels": [["no", "well"], ["yes", "ill"]]}
    sections = [coded, {"on": {"path": str(tmp_path / "gone.csv")}}, {"vs": [{"column": "b"}]}]
    bd.save(replace(study, sections=sections), tmp_path / "study.bayesdec")
    scenario = bd.load(tmp_path / "study.bayesdec")
    answer = bd.evaluate(scenario)
    results = answer.to_dict()
    assert results["backtest_1"]["risk"] == pytest.approx(((rows["a"] >= 1) != (rows["y"] == "yes")).mean())
    assert "gone.csv" in results["section_2"]["unavailable"] and results["section_3"] == {"title": TITLES[1]}
    bd.report(scenario, tmp_path / "report.html")
    for text in (str(answer), (tmp_path / "report.html").read_text("utf-8")):
        assert "Validation on coded.csv" in text and "Validation on gone.csv" in text and TITLES[1] in text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sections": [{}]}, "a section needs"),
        ({"sections": [{"on": {"text": "y,a\nill,1"}}]}, "need a path"),
        ({"sections": [{"vs": [{}]}]}, "exactly one"),
        ({"pin": {"classes": ["a"]}}, "pin: the key “priors” is missing"),
        ({"pin": {"pin": {}}}, "pin: it cannot have"),
    ],
)
def test_a_spoilt_section_or_pin_is_refused(keys, message):
    with pytest.raises(bd.ScenarioError, match=message):
        bd.Scenario(classes=["a", "b"], priors=[0.5, 0.5], features=[], actions=["x"], loss=[[0], [1]], **keys)


def test_a_typed_model_keeps_its_matches_and_its_pin_when_the_classes_are_renamed(tmp_path):
    (path := tmp_path / "cases.csv").write_text("y,feature 1\nno,0\nno,2\nyes,3\n")
    section = {"on": {"path": str(path)}, "label": "y", "labels": [["no", "A"], ["yes", "B"]], "vs": [{"pin": True}]}
    scenario = name_classes(replace(blank(), sections=[section], pin=blank().to_dict()), ("B", "C"))
    counts = {"B": {"say B": 1, "say C": 1}, "C": {"say B": 0, "say C": 1}}
    assert [each["counts"] for each in bd.evaluate(scenario).to_dict()["compared_rules_1"]] == [counts, counts]
