"""The window asks for the sheet of a second table, and for the class that each of its labels means."""

from pathlib import Path

import pandas as pd
import pytest

import bayesdec_gui as bd
from bayesdec_gui.gui.panels.dialogs.labelled_cases import LabelledCasesDialog

INPUTS = Path(__file__).parents[1] / "inputs"


def fitted(path=INPUTS / "stop-train.csv"):
    return bd.scores(path, "y", "s", "high", calibration="isotonic")


def dialog_of(app):
    dialog = app.window.findChildren(LabelledCasesDialog)[-1]
    app.wait_until(lambda: dialog.table is not None or dialog.problem.text())
    return dialog


@pytest.fixture
def book(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "study.xlsx") as writer:
        pd.read_csv(INPUTS / "stop-train.csv").to_excel(writer, sheet_name="train", index=False)
        pd.DataFrame({"about": ["a study"]}).to_excel(writer, sheet_name="notes", index=False)
        pd.DataFrame({"s": [2, 6, 7, 8], "event": [1, 1, 2, 2]}).to_excel(writer, sheet_name="test", index=False)
    return path


def test_a_suggested_match_is_used_only_once_it_is_confirmed(open_app, user):
    app, user.path = open_app(fitted()), INPUTS / "stop-test.csv"
    app.workspace("Evaluate")
    app.press("+ Validate…")
    dialog_of(app)
    assert [app.named(f"Class of {each}").currentText() for each in ("low.", "high.")] == ["low", "high"]
    assert not app.scenario.sections
    app.press("Use these cases")
    assert "loss was 0.25 a case" in app.section()


def test_another_sheet_is_offered_and_codes_that_could_go_either_way_are_asked_for(open_app, user, book):
    app, user.path = open_app(fitted(book)), book
    app.workspace("Evaluate")
    app.press("+ Validate…")
    dialog = dialog_of(app)
    assert [app.named(each).currentText() for each in ("Sheet", "Column of true classes")] == ["test", "event"]
    app.press("Use these cases")
    assert dialog.problem.text() == "Choose the class that “1” means."
    app.choose("Class of 1", "low")
    app.choose("Class of 2", "high")
    app.press("Use these cases")
    assert "loss was 0.25 a case" in app.section()
    assert app.scenario.sections[0].title == "Validation on study.xlsx (test)"


def test_a_file_with_other_labels_can_become_the_data_and_the_rule_stays(open_app, user, tmp_path):
    app, user.path = open_app(fitted()), INPUTS / "stop-test.csv"
    for basis, risk in (("other data", 0.25), ("training data", 0)):
        app.press("Find the file…")
        if basis == "other data":  # the training file's own labels need no question
            dialog_of(app)
            app.press("Use these cases")
        app.settle()
        bd.save(app.scenario, path := tmp_path / "s.bayesdec")
        found = bd.evaluate(bd.load(path)).to_dict()["evaluation"]
        assert (found["basis"], found["risk"]) == (basis, risk)
        user.path = INPUTS / "stop-train.csv"


def test_the_report_says_how_the_labels_were_read(tmp_path):
    bd.report(
        fitted(), path := tmp_path / "r.html", on=INPUTS / "stop-test.csv", labels={"low.": "low", "high.": "high"}
    )
    assert "“low.” as “low” and “high.” as “high”" in path.read_text("utf-8")
