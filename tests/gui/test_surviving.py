"""Kills, crashes and unexpected errors, in real processes."""

import subprocess
import sys
from dataclasses import replace

import msgspec
import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMainWindow, QMessageBox

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of
from bayesdec_gui.gui.app.recovery import offer_drafts
from bayesdec_gui.gui.state.background import Background
from bayesdec_gui.gui.widgets.preferences import settings_folder
from bayesdec_gui.util.deferred import Deferred
from problems import normal, on_a_line

PROGRAM = """
import os, sys
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QMessageBox, QTableView
import bayesdec_gui as bd
from bayesdec_gui.gui.app import startup

QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
application = startup.application()

def edit(window, text):
    model = window.findChild(QTableView, "loss").model()
    model.setData(model.index(0, 1), text)

def work():
    window = next(each for each in application.topLevelWidgets() if each.isVisible())
    {}

QTimer.singleShot(0, work)
startup.run(sys.argv[2])
"""


def run(tmp_path, work):
    bd.save(on_a_line(normal(0), normal(2)), path := tmp_path / "mine.bayesdec")
    words = [sys.executable, "-c", PROGRAM.format(work), settings_folder().parent, path]
    return subprocess.run(words, capture_output=True, text=True, timeout=100)


def offer(app):
    offer_drafts(app.window, app.window._restore)


def test_the_work_of_two_killed_windows_is_offered_back(open_app, user, tmp_path):
    run(
        tmp_path,
        "edit(window, '7'); edit(bd.show(), '8'); bd.show(); QTimer.singleShot(900, lambda: os.kill(os.getpid(), 9))",
    )
    app = open_app()
    offer(app)
    assert len(user.read) == 2
    user.answer = QMessageBox.StandardButton.Open
    offer(app)
    windows = [each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow) and each.isVisible()]
    found = {(each.scenario.loss[0][1], each._controller.path, each.isWindowModified()) for each in windows}
    assert found == {(7, tmp_path / "mine.bayesdec", True), (8, None, True)}
    offer(app)
    assert len(user.read) == 4  # those of running windows are not offered
    user.answer = QMessageBox.StandardButton.Discard
    for each in windows:
        each.close()
        each._controller.history.setClean()
        if each is not app.window:
            each.deleteLater()
    assert not list((settings_folder() / "unsaved").iterdir())


def test_an_unexpected_error_is_shown_and_logged_and_the_work_kept(tmp_path):
    look = "(print(window.findChild(QMessageBox).text(), flush=True), os._exit(0))"
    done = run(tmp_path, f"edit(window, '7'); QTimer.singleShot(50, lambda: {look}); 1 / 0")
    assert "ZeroDivisionError" in done.stdout
    assert "ZeroDivisionError" in (settings_folder() / "errors.log").read_text("utf-8")
    assert [bd.load(each).loss[0][1] for each in settings_folder().glob("unsaved/*.bayesdec")] == [7]


def test_a_folder_that_cannot_take_drafts_gets_a_warning_and_loses_nothing(open_app):
    settings_folder().mkdir(parents=True)
    (settings_folder() / "unsaved").touch()
    app = open_app()
    app.type_into("loss", 0, 1, "9")
    app.wait_until(lambda: "would not survive" in app.window._warning.text())
    assert app.scenario.loss[0][1] == 9


def test_a_numpy_number_inside_a_feature_is_saved(tmp_path):
    scenario = on_a_line(normal(0), normal(2))
    (feature,) = scenario.features
    moved = msgspec.structs.replace(feature.per_class[0], mean=np.float64(0.5))
    bd.save(replace(scenario, features=[msgspec.structs.replace(feature, per_class=(moved, moved))]), tmp_path / "s")
    assert bd.load(tmp_path / "s") == on_a_line(normal(0.5), normal(0.5))


def test_a_result_that_arrives_after_its_work_was_cancelled_is_still_announced(qtbot):
    background, later = Background(parent := QObject()), Deferred(lambda _: 1)
    background.schedule(later)
    with qtbot.waitSignal(background.progressed):
        later.get()  # as a cancelled worker would, between the request and the start
    assert background.is_idle
    parent.deleteLater()


def test_results_are_not_shared_between_scenarios_with_other_classes():
    def guessing(classes):
        even = {"priors": np.ones(len(classes)) / len(classes), "loss": 1 - np.eye(len(classes))}
        return bd.Scenario(classes=list(classes), actions=list(classes), features=[], **even)

    evaluator_of(before := Analysis(guessing("abcd"))).error_reject.get()
    after = Analysis(guessing("abc"), previous=before)
    assert after.model_cache is not before.model_cache
    assert evaluator_of(after).error_reject.get()


def test_a_draft_that_cannot_be_read_is_reported_and_kept(open_app, user):
    (settings_folder() / "unsaved").mkdir(parents=True)
    (draft := settings_folder() / "unsaved" / "cut.bayesdec").write_text('{"format": ')
    offer(open_app())
    assert "cannot be read" in user.read[0]
    assert draft.exists()
