"""Holds the import dialog's controls that choose how the columns are modelled."""

import msgspec
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QSpinBox, QWidget

from bayesdec_gui.gui.widgets.controls import ValueChooser, column, label, row, tip
from bayesdec_gui.model.calibrations.score_scale import Scale
from bayesdec_gui.model.data_spec import Divisor, FitOptions, FittedModel, takes_a_prior
from bayesdec_gui.model.learning_setup import Estimator
from bayesdec_gui.model.likelihoods.families import FAMILY_NAMES, FITTED_FAMILIES
from bayesdec_gui.model.likelihoods.scores import Method
from bayesdec_gui.topics.inputs.text import CALIBRATIONS

_MODELS: dict[FittedModel, str] = {
    "auto": "whichever predicts best",
    "qda": "a Gaussian for each class (QDA)",
    "lda": "Gaussians of one shape (LDA)",
    "naive": "naive Bayes",
    "logistic": "logistic regression",
}
_ESTIMATES: dict[Estimator, str] = {
    "ml": "by maximum likelihood",
    "map": "by posterior mode (MAP)",
    "predictive": "by full Bayes",
}
_SCALES: dict[Scale | None, str] = {None: "tell the scale from the values", "any": "any scale"}
_SCALES |= {"probability": "probabilities", "log-probability": "log-probabilities", "logit": "logits"}


def _complete_rows_box() -> QCheckBox:
    box = QCheckBox("Use complete rows only")
    box.setToolTip(tip("Leaves out each row with a missing value or no label. Otherwise every row counts."))
    return box


class ScoreControls(QWidget):
    """Shows the choices for columns of scores: their scale, and how to calibrate them."""

    def __init__(self) -> None:
        super().__init__()
        self.scale = ValueChooser("Scale of the scores", _SCALES)
        self.calibration = ValueChooser[Method | None](
            "Calibration", dict([(None, "automatic"), *CALIBRATIONS.items()])
        )
        self.scale.setToolTip(tip("Whether the scores are probabilities, logits, or numbers on a scale of their own"))
        self.calibration.setToolTip(
            tip(
                "How the scores become probabilities. Smooth fits a rising curve, isotonic steps, and logistic an S. "
                "Automatic is smooth for two classes. More get a temperature, if cross-validation says that it helps."
            )
        )
        self.complete_rows = _complete_rows_box()
        self._calibrating = self.scale, label("Calibration"), self.calibration
        self.setLayout(row(*self._calibrating, self.complete_rows, None))

    def offer_calibration(self, is_offered: bool) -> None:
        """Show or hide the scale and the calibration, which follow from the data if a score has covariates."""
        for each in self._calibrating:
            each.setVisible(is_offered)


class FitControls(QWidget):
    """Shows the choices for columns of measurements: the model to fit, and the options that apply to it."""

    model_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._model = ValueChooser("Model", _MODELS)
        self._family = ValueChooser("Family", {each: FAMILY_NAMES[each] for each in FITTED_FAMILIES})
        self._model.setToolTip(
            tip(
                "The first choice tries regularised models on cases that each has not seen, and keeps the best. "
                "The others are the textbook estimates."
            )
        )
        self._parts = QSpinBox(minimum=2, maximum=12, suffix=" parts")
        self._parts.setAccessibleName("Parts of the mixture")
        self._divisor = ValueChooser[Divisor]("Divisor", {"n": "divisor n", "n-1": "divisor n − 1"})
        self._shrinkage = QDoubleSpinBox(maximum=1, singleStep=0.05, decimals=3, prefix="shrinkage ")
        self._shrinkage.setAccessibleName("Shrinkage")
        self._shrinkage.setToolTip(
            tip("Pulls each class's spreads and shares towards the pooled ones. It helps with few rows.")
        )
        self._estimate, self._earlier = ValueChooser("Estimate", _ESTIMATES), FitOptions()
        self._estimate.setToolTip(tip("MAP and full Bayes use a weak prior. The Learn workspace compares the three."))
        self._prior_width = QDoubleSpinBox(minimum=0.001, maximum=1e6, value=1, decimals=3, prefix="prior width ")
        self._prior_width.setAccessibleName("Width of the prior")
        self._prior_width.setToolTip(tip("The sd of each slope's normal prior. A smaller one shrinks the slopes more."))
        options = self._family, self._parts, self._estimate, self._prior_width, self._divisor, self._shrinkage
        self._complete_rows = _complete_rows_box()
        self.setLayout(column(row(self._model, *options, None), self._complete_rows))
        for chooser in (self._model, self._family, self._estimate):
            chooser.currentIndexChanged.connect(self._update_controls)
        self._model.activated.connect(self.model_changed)
        self._update_controls()

    def choose_logistic(self) -> None:
        """Make logistic regression the model."""
        self._model.value = "logistic"

    @property
    def fit_options(self) -> FitOptions:
        """The options as now chosen. Those that do not apply to the chosen model have their defaults."""
        model = self._model.value
        complete_rows = self._complete_rows.isChecked()
        family = self._family.value if model == "naive" else "normal"
        estimate = self._estimate.value if takes_a_prior(model, family) else "ml"
        if estimate != "ml":
            is_same_model = (self._earlier.model, self._earlier.family) == (model, family)
            base_options = self._earlier if is_same_model else FitOptions(model, family)
            return msgspec.structs.replace(
                base_options,
                estimate=estimate,
                width=self._prior_width.value() if model == "logistic" else 1.0,
                divisor="n",
                shrinkage=0.0,
                complete_rows=complete_rows,
            )
        if model in ("auto", "logistic"):
            return FitOptions(model, complete_rows=complete_rows)
        parts = self._parts.value() if family == "mixture" else 2
        divisor = self._divisor.value if family == "normal" else "n"
        return FitOptions(model, family, parts, divisor, self._shrinkage.value(), complete_rows=complete_rows)

    def display(self, fit_options: FitOptions) -> None:
        """Set the controls to these options."""
        self._earlier = fit_options  # its prior and seed, which have no control here, are kept
        self._model.value = fit_options.model
        self._divisor.value = fit_options.divisor
        self._estimate.value = fit_options.estimate
        self._family.value = fit_options.family
        self._parts.setValue(fit_options.components)
        self._shrinkage.setValue(fit_options.shrinkage)
        self._prior_width.setValue(fit_options.width)
        self._complete_rows.setChecked(fit_options.complete_rows)

    def _update_controls(self) -> None:
        """Show only the controls that apply to the chosen model and estimate."""
        fit_options = self.fit_options
        is_ml_density_fit = fit_options.estimate == "ml" and fit_options.model not in ("auto", "logistic")
        self._family.setVisible(fit_options.model == "naive")
        self._parts.setVisible(fit_options.family == "mixture")
        self._estimate.setVisible(takes_a_prior(fit_options.model, fit_options.family))
        self._prior_width.setVisible(fit_options.model == "logistic" and fit_options.estimate != "ml")
        self._divisor.setVisible(is_ml_density_fit and fit_options.family == "normal")
        self._shrinkage.setVisible(is_ml_density_fit)
