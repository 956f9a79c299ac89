"""A closed window is freed, and stays readable for a caller who keeps it."""

import threading
import weakref

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QMessageBox

import bayesdec_gui as bd
from bayesdec_gui.gui.app.main_window import MainWindow
from bayesdec_gui.gui.app.tabs import PAGES
from bayesdec_gui.util.deferred import Deferred
from driver import Driver


def references_to_parts(window):
    controller = window._controller
    return [weakref.ref(each) for each in (controller, controller.analysis, controller.background, window._tabs)]


def from_the_menu(app):
    app.menu("New window")
    return next(each for each in MainWindow._open_windows if each is not app.window)


@pytest.mark.parametrize("open_another", [from_the_menu, lambda _: bd.show()], ids=["menu", "show"])
def test_a_closed_window_leaves_nothing_behind(open_app, user, open_another):
    app, user.answer = open_app(), QMessageBox.StandardButton.Discard
    app.settle()
    widgets, threads = len(QApplication.allWidgets()), set(threading.enumerate())
    other = Driver(open_another(app))
    for title in PAGES:
        other.workspace(title)
    for item in ("Present", "Present", "Manual", "Title and notes"):
        other.menu(item)
    other.table("loss").model().paste("7", [(0, 1)])
    references = [weakref.ref(other.window), *references_to_parts(other.window)]
    other.menu("Close window")
    del other
    app.wait_until(lambda: set(threading.enumerate()) <= threads)
    assert [each() for each in references] == [None] * len(references)
    assert len(QApplication.allWidgets()) == widgets


def test_closing_stops_the_work_under_way(open_app):
    app, workers = open_app(), []

    def endless(progress):
        workers.append(threading.current_thread())
        while True:
            progress(0)

    app.settle()
    app.window._controller.background.schedule(Deferred(endless))
    app.wait_until(lambda: workers)
    app.window.close()
    app.wait_until(lambda: not workers[0].is_alive())
    assert workers[0] not in threading.enumerate()


def test_a_caller_who_keeps_a_closed_window_keeps_only_its_scenario(open_app, user):
    app, user.answer = open_app(), QMessageBox.StandardButton.Discard
    app.type_into("loss", 0, 1, "9")
    references = references_to_parts(app.window)
    del app.plots
    app.shortcut(Qt.Key.Key_W)
    app.wait_until(lambda: not any(each() for each in references))
    QGuiApplication.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert (app.window.scenario.loss[0][1], app.window.isVisible(), app.window.close()) == (9, False, True)


def test_a_closed_window_can_be_shown_again(open_app, user, qtbot):
    app, user.answer = open_app(), QMessageBox.StandardButton.Discard
    app.type_into("loss", 0, 1, "9")
    app.window.close()
    QApplication.processEvents()
    with qtbot.waitActive(app.window):
        app.window.show()
        app.window.activateWindow()
    assert app.window.isWindowModified()
    app.type_into("loss", 1, 0, "8")
    assert app.scenario.loss == ((0, 9), (8, 0))


def test_a_script_with_no_event_loop_frees_each_window_as_it_opens_the_next(open_app):
    first = open_app().window
    references = references_to_parts(first)
    first.close()
    bd.show()
    assert not any(each() for each in references)
