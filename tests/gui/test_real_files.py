"""Importing, deciding and exporting through the dialogs, on files that are not clean."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox

import bayesdec_gui as bd
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.files.curves import curves
from bayesdec_gui.gui.app import startup
from bayesdec_gui.gui.app.recovery import offer_drafts
from bayesdec_gui.gui.widgets.preferences import settings_folder
from problems import normal, on_a_line, with_features

INPUTS = Path(__file__).parents[1] / "inputs"
Button = QMessageBox.StandardButton


def test_the_import_dialog_says_what_it_will_do_with_each_column_and_why(open_app, user):
    app = open_app()
    user.path = INPUTS / "ticket-codes.csv"
    dialog = app.table_dialog("Import data")
    app.choose("What the columns hold", "measurements: fit a model of each class")
    assert [app.named(f"Role of {name}").currentText() for name in ("ticket", "x", "y")] == [
        "not used",
        "number",
        "true class",
    ]
    assert "identifier" in dialog.preview.item(1, 0).text()
    assert app.named("What will be imported").text().startswith("Columns used as evidence: 1. The others can still")
    app.choose("Role of ticket", "number")
    assert dialog.preview.item(1, 0).text().startswith("used, though")
    app.press("Import")
    assert "“PC 17000” is not a number" in dialog.problem.text()
    assert "(see the list above the column)" in dialog.problem.text()
    app.choose("Role of ticket", "not used")
    app.choose("Model", "a Gaussian for each class (QDA)")
    assert app.confirm_import().features == bd.fit(INPUTS / "g.csv", "y", model="qda").features


@pytest.mark.parametrize(
    "name", ["row-numbers.csv", "pandas-index.parquet", "hidden-sheet.xlsx", "r-row-names.txt", "g.arff", "g.dta"]
)
def test_the_dialog_s_first_guess_uses_x_alone(name, open_app, user):
    app, user.path = open_app(), INPUTS / name
    app.table_dialog("Import data")
    assert (app.confirm_import().data.columns, app.scenario.classes) == (("x",), ("A", "B"))


def test_a_column_that_was_wrongly_guessed_as_the_class_becomes_evidence(open_app, user):
    app, user.path = open_app(), INPUTS / "gaps.csv"
    app.table_dialog("Import data")
    app.choose("Role of cap", "true class")
    assert app.confirm_import().data.columns == ("root", "y")


def test_gaps_are_used_unless_the_box_is_ticked(open_app, user):
    app, user.path = open_app(), INPUTS / "gaps.csv"
    dialog = app.table_dialog("Import data")
    assert "50% missing" in dialog.preview.item(1, 1).text()
    app.confirm_import()
    assert app.named("Rows of data").text().startswith("8 rows")
    app.table_dialog("Refit, with")
    app.press("Use complete rows only")
    app.confirm_import()
    assert app.named("Rows of data").text().startswith("4 rows")


def test_a_logistic_model_with_a_category_works_in_every_workspace(open_app):
    scenario = bd.fit(INPUTS / "logistic-with-category.csv", "y", ["smoker", "age"], model="logistic")
    app = open_app(replace(scenario, observation={"age": 50, "smoker": "yes"}))
    for title in ("Evaluate", "What if", "Learn", "Worked steps", "Decide"):
        app.workspace(title)
    (chart,) = charts(app.window._controller.analysis, Figure(("posterior",), x="smoker")).values()
    wanted = bd.decide(scenario, {"age": [50, 50], "smoker": ["no", "yes"]}).posteriors[:, 0]
    assert curves({"posterior": chart})["plots"][0]["series"][0]["y"] == pytest.approx(wanted)


def test_the_decide_dialog_warns_names_columns_and_takes_an_action_for_nothing(open_app, user, tmp_path):
    (path := tmp_path / "new.csv").write_text("7,1,9\n8,400,9\n9,,9\n")
    app = open_app(bd.fit(INPUTS / "g.csv", "y"))
    user.path = path
    dialog = app.table_dialog("Decide new cases")
    assert "(see “Column names”)" in dialog.problem.text()
    field = app.named("Column names")
    field.setText("id, x, other")
    field.setModified(True)
    field.editingFinished.emit()
    app.choose("If nothing is observed", "say B")
    assert [dialog.preview.item(r, 0).text() for r in range(3)] == ["say A", "say B", "say B"]
    assert "1 of 3" in app.named("Warnings on the cases").text()
    dialog.reject()


def test_the_rule_is_exported_in_the_chosen_language(open_app, user, tmp_path):
    app = open_app(bd.fit(INPUTS / "g.csv", "y"))
    app.menu("Rule as code")
    app.choose("Language", "SQL for MySQL and MariaDB")
    assert "`x`" in app.named("The rule as code").toPlainText()
    app.choose("Language", "Python")
    app.choose("If nothing is observed", "say B")
    user.path = tmp_path / "rule.py"
    app.press("Save…")
    assert list(map(runpy.run_path(user.path)["decide"], [1, None])) == ["say A", "say B"]


def test_a_rule_too_large_for_a_database_says_so_and_cannot_be_saved(open_app):
    covariance = [[1 if i == j else 0.3 for j in range(29)] for i in range(29)]
    per_class = [{"mean": [k] * 29, "covariance": covariance} for k in range(2)]
    feature = {"kind": "gaussian", "names": [f"x{j}" for j in range(29)], "per_class": per_class}
    app = open_app(with_features([feature], 2))
    app.menu("Rule as code")
    app.choose("Language", "SQL for SQL Server")
    dialog = (code := app.named("The rule as code")).window()
    save = dialog.buttons.button(dialog.buttons.StandardButton.Ok)
    assert "Write Python" in dialog.problem.text() and not code.toPlainText() and not save.isEnabled()
    app.choose("Language", "Python")
    assert not dialog.problem.text() and "def decide" in code.toPlainText() and save.isEnabled()
    dialog.reject()


def test_a_restored_draft_asks_before_it_undoes_another_window_s_save(open_app, user, tmp_path):
    bd.save(on_a_line(normal(0), normal(2)), path := tmp_path / "mine.bayesdec")
    first = open_app(path)
    bd.save(theirs := on_a_line(normal(0), normal(3)), path)  # before the draft is last written, and so older than it
    first.type_into("loss", 0, 1, "7")
    first.window._autosaver.save_draft()
    first.window._autosaver._save_timer.stop()
    first.window._autosaver.draft.lock.unlock()  # as a crash would
    second, user.answer = open_app(), Button.Open
    offer_drafts(second.window, second.window._restore)
    user.answer = Button.Cancel
    second.window._documents.save()
    assert (second.scenario.loss[0][1], "changed on disk" in user.read[-1], bd.load(path)) == (7, True, theirs)


def test_a_draft_locked_under_another_host_name_is_offered(open_app, user):
    (folder := settings_folder() / "unsaved").mkdir(parents=True)
    bd.save(draft := on_a_line(normal(0), normal(3)), folder / "a.bayesdec")
    (folder / "a.lock").write_text("4242\nbayesdec\nold-name.local\n")
    app, user.answer = open_app(), Button.Open
    offer_drafts(app.window, app.window._restore)
    assert ("“old-name.local”" in user.read[0], app.scenario) == (True, draft)
    assert app.window._autosaver.draft.lock.isLocked()


def test_a_damaged_file_opened_from_the_desktop_shows_its_message(command, user, qapp, monkeypatch, tmp_path):
    (path := tmp_path / "cut.bayesdec").write_text('{"format": ')
    monkeypatch.setattr(startup.application(), "platformName", lambda: "xcb")
    assert command(path)[0] == 2
    assert "not valid JSON at line 1" in user.read[0]


def test_an_identifier_that_repeats_is_the_case_until_that_role_is_taken_away(open_app, user):
    app, user.path = open_app(), INPUTS / "repeated-patients.csv"
    app.table_dialog("Import data")
    assert app.named("Role of patient_id").currentText() == "case"
    app.confirm_import()
    assert app.named("Rows of data").text().startswith("120 rows of 12 cases by “patient_id”")
    app.table_dialog("Refit, with")
    app.choose("Role of patient_id", "not used")
    app.confirm_import()
    assert app.named("Rows of data").text().startswith("120 rows: ")


def test_the_rule_says_what_a_missing_score_gets_and_its_point_stays_on_the_curve(open_app):
    app = open_app(bd.scores(INPUTS / "limit-gaps.csv", "y", "s", "ill"))
    app.settle()
    assert "missing ■ say well 25%" in " ".join(app.answer.split())
    (chart,) = charts(app.window._controller.analysis, Figure(("roc",))).values()
    curve, dot = (next(each for each in chart.marks if test(each)) for test in (is_roc, is_dot))
    assert np.hypot(curve.x - dot.at.x, curve.y - dot.at.y).min() < 1e-12


def is_roc(mark):
    return getattr(mark, "key", "") == "ROC"


def is_dot(mark):
    return type(mark).__name__ == "Dot"


def test_ratings_get_their_order_in_the_dialog_and_can_then_be_typed(open_app, user, tmp_path):
    app, user.path = open_app(), tmp_path / "lights.csv"
    user.path.write_text("y,light\n" + "ok,green\nok,amber\nbad,amber\nbad,red\n" * 3)
    dialog = app.table_dialog("Import data")
    assert not app.named("Order of ratings").isVisible()
    app.choose("What the columns hold", "a score or a marker: find cuts on it")
    app.choose("Role of light", "score")
    assert "give their order" in dialog.preview.item(1, 1).text()
    app.named("Order of ratings").setText("green, amber, red")
    app.named("Order of ratings").finish()
    app.wait_until(lambda: dialog.table is not None)
    assert dialog.preview.item(1, 1).text() == "the ratings are green = 1, amber = 2, red = 3"
    app.confirm_import()
    app.fill("Observed light", "Red")
    assert (app.scenario.observation, app.named("Observed light").text()) == ({"light": 3}, "red")
    app.fill("Observed light", "blue")
    assert "green, amber, red" in app.complaint
