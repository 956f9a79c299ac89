"""Holds the dialogs in which the Learn workspace's cases are typed, pasted or drawn at random."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QPlainTextEdit, QSpinBox, QWidget

from bayesdec_gui.core.learn import setup_edits
from bayesdec_gui.core.learn.typed_cases import as_typed, parse_cases
from bayesdec_gui.core.model.learning_setup import MAX_CASES, SEEDS, Learning
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import Chooser, ValueChooser, label, row
from bayesdec_gui.gui.widgets.entry import decimal_comma
from bayesdec_gui.text.formats import as_sentence, join_words

_HELP = (
    "One case on each line, such as “cancer, 7.1”; a line that starts with # names the columns. Single values may "
    "share a line: 1, 1, 0, 1. Also “140 of 250”, and “12 × heads” for a case that repeats."
)


def use_cases(controller: Controller, setup: Learning) -> bool:
    """Make `setup` the scenario's learning set-up, with another model if its cases require one.

    Returns True, so that a dialog's `submit` can end with this call.
    """
    scenario = controller.scenario
    controller.apply("Change the cases", replace(scenario, learning=setup_edits.with_compatible_model(scenario, setup)))
    return True


class TypingDialog(FormDialog):
    """Edits the cases as text, and asks which column holds their true classes."""

    def __init__(self, controller: Controller, setup: Learning, parent: QWidget) -> None:
        super().__init__("Cases to learn from", parent)
        self._controller, self._setup = controller, setup
        self._text, self._class_column = QPlainTextEdit(as_typed(setup)), Chooser("Column of true classes")
        self._text.setAccessibleName("Cases")
        self._text.setTabChangesFocus(True)
        self._text.selectAll()
        self._preview_timer = QTimer(self, singleShot=True, interval=250)  # parsing is too slow to do at every key
        self._preview_timer.timeout.connect(self._preview_cases)
        self._text.textChanged.connect(self._preview_timer.start)
        self._summary = label()
        self._columns: tuple[str, ...] = ()
        self.form.addRow(label(_HELP, "quiet", wrap=True))
        self.form.addRow(self._text)
        self.form.addRow(self._summary)
        self.form.addRow("True classes are in", row(self._class_column, None))
        self.resize(480, 480)
        self._text.setFocus()
        self._preview_cases()
        self._class_column.setCurrentIndex(1 + setup.columns.index(setup.label) if setup.label else 0)

    def _preview_cases(self) -> None:
        """Parse the text and show a summary or the error. If the columns changed, guess the class column again."""
        try:
            columns, cases = parse_cases(self._text.toPlainText(), decimal_comma(), self._setup)
        except ScenarioError as error:
            self._summary.clear()
            self.problem.setText(as_sentence(str(error)))
            return
        self.problem.clear()
        self._summary.setText(f"{len(cases):,} cases of {join_words([f'“{name}”' for name in columns[:6]])}")
        if columns != self._columns:
            self._columns = columns
            guess = setup_edits.likely_label(columns, cases, self._setup.model)
            self._class_column.offer(["no column", *columns])
            self._class_column.setCurrentIndex(1 + columns.index(guess) if guess else 0)

    def submit(self) -> bool:
        self._preview_cases()
        columns, cases = parse_cases(self._text.toPlainText(), decimal_comma(), self._setup)
        class_column_name = (None, *columns)[self._class_column.currentIndex()]
        return use_cases(
            self._controller,
            setup_edits.with_cases(self._controller.scenario, self._setup, columns, cases, class_column_name),
        )


class DrawDialog(FormDialog):
    """Asks for a number of cases and a seed, and draws that many at random from the scenario's model."""

    def __init__(self, controller: Controller, setup: Learning, parent: QWidget) -> None:
        super().__init__("Draw cases from the scenario", parent)
        self._controller, self._setup = controller, setup
        self._size, self._seed = QSpinBox(minimum=1, maximum=MAX_CASES, value=10), QSpinBox(maximum=int(SEEDS.high))
        self._seed.setValue(setup.seed)
        self._size.setAccessibleName("Cases to draw")
        self._seed.setAccessibleName("Seed of the draw")
        self._per_class = ValueChooser(
            "How to draw", {True: "of each class", False: "in all, as common as the priors say"}
        )
        self.form.addRow("Cases", row(self._size, self._per_class))
        self.form.addRow("Seed", row(self._seed, None))

    def submit(self) -> bool:
        size, seed, per_class = self._size.value(), self._seed.value(), self._per_class.value
        return use_cases(
            self._controller, setup_edits.draw_cases(self._controller.scenario, self._setup, size, seed, per_class)
        )
