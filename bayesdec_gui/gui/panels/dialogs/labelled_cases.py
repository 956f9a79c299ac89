"""Holds the dialog in which the user picks the sheet of labelled cases, and matches their labels to the classes."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import msgspec
from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QFrame, QScrollArea, QWidget

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.fixing import described_rule
from bayesdec_gui.data.labelled_rows import NO_LABEL_YET
from bayesdec_gui.display.cures import without_options
from bayesdec_gui.display.formats import as_sentence
from bayesdec_gui.files.other_cases import FoundLabel, found_labels, likely_label_column, table_to_ask_about
from bayesdec_gui.files.readers.deciding import with_known_missing_codes
from bayesdec_gui.files.readers.label_column import NO_LABEL_COLUMN
from bayesdec_gui.files.readers.label_matching import LabelMatcher
from bayesdec_gui.files.readers.matching import match_columns
from bayesdec_gui.files.readers.table import ROW, Table
from bayesdec_gui.files.sources import TableSource, expected_names
from bayesdec_gui.gui.panels.dialogs.table import PREVIEW_ROWS, TableDialog
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.widgets.controls import Chooser, ValueChooser, label, row
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.model.scenario import Scenario, table_of_rule
from bayesdec_gui.rules.rule import Rule, restored_rule
from bayesdec_gui.util.cells import find_label
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Cancelled, Progress
from bayesdec_gui.util.words import join_words

_MOST_LABELS_IN_VIEW = 5
_MOST_NAMED = 3
_MOST_CHARACTERS = 40
_NO_COLUMN = "(no column: there are no labels yet)"


def choose_labelled_cases(
    title: str, table_spec: TableSpec, analysis: Analysis, use: Callable[[TableSource], bool], parent: QWidget
) -> None:
    """Hand a file of labelled cases to `use`, but first ask for its sheet and its labels' classes if they are open."""
    scenario = analysis.scenario
    with_codes = with_known_missing_codes(table_of_rule(scenario), table_spec)

    def look(progress: Progress) -> tuple[Rule, TableSpec | None]:
        rule = restored_rule(scenario, described_rule(analysis))  # finding its columns needs no limits solved
        return rule, table_to_ask_about(scenario, rule, with_codes, progress)

    with suppress(Cancelled):
        rule, shown = wait_for(parent, "Opening the table…", look)
        if shown is None:
            use(TableSource(table_spec))
        else:
            LabelledCasesDialog(title, shown, scenario, rule, use, parent).open()


class LabelledCasesDialog(TableDialog):
    """Previews labelled cases, and suggests the class that each of their labels means, for the user to confirm.

    `use` takes the cases on OK, and returns whether it could.
    """

    def __init__(
        self,
        title: str,
        table_spec: TableSpec,
        scenario: Scenario,
        rule: Rule,
        use: Callable[[TableSource], bool],
        parent: QWidget,
    ) -> None:
        super().__init__(f"{title}: {table_spec.file_name}", table_spec, expected_names(scenario), parent)
        self._scenario, self._rule, self._use = scenario, rule, use
        self._column = Chooser("Column of true classes")
        self._column.activated.connect(self._choose_column)
        self._classes: dict[str, ValueChooser[int | None]] = {}
        self._is_readable = False
        self._matches = QScrollArea(widgetResizable=True)
        self._matches.setFrameShape(QFrame.Shape.NoFrame)
        self._matches.setAccessibleName("The class of each label")
        self._advice = label(role="quiet", wrap=True)
        self.preview.setMinimumHeight(160)
        self.form.addRow(row(label("The true classes are in"), self._column, None))
        self.form.addRow(self._matches)
        self.form.addRow(self._advice)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Use these cases")
        self.resize(760, 540)

    def show_table(self, table: Table) -> None:
        self._show_labels([])
        self._column.offer(())
        head = table.head.head(PREVIEW_ROWS)
        self.fill_preview(table.names, head[ROW].to_list(), head.drop(ROW).rows())
        try:
            match_columns(self._rule, table, None)
        except ScenarioError:
            needed = join_words([f"“{each.name}”" for each in self._rule.inputs[:_MOST_NAMED]])
            raise ScenarioError(f"this table lacks the columns that the rule needs, such as {needed}") from None
        self._column.offer([*table.names, _NO_COLUMN])
        likeliest = likely_label_column(self._scenario, self._rule, table)
        self._column.setCurrentIndex(len(table.names) if likeliest is None else likeliest)
        self._read_labels(table)

    def _choose_column(self) -> None:
        if self.table is not None:
            with suppress(Cancelled):
                self._read_labels(self.table)

    def _read_labels(self, table: Table) -> None:
        """List the labels of the chosen column, or say why it cannot hold the classes."""
        self.problem.clear()
        self._show_labels([])
        if self._column.currentIndex() == len(table.names):
            self._is_readable = True
            return
        read = partial(found_labels, self._scenario, table, self._column.currentIndex())
        try:
            self._show_labels(wait_for(self, "Reading the labels…", read))
            self._is_readable = True
        except ScenarioError as error:
            self.problem.setText(as_sentence(without_options(str(error))))

    def _show_labels(self, labels: list[FoundLabel]) -> None:
        page, self._classes, self._is_readable = QWidget(), {}, False
        form = QFormLayout(page)
        form.setContentsMargins(0, 0, 0, 0)
        choices: dict[int | None, str] = {**dict(enumerate(self._scenario.classes)), NO_LABEL_YET: "(class not known)"}
        for each in labels:
            chooser = ValueChooser(
                f"Class of {each.text}", choices if each.suggested is not None else {None: "choose…", **choices}
            )
            chooser.value, self._classes[each.text] = each.suggested, chooser
            rows = label(f"{each.rows:,} {'row' if each.rows == 1 else 'rows'}", "quiet")
            form.addRow(label(f"“{each.text[:_MOST_CHARACTERS]}” means"), row(chooser, rows, None))
        self._matches.setWidget(page)
        for part in (page, self._matches.viewport()):
            part.setAutoFillBackground(False)
        in_view = min(len(labels), _MOST_LABELS_IN_VIEW) / max(len(labels), 1)
        self._matches.setFixedHeight(round(page.sizeHint().height() * in_view))
        is_guessed = any(each.suggested is not None and not each.is_known for each in labels)
        self._advice.setText(
            "These labels differ from the scenario's, so the matches are a guess. Check them." if is_guessed else ""
        )

    def submit(self) -> bool:
        if self.table is None or not self._is_readable:
            raise ScenarioError("choose a column that holds the true classes")
        matcher, labels = LabelMatcher.of(self._scenario), dict[str, str]()
        for text, chooser in self._classes.items():
            if (k := chooser.value) is None:
                raise ScenarioError(f"choose the class that “{text}” means")
            if k != find_label(text, matcher.labels):
                labels[text] = "" if k == NO_LABEL_YET else matcher.labels[k]
        sheet = self.table.sheet if len(self.table.sheets) > 1 else self.table.table_spec.sheet
        table_spec = msgspec.structs.replace(self.table.table_spec, sheet=sheet)
        has_column = self._column.currentIndex() < len(self.table.names)
        column = self._column.currentText() if has_column else NO_LABEL_COLUMN
        return self._use(TableSource(table_spec, label=column, labels=labels))
