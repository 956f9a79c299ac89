"""Cases to learn from: typed or pasted, or drawn from the scenario."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QPlainTextEdit, QSpinBox, QWidget

from bayesdec_gui.core.learn import setup_edits
from bayesdec_gui.core.learn.typed_cases import as_typed, parse_cases
from bayesdec_gui.core.model.learning_setup import MOST_CASES, SEEDS, Learning
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import Chooser, Options, label, row
from bayesdec_gui.gui.widgets.entry import decimal_comma
from bayesdec_gui.text.formats import listed, sentence

_HELP = (
    "One case on each line, such as “cancer, 7.1”; a line that starts with # names the columns. Single values may "
    "share a line: 1, 1, 0, 1. Also “140 of 250”, and “12 × heads” for a case that repeats."
)


def use_cases(controller: Controller, setup: Learning) -> bool:
    scenario = controller.scenario
    controller.apply("Change the cases", replace(scenario, learning=setup_edits.with_compatible_model(scenario, setup)))
    return True


class TypingDialog(FormDialog):
    def __init__(self, controller: Controller, setup: Learning, parent: QWidget) -> None:
        super().__init__("Cases to learn from", parent)
        self._controller, self._setup = controller, setup
        self._text, self._label = QPlainTextEdit(as_typed(setup)), Chooser("Column of true classes")
        self._text.setAccessibleName("Cases")
        self._text.setTabChangesFocus(True)
        self._text.selectAll()
        self._pause = QTimer(self, singleShot=True, interval=250)  # thousands of cases are too slow for every key
        self._pause.timeout.connect(self._look)
        self._text.textChanged.connect(self._pause.start)
        self._summary, self._columns = label(), tuple[str, ...]()
        self.form.addRow(label(_HELP, "quiet", wrap=True))
        self.form.addRow(self._text)
        self.form.addRow(self._summary)
        self.form.addRow("True classes are in", row(self._label, None))
        self.resize(480, 480)
        self._text.setFocus()
        self._look()
        self._label.setCurrentIndex(1 + setup.columns.index(setup.label) if setup.label else 0)

    def _look(self) -> None:
        try:
            columns, cases = parse_cases(self._text.toPlainText(), decimal_comma(), self._setup)
        except ScenarioError as error:
            self._summary.clear()
            self.problem.setText(sentence(str(error)))
            return
        self.problem.clear()
        self._summary.setText(f"{len(cases):,} cases of {listed([f'“{name}”' for name in columns[:6]])}")
        if columns != self._columns:
            self._columns, guess = columns, setup_edits.likely_label(columns, cases, self._setup.model)
            self._label.offer(["no column", *columns])
            self._label.setCurrentIndex(1 + columns.index(guess) if guess else 0)

    def carry_out(self) -> bool:
        self._look()
        columns, cases = parse_cases(self._text.toPlainText(), decimal_comma(), self._setup)
        name = (None, *columns)[self._label.currentIndex()]
        return use_cases(
            self._controller, setup_edits.with_cases(self._controller.scenario, self._setup, columns, cases, name)
        )


class DrawDialog(FormDialog):
    def __init__(self, controller: Controller, setup: Learning, parent: QWidget) -> None:
        super().__init__("Draw cases from the scenario", parent)
        self._controller, self._setup = controller, setup
        self._size, self._seed = QSpinBox(minimum=1, maximum=MOST_CASES, value=10), QSpinBox(maximum=int(SEEDS.high))
        self._seed.setValue(setup.seed)
        self._size.setAccessibleName("Cases to draw")
        self._seed.setAccessibleName("Seed of the draw")
        self._how = Options("How to draw", {True: "of each class", False: "in all, as common as the priors say"})
        self.form.addRow("Cases", row(self._size, self._how))
        self.form.addRow("Seed", row(self._seed, None))

    def carry_out(self) -> bool:
        how = self._size.value(), self._seed.value(), self._how.value
        return use_cases(self._controller, setup_edits.drawn(self._controller.scenario, self._setup, *how))
