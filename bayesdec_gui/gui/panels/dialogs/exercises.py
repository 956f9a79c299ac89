"""Holds the dialog that writes a sheet of exercises."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QGridLayout, QSpinBox, QWidget

from bayesdec_gui.display.document import Paragraph
from bayesdec_gui.files.exercises.files import write_sheet
from bayesdec_gui.files.formats import EXERCISES
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.plotting.report import pdf_document
from bayesdec_gui.gui.widgets.controls import ValueChooser, label, row, tip
from bayesdec_gui.gui.widgets.reader import ResultsBrowser
from bayesdec_gui.model.learning_setup import SEEDS
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.exercises.sheet import COUNT, ExerciseSheet, draw_sheet, obstacles, usual_topics
from bayesdec_gui.topics.exercises.text.problem import TOPIC_NAMES
from bayesdec_gui.topics.exercises.text.sheet import exercise_blocks
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Cancelled

ExportFiles = Callable[[dict[str, str], Callable[[Path], list[Path]], str], bool]


class ExercisesDialog(FormDialog):
    """Asks for the questions, the number of variants and the format, and previews the first exercise with its key.

    The constructor raises ScenarioError if the scenario is too large to work by hand.
    """

    def __init__(self, scenario: Scenario, export: ExportFiles, parent: QWidget) -> None:
        why_not, usual = obstacles(scenario), usual_topics(scenario)
        super().__init__("Export exercises", parent)
        self._scenario, self._export = scenario, export
        self._topics, grid = {topic: QCheckBox(name) for topic, name in TOPIC_NAMES.items()}, QGridLayout()
        for i, (topic, box) in enumerate(self._topics.items()):
            box.setChecked(topic in usual)
            box.setEnabled(not why_not[topic])
            box.setToolTip(tip(f"Not here: {why_not[topic]}." if why_not[topic] else ""))
            box.clicked.connect(self._show_preview)
            grid.addWidget(box, i // 3, i % 3)
        self._count = QSpinBox(minimum=1, maximum=int(COUNT.high), value=10)
        self._seed = QSpinBox(maximum=int(SEEDS.high), value=1)
        self._seed.setKeyboardTracking(False)
        self._count.setAccessibleName("Number of exercises")
        self._seed.setAccessibleName("Seed of the exercises")
        self._seed.setToolTip(tip("The same seed gives the same sheet. Change it for other numbers."))
        self._seed.valueChanged.connect(self._show_preview)
        self._format, self._preview = ValueChooser("Format", EXERCISES), ResultsBrowser("The first exercise")
        self.form.addRow("Questions", grid)
        self.form.addRow(
            "Exercises", row(self._count, label("from the seed"), self._seed, label("as"), self._format, None)
        )
        self.form.addRow(self._preview)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Save…")
        self.resize(720, 600)
        self._show_preview()

    def _sheet(self, count: int) -> ExerciseSheet:
        topics = [topic for topic, box in self._topics.items() if box.isChecked()]
        return wait_for(
            self, "Drawing variants…", partial(draw_sheet, self._scenario, count, self._seed.value(), topics)
        )

    def _show_preview(self) -> None:
        self.problem.clear()
        try:
            sheet = self._sheet(1)
        except Cancelled:
            return
        except ScenarioError as error:
            self._preview.display([])
            self.show_problem(error)
            return
        notes = [Paragraph(text, quiet=True) for text in (*sheet.remarks, "The first exercise, as the key shows it:")]
        self._preview.display([*notes, *exercise_blocks(sheet.exercises[0], 1, is_key=True)])

    def submit(self) -> bool:
        sheet, kind = self._sheet(self._count.value()), self._format.value
        write = partial(write_sheet, sheet, pdf=pdf_document, scenario=self._scenario)
        return self._export({kind: EXERCISES[kind]} | EXERCISES, write, " exercises")
