import json
import os
from dataclasses import replace

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox

import bayesdec_gui as bd
from bayesdec_gui.gui.app.documents import recent_files
from bayesdec_gui.gui.widgets import theme
from driver import LEFT, PLAIN
from problems import normal, on_a_line

Button = QMessageBox.StandardButton
SIMPLE = on_a_line(normal(0), normal(2))


def test_save_takes_a_half_typed_cell_adds_the_ending_and_is_remembered(open_app, user, tmp_path):
    app, user.path = open_app(), tmp_path / "my v1.2"
    app.click_cell("loss", 0, 1)
    app.keys("9")
    app.menu("Save")
    saved = tmp_path / "my v1.2.bayesdec"
    assert bd.load(saved).loss[0][1] == 9
    assert (app.window.isWindowModified(), recent_files()) == (False, [saved])
    assert app.window.windowTitle().startswith("my v1.2")


@pytest.mark.parametrize(
    ("answer", "closed", "loss"),
    [(Button.Cancel, False, 1), (Button.Discard, True, 1), (Button.Save, True, 9)],
)
def test_closing_asks_about_unsaved_changes(open_app, user, tmp_path, answer, closed, loss):
    bd.save(SIMPLE, path := tmp_path / "s.bayesdec")
    app, user.answer = open_app(path), answer
    app.type_into("loss", 0, 1, "9")
    assert (app.window.close(), bd.load(path).loss[0][1]) == (closed, loss)


def test_a_failed_save_keeps_the_window_and_the_work(open_app, user, tmp_path):
    app, user.answer, user.path = open_app(), Button.Save, tmp_path / "gone" / "s.bayesdec"
    app.type_into("loss", 0, 1, "9")
    assert not app.window.close()
    assert "Cannot write" in user.read[-1]
    assert (app.window.isWindowModified(), app.scenario.loss[0][1]) == (True, 9)


def test_a_bad_file_is_explained_and_loses_nothing(open_app, user, tmp_path):
    app, user.path = open_app(), tmp_path / "bad.bayesdec"
    user.path.write_text("{")
    app.type_into("loss", 0, 1, "9")
    app.menu("Open…")
    assert [("line 1" in text) for text in user.read] == [True]
    assert app.undo_steps == 1


def test_a_dropped_file_opens_and_new_starts_afresh(open_app, tmp_path):
    bd.save(SIMPLE, path := tmp_path / "s.bayesdec")
    app, data = open_app(), QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    app.window.dropEvent(QDropEvent(QPointF(600, 300), Qt.DropAction.CopyAction, data, LEFT, PLAIN))
    QApplication.processEvents()
    assert (app.scenario, recent_files()) == (SIMPLE, [path])
    app.new("A textbook problem")
    assert app.window.windowTitle().startswith("Untitled")


def test_an_export_does_not_depend_on_the_window(open_app, user, command, tmp_path):
    bd.save(SIMPLE, path := tmp_path / "s.bayesdec")
    app, user.path = open_app(path), tmp_path / "window.png"
    app.window.resize(950, 500)
    theme.apply_theme(app.window, theme.DARK)
    app.menu("Figure")
    app.window.findChild(QDialog).accept()
    command("export", path, "-o", tmp_path / "command.png")
    assert user.path.read_bytes() == (tmp_path / "command.png").read_bytes()


def test_results_and_the_clipboard(open_app, user, tmp_path):
    app, user.path = open_app(SIMPLE), tmp_path / "results.json"
    app.menu("Results")
    assert json.loads(user.path.read_text("utf-8"))["thresholds"][0]["at"] == 1
    app.menu("Copy figure")
    assert QApplication.clipboard().image().width() == round(160 / 25.4 * 300)


@pytest.mark.parametrize(("answer", "loss"), [(Button.Cancel, 4), (Button.Yes, 9)])
def test_save_asks_before_undoing_a_change_on_disk(open_app, user, tmp_path, answer, loss):
    bd.save(SIMPLE, path := tmp_path / "s.bayesdec")
    app, user.answer = open_app(path), answer
    bd.save(replace(SIMPLE, loss=[[0, 4], [1, 0]]), path)
    os.utime(path, (0, 0))
    app.type_into("loss", 0, 1, "9")
    app.menu("Save")
    assert (bd.load(path).loss[0][1], len(user.read)) == (loss, 1)
