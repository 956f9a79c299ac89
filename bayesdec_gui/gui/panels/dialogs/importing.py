"""Holds the dialog that builds a scenario from a table of labelled data."""

from collections.abc import Callable, Sequence
from functools import partial

import msgspec
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QPushButton, QTableWidgetItem, QWidget

from bayesdec_gui.editing.sheets.colours import MUTED, TEXT
from bayesdec_gui.files.readers import roles
from bayesdec_gui.files.readers.case_column import NO_CASE_COLUMN
from bayesdec_gui.files.readers.codings import ratings_in, stated_order
from bayesdec_gui.files.readers.importing import RowOptions, fit_table, score_table
from bayesdec_gui.files.readers.numbers import holds_numbers
from bayesdec_gui.files.readers.ratings import numbered
from bayesdec_gui.files.readers.roles import Role
from bayesdec_gui.files.readers.score_columns import class_of
from bayesdec_gui.files.readers.table import ROW, Table
from bayesdec_gui.fitting.scenarios import ScoreOptions
from bayesdec_gui.gui.panels.dialogs.model_controls import FitControls, ScoreControls
from bayesdec_gui.gui.panels.dialogs.table import PREVIEW_ROWS, TableDialog
from bayesdec_gui.gui.panels.dialogs.tick_list import TickList
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.widgets.controls import Chooser, ElidedLabel, ValueChooser, label, row, tip
from bayesdec_gui.gui.widgets.entry import Field
from bayesdec_gui.gui.widgets.theme import theme_of
from bayesdec_gui.model.data_spec import DataSpec, TableSpec
from bayesdec_gui.model.scenario import Scenario, only_scores, variables
from bayesdec_gui.topics.inputs.text import source_name
from bayesdec_gui.util.cells import split_cells
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Cancelled

_MAX_CLASSES_LISTED = 20
_MOST_CELLS = 20_000  # in the preview
_LEAST_COLUMN_WIDTH = 125  # pixels, in which a reason takes three lines at most
_EVIDENCE: tuple[Role, ...] = ("number", "covariate", "category")
_WEIGHTS: tuple[Role, ...] = ("weight", "sampling weight")
_EVIDENCE_ROLES: dict[bool, dict[Role, str]] = {
    False: {"number": "number", "category": "category"},
    True: {"number": "score", "covariate": "covariate", "category": "coded covariate"},
}
_OTHER_ROLES: dict[Role, str] = {
    "case": "case",
    "weight": "count",
    "sampling weight": "sampling weight",
    "unused": "not used",
}
_COLUMN_CONTENTS = {False: "measurements: fit a model of each class", True: "a score or a marker: find cuts on it"}


class ImportDialog(TableDialog):
    """Previews a table, asks what each column is for and how to model it, and builds a scenario from that.

    The choices start from those of the `earlier` scenario, if there is one. `adopt` is given the new scenario, and
    returns whether the dialog may close.
    """

    def __init__(
        self, table_spec: TableSpec, earlier: Scenario | None, adopt: Callable[[Scenario], bool], parent: QWidget
    ) -> None:
        data_spec = earlier.data if earlier else None
        self._ignored_classes = {data_spec.label: data_spec.ignored} if data_spec else {}
        """The classes that the user removed from the earlier scenario, keyed by the name of its class column."""
        self._known_roles: dict[str, Role] = {}
        """The role of each used column, by name, kept so that it survives a change in how the file is read."""
        super().__init__(
            f"Import {source_name(table_spec)}", table_spec, [data_spec.label] if data_spec else [], parent
        )
        self._adopt = adopt
        self._role_choosers: dict[str, ValueChooser[Role]] = {}
        self._class_counts: dict[str, int] = {}
        self._shown_table: Table | None = None
        self._logged: set[str] = set()
        """The columns that the user wants as logarithms. Only those that are used as numbers count."""
        self._roles_when_ticked: dict[str, Role] = {}
        self._used, self._logs = TickList("Columns to use", 8), TickList("Columns to use as logarithms", 2)
        self._used.toggled.connect(self._tick)
        self._logs.toggled.connect(self._tick_logarithm)
        self._tick_all = QPushButton("Untick all")
        self._tick_all.setAutoDefault(False)
        self._tick_all.clicked.connect(self._toggle_all)
        self.form.addRow(self._tick_all, self._used)
        self.preview.setMinimumHeight(170)
        self._remarks = label(role="quiet", wrap=True)
        self._remarks.setAccessibleName("What will be imported")
        self.form.addRow(self._remarks)
        self._holds_scores, self._positive = (
            ValueChooser("What the columns hold", _COLUMN_CONTENTS),
            Chooser("Positive class"),
        )
        self._holds_scores.activated.connect(lambda: self._try_on_table(self._guess_again))
        self._direction = ValueChooser("Direction", {False: "with higher scores", True: "with lower scores"})
        self._class_summary, self._scoring, self._fitting = ElidedLabel("quiet"), ScoreControls(), FitControls()
        classes = row(self._positive, self._direction, self._class_summary)
        classes.setStretch(2, 1)
        self._class_title = label("Positive class")
        self.form.addRow("The columns hold", row(self._holds_scores, None))
        self.form.addRow(self._class_title, classes)
        self._order = Field("Order of ratings", self._set_order)
        self._order.setPlaceholderText("from the lowest, such as: none, mild, severe")
        self._order.setToolTip(tip("A column of these ratings is read as 1, 2, 3… Put semicolons between two scales."))
        self._order.display("; ".join(", ".join(each) for each in table_spec.order or ()))
        self.form.addRow("Order of ratings", self._order)
        self.form.addRow("Model", row(self._scoring, self._fitting))
        self._fitting.model_changed.connect(self._update_controls)
        self._logs_label = label("As a logarithm")
        self._logs_label.setToolTip(
            tip("A skewed marker enters a logistic regression as its logarithm. Its odds ratio is then per doubling.")
        )
        self.form.addRow(self._logs_label, self._logs)
        if not table_spec.path:
            self.form.addRow(label("Pasted rows are kept inside the scenario, and saved with it.", "quiet"))
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Import")
        self._wanted_positive: str | None = None
        self._declines_cases = False
        """Whether the user has taken the role of the case away, so that no identifier is to get it."""
        if earlier is not None and data_spec is not None:
            self._start_from(earlier, data_spec)
        self._update_controls()
        self.resize(900, 660)

    def _start_from(self, scenario: Scenario, data_spec: DataSpec) -> None:
        """Set the controls to the choices with which `scenario` was built."""
        if data_spec.fit is not None and not data_spec.has_covariates:
            self._fitting.display(data_spec.fit)
            self._logged = set(data_spec.fit.log)
        used = [data_spec.column_of.get(each.name) for each in variables(scenario)]
        self._known_roles = {name: "category" if name in data_spec.categories else "number" for name in used if name}
        if data_spec.has_covariates:
            self._known_roles |= {
                name: "covariate" for name in data_spec.columns[1:] if name not in data_spec.categories
            }
        self._known_roles[data_spec.label] = "class"
        if data_spec.weight is not None:
            self._known_roles[data_spec.weight] = "sampling weight" if data_spec.sampled else "weight"
        if data_spec.case not in (None, NO_CASE_COLUMN):
            self._known_roles[str(data_spec.case)] = "case"
        self._declines_cases = data_spec.case == NO_CASE_COLUMN
        self._scoring.complete_rows.setChecked(data_spec.rows == "complete")
        self._holds_scores.value = data_spec.holds_scores
        if scores := only_scores(scenario):
            self._scoring.scale.value, self._direction.value = scores.scale, scores.lower
            self._scoring.calibration.value = scores.method
            self._wanted_positive = data_spec.labels[scores.positive]
        elif scenario.positive is not None:
            self._wanted_positive = data_spec.labels[scenario.classes.index(scenario.positive)]

    def _set_order(self, text: str) -> None:
        """Read the table again with the scales in `text`, and take each column that holds one as numbers."""
        scales = (tuple(filter(None, next(split_cells(scale, ","), []))) for scale in text.split(";"))
        order = tuple(filter(None, scales))
        for scale in order:
            numbered(scale)  # refuses a rating that is there twice
        self._order.display(text)
        self._reread(order=order or None)

    def show_table(self, table: Table) -> None:
        roles.check_width(table)
        head = table.head.head(min(PREVIEW_ROWS, _MOST_CELLS // len(table.names)))
        self.fill_preview(table.names, head[ROW].to_list(), head.drop(ROW).rows(), blank_rows=2)
        self.preview.setVerticalHeaderItem(0, QTableWidgetItem("use as"))
        self.preview.setVerticalHeaderItem(1, QTableWidgetItem("why"))
        self._shown_table = table
        if self._known_roles and self._known_roles.keys() <= set(table.names):
            self._wanted_positive = self._positive.currentText() or self._wanted_positive
            guess = roles.Guess(
                [self._known_roles.get(name, "unused") for name in table.names], self._holds_scores.value
            )
        else:
            guess = wait_for(self, "Looking at the columns…", lambda _: roles.guess(table))
        self._show_roles(table, guess)

    def fill_preview(
        self, names: Sequence[str], row_numbers: Sequence[object], rows: Sequence[Sequence[object]], blank_rows: int = 0
    ) -> None:
        self._role_choosers, self._shown_table = {}, None  # clearing the preview deletes the choosers
        self._remarks.clear()
        self._used.display((), ())
        self._logs.display((), ())
        super().fill_preview(names, row_numbers, rows, blank_rows)

    def _show_roles(self, table: Table, guess: roles.Guess) -> None:
        """Put a chooser of roles above each column, set to the guessed role."""
        self._holds_scores.value = guess.scores
        names: dict[Role, str] = {"class": "true class", **_EVIDENCE_ROLES[guess.scores], **_OTHER_ROLES}
        self._role_choosers = {name: ValueChooser(f"Role of {name}", names) for name in table.names}
        for (name, chooser), role in zip(self._role_choosers.items(), guess.roles, strict=True):
            j = table.names.index(name)
            if role == "category" and guess.scores:
                role = "category" if holds_numbers(table, j) else "covariate"
            elif role == "category" and stated_order(table, j):
                role = "number"
            chooser.value = role if role in names else "unused"
            chooser.activated.connect(partial(self._role_chosen, name))
        self.put_above_columns(list(self._role_choosers.values()))
        self._count_classes(table)

    def _columns_with_role(self, *wanted: Role) -> list[str]:
        return [name for name, chooser in self._role_choosers.items() if chooser.value in wanted]

    def _try_on_table(self, change: Callable[[Table], None]) -> None:
        """Call `change` with the table, if one is open, and show any ScenarioError in the dialog."""
        self.problem.clear()
        try:
            if self.table is not None:
                change(self.table)
        except Cancelled:
            pass
        except ScenarioError as error:
            self.show_problem(error)

    def _guess_again(self, table: Table) -> None:
        """Guess the roles afresh after a switch between scores and measurements, keeping the class column."""
        class_columns = self._columns_with_role("class")
        class_position = table.names.index(class_columns[0]) if class_columns else None
        self._show_roles(table, roles.guess(table, class_position, self._holds_scores.value))

    def _role_chosen(self, column: str, _: int) -> None:
        """Take a column's new role away from other columns if only one may have it, and update the controls.

        Only one column holds the true class, the case or a weight, and only one a score unless each class has its own.
        """
        role = self._role_choosers[column].value
        is_only_score = role == "number" and self._holds_scores.value and not self._may_be_one_class_score(column)
        self._declines_cases |= self._known_roles.get(column) == "case"
        if role in ("class", "case", *_WEIGHTS) or is_only_score:
            for name in self._columns_with_role(*(_WEIGHTS if role in _WEIGHTS else [role])):
                if name != column:
                    self._role_choosers[name].value = self._role_without_class(name) if role == "class" else "unused"
        if role == "class" or not self._columns_with_role("class"):
            self._try_on_table(self._count_classes)
        else:
            self._try_on_table(lambda _: self._update_controls())

    def _tick(self, column: str, is_wanted: bool) -> None:
        """Use a column as evidence and bring it into view, or stop using it."""
        self._set_used(column, is_wanted)
        self._try_on_table(lambda _: self._update_controls())
        if item := self.preview.item(1, list(self._role_choosers).index(column)):
            self.preview.scrollToItem(item)

    def _set_used(self, column: str, is_wanted: bool) -> None:
        """Give a column the role that it last had as evidence, or else the one that suits it; or give it none."""
        chooser, table = self._role_choosers[column], self._shown_table
        if table is None or is_wanted == (chooser.value != "unused"):
            return
        if not is_wanted:
            self._roles_when_ticked[column], chooser.value = chooser.value, "unused"
        elif self._holds_scores.value:
            is_score = not self._columns_with_role("number") or self._may_be_one_class_score(column)
            was_coded = self._roles_when_ticked.get(column) == "category"
            chooser.value = "number" if is_score else "category" if was_coded else "covariate"
        elif (earlier := self._roles_when_ticked.get(column)) in ("number", "category"):
            chooser.value = earlier
        else:
            j = table.names.index(column)
            chooser.value = "number" if holds_numbers(table, j) or stated_order(table, j) else "category"

    def _toggle_all(self) -> None:
        """Untick every column of evidence. If there is none, tick all those that may be evidence."""
        table, ticked = self._shown_table, self._columns_with_role(*_EVIDENCE)
        for name in ticked or self._columns_with_role("unused"):
            if ticked or (table is not None and not roles.why_left_out(table, table.names.index(name))):
                self._set_used(name, not ticked)
        self._try_on_table(lambda _: self._update_controls())

    def _tick_logarithm(self, column: str, is_wanted: bool) -> None:
        """Take a column as its logarithm, which only a logistic regression can, or take it as it is."""
        self._logged = {*self._logged_columns, column} if is_wanted else self._logged - {column}
        if is_wanted:
            self._fitting.choose_logistic()
        self._update_controls()

    @property
    def _logged_columns(self) -> tuple[str, ...]:
        if self._holds_scores.value or self._fitting.fit_options.model != "logistic":
            return ()
        return tuple(name for name in self._columns_with_role("number") if name in self._logged)

    def _show_ticks(self) -> None:
        """Tick the columns that are used, and offer logarithms of those that hold amounts."""
        table, evidence, logged = self._shown_table, self._columns_with_role(*_EVIDENCE), self._logged_columns
        fixed = self._columns_with_role("class", "case", *_WEIGHTS)
        self._used.display(list(self._role_choosers), {*evidence, *fixed}, fixed)
        self._tick_all.setText("Untick all" if evidence else "Tick all")
        amounts = []
        if table is not None and not self._holds_scores.value:
            numbers = self._columns_with_role("number")
            amounts = [
                name for name in numbers if name in logged or roles.may_be_logged(table, table.names.index(name))
            ]
        self._logs.display(amounts, logged)
        self.form.setRowVisible(self._logs, bool(amounts))

    def _role_without_class(self, column: str) -> Role:
        """Return the role of a column that no longer holds the true class. Among measurements it may be evidence."""
        if self.table is None or self._holds_scores.value:
            return "unused"
        return roles.role_as_evidence(self.table, self.table.names.index(column))

    def _may_be_one_class_score(self, column: str) -> bool:
        """Return whether a column may be one of several scores, one for each class.

        That is so if there are more than two classes, or if the column is named after a class.
        """
        return len(self._class_counts) > 2 or bool(class_of(column, list(self._class_counts)))

    def _count_classes(self, table: Table) -> None:
        """Count the rows of each class in the whole table, and offer the classes for the positive one."""
        self._class_counts = {}
        self._update_controls()
        try:
            for j in map(table.names.index, self._columns_with_role("class")):
                counts = wait_for(
                    self, "Counting the classes…", partial(roles.count_labels, table, j, self._holds_scores.value)
                )
                self._class_counts = {
                    name: n for name, n in counts.items() if name not in self._ignored_classes.get(table.names[j], ())
                }
        finally:
            self._positive.offer(list(self._class_counts))
            wanted = self._wanted_positive if self._wanted_positive in self._class_counts else None
            self._positive.setCurrentText(wanted or roles.likely_positive(self._class_counts) or "")
            self._update_controls()

    def _update_controls(self) -> None:
        """Show the classes and the controls that apply to the present choices, and remember the columns' roles."""
        holds_scores, has_positive_class = self._holds_scores.value, 0 < len(self._class_counts) <= 2
        summary = ", ".join(
            f"{name} ({count:,})" for name, count in list(self._class_counts.items())[:_MAX_CLASSES_LISTED]
        )
        if not summary and not self._columns_with_role("class"):
            summary = "Choose the column of true classes above."
        self._class_summary.setText(summary)
        self._class_title.setText("Positive class" if has_positive_class else "Classes")
        self._positive.setVisible(has_positive_class)
        self._direction.setVisible(has_positive_class and holds_scores and len(self._columns_with_role(*_EVIDENCE)) < 2)
        self._scoring.offer_calibration(not self._columns_with_role("covariate", "category"))
        unwanted, wanted = (self._fitting, self._scoring) if holds_scores else (self._scoring, self._fitting)
        unwanted.hide()  # first, or the dialog would grow to hold both
        wanted.show()
        used: dict[str, Role] = {
            name: each.value for name, each in self._role_choosers.items() if each.value != "unused"
        }
        if used:
            self._known_roles = used
        self._dim_unused_columns()
        self._show_ticks()
        self.form.setRowVisible(self._order, bool(self._order.text()) or self._has_words_as_numbers())
        if self._shown_table is not None and self._role_choosers:
            self._explain_columns(self._shown_table)

    def _has_words_as_numbers(self) -> bool:
        """Return whether a column of words is used as a score or a number, and so needs an order."""
        table = self._shown_table
        return table is not None and any(
            holds_numbers(table, j) is False or ratings_in(table, j)
            for j in map(table.names.index, self._columns_with_role("number"))
        )

    def _explain_columns(self, table: Table) -> None:
        """Say under each column's role why it has it, and under the preview what will be left out."""
        for j, chooser in enumerate(self._role_choosers.values()):
            item = QTableWidgetItem(roles.explanation(table, j, chooser.value, self._holds_scores.value))
            item.setToolTip(tip(item.text()))
            item.setTextAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
            item.setForeground(theme_of(self).colour(MUTED, 1))
            self.preview.setItem(1, j, item)
            needed = max(chooser.sizeHint().width() + 1, _LEAST_COLUMN_WIDTH)  # it is wider once bold; 1 is the grid
            self.preview.setColumnWidth(j, max(self.preview.columnWidth(j), needed))
        self.preview.setRowHeight(1, 3 * self.fontMetrics().lineSpacing() + 6)
        used = len(self._columns_with_role(*_EVIDENCE))
        summary = f"Columns used as evidence: {used:,}."
        for name in self._columns_with_role("case"):
            summary += f" Rows that share “{name}” count as one case."
        if self._columns_with_role("unused"):
            summary += " The others can still serve for subgroups and comparisons."
        self._remarks.setText(" ".join([summary, *table.remarks]))

    def _dim_unused_columns(self) -> None:
        for j, chooser in enumerate(self._role_choosers.values()):
            is_unused = chooser.value == "unused"
            chooser.setStyleSheet("" if is_unused else "font-weight: 600")
            colour = theme_of(self).colour(MUTED, 0.6) if is_unused else theme_of(self).colour(TEXT, 1)
            for r in range(2, self.preview.rowCount()):
                if item := self.preview.item(r, j):
                    item.setForeground(colour)

    def submit(self) -> bool:
        table = self.table
        if table is None or not self._columns_with_role("class"):
            raise ScenarioError("choose the column that holds each row's true class")
        label_name = self._columns_with_role("class")[0]
        used = self._columns_with_role("number") if self._holds_scores.value else self._columns_with_role(*_EVIDENCE)
        if not used:
            needed = "scores" if self._holds_scores.value else "at least one measurement"
            raise ScenarioError(f"choose the column of {needed}")
        positive = self._positive.currentText() if len(self._class_counts) <= 2 else None
        work: Callable[..., Scenario]
        if self._holds_scores.value:
            lower = self._direction.value and len(used) == 1
            scale, complete_rows = (
                "any" if lower else self._scoring.scale.value,
                self._scoring.complete_rows.isChecked(),
            )
            scoring = ScoreOptions(scale, self._scoring.calibration.value, lower, complete_rows=complete_rows)
            if covariates := tuple(self._columns_with_role("covariate", "category")):
                categories = tuple(self._columns_with_role("category"))
                scoring = ScoreOptions(complete_rows=complete_rows, covariates=covariates, categories=categories)
            work = partial(score_table, table, label_name, used, positive, scoring)
        else:
            fit_options = msgspec.structs.replace(self._fitting.fit_options, log=self._logged_columns)
            choices = used, self._columns_with_role("category"), fit_options, positive
            work = partial(fit_table, table, label_name, *choices, guess=False)
        options = RowOptions(
            self._ignored_classes.get(label_name, ()),
            next(iter(self._columns_with_role(*_WEIGHTS)), None),
            bool(self._columns_with_role("sampling weight")),
            # An identifier may first repeat beyond the preview.
            next(iter(self._columns_with_role("case")), NO_CASE_COLUMN if self._declines_cases else None),
        )
        return self._adopt(wait_for(self, "Reading and fitting…", partial(work, options=options)))
