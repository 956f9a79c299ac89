"""A seeded user who does anything, and checks after each step that the window shows a fresh evaluation.

For a long run, which checks every tenth step and reads the memory in use:
`BAYESDEC_STEPS=20000 uv run pytest tests/gui/test_wandering.py -s`.
"""

import copy
import random
import re
from collections import deque
from contextlib import suppress
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, Qt, QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QDialog, QGraphicsView, QSlider

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.inputs import input_sheets
from bayesdec_gui.catalogue.answer import detail_blocks, glance_blocks, shows_verdict
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.catalogue.result_section import Request
from bayesdec_gui.display.charts.marks import Band, Bars, Curve, Guide
from bayesdec_gui.display.charts.positioning import in_positions
from bayesdec_gui.display.document import as_html, as_text
from bayesdec_gui.display.formats import cell_text
from bayesdec_gui.files.data import deferred_rows
from bayesdec_gui.files.examples import examples
from bayesdec_gui.files.page import PageSources
from bayesdec_gui.gui.app.tabs import PAGES
from bayesdec_gui.gui.panels.tables.likelihood_section import LikelihoodSection
from bayesdec_gui.gui.panels.tables.view import SheetView
from bayesdec_gui.gui.widgets.entry import Field
from bayesdec_gui.gui.widgets.reader import ResultsBrowser
from bayesdec_gui.gui.widgets.table_links import TableLinks
from bayesdec_gui.gui.widgets.working import Working
from bayesdec_gui.gui.workspaces.evaluate.added import added_blocks
from bayesdec_gui.topics.decide.text.verdict import verdict
from bayesdec_gui.topics.evaluate.text.details import evaluation_blocks
from bayesdec_gui.topics.exercises.sheet import draw_sheet
from bayesdec_gui.topics.exercises.text.sheet import exercise_blocks
from bayesdec_gui.topics.learn.questions import answer_blocks
from bayesdec_gui.topics.steps.text import step_blocks
from problems import binormal, random_scenario

TEXTS = ["0", "1", "0.5", "0.2", "2", "7", "-1", "25%", "1/3", "1e-9", "1e6", "0,4", "abc", "1e999", "2 * s", "1/(a"]
BLOCKS = ["1\t2\n3\t4", "0.1\n0.9", "\tgo\tstop\nx\t0\t3\ny\t1\t0", "gamma\t2\t1", "3\t1\t2", "\t\n", "<b>"]
NAMES = ["new", "<i>a&b", "reject", "", "say A", "0"]
QUICK = [
    "cancer-screening",
    "vehicle",
    "confidence",
    "mammography",
    "three-classes",
    "two-tests",
    "coin",
    "oil-wildcatter",
]


def plain(blocks, reader):
    document = QTextDocument()
    document.setHtml(as_html(blocks, lambda _: "black", False, reader._opened, Working().markup, TableLinks().markup))
    return document.toPlainText().split()


class Wanderer:
    def __init__(self, app, user, folder, seed):
        self.app, self.user, self.random, self.log = app, user, random.Random(seed), deque(maxlen=6)
        self.controller, self.tabs, self.fresh = app.window._controller, app.window._tabs, None
        self.file, data, self.table = folder / "wandering.bayesdec", folder / "scores.csv", folder / "new.csv"
        np.savetxt(self.table, np.column_stack(binormal(90)), "%.3g", ",", header="y,s", comments="")
        np.savetxt(data, np.column_stack(binormal(60)), "%.4g", ",", header="y,s", comments="")
        self.data = [bd.scores(data, "y", "s", 1), bd.fit(data, "y")]

    def pick(self, kind):
        found = [w for w in self.app.window.findChildren(kind) if w.isVisible() and w.isEnabled()]
        if not found and not self.tabs.shows_decision:  # a lesson hides the side panels, which have one of each
            self.app.workspace("Decide")
            return self.pick(kind)
        return self.random.choice(found) if found else None

    def cell(self):
        table = self.pick(SheetView)
        sheet = table.cells.sheet
        table.setFocus()
        table.setCurrentIndex(
            table.cells.index(*(self.random.randrange(len(each)) for each in (sheet.rows, sheet.columns)))
        )
        return table

    def type_a_cell(self):
        table = self.cell()
        if choices := table.cells.sheet.choices(*table.current):
            table.cells.setData(table.currentIndex(), self.random.choice(choices))
        else:
            self.app.keys(self.random.choice(TEXTS) + "\n")

    def paste(self):
        self.cell()
        QApplication.clipboard().setText(self.random.choice(BLOCKS))
        self.app.shortcut(Qt.Key.Key_V)

    def restructure(self):
        table = self.cell()
        menu = table._menu()
        self.random.choice([each for each in menu.actions() if each.text()]).trigger()
        if table.isAncestorOf(editor := QApplication.focusWidget()) and editor is not table:
            editor.setText(self.random.choice(NAMES))
            self.app.keys("\n")
        menu.deleteLater()

    def press(self):
        button, self.user.path = self.pick(QAbstractButton), self.table
        if button.text() in ("Open", "Save", "Import data", "Examples", "Export ▾", "Export…"):
            return
        if menu := getattr(button, "menu", lambda: None)():
            menu.aboutToShow.emit()
            if items := [
                each for each in menu.actions() if each.text() and "…" not in each.text() and each.isEnabled()
            ]:
                self.random.choice(items).trigger()
        else:
            button.click()

    def choose(self):
        chooser, self.user.path = self.pick(QComboBox), self.table
        chooser.setCurrentIndex(self.random.randrange(max(chooser.count(), 1)))
        chooser.activated.emit(chooser.currentIndex())

    def fill(self):
        if field := self.pick(Field):
            field.setText(self.random.choice([*TEXTS, ""]))
            field.finish()

    def slide(self):
        if slider := self.pick(QSlider):
            slider.setValue(self.random.randint(0, slider.maximum()))

    def drag(self):
        self.app.plots = self.pick(QGraphicsView)
        if self.app.plots and self.app.plots.panes:
            pane = self.random.randrange(len(self.app.plots.panes))
            frame, guides = self.app.plots.panes[pane].frame, self.app.marks(pane, Guide)
            start, end = ([self.random.uniform(*each) for each in (frame.x_range, frame.y_range)] for _ in range(2))
            for guide in [each for each in guides if each.drag and frame.x_range[0] < each.at < frame.x_range[1]][:1]:
                start[guide.horizontal] = guide.at
            chart = self.app.plots.panes[pane].chart
            self.app.drag(pane, *((chart.x_scale.values(x), chart.y_scale.values(y)) for x, y in (start, end)))

    def unfold(self):
        reader = self.pick(ResultsBrowser)
        for title in re.findall(r"[▸▾] (.+)", reader.toPlainText())[:1]:
            reader.anchorClicked.emit(QUrl(f"fold:{title}"))

    def change_the_axes(self):
        self.app.window._change_preference("axes", self.random.choice(["auto", "linear", "log"]))

    def present(self):
        self.app.menu("Present")
        stage = self.app.window._presenter._stage
        for key in self.random.choices("   at", k=4):
            QTest.keyClick(stage, key)
        stage._list_plots()
        self.random.choice(stage._menu.actions()).trigger()
        self.app.window.grab()
        QTest.keyClick(stage, Qt.Key.Key_Escape)
        self.app.window.activateWindow()

    def teach(self):
        with suppress(bd.ScenarioError):
            sheet = draw_sheet(self.app.scenario, 1, self.random.randrange(999), ["risk"])
            assert exercise_blocks(sheet.exercises[0], 1, is_key=True)

    def add_a_limit(self):
        scenario = self.app.scenario
        limit = {"on": "action", "of": self.random.choice(scenario.actions), "rate": self.random.choice([0.05, 0.4])}
        with suppress(bd.ScenarioError):
            self.controller.apply("Add a limit", replace(scenario, limits=[limit]))

    def pin(self):
        self.app.press("Unpin" if self.app.scenario.pin else "Pin")

    def switch(self):
        self.tabs.setCurrentIndex(self.random.choices(range(len(PAGES)), [4, 2, 3, 2, 1])[0])

    def undo_and_redo(self):
        before, history = self.app.scenario, self.controller.history
        steps = self.random.randint(0, min(history.index(), 3))
        for _ in range(steps):
            history.undo()
        if self.random.random() < 0.5:
            for _ in range(steps):
                history.redo()
            assert self.app.scenario == before

    def save_and_reopen(self):
        before, self.user.path = self.app.scenario, self.file
        self.app.menu("Save as")
        if self.user.read and self.user.read[0].startswith("The limits have no solution"):
            self.user.read = ()  # and the user does not save
            return
        self.app.menu("Open…")
        assert self.app.scenario == before

    def interrupt(self):
        self.type_a_cell()
        self.app.wait_until(lambda: True)
        self.controller.background.halt("Stopped.")
        self.controller.background.resume()

    def start_over(self):
        kinds = [examples()[self.random.choice(QUICK)], random_scenario(self.random.randrange(999))]
        kinds += [self.random.choice(self.data), self.random.choice(list(examples().values()))]
        self.controller.open(self.random.choices(kinds, [6, 2, 2, 1])[0])

    def return_to_the_window(self):
        for dialog in self.app.window.findChildren(QDialog):
            if dialog.isVisible():
                dialog.reject()
        if not self.app.window.isActiveWindow():
            self.app.window.activateWindow()
            self.app.wait_until(self.app.window.isActiveWindow)

    def step(self, is_checked=True):
        weights = {"type_a_cell": 8, "paste": 2, "restructure": 2, "press": 3, "choose": 5, "fill": 2, "slide": 2}
        weights |= {"drag": 2, "switch": 3, "undo_and_redo": 3, "save_and_reopen": 1, "interrupt": 1, "start_over": 2}
        weights |= {"unfold": 1, "change_the_axes": 0.5, "present": 0.5, "teach": 0.2}
        weights |= {"add_a_limit": 0.3, "pin": 0.5}
        scenario = self.app.scenario
        weights["start_over"] += 20 * (sum(len(each.variables) for each in scenario.features) > 1)  # these are slow
        weights["switch"] += 8 * (self.tabs.title == "What if")  # and so is this
        self.log.append(name := self.random.choices(list(weights), list(weights.values()))[0])
        self.return_to_the_window()
        getattr(self, name)()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        QApplication.processEvents()
        if not self.controller.background.is_idle:
            self.app.settle()
        if is_checked:
            self.check()
        elif self.tabs.title == "Evaluate":  # as the check would, so that the window has the same work
            self.app.scroll_to(self.random.randrange(1 + len(self.app.scenario.sections)))

    def check_the_page(self, page):
        """Scrolls to any one section, which may have been out of sight for many edits."""
        position = self.random.randrange(len(page.sections))
        section = self.app.scroll_to(position)
        wanted = added_blocks(self.fresh.of_section(position - 1)) if position else evaluation_blocks(self.fresh)
        assert section.text.toPlainText().split() == plain(wanted, section.text)
        for chart in charts(self.fresh, replace(section.figure, scale=self.controller.axis_scale)).values():
            np.testing.assert_equal(drawn(section.plots.panes[0].chart), drawn(in_positions(chart)))

    def check_the_side_panels(self):
        app, fresh = self.app, self.fresh
        sheets = [make() for _, make in input_sheets(fresh.scenario)]
        if fresh.scenario.features:  # which the user may have chosen to see with variances or covariances
            sheets.append(app.window.findChild(LikelihoodSection)._sheet_of(fresh.scenario))
        wanted = [
            [
                [each if each is None else cell_text(sheet, r, c) for c, each in enumerate(row)]
                for r, row in enumerate(sheet.contents)
            ]
            for sheet in sheets
        ]
        assert all(
            app.cells(name) in wanted for name in ("priors", "loss", *["likelihood"] * bool(fresh.scenario.features))
        )
        decision = f"Decision: {verdict(fresh).action}. {verdict(fresh).reason}"
        assert app.at_a_glance.startswith(decision) == shows_verdict(fresh)
        reader = app.details
        assert reader.toPlainText().split() == plain(detail_blocks(fresh), reader)
        assert app.at_a_glance.endswith(as_text(glance_blocks(fresh)))

    def check(self):
        on_model = self.controller.analysis.checks.on_model
        if self.fresh is None or self.fresh.scenario is not self.app.scenario or self.fresh.checks.on_model != on_model:
            checks = PageSources().checks(self.app.scenario, on_model)
            # A deep copy of the rows has an empty cache, so a stale entry in theirs would show.
            rows = copy.deepcopy(deferred_rows(self.app.scenario).get())
            self.fresh = Analysis(self.app.scenario, rows, effort=self.controller.analysis.effort, checks=checks)
        app, fresh = self.app, self.fresh
        assert not self.controller.background.halt_reason
        assert bd.Scenario(**app.scenario.to_dict()) == app.scenario
        if self.tabs.shows_decision:
            self.check_the_side_panels()
        page = self.tabs._workspaces[self.tabs.title]
        if self.tabs.title == "Evaluate":
            self.check_the_page(page)
            return
        words = {
            "Learn": lambda analysis: answer_blocks(analysis, page._selected()[0], page._subject.chooser.currentText()),
            "Worked steps": step_blocks,
        }
        words["What if"] = lambda analysis: page._selected_section.blocks(
            analysis, Request("window", figure=page.figure)
        )
        if self.tabs.title in words:
            reader = page._reader
            assert reader.toPlainText().split() == plain(words[self.tabs.title](fresh), reader)
        if panes := getattr(page.findChild(QGraphicsView), "panes", None):
            ranges = {chart.x_label: chart.x_range for chart in page._shown.values() if chart.zooms}
            if not panes[0].chart.is_plane or not ranges:
                figure = replace(
                    page.figure, ranges=dict.fromkeys([page.figure.x, *ranges], *ranges.values()) if ranges else {}
                )
                figure = replace(figure, scale=self.controller.axis_scale)
                for pane, chart in zip(panes, charts(fresh, figure).values(), strict=True):
                    np.testing.assert_equal(drawn(pane.chart), drawn(in_positions(chart)))


def drawn(chart):
    return [
        (mark.x, mark.y)
        if isinstance(mark, Curve | Bars)
        else mark.at
        if isinstance(mark, Guide)
        else (mark.low, mark.high)
        for mark in chart.marks
        if isinstance(mark, Curve | Bars | Guide | Band)
    ]
