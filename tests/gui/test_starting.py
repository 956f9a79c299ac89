"""File ▸ New, the toolbar's icons, and what a later start reopens."""

import shutil
from itertools import chain

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox, QToolBar, QToolButton

import bayesdec_gui as bd
from bayesdec_gui.editing.edits.structure import blank
from bayesdec_gui.files.examples import example_file, examples
from bayesdec_gui.files.gallery import GALLERY, PICTURE_SIZE
from bayesdec_gui.gui.app import startup
from bayesdec_gui.gui.app.main_window import MainWindow
from bayesdec_gui.gui.panels.dialogs.new import NewDialog
from bayesdec_gui.gui.widgets.preferences import settings
from bayesdec_gui.gui.widgets.theme import DARK, LIGHT
from driver import Driver

CANCER = bd.load(example_file("cancer-screening"))


@pytest.fixture
def start(open_app, monkeypatch):
    """Starts as the program does when it is given no file."""
    monkeypatch.setattr(MainWindow, "_leaves_bookmarks", True)
    return lambda: Driver(startup.reopen_window())


@pytest.fixture
def mine(tmp_path):
    return shutil.copy(example_file("vehicle"), tmp_path / "mine, née 2.bayesdec")


def place(app):
    return app.window._controller.path, app.window._tabs.title


def test_every_example_is_in_the_gallery_with_a_sharp_picture_for_each_theme():
    listed = list(chain(*GALLERY.values()))
    assert sorted(each.name for each in listed) == sorted(examples())
    pictures = {each.picture(is_dark): is_dark for each in listed for is_dark in (False, True)}
    assert set(pictures) == set(listed[0].picture(False).parent.iterdir())
    for path, is_dark in pictures.items():
        image = QImage(str(path))
        assert image.size() == QSize(*PICTURE_SIZE) * 3
        mean = image.scaled(1, 1, mode=Qt.TransformationMode.SmoothTransformation).pixelColor(0, 0)
        assert (mean.lightnessF() < 0.5) == is_dark


def test_an_example_is_chosen_with_the_arrows_and_enter(open_app):
    app = open_app()
    app.shortcut(Qt.Key.Key_N)
    app.wait_until(lambda: isinstance(QApplication.activeWindow(), NewDialog))
    visited = [QApplication.focusWidget().accessibleName()]
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Left, Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Right):
        QTest.keyClick(QApplication.focusWidget(), key)
        visited.append(QApplication.focusWidget().accessibleName())
    assert visited[:3] == ["A textbook problem", "A published test", "A textbook problem"]
    assert visited[3:] == ["Cancer screening", "Is the vehicle a car?", "Credit risk"]
    assert app.scenario == CANCER
    app.keys("\n")
    assert (app.scenario, app.window._controller.path) == (bd.load(example_file("credit")), None)


def test_each_tool_has_an_icon_in_the_colours_of_the_theme(open_app):
    app = open_app()
    tools = [each for each in app.window.findChild(QToolBar).findChildren(QToolButton) if each.text()]
    assert len(tools) == 7
    for name, theme in (("Dark", DARK), ("Light", LIGHT)):
        app.menu(name)
        for tool in tools:
            for mode, colour in ((QIcon.Mode.Normal, theme.text), (QIcon.Mode.Disabled, theme.faint)):
                image = tool.icon().pixmap(tool.iconSize(), mode).toImage()
                dots = (image.pixelColor(x, y) for x in range(image.width()) for y in range(image.height()))
                assert {each.name() for each in dots if each.alpha() == 255} == {colour}


def test_a_later_start_reopens_the_last_file_where_it_was_left(start, mine):
    app = start()
    assert (app.scenario, place(app)) == (CANCER, (None, "Decide"))
    app.window._documents.open(mine)
    app.workspace("Evaluate")
    app.new("A textbook problem")  # which has no file to go back to
    app.workspace("Decide")
    assert app.scenario == blank()
    app.window.close()
    app = start()
    assert (app.scenario, place(app)) == (bd.load(mine), (mine, "Evaluate"))
    assert not app.window.isWindowModified()
    assert start().scenario == CANCER  # that window has not closed, as after a crash


def test_an_example_reopens_as_it_ships_and_with_no_file(start, user):
    app, user.answer = start(), QMessageBox.StandardButton.Discard
    app.window._documents.start_example("vehicle")
    app.window._controller.apply("Edit", CANCER)
    app.window.close()
    app = start()
    assert (app.scenario, place(app)) == (bd.load(example_file("vehicle")), (None, "Decide"))


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_text("{")])
def test_a_file_that_cannot_be_reopened_costs_one_quiet_line(start, open_app, user, mine, spoil):
    open_app(mine).window.close()
    spoil(mine)
    app = start()
    assert (app.scenario, place(app), user.read) == (CANCER, (None, "Decide"), ())
    assert app.window.statusBar().currentMessage() == f"Could not reopen {mine}"
    app.window.statusBar().clearMessage()
    assert not app.window.statusBar().isVisible()


def test_the_window_in_which_quit_was_chosen_is_the_one_reopened(start, open_app, mine):
    app = open_app(mine)
    start()
    app.menu("Quit")
    assert place(start()) == (mine, "Decide")


def test_a_script_neither_uses_the_bookmark_nor_changes_it(open_app, mine):
    settings().setValue("bookmark/example", "coin")
    window = bd.show()
    assert window.scenario == CANCER
    window._documents.open(mine)
    window.close()
    assert (settings().value("bookmark/example"), settings().value("bookmark/file")) == ("coin", None)
