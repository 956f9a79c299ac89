"""The three jobs with data, through the real window."""

import threading
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox, QProgressDialog

import bayesdec_gui as bd
from bayesdec_gui.display.charts.marks import Dot, Guide, IntervalBand, Scatter
from bayesdec_gui.editing.edits.structure import remove_class
from bayesdec_gui.files.examples import examples, resource
from driver import LEFT
from problems import binormal

pytestmark = pytest.mark.filterwarnings("error")  # an error while painting becomes a warning
LABELS, SCORES = binormal(600)


@pytest.fixture
def scores_file(tmp_path):
    pl.DataFrame({"is_fraud": LABELS, "score": SCORES}).write_csv(tmp_path / "scores.csv")
    return tmp_path / "scores.csv"


def test_from_scores_to_cuts_at_the_real_priors(open_app, user, scores_file):
    app, user.path = open_app(), scores_file
    app.table_dialog("Import data")
    assert (app.named("Role of score").currentText(), app.named("Positive class").currentText()) == ("score", "1")
    app.confirm_import()
    app.choose("Calibration of the scores", "as they are")
    app.type_into("priors", 1, 0, "0.5%")
    app.paste("loss", 0, 0, "\tapprove\treview\tblock\n0\t0\t2\t10\n1\t500\t2\t0")
    assert "≤ 0.4442" in app.answer
    assert "> 0.99875" in app.answer
    app.workspace("Evaluate")
    usual = 0.995 * 10 * np.mean(SCORES[LABELS == 0] > 0.5) + 0.005 * 500 * np.mean(SCORES[LABELS == 1] <= 0.5)
    assert f"The usual cut, score > 0.5: approve or block\n{usual:.3g}" in app.unfolded("Accuracy")


def test_a_grey_zone_has_intervals_and_a_tried_threshold_moves_everywhere(open_app):
    app = open_app("marker")
    app.settle()
    assert len(app.marks(0, IntervalBand)) == 2
    assert "On new cases" in app.answer
    app.workspace("Evaluate")
    assert "at a prevalence of 8%" in app.unfolded("Accuracy")
    app.mouse(QEvent.Type.MouseButtonDblClick, app.pixel(0, 0.4, 0.99), LEFT, LEFT)
    at = app.scenario.trial_threshold
    controls = pl.read_csv(resource("examples/simulated-case-control.csv")).filter(status="control")["marker"]
    yours = []
    for plot in ("ROC", "Decision curve"):
        app.choose("Plot of Accuracy", plot)
        app.settle()
        yours.append(next(dot for dot in app.marks(0, Dot) if dot.role == "observation"))
    assert yours[0].at.x == pytest.approx((controls > at).mean()) == pytest.approx(0.4, abs=0.04)
    assert yours[1].label == f"x̂ = {at:g}"
    app.workspace("Decide")
    assert at in [guide.at for guide in app.marks(0, Guide)]


def test_fit_see_refit_and_classify(open_app, user, tmp_path):
    app, user.path = open_app(), resource("examples/simulated-birds.csv")
    app.table_dialog("Import data")
    app.confirm_import()
    assert {cloud.colour_id: len(cloud.x) for cloud in app.marks(0, Scatter)} == {0: 70, 1: 120, 2: 110}
    app.type_into("loss", 0, 1, "4")
    app.table_dialog("Refit, with")
    app.choose("Model", "Gaussians of one shape (LDA)")
    app.confirm_import()
    assert len({each.covariance for each in app.scenario.features[0].per_class}) == 1
    assert (app.scenario.loss[0][1], app.undo_steps) == (4, 2)
    QApplication.clipboard().setText("length\tdepth\n38\t19\n\t13\n")
    app.table_dialog("Decide cases from the clipboard")
    user.path = tmp_path / "out.csv"
    app.press("Save every row…")
    assert pl.read_csv(user.path)["action"].to_list() == ["say marsh", "say shore"]


def test_pasted_rows_are_saved_with_the_scenario(open_app, user, tmp_path):
    app, user.path = open_app(), tmp_path / "s.bayesdec"
    QApplication.clipboard().setText("status\tmarker\nill\t7,5\nwell\t1\nill\t6\nwell\t2\n")
    app.table_dialog("Import from the clipboard")
    app.confirm_import()
    app.menu("Save")
    assert bd.evaluate(bd.load(user.path)).to_dict()["data"]["counts"] == {"well": 2, "ill": 2}


def test_a_bad_cell_keeps_the_dialog_open_and_the_scenario_whole(open_app, user, scores_file):
    scores_file.write_text(scores_file.read_text("utf-8") + "1,high\n")
    app, user.path = open_app(), scores_file
    before, dialog = app.scenario, app.table_dialog("Import data")
    app.press("Import")
    assert (dialog.isVisible(), app.scenario) == (True, before)
    assert "Row 602, column “score”" in dialog.problem.text()


def test_an_import_can_be_cancelled_while_the_window_lives(open_app, user, scores_file, monkeypatch):
    stopped = threading.Event()

    def endless(*arguments, **_):
        try:
            while not stopped.wait(0.01):
                arguments[-1](0.5)
        finally:
            stopped.set()

    app, user.path = open_app(), scores_file
    monkeypatch.setattr("bayesdec_gui.gui.panels.dialogs.importing.score_table", endless)
    before, dialog = app.scenario, app.table_dialog("Import data")
    clicker = QTimer(dialog, interval=20)
    clicker.timeout.connect(
        lambda: [each.canceled.emit() for each in dialog.findChildren(QProgressDialog) if each.isVisible()]
    )
    clicker.start()
    app.press("Import")
    assert (stopped.wait(5), app.scenario, dialog.isVisible()) == (True, before, True)


def test_without_its_data_a_scenario_decides_and_offers_to_find_them(open_app, user, scores_file, tmp_path):
    scenario = replace(bd.scores(scores_file, "is_fraud", "score", 1), observation={"score": 0.9})
    bd.save(scenario, path := tmp_path / "s.bayesdec")
    user.path = scores_file.rename(tmp_path / "moved.csv")
    app = open_app(path)
    app.workspace("Evaluate")
    assert ("say is_fraud = 1" in app.answer, "no such file" in app.named("Rows of data").text()) == (True, True)
    app.press("Find the file…")
    app.settle()
    assert app.named("Rows of data").text().startswith("600 rows")
    assert (len(app.plots.panes), app.scenario.features) == (1, scenario.features)


def test_covariates_are_a_role_that_a_second_import_keeps(open_app, user, tmp_path):
    app, user.path, rows = open_app(), tmp_path / "d.csv", np.arange(len(LABELS))
    shop = np.where(LABELS == 1, 1, rows % 2) + 1  # nearly no fraud is in shop 1
    pl.DataFrame({"is_fraud": LABELS, "score": SCORES, "shop": shop, "amount": rows % 97}).write_csv(user.path)
    app.table_dialog("Import data")
    app.choose("Role of shop", "coded covariate")
    app.choose("Role of amount", "covariate")
    scenario = app.confirm_import()
    factors = dict(zip(app.headers("likelihood", Qt.Orientation.Vertical), app.cells("likelihood"), strict=True))
    assert float(factors["shop = 1"][0]) < 0.3 < 1 < float(factors["shop = 2"][0])
    app.table_dialog("Refit")
    assert app.confirm_import().features == scenario.features


def test_the_roles_outlast_a_change_in_how_the_file_is_read(open_app, user, tmp_path):
    app, user.path = open_app(), tmp_path / "d.csv"
    user.path.write_text(
        "status;age;weight;level\nill;50;70;7,5\nwell;61;81;<0,1\nill;44;64;6\nwell;39;90;2\nwell;30;77;n/a\n"
    )
    dialog = app.table_dialog("Import data")
    app.choose("What the columns hold", "a score or a marker: find cuts on it")
    app.choose("Role of level", "score")
    app.choose("Positive class", "ill")
    app.named("Missing values").setText("<0,1")
    app.named("Missing values").finish()
    app.wait_until(lambda: dialog.table is not None)
    app.confirm_import()
    assert (app.scenario.features[0].names, app.window._controller.analysis.data.dataset.counts.tolist()) == (
        ("level",),
        [3, 2],
    )
    assert app.scenario.features[0].coverage.missing == (2, 0)
    user.answer = QMessageBox.StandardButton.Discard
    app.new("A textbook problem")
    assert not app.window.isWindowModified()


def test_removing_a_class_leaves_its_rows_out_also_after_saving(open_app, user, tmp_path):
    app, user.path = open_app("birds"), tmp_path / "s.bayesdec"
    app.settle()
    app.click_cell("priors", 1, 0)
    app.press("Remove class “marsh”")
    assert "120 with the label “marsh”" in app.named("Rows of data").text()
    app.menu("Save")
    found = bd.evaluate(bd.load(user.path)).to_dict()
    assert found["data"] == {"rows": 180, "left_out": 120, "counts": {"cliff": 70, "shore": 110}}
    assert "cross_validated" in found["evaluation"]


def test_nothing_is_written_over_the_data(open_app, user, scores_file, command):
    before, scenario = scores_file.read_bytes(), bd.scores(scores_file, "is_fraud", "score", 1)
    bd.save(scenario, saved := scores_file.with_suffix(".bayesdec"))
    app, user.path = open_app(saved), scores_file
    app.menu("Results")
    assert "it is an input" in user.read[0]
    assert app.window._documents._suggested_path("csv").name == "scores results.csv"
    (new := scores_file.with_name("new.csv")).write_text("score\n0.5\n")
    assert [command(*words, "-o", scores_file)[0] for words in (("export", saved), ("decide", saved, new))] == [2, 2]
    assert scores_file.read_bytes() == before


def test_a_refit_keeps_a_class_removed_and_the_priors(open_app):
    app = open_app("birds")
    app.settle()
    app.window._controller.apply("Edit", mine := replace(remove_class(app.scenario, 1), priors=[0.9, 0.1]))
    app.table_dialog("Refit, with")
    app.confirm_import()
    assert app.undo_steps == 2
    assert dict(zip(app.scenario.classes, app.scenario.priors, strict=True)) == dict(
        zip(mine.classes, [0.9, 0.1], strict=True)
    )
    assert app.scenario.data.ignored == mine.data.ignored


def test_another_file_of_the_same_name_is_not_training_data(open_app, user, scores_file):
    app, user.path = open_app(bd.scores(scores_file, "is_fraud", "score", 1)), scores_file.parent / "test/scores.csv"
    user.path.parent.mkdir()
    pl.DataFrame({"is_fraud": LABELS, "score": SCORES**2}).write_csv(user.path)
    app.press("Find the file…")
    assert bd.evaluate(app.scenario).to_dict()["evaluation"]["basis"] == "other data"
    user.path = scores_file
    app.press("Find the file…")
    assert bd.evaluate(app.scenario).to_dict()["evaluation"]["basis"] == "training data"


def test_a_cut_that_was_counted_on_data_is_not_called_the_least(open_app):
    app = open_app(replace(examples()["marker"], trial_threshold=22.5))
    app.settle()
    assert "By loss" in app.answer
    assert "Least" not in app.answer
    assert {"likeliest class", "least error"} & {guide.label for guide in app.marks(0, Guide)} == {"likeliest class"}
    assert "least_risk" not in bd.evaluate(app.scenario).to_dict()["trial"]
