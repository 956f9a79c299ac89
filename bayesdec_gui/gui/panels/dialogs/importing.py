"""Importing data: confirm what each column is for, and how to model it."""

from collections.abc import Callable, Sequence
from functools import partial

import msgspec
from PySide6.QtWidgets import QDialogButtonBox, QDoubleSpinBox, QSizePolicy, QSpinBox, QWidget

from bayesdec_gui.core.fitting.scenarios import Scoring
from bayesdec_gui.core.model.data_spec import DataSpec, Divisor, FitOptions, ModelName, TableSpec, takes_a_prior
from bayesdec_gui.core.model.learning_setup import Estimator
from bayesdec_gui.core.model.likelihoods.families import FAMILIES
from bayesdec_gui.core.model.likelihoods.scores import Method, Scale
from bayesdec_gui.core.model.scenario import Scenario, only_scores, variables
from bayesdec_gui.core.tables.inks import QUIET, TEXT
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Cancelled
from bayesdec_gui.gui.panels.dialogs.table import PREVIEW_ROWS, TableDialog
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.widgets.controls import Chooser, Options, label, row, tip
from bayesdec_gui.gui.widgets.theme import theme_of
from bayesdec_gui.io.readers import roles
from bayesdec_gui.io.readers.importing import fit_table, score_table
from bayesdec_gui.io.readers.roles import Role
from bayesdec_gui.io.readers.table import ROW, Table
from bayesdec_gui.text.data import CALIBRATIONS, source_name
from bayesdec_gui.text.formats import sentence

_KINDS = {False: "measurements: fit a model of each class", True: "a score or a marker: find cuts on it"}
_MODELS: dict[ModelName, str] = {
    "qda": "QDA: a covariance for each class",
    "lda": "LDA: one covariance",
    "naive": "naive Bayes",
    "logistic": "logistic regression",
}
_ESTIMATES: dict[Estimator, str] = {"ml": "by ML", "map": "by MAP", "predictive": "by full Bayes"}
_SCALES: dict[Scale | None, str] = {None: "scale as the scores suggest", "any": "any scale"}
_SCALES |= {"probability": "probabilities", "log-probability": "log-probabilities", "logit": "logits"}


class _ScoreOptions(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scale = Options("Scale of the scores", _SCALES)
        self.calibration = Options[Method | None](
            "Calibration", dict([(None, "isotonic for two classes, else as they are"), *CALIBRATIONS.items()])
        )
        self.setLayout(row(self.scale, label("Calibration"), self.calibration, None))


class _FitOptions(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._model, self._family = Options("Model", _MODELS), Chooser("Family", list(FAMILIES))
        self._parts = QSpinBox(minimum=2, maximum=12, suffix=" parts")
        self._parts.setAccessibleName("Parts of the mixture")
        self._divisor = Options[Divisor]("Divisor", {"n": "divisor n", "n-1": "divisor n − 1"})
        self._shrinkage = QDoubleSpinBox(maximum=1, singleStep=0.05, decimals=3, prefix="shrinkage ")
        self._shrinkage.setAccessibleName("Shrinkage")
        self._shrinkage.setToolTip(
            tip("Pulls each class's spreads and shares towards the pooled ones. It helps with few rows.")
        )
        self._estimate, self._earlier = Options("Estimate", _ESTIMATES), FitOptions()
        self._estimate.setToolTip(tip("MAP and full Bayes use a weak prior. The Learn workspace compares the three."))
        self._width = QDoubleSpinBox(minimum=0.001, maximum=1e6, value=1, decimals=3, prefix="prior width ")
        self._width.setAccessibleName("Width of the prior")
        self._width.setToolTip(tip("The sd of each slope's normal prior. A smaller one shrinks the slopes more."))
        options = self._family, self._parts, self._estimate, self._width, self._divisor, self._shrinkage
        self.setLayout(row(self._model, *options, None))
        for chooser in (self._model, self._family, self._estimate):
            chooser.currentIndexChanged.connect(self._show_what_applies)
        self._show_what_applies()

    @property
    def fit_options(self) -> FitOptions:
        model = self._model.value
        family = self._family.currentText() if model == "naive" else "normal"
        estimate = self._estimate.value if takes_a_prior(model, family) else "ml"
        if estimate != "ml":
            kept = (
                self._earlier
                if (self._earlier.model, self._earlier.family) == (model, family)
                else FitOptions(model, family)
            )
            return msgspec.structs.replace(
                kept,
                estimate=estimate,
                width=self._width.value() if model == "logistic" else 1.0,
                divisor="n",
                shrinkage=0.0,
            )
        if model == "logistic":
            return FitOptions(model)
        parts = self._parts.value() if family == "mixture" else 2
        return FitOptions(
            model, family, parts, self._divisor.value if family == "normal" else "n", self._shrinkage.value()
        )

    def display(self, fit_options: FitOptions) -> None:
        self._earlier = fit_options  # its prior and seed, which have no control here, are kept
        self._model.value, self._divisor.value, self._estimate.value = (
            fit_options.model,
            fit_options.divisor,
            fit_options.estimate,
        )
        self._family.setCurrentText(fit_options.family)
        self._parts.setValue(fit_options.components)
        self._shrinkage.setValue(fit_options.shrinkage)
        self._width.setValue(fit_options.width)

    def _show_what_applies(self) -> None:
        fit_options = self.fit_options
        plain = fit_options.estimate == "ml" and fit_options.model != "logistic"
        self._family.setVisible(fit_options.model == "naive")
        self._parts.setVisible(fit_options.family == "mixture")
        self._estimate.setVisible(takes_a_prior(fit_options.model, fit_options.family))
        self._width.setVisible(fit_options.model == "logistic" and fit_options.estimate != "ml")
        self._divisor.setVisible(plain and fit_options.family == "normal")
        self._shrinkage.setVisible(plain)


class ImportDialog(TableDialog):
    """With an `earlier` scenario, it starts from that one's choices."""

    def __init__(
        self, table_spec: TableSpec, earlier: Scenario | None, adopt: Callable[[Scenario], bool], parent: QWidget
    ) -> None:
        data_spec = earlier.data if earlier else None
        self._removed = {data_spec.label: data_spec.ignored} if data_spec else {}
        self._known: dict[str, Role] = {}
        """The roles so far, by column, which outlast a change in how the file is read."""
        super().__init__(
            f"Import {source_name(table_spec)}", table_spec, [data_spec.label] if data_spec else [], parent
        )
        self._adopt, self._roles, self._labels = adopt, dict[str, Options[Role]](), dict[str, int]()
        self._kind, self._positive = Options("What the columns hold", _KINDS), Chooser("Positive class")
        self._kind.activated.connect(lambda: self._try(self._guess_again))
        self._direction = Options("Direction", {False: "with higher scores", True: "with lower scores"})
        self._classes, self._scoring, self._fitting = label(role="quiet"), _ScoreOptions(), _FitOptions()
        self._classes.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        classes = row(self._positive, self._direction, self._classes)
        classes.setStretch(2, 1)
        self._class_title = label("Positive class")
        self.form.addRow("The columns hold", row(self._kind, None))
        self.form.addRow(self._class_title, classes)
        self.form.addRow("Model", row(self._scoring, self._fitting))
        if not table_spec.path:
            self.form.addRow(label("Pasted rows are kept inside the scenario, and saved with it.", "quiet"))
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Import")
        self._wanted_positive: str | None = None
        if earlier is not None and data_spec is not None:
            self._start_from(earlier, data_spec)
        self._show_what_applies()

    def _start_from(self, scenario: Scenario, data_spec: DataSpec) -> None:
        self._fitting.display(data_spec.fit or FitOptions())
        used = [data_spec.column_of.get(each.name) for each in variables(scenario)]
        self._known = {name: "category" if name in data_spec.categories else "number" for name in used if name}
        self._known[data_spec.label], self._kind.value = "class", data_spec.fit is None
        if scores := only_scores(scenario):
            self._scoring.scale.value, self._direction.value = scores.scale, scores.lower
            self._scoring.calibration.value = scores.method
            self._wanted_positive = data_spec.labels[scores.positive]
        elif scenario.positive is not None:
            self._wanted_positive = data_spec.labels[scenario.classes.index(scenario.positive)]

    def show_table(self, table: Table) -> None:
        head = table.head.head(PREVIEW_ROWS)
        self.fill(table.names, head[ROW].to_list(), head.drop(ROW).rows(), above=1)
        if self._known and self._known.keys() <= set(table.names):
            self._wanted_positive = self._positive.currentText() or self._wanted_positive
            found = roles.Guess([self._known.get(name, "unused") for name in table.names], self._kind.value)
        else:
            found = roles.guess(table)
        self._show_roles(table, found)

    def fill(
        self, names: Sequence[str], numbers: Sequence[object], rows: Sequence[Sequence[object]], above: int = 0
    ) -> None:
        self._roles = {}  # they go with the cells
        super().fill(names, numbers, rows, above)

    def _show_roles(self, table: Table, found: roles.Guess) -> None:
        self._kind.value = found.scores
        names: dict[Role, str] = {"class": "true class", "number": "score"}
        names |= (
            {"unused": "not used"}
            if found.scores
            else {"number": "number", "category": "category", "unused": "not used"}
        )
        self._roles = {name: Options(f"Role of {name}", names) for name in table.names}
        for (name, chooser), role in zip(self._roles.items(), found.roles, strict=True):
            chooser.value = role if role in names else "unused"
            chooser.activated.connect(partial(self._role_chosen, name))
        self.put_above(list(self._roles.values()))
        self._list_classes(table)

    def _columns(self, role: Role) -> list[str]:
        return [name for name, chooser in self._roles.items() if chooser.value == role]

    def _try(self, change: Callable[[Table], None]) -> None:
        self.problem.clear()
        try:
            if self.table is not None:
                change(self.table)
        except Cancelled:
            pass
        except ScenarioError as error:
            self.problem.setText(sentence(str(error)))

    def _guess_again(self, table: Table) -> None:
        known = next(map(table.names.index, self._columns("class")), None)
        self._show_roles(table, roles.guess(table, known, self._kind.value))

    def _role_chosen(self, column: str, _: int) -> None:
        """There is one label, and one score unless the classes have a column each."""
        role = self._roles[column].value
        alone = role == "class" or (role == "number" and self._kind.value and not self._is_named_after_a_class(column))
        for name in self._columns(role) if alone else ():
            self._roles[name].value = role if name == column else "unused"
        self._try(
            self._list_classes if role == "class" or not self._columns("class") else lambda _: self._show_what_applies()
        )

    def _is_named_after_a_class(self, column: str) -> bool:
        return len(self._labels) > 2 or bool(roles.class_of(column, list(self._labels)))

    def _list_classes(self, table: Table) -> None:
        self._labels = {}
        self._show_what_applies()
        try:
            for j in map(table.names.index, self._columns("class")):
                counts = wait_for(self, "Counting the classes…", partial(roles.labels_in, table, j))
                self._labels = {
                    name: n for name, n in counts.items() if name not in self._removed.get(table.names[j], ())
                }
        finally:
            self._positive.offer(list(self._labels))
            wanted = self._wanted_positive if self._wanted_positive in self._labels else None
            self._positive.setCurrentText(wanted or roles.likely_positive(self._labels) or "")
            self._show_what_applies()

    def _show_what_applies(self) -> None:
        scores, two = self._kind.value, 0 < len(self._labels) <= 2
        counts = ", ".join(f"{name} ({count:,})" for name, count in list(self._labels.items())[:20])
        self._classes.setText(counts or "Choose the column of true classes above." * (not self._columns("class")))
        self._class_title.setText("Positive class" if two else "Classes")
        self._positive.setVisible(two)
        self._direction.setVisible(two and scores and len(self._columns("number")) < 2)
        unwanted, wanted = (self._fitting, self._scoring) if scores else (self._scoring, self._fitting)
        unwanted.hide()  # first, or the dialog would grow to hold both
        wanted.show()
        self._known = {name: each.value for name, each in self._roles.items() if each.value != "unused"} or self._known
        for j, chooser in enumerate(self._roles.values()):
            chooser.setStyleSheet("" if chooser.value == "unused" else "font-weight: 600")
            shade = theme_of(self).colour(
                QUIET if chooser.value == "unused" else TEXT, 0.6 if chooser.value == "unused" else 1
            )
            for item in filter(None, (self.preview.item(r, j) for r in range(1, self.preview.rowCount()))):
                item.setForeground(shade)

    def carry_out(self) -> bool:
        table = self.table
        if table is None or not self._columns("class"):
            raise ScenarioError("choose the column that holds each row's true class")
        label_name = self._columns("class")[0]
        used = [name for name, each in self._roles.items() if each.value in ("number", "category")]
        if not used:
            raise ScenarioError(f"choose the column of {'scores' if self._kind.value else 'at least one measurement'}")
        positive = self._positive.currentText() if len(self._labels) <= 2 else None
        work: Callable[..., Scenario]
        if self._kind.value:
            lower = self._direction.value and len(used) == 1
            how = Scoring("any" if lower else self._scoring.scale.value, self._scoring.calibration.value, lower)
            work = partial(score_table, table, label_name, used, positive, how)
        else:
            categories = self._columns("category")
            work = partial(
                fit_table, table, label_name, used, categories, self._fitting.fit_options, positive, guess=False
            )
        ignored = self._removed.get(label_name, ())
        return self._adopt(wait_for(self, "Reading and fitting…", partial(work, ignored=ignored)))
