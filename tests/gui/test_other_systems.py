"""What Windows and macOS do otherwise: held files, the shared log, the Mac's keys, and launches from the desktop."""

import logging
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtGui import QAction, QFileOpenEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QTextBrowser,
    QWidget,
)
from shiboken6 import delete

import bayesdec_gui as bd
from bayesdec_gui.files.examples import example_file
from bayesdec_gui.gui.app import error_log, manual, requested_files
from bayesdec_gui.gui.app.main_window import MainWindow
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.panels.dialogs.prompts import start_folder
from holding import held


@pytest.fixture
def files(tmp_path):
    names = ("cancer-screening", "vehicle", "minimum-error")
    return [Path(shutil.copy(example_file(name), tmp_path / f"{name} é.bayesdec")) for name in names]


def test_work_stays_unsaved_in_its_window_while_its_file_is_held(open_app, user, files, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    app, before = open_app(files[0]), files[0].read_bytes()
    app.type_into("loss", 0, 1, "77")
    user.answer = QMessageBox.StandardButton.Save
    with held(files[0]):
        assert not app.window.close()
    assert "open in another program" in user.read[-1]
    assert app.window.isWindowModified()
    assert files[0].read_bytes() == before
    assert app.window.close()
    assert bd.load(files[0]).loss[0][1] == 77


def write_log(path, lines):
    log = error_log.ErrorLog(path)
    for line in lines:
        log.handle(logging.makeLogRecord({"msg": line}))
    log.close()


def logged(*paths):
    return [line.split()[-1] for path in paths for line in path.read_text("utf-8").splitlines()]


def test_the_log_rotates_while_others_write_to_it_and_keep_it_open(tmp_path):
    path, older = tmp_path / "errors.log", tmp_path / "errors.log.1"
    path.write_text("x" * 999_500 + " first\n")
    lines = [[f"−{writer}{i}" for i in range(20)] for writer in "ab"]
    with path.open("a", encoding="utf-8") as crashes:
        with ThreadPoolExecutor() as pool:
            list(pool.map(write_log, [path, path], lines))
        crashes.write("crash\n")
    assert sorted(logged(older, path)) == sorted(["first", *lines[0], *lines[1], "crash"])
    assert path.stat().st_size < 2000
    assert logged(path)[-1] == "crash"


def test_a_log_that_cannot_be_copied_grows(tmp_path):
    (path := tmp_path / "errors.log").write_text("x" * 1_000_000 + " first\n")
    (tmp_path / "errors.log.1").mkdir()
    write_log(path, ["second"])
    assert logged(path) == ["first", "second"]


def test_the_keys_menus_and_manual_suit_a_mac(open_app, monkeypatch):
    app = open_app()
    app.type_into("loss", 0, 1, "75")
    app.click_cell("loss", 0, 1)
    for key in (Qt.Key.Key_F2, Qt.Key.Key_End, Qt.Key.Key_Backspace):
        QTest.keyClick(QApplication.focusWidget(), key)
    assert isinstance(QApplication.focusWidget(), QLineEdit)
    app.keys("\n")
    assert app.scenario.loss[0][1] == 7
    app.click_cell("loss", 0, 1)
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Backspace)
    assert app.scenario.loss[0][1] == 0

    roles = {text: each.menuRole() for text, each in app.window._actions._by_text.items()}
    moved = {text: role for text, role in roles.items() if role != QAction.MenuRole.NoRole}
    assert moved == {"&Quit": QAction.MenuRole.QuitRole, "&About BayesDec": QAction.MenuRole.AboutRole}

    monkeypatch.setattr(manual, "sys", SimpleNamespace(platform="darwin"))
    pages = manual.Manual(app.window)
    for page, right, wrong in (("window.md", "Cmd+C", "Ctrl+"), ("commands.md", "Ctrl+C", "Cmd+")):
        pages.show_page(page)
        text = pages.findChild(QTextBrowser).toPlainText()
        assert (right in text, wrong in text) == (True, False)


@pytest.fixture
def documents(tmp_path, monkeypatch):
    (folder := tmp_path / "Documents").mkdir()
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(folder))
    return folder


def test_dialogs_start_in_documents_after_a_launch_from_the_finder(open_app, documents, monkeypatch):
    monkeypatch.chdir(documents.anchor)
    app, starts = open_app(), []
    for name in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda _, __, start, ___: starts.append(Path(start)) or ("", ""))
    for entry in ("Open…", "Import data…", "Save as…"):
        app.menu(entry)
    assert [starts[0], starts[1], starts[2].parent] == [documents] * 3


def test_dialogs_start_in_the_current_folder_unless_it_is_the_programs_or_the_systems(documents, tmp_path, monkeypatch):
    monkeypatch.setenv("SYSTEMROOT", str(tmp_path / "Windows"))
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "BayesDec" / "bayesdec-window.exe"))
    for name, expected in (("work", tmp_path / "work"), ("BayesDec", documents), ("Windows/System32", documents)):
        (tmp_path / name).mkdir(parents=True)
        monkeypatch.chdir(tmp_path / name)
        assert start_folder() == expected
    documents.rmdir()
    assert start_folder() == Path.home()


@pytest.fixture
def listen(open_app, qapp, monkeypatch):
    """Starts to open the files that the system asks for, as the program does once it has a window."""
    monkeypatch.setattr(requested_files, "_LAUNCH_MILLISECONDS", 10**6)
    yield lambda unasked=None: requested_files.FileOpener(qapp, unasked)
    delete(qapp.findChild(requested_files.FileOpener))
    qapp.requested_files.clear()


def double_click(*paths):
    for path in paths:
        QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(os.fspath(path)))
    QTest.qWait(1)


def open_files():
    return sorted(each._controller.path for each in MainWindow._open_windows if each.isVisible())


def test_a_double_click_that_launches_the_program_replaces_the_last_file(open_app, listen, files):
    app = open_app(files[0])
    double_click(__file__, files[1])  # before anything listens
    listen(app.window)
    double_click(files[2], files[1])
    assert open_files() == sorted(files[1:])
    assert (app.window._controller.path, app.scenario) == (files[1], bd.load(files[1]))


@pytest.mark.parametrize("state", ["edited", "typing", "in a dialog", "long open"])
def test_a_double_click_disturbs_no_window_in_use(open_app, listen, user, files, state, monkeypatch):
    app = open_app(files[0])
    if state == "long open":
        monkeypatch.setattr(requested_files, "_LAUNCH_MILLISECONDS", 0)
    elif state == "in a dialog":
        app.menu("Title and notes")
    else:
        app.click_cell("loss", 0, 1)
        app.keys("77\n" if state == "edited" else "77")
    listen(app.window)
    double_click(files[1], files[0])
    assert (open_files(), user.read) == (sorted(files[:2]), ())
    assert (app.scenario.loss[0][1] == 77) == (state in ("edited", "typing"))
    dialogs = [each for each in app.window.findChildren(QDialog) if each.isVisible()]
    assert len(dialogs) == (state == "in a dialog")
    for each in dialogs:
        each.reject()


def test_a_double_click_waits_for_an_open_question_and_a_bad_file_is_explained(open_app, listen, user, files):
    app = open_app(files[0])
    files[1].write_text("{")
    listen()
    question = QDialog(app.window, modal=True)
    question.show()
    double_click(files[1], files[2])
    assert (open_files(), user.read) == ([files[0]], ())
    question.reject()
    app.wait_until(lambda: open_files() == sorted([files[0], files[2]]))
    assert [files[1].name in each for each in user.read] == [True]


@pytest.mark.parametrize("layout", list(QDialogButtonBox.ButtonLayout)[:4], ids=lambda each: each.name)
def test_a_dialog_opens_on_its_form_and_enter_accepts_whatever_the_order_of_its_buttons(qtbot, layout):
    qtbot.addWidget(window := QWidget())
    window.setStyleSheet(f"QDialogButtonBox {{ button-layout: {layout.value} }}")
    dialog = FormDialog("Form", window)
    dialog.submit = lambda: True
    dialog.form.addRow(field := QLineEdit())
    dialog.buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)
    dialog.open()
    assert dialog.focusWidget() is field
    with qtbot.waitSignal(dialog.accepted):
        QTest.keyClick(field, Qt.Key.Key_Return)
