"""Works the real window with the keyboard and the mouse."""

import re

from PySide6.QtCore import QEvent, QEventLoop, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QGraphicsView, QTableView, QTabWidget, QWidget

from bayesdec_gui.gui.panels.answer import Answer
from bayesdec_gui.gui.panels.dialogs.table import TableDialog
from bayesdec_gui.gui.state.views import View
from bayesdec_gui.gui.widgets.entry import Callout
from bayesdec_gui.gui.widgets.reader import ResultsBrowser

LEFT, NO_BUTTON, PLAIN = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
_KEYS = {"\n": Qt.Key.Key_Return, "\t": Qt.Key.Key_Tab, "\x1b": Qt.Key.Key_Escape}


class Driver:
    def __init__(self, window):
        self.window = window
        self.plots = window.findChild(QWidget, "plots")

    @property
    def scenario(self):
        return self.window.scenario

    @property
    def undo_steps(self):
        return self.window._controller.history.index()

    @property
    def complaint(self):
        callout = self.window.findChild(Callout)
        return callout.text() if callout and callout.isVisible() else ""

    @property
    def answer(self):
        """All of the answer's text: what is painted, and then that of its folds, which this opens."""
        for title in re.findall(r"▸ (.+)", self.details.toPlainText()):
            self.details.anchorClicked.emit(QUrl(f"fold:{title}"))
        return f"{self.at_a_glance}\n{self.details.toPlainText()}"

    @property
    def at_a_glance(self):
        return "\n".join(self.window.findChild(QWidget, name).accessibleName() for name in ("verdict", "glance"))

    @property
    def details(self):
        """Not found by `named`, whose search leaves a lasting Python wrapper for each of Qt's own inner widgets."""
        return self.window.findChild(Answer).findChild(ResultsBrowser)

    def named(self, name):
        return [w for w in self.window.findChildren(QWidget) if w.accessibleName() == name][-1]

    def unfolded(self, name):
        """Opens every fold in a pane of text, and gives all of its text."""
        reader = self.named(name)
        for title in re.findall(r"▸ (.+)", reader.toPlainText()):
            reader.anchorClicked.emit(QUrl(f"fold:{title}"))
        self.settle()
        return reader.toPlainText()

    def wait_until(self, condition):
        """In a real event loop, since QTest.qWait holds the interpreter's lock and starves the workers."""
        loop = QEventLoop()
        for _ in range(3000):
            QTimer.singleShot(10, loop.quit)
            loop.exec()
            if condition():
                return
        raise TimeoutError

    def settle(self):
        self.wait_until(lambda: self.window._controller.background.is_idle)

    def workspace(self, title):
        tabs = self.window.findChild(QTabWidget)
        tabs.setCurrentIndex([tabs.tabText(i) for i in range(tabs.count())].index(title))
        self.plots = tabs.currentWidget().findChild(QGraphicsView)
        self.settle()

    def table(self, name):
        return self.window.findChild(QTableView, name)

    def cells(self, name):
        model = self.table(name).model()
        return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]

    def headers(self, name, orientation):
        model = self.table(name).model()
        count = model.rowCount() if orientation == Qt.Orientation.Vertical else model.columnCount()
        return [model.headerData(i, orientation) for i in range(count)]

    def click_cell(self, name, row, column):
        table = self.table(name)
        QApplication.processEvents()
        table.setFocus()
        QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, column)).center())
        QApplication.processEvents()

    def keys(self, text):
        for letter in text:
            QTest.keyClick(QApplication.focusWidget(), _KEYS.get(letter, letter))
            QApplication.processEvents()

    def shortcut(self, key):
        QTest.keyClick(QApplication.focusWidget(), key, Qt.KeyboardModifier.ControlModifier)
        QApplication.processEvents()

    def type_into(self, name, row, column, text):
        self.click_cell(name, row, column)
        self.keys(text + "\n")

    def fill(self, field, text):
        self.named(field).setFocus()
        self.named(field).selectAll()
        QTest.keyClick(self.named(field), Qt.Key.Key_Backspace)
        self.keys(text + "\n")

    def paste(self, name, row, column, text):
        self.click_cell(name, row, column)
        QApplication.clipboard().setText(text)
        self.shortcut(Qt.Key.Key_V)

    def choose(self, name, text):
        chooser = self.named(name)
        assert chooser.findText(text) >= 0
        chooser.setCurrentText(text)
        chooser.activated.emit(chooser.currentIndex())
        QApplication.processEvents()

    def press(self, text):
        buttons = self.window.findChildren(QAbstractButton)
        matching = [each for each in buttons if text in (each.text().replace("&", ""), each.accessibleName())]
        max(matching, key=lambda each: each.isVisible()).click()
        QApplication.processEvents()

    def pick(self, button, entry):
        """Opens a button's menu, and chooses the entry that starts so."""
        menu = next(
            each
            for each in self.window.findChildren(QAbstractButton)
            if button in each.accessibleName() or each.text().startswith(button)
        ).menu()
        menu.aboutToShow.emit()
        next(each for each in menu.actions() if each.text().startswith(entry)).trigger()
        self.settle()

    def scroll_to(self, position=-1):
        """Scrolls to a section of Evaluate, and makes its plot the one that `marks` reads."""
        page = self.window.findChild(QTabWidget).currentWidget().findChild(View)
        page.reveal(section := page.sections[position])
        self.settle()
        self.settle()
        self.plots = section.plots
        return section

    def section(self, position=-1):
        """Gives all of the text of a section of Evaluate."""
        return self.unfolded(self.scroll_to(position).name).replace("\u00a0", " ")

    def menu(self, text):
        actions = self.window.findChildren(QAction)
        next(each for each in actions if each.text().replace("&", "").startswith(text)).trigger()
        QApplication.processEvents()

    def new(self, title):
        """Chooses a start or an example in File ▸ New."""
        self.menu("New…")
        self.press(title)

    def table_dialog(self, entry):
        self.menu(entry)
        dialog = self.window.findChildren(TableDialog)[-1]
        self.wait_until(lambda: dialog.table is not None or dialog.problem.text())
        return dialog

    def confirm_import(self):
        self.press("Import")
        self.window.activateWindow()
        self.settle()
        return self.scenario

    def pixel(self, pane, x, y):
        QApplication.processEvents()
        box, chart = self.plots.panes[pane].box, self.plots.panes[pane].chart
        x, y = float(chart.x_scale.positions(x)), float(chart.y_scale.positions(y))
        return QPointF(self.plots.mapFromScene(box.mapViewToScene(QPointF(x, y))))

    def mouse(self, kind, place, button=NO_BUTTON, held=NO_BUTTON):
        viewport = self.plots.viewport()
        QApplication.sendEvent(viewport, QMouseEvent(kind, place, viewport.mapToGlobal(place), button, held, PLAIN))
        QApplication.processEvents()

    def drag(self, pane, start, end, release=True):
        start, end = self.pixel(pane, *start), self.pixel(pane, *end)
        self.mouse(QEvent.Type.MouseButtonPress, start, LEFT, LEFT)
        for step in range(1, 6):
            self.mouse(QEvent.Type.MouseMove, start + (end - start) * (step / 5), held=LEFT)
        if release:
            self.mouse(QEvent.Type.MouseButtonRelease, end, LEFT)

    def marks(self, pane, kind):
        return [mark for mark in self.plots.panes[pane].chart.marks if isinstance(mark, kind)]
