"""The prior, and the sampler's settings."""

from PySide6.QtWidgets import QCheckBox, QWidget

from bayesdec_gui.core.fitting.regression import regression_priors
from bayesdec_gui.core.learn import setup_edits
from bayesdec_gui.core.learn.adopting import Adoption
from bayesdec_gui.core.learn.compare_estimates import compare_estimates
from bayesdec_gui.core.learn.lessons import ConjugateLesson, RegressionLesson, lesson_of
from bayesdec_gui.core.learn.prior_table import belief_sheet
from bayesdec_gui.core.model.learning_setup import SEEDS, STEPS, Learning, NamedPrior, default_prior
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.tables.sheet import Span
from bayesdec_gui.core.util.checks import Matrix
from bayesdec_gui.core.util.deferred import Unavailable
from bayesdec_gui.core.util.numerals import exact_text, tidy
from bayesdec_gui.gui.panels.dial import Dial
from bayesdec_gui.gui.panels.tables.view import SheetView
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import Chooser, column, label, row, tip
from bayesdec_gui.gui.widgets.entry import Field, read_number
from bayesdec_gui.gui.workspaces.learn.setup_view import SetupView
from bayesdec_gui.text.learning import PRIORS

_INFORMATIVE = "informative"
_STEPS = 100


class PriorControls(SetupView):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._widths, self._stated = Span(0.01, 1000, logarithmic=True), dict[object, Matrix]()
        """The informative priors so far, which come back after a look at another."""
        controller.opened.connect(self._stated.clear)
        self._prior = Chooser("Prior on the parameters")
        self._prior.setToolTip(tip("Flat makes MAP equal ML. Jeffreys's is the same however the parameter is written."))
        self._prior.activated.connect(self._switch_prior)
        self.table = SheetView(
            "hyperparameters",
            controller,
            lambda scenario: belief_sheet(scenario, controller.analysis.data),
            follows=False,
        )
        self._width_dial = Dial(controller, "Prior's width", self._with_width)
        self._fields = {
            key: self._field(key, name) for key, name in (("width", "Width"), ("steps", "Steps"), ("seed", "Seed"))
        }
        self._width, self._sampler = QWidget(), QWidget()
        self._width.setLayout(row(label("Width"), self._fields["width"], self._width_dial))
        self._width.setToolTip(tip("The prior's sd on each weight. A narrow one shrinks the weights towards 0."))
        self._sampler.setLayout(
            row(label("Sampler's steps"), self._fields["steps"], label("seed"), self._fields["seed"], None)
        )
        self._keep = QCheckBox("Keep my P(C)")
        self._keep.setToolTip(
            tip("Keep the scenario's class priors, if the cases were not collected in their true shares")
        )
        self._keep.clicked.connect(
            lambda keep: self._change("Keep the class priors", lambda _, setup: setup.changed(keep_priors=keep))
        )
        self.setLayout(
            column(row(label("Prior"), self._prior, None, self._keep), self._width, self.table, self._sampler, None)
        )

    def _field(self, key: str, name: str) -> Field:
        def accept(text: str) -> None:
            value = read_number(text)
            if domain := {"steps": STEPS, "seed": SEEDS}.get(key):
                domain.check(value, f"the {key}")
            self.controller.apply(
                f"Change the {key}", self._with(self.setup.changed(**{key: int(value) if domain else value}))
            )

        return Field(name, accept, digits=8)

    def refresh(self) -> None:
        comparison, setup = compare_estimates(self.controller.analysis), self.setup
        lesson = None if isinstance(comparison, Unavailable) else comparison.lesson
        named: tuple[NamedPrior, ...] = ("flat", "jeffreys")
        prior = setup.prior or default_prior(setup.model)
        if isinstance(lesson, RegressionLesson):
            named, prior = regression_priors(lesson.is_a_line), lesson.prior
            self._widths = Span(*lesson.widths, logarithmic=True)
            self._width_dial.setTracking(lesson.is_small)
        elif lesson is not None and not isinstance(prior, str):
            self._stated[setup.model, lesson.column, lesson.classes, lesson.outcomes] = prior
        self._prior.offer([*(PRIORS[name] for name in named), *[_INFORMATIVE] * isinstance(lesson, ConjugateLesson)])
        self._prior.setCurrentText(PRIORS[prior] if isinstance(prior, str) else _INFORMATIVE)
        self._prior.setEnabled(lesson is not None)
        self.table.cells.refresh()
        self.table.setVisible(bool(self.table.cells.sheet.rows))
        self._width.setVisible(prior in ("ridge", "gaussian"))
        self._width_dial.display(round(_STEPS * self._widths.share_of(setup.width)), _STEPS)
        self._sampler.setVisible(isinstance(lesson, RegressionLesson))
        for key, field in self._fields.items():
            field.display(exact_text(getattr(setup, key)))
        adoption = comparison if isinstance(comparison, Unavailable) else comparison.adoption
        self._keep.setVisible(
            isinstance(adoption, Adoption)
            and bool(adoption.variables)
            and not (adoption.starts_afresh or adoption.is_partial)
        )
        self._keep.setChecked(setup.keep_priors)

    def _with_width(self, position: int) -> Scenario:
        return self._with(self.setup.changed(width=tidy(self._widths.value_at(position / _STEPS), 2)))

    def _switch_prior(self) -> None:
        def changed(_: Scenario, setup: Learning) -> Learning:
            names, lesson = {text: name for name, text in PRIORS.items()}, lesson_of(setup)
            if self._prior.currentText() == _INFORMATIVE and isinstance(lesson, ConjugateLesson):
                earlier = self._stated.get((setup.model, lesson.column, lesson.classes, lesson.outcomes))
                return setup.changed(prior=earlier) if earlier else setup_edits.with_informative_prior(lesson)
            return setup.changed(prior=names[self._prior.currentText()])

        self._change("Change the prior", changed)
