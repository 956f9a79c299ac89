"""The Learn workspace's controls for the prior on the parameters, and for the sampler."""

from contextlib import suppress

from PySide6.QtWidgets import QCheckBox, QWidget

from bayesdec_gui.editing.sheets.sheet import Span
from bayesdec_gui.fitting.regression import regression_priors
from bayesdec_gui.gui.panels.scenario_slider import ScenarioSlider
from bayesdec_gui.gui.panels.tables.view import SheetView
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import Chooser, column, label, row, tip
from bayesdec_gui.gui.workspaces.learn.setup_view import SetupView
from bayesdec_gui.model.learning_setup import Learning, NamedPrior, default_prior
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.learn import setup_edits
from bayesdec_gui.topics.learn.estimates import lesson_in
from bayesdec_gui.topics.learn.lessons import ConjugateLesson, RegressionLesson, lesson_of
from bayesdec_gui.topics.learn.prior_table import prior_parameter_sheet
from bayesdec_gui.topics.learn.text.results import PRIORS
from bayesdec_gui.util.checks import Matrix
from bayesdec_gui.util.deferred import Unavailable
from bayesdec_gui.util.numerals import exact_text, round_significant

_INFORMATIVE = "informative"
_SLIDER_STEPS = 100


class PriorControls(SetupView):
    """Shows the choice of prior, and whichever apply of its hyperparameters and its width."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._width_span = Span(0.01, 1000, logarithmic=True)
        self._informative_priors: dict[object, Matrix] = {}
        """The last informative prior for each thing learnt, so that it comes back after a look at a named prior."""
        controller.opened.connect(self._informative_priors.clear)
        self._caption, self._prior_chooser = label(role="heading"), Chooser("Prior on the parameters")
        self._prior_chooser.setToolTip(
            tip(
                "Flat holds every value equally likely. Jeffreys is the usual choice when you know little: "
                "for a normal it is flat in the mean, and favours a smaller sd."
            )
        )
        self._prior_chooser.activated.connect(self._switch_prior)
        self.table = SheetView(
            "hyperparameters",
            controller,
            lambda scenario: prior_parameter_sheet(scenario, controller.analysis.data),
            auto_refresh=False,
        )
        self._width_slider = ScenarioSlider(controller, "Prior's width", self._scenario_with_width)
        self._width, self._width_row = self._field("width", "Width"), QWidget()
        self._width_row.setLayout(row(label("Width"), self._width, self._width_slider))
        self._width_row.setToolTip(tip("The prior's sd on each weight. A narrow one shrinks the weights towards 0."))
        self._known_noise = QCheckBox("Noise is known")
        self._known_noise.setToolTip(tip("State the sd of the noise, rather than learn it from the cases"))
        self._known_noise.clicked.connect(self._set_noise_known)
        self.setLayout(
            column(
                row(self._caption, self._prior_chooser, None),
                self._width_row,
                self._known_noise,
                self.table,
                None,
            )
        )

    def refresh(self) -> None:
        setup, lesson = self.setup, None
        with suppress(Unavailable):  # the answer says why
            lesson = lesson_in(self.controller.analysis)
        prior_names: tuple[NamedPrior, ...] = ("flat", "jeffreys")
        prior = setup.prior or default_prior(setup.model)
        if isinstance(lesson, RegressionLesson):
            prior_names, prior = regression_priors(lesson.is_a_line), lesson.prior
            self._width_span = Span(*lesson.widths, logarithmic=True)
            self._width_slider.setTracking(lesson.is_small)
        elif lesson is not None and not isinstance(prior, str):
            self._informative_priors[setup.model, lesson.column, lesson.classes, lesson.outcomes] = prior
        choices = [PRIORS[name] for name in prior_names]
        if isinstance(lesson, ConjugateLesson):
            choices.append(_INFORMATIVE)
        self._prior_chooser.offer(choices)
        self._prior_chooser.setCurrentText(PRIORS[prior] if isinstance(prior, str) else _INFORMATIVE)
        self._prior_chooser.setEnabled(lesson is not None)
        self._prior_chooser.setVisible(not setup.is_stated)
        self._caption.setText("The distribution of the truth" if setup.is_stated else "Prior")
        self.table.cells.refresh()
        self.table.setVisible(bool(self.table.cells.sheet.rows))
        self._width_row.setVisible(prior in ("ridge", "gaussian"))
        self._width_slider.display(round(_SLIDER_STEPS * self._width_span.share_of(setup.width)), _SLIDER_STEPS)
        self._width.display(exact_text(setup.width))
        self._known_noise.setVisible(lesson is not None and setup.model == "linear")
        self._known_noise.setChecked(bool(setup.sd))

    def let_go(self) -> None:
        self.table.cells.refresh()

    def _set_noise_known(self, is_known: bool) -> None:
        sd = (round_significant(lesson_of(self.setup).sds[0], 2),) if is_known else ()
        self._edit_setup("Change what is known of the noise", lambda _, setup: setup.changed(sd=sd))

    def _scenario_with_width(self, position: int) -> Scenario:
        """Return the scenario with the prior's width at this position of the slider, to two significant digits."""
        return self._scenario_with(
            self.setup.changed(width=round_significant(self._width_span.value_at(position / _SLIDER_STEPS), 2))
        )

    def _switch_prior(self) -> None:
        def with_chosen_prior(_: Scenario, setup: Learning) -> Learning:
            name_of_text = {text: name for name, text in PRIORS.items()}
            lesson = lesson_of(setup)
            if self._prior_chooser.currentText() == _INFORMATIVE and isinstance(lesson, ConjugateLesson):
                earlier = self._informative_priors.get((setup.model, lesson.column, lesson.classes, lesson.outcomes))
                return setup.changed(prior=earlier) if earlier else setup_edits.with_informative_prior(lesson)
            return setup.changed(prior=name_of_text[self._prior_chooser.currentText()])

        self._edit_setup("Change the prior", with_chosen_prior)


class SamplerControls(SetupView):
    """Shows the number of steps and the seed of a regression's sampler."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._steps, self._seed = self._field("steps", "Steps"), self._field("seed", "Seed")
        self.setLayout(row(label("Steps"), self._steps, label("seed"), self._seed, None))

    def refresh(self) -> None:
        self._steps.display(str(self.setup.steps))
        self._seed.display(str(self.setup.seed))
