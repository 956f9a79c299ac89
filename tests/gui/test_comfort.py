"""The keyboard, names for screen readers, themes, large text, the layout and the manual."""

import re

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QTextCursor, QTextTable
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QMessageBox,
    QProgressDialog,
    QScrollArea,
    QScrollBar,
    QTabBar,
    QWidget,
)

from bayesdec_gui.files.examples import examples, manual_folder
from bayesdec_gui.files.glossary import explanations
from bayesdec_gui.gui.app.manual import Manual, _slug
from bayesdec_gui.gui.app.tabs import PAGES
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.widgets import theme

CONTROLS = (QAbstractButton, QAbstractScrollArea, QAbstractSlider, QComboBox, QLineEdit, QTabBar)


def controls(window):
    found = [each for each in window.centralWidget().findChildren(QWidget) if each.isVisible() and each.isEnabled()]
    parts = (QScrollBar, QScrollArea, QHeaderView)
    return [
        each
        for each in found
        if isinstance(each, CONTROLS)
        and not isinstance(each, parts)
        and not isinstance(each.parent(), (QAbstractScrollArea, QTabBar))
    ]


@pytest.mark.parametrize("name", ["credit", "five-patients"])
def test_tab_reaches_every_control_from_left_to_right_and_each_has_a_name(open_app, name):
    app = open_app(name)
    for title in PAGES:
        app.workspace(title)
        app.table("priors").setFocus()
        reached = {}
        for _ in range(120):
            reached[QApplication.focusWidget()] = None
            QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        assert [each.accessibleName() or each for each in controls(app.window) if each not in reached] == []
        assert all(each.accessibleName() or each.text() for each in controls(app.window))
        order = list(reached)
        assert (
            order.index(app.table("loss"))
            < order.index(app.named("Workspaces"))
            < order.index(app.named("The rule and its performance"))
        )


def test_the_keyboard_zooms(open_app):
    app = open_app()
    low, high = app.plots.panes[0].frame.x_range
    app.plots.setFocus()
    app.keys("+")
    assert app.plots.panes[0].frame.x_range == pytest.approx((low + 0.15 * (high - low), high - 0.15 * (high - low)))


def test_large_text_fits_the_screen_and_plots_still_drag(open_app):
    app = open_app("five-patients")
    before = app.table("loss").rowHeight(0)
    app.menu("Large text")
    try:
        for title in reversed(PAGES):
            app.workspace(title)
            assert app.window.minimumSizeHint().width() <= 1366
        assert app.table("loss").rowHeight(0) > 1.15 * before
        app.drag(1, (5.8, 0.3), (4.5, 0.3))
        assert app.scenario.observation["marker"] == pytest.approx(4.5, abs=0.05)
    finally:
        app.menu("Large text")


def test_the_theme_and_the_layout_are_remembered_and_the_layout_resets(open_app):
    first = open_app()
    usual = first.window.centralWidget().sizes()
    first.menu("Dark")
    first.window.centralWidget().moveSplitter(420, 1)
    second = open_app()
    assert (theme.theme_of(second.window), second.window.centralWidget().sizes()[0]) == (
        theme.DARK,
        pytest.approx(420, abs=30),
    )
    second.menu("Reset layout")
    second.window.resize(first.window.size())
    assert second.window.centralWidget().sizes() == pytest.approx(usual, abs=5)


def test_f1_opens_the_manual_at_the_workspace(open_app):
    app = open_app("coin")
    QTest.keyClick(app.table("priors"), Qt.Key.Key_F1)
    assert app.named("Manual").toPlainText().startswith("Learning")


def test_about_leads_to_the_licences(open_app, user):
    app, user.answer = open_app(), QMessageBox.StandardButton.Help
    app.menu("About")
    assert "Lesser General Public License" in user.read[-1]
    assert "PySide6" in app.named("Manual").toPlainText()
    app.window.findChild(Manual).close()


def test_every_link_in_the_manual_leads_somewhere():
    for page in manual_folder().glob("*.md"):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            assert (target := page.parent / (file or page.name)).exists(), (page.name, file)
            assert not anchor or anchor in map(_slug, re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))), anchor


@pytest.mark.parametrize(
    ("text", "terms"),
    [("Bayes risk", ["Bayes risk"]), ("LR+", ["LR+"]), ("P(C|x)", ["Posterior"]), ("the priors map", ["Prior"])],
)
def test_terms_are_explained(text, terms):
    assert [line.partition(":")[0] for line in explanations(text)] == terms


def test_the_manual_s_loss_table_can_be_copied_and_pasted(open_app):
    app = open_app("fraud")
    app.menu("Zero-one")
    app.menu("Manual")
    (manual := app.window.findChild(Manual)).show_page("jobs.md")
    text = app.named("Manual")
    table = next(each for each in text.document().rootFrame().childFrames() if isinstance(each, QTextTable))
    cursor = table.cellAt(0, 0).firstCursorPosition()
    cursor.setPosition(table.cellAt(2, 3).lastCursorPosition().position(), QTextCursor.MoveMode.KeepAnchor)
    text.setTextCursor(cursor)
    text.copy()
    manual.close()
    app.table("loss").paste()
    assert (app.scenario.actions, app.scenario.loss) == (
        ("approve", "review", "block"),
        ((0, 2, 10), ("amount", 2, 0)),
    )
    QApplication.clipboard().clear()


def test_the_keyboard_renames_sweeps_and_leaves_a_table_after_its_last_cell(open_app):
    app = open_app()
    app.click_cell("loss", 0, 1)
    app.menu("Rename the column")
    app.keys("wait\n")
    app.menu("Sweep the number")
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_PageUp)
    assert app.scenario.actions[1] == "wait"
    assert app.scenario.loss[0][1] > 5
    app.click_cell("loss", 1, 1)
    app.keys("0.1\t")
    assert QApplication.focusWidget().accessibleName() == "Reject rule"


def test_the_slider_stays_with_the_table_in_use_when_another_loses_a_row(open_app):
    app = open_app("three-classes")
    app.click_cell("likelihood", 2, 1)
    app.click_cell("loss", 1, 0)
    app.window._documents.start(examples()["cancer-screening"])
    app.menu("Sweep the number")
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_PageUp)
    assert app.scenario.loss[1][0] > 1


def test_finished_work_leaves_no_progress_dialog_waiting_to_appear(open_app):
    window = open_app().window
    assert wait_for(window, "Working", lambda _: 7) == 7
    timers = [timer for each in window.findChildren(QProgressDialog) for timer in each.findChildren(QTimer)]
    assert timers
    assert not any(timer.isActive() for timer in timers)
