"""The calibrations whose posteriors are softmax(slope × logits + biases): logistic, temperature and the identity."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np

from bayesdec_gui.model.calibrations.calibration import Calibration, Crossings, Parameters, ScoredCases
from bayesdec_gui.model.calibrations.score_scale import ScoreScale
from bayesdec_gui.model.calibrations.smooth import Smooth
from bayesdec_gui.model.calibrations.softmax_fit import SoftmaxFit, fit_softmax
from bayesdec_gui.model.expressions import build
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.program import Program
from bayesdec_gui.util import checks
from bayesdec_gui.util.arrays import Floats, log_sum
from bayesdec_gui.util.checks import Row, ScenarioError
from bayesdec_gui.util.progress import Progress


class _Affine(Calibration, frozen=True):
    """Serves as the base of the calibrations that multiply the logits by one slope, and add a bias for each class."""

    def _line(self, scale: ScoreScale) -> tuple[float, Row]:
        """Return the slope and the biases."""
        raise NotImplementedError

    def _log_odds_line(self, scale: ScoreScale) -> tuple[float, float]:
        """Return the slope and the intercept that turn two classes' stated log odds into calibrated ones."""
        (slope, biases), (negative, positive) = self._line(scale), scale.order
        return slope, biases[positive] - biases[negative]

    def _transformed(self, logits: Floats, scale: ScoreScale) -> Floats:
        slope, biases = self._line(scale)
        return slope * logits + np.array(biases)[:, None]

    def _clipping(self, scale: ScoreScale) -> ScoreScale:
        """Return the scale with the clip that this calibration applies. The identity has none."""
        return scale if self.is_fitted else scale._replace(max_logit=math.inf)

    @classmethod
    def _fit_line(cls, cases: ScoredCases, scale: ScoreScale, progress: Progress, strict: bool) -> SoftmaxFit:
        if strict and cases.ranking is not None:
            negatives, positives = cases.ranking.negatives.values, cases.ranking.positives.values
            if negatives[-1] <= positives[0] or positives[-1] <= negatives[0]:
                raise ScenarioError(
                    f"the classes' scores do not overlap, so {cls.method()} calibration has no answer; use smooth"
                )
        return fit_softmax(scale.logits(cases.scores), cases.labels.astype(np.intp), cases.weights, progress)

    def apply(self, scores: Floats, scale: ScoreScale) -> Floats:
        return self._from_logits(self._clipping(scale).logits(scores), scale)

    def _from_logits(self, logits: Floats, scale: ScoreScale) -> Floats:
        """Return log(calibrated posterior / assumed prior). A case that has a NaN gets −∞ in every class."""
        logits = self._transformed(logits, scale)
        with np.errstate(invalid="ignore"):
            logs = logits - log_sum(logits) - np.log(scale.priors)[:, None]
        return np.where(np.isnan(logs).any(axis=0), -np.inf, logs)

    def crossings(self, log_ratios: Sequence[float], scale: ScoreScale) -> Crossings:
        scale, (negative, positive) = self._clipping(scale), scale.order
        slope, intercept = self._log_odds_line(scale)
        intercept -= math.log(scale.priors[positive] / scale.priors[negative])
        stated = sorted((level - intercept) / slope for level in log_ratios) if slope else []
        stated = [each for each in stated if abs(each) < min(scale.max_logit, checks.LARGEST)]
        unit = 1 / abs(slope or 1)
        edges = [stated[0] - 2 * unit, *stated, stated[-1] + 2 * unit] if stated else [0.0, 0.0]
        # The point in each interval is off-centre, because the middle may be an exact tie.
        between = np.array([0.55 * low + 0.45 * high for low, high in pairwise(edges)])
        scores = np.array([scale.score_at(each) for each in stated])
        return Crossings(scores, self._from_logits(scale.as_logits(between), scale))

    def expression(self, program: Program, scores: Sequence[Tree], scale: ScoreScale) -> list[Tree]:
        scale = self._clipping(scale)
        if len(scale.priors) == 2:
            (slope, intercept), stated = self._log_odds_line(scale), scale.log_odds_expression(program, scores[0])
            z = program.let("log_odds", build("a * x + b", a=slope, x=stated, b=intercept))
            # min(±z, 0) is the log of the sigmoid of ±z, but for a term that the classes share.
            logits = [build(("min(-z, 0)", "min(z, 0)")[side], z=z) for side in scale.order]
        else:
            (slope, biases), logits = self._line(scale), scale.logit_expressions(program, scores)
            logits = [build("a * x + b", a=slope, x=x, b=bias) for x, bias in zip(logits, biases, strict=True)]
        return [build("x - ln(prior)", x=x, prior=prior) for x, prior in zip(logits, scale.priors, strict=True)]


class Logistic(_Affine, frozen=True, tag="logistic"):
    """Holds Platt scaling: the positive class's log odds are intercept + slope × the score as a logit."""

    slope: float
    intercept: float

    label: ClassVar[str] = "logistic"
    procedure: ClassVar[str] = "logistic regression"

    def __post_init__(self) -> None:
        checks.REAL.check(self.slope, "the slope")
        checks.REAL.check(self.intercept, "the intercept")

    @classmethod
    def fit(cls, cases: ScoredCases, scale: ScoreScale, progress: Progress, strict: bool) -> Self:
        (slope, biases, _), (negative, positive) = cls._fit_line(cases, scale, progress, strict), scale.order
        return cls(slope, float(biases[positive] - biases[negative]))

    def _line(self, scale: ScoreScale) -> tuple[float, Row]:
        return self.slope, tuple((0.0, self.intercept)[side] for side in scale.order)

    @property
    def description(self) -> str:
        return "calibrated by a logistic curve"

    def parameters(self, scale: ScoreScale) -> Parameters:
        numbers = {"slope": self.slope, "intercept": self.intercept}
        return {name: [(None, value)[side] for side in scale.order] for name, value in numbers.items()}

    def with_parameters(self, *columns: list[float]) -> Self:
        (slope,), (intercept,) = columns
        return type(self)(slope, intercept)


class Temperature(_Affine, frozen=True, tag="temperature"):
    """Holds temperature scaling with a bias for each class: P(C|x) = softmax(logits / temperature + biases)."""

    temperature: float
    biases: Row

    label: ClassVar[str] = "temperature and bias"
    procedure: ClassVar[str] = "temperature scaling with biases"
    needs_two_classes: ClassVar[bool] = False

    def __post_init__(self) -> None:
        checks.POSITIVE.check(self.temperature, "the temperature")
        for bias in self.biases:
            checks.REAL.check(bias, "a bias")

    @classmethod
    def method_for_any_score(cls) -> str:
        return Logistic.method()

    def check(self, classes: Sequence[str], owner: str) -> None:
        checks.check_count(self.biases, classes, f"biases of {owner}", "class")

    @classmethod
    def fit(cls, cases: ScoredCases, scale: ScoreScale, progress: Progress, strict: bool) -> Self:
        slope, biases, is_finite = cls._fit_line(cases, scale, progress, strict)
        if strict and not is_finite and len(biases) > 2:
            raise ScenarioError("the scores get every case right, so no temperature is best; take them as they are")
        if slope <= 0 and (strict or len(biases) == 2):
            raise ScenarioError("the scores do not rise with their classes, so no temperature fits; check the columns")
        return cls(1 / max(slope, 1e-100), tuple((biases - biases.mean()).tolist()))

    def _line(self, scale: ScoreScale) -> tuple[float, Row]:
        return 1 / self.temperature, self.biases

    def _transformed(self, logits: Floats, scale: ScoreScale) -> Floats:
        return logits / self.temperature + np.array(self.biases)[:, None]  # dividing rounds once, and not twice

    @property
    def description(self) -> str:
        return "calibrated by a temperature and biases"

    def parameters(self, scale: ScoreScale) -> Parameters:
        return {"bias": list(self.biases), "temperature": [self.temperature, *(None for _ in self.biases[1:])]}

    def with_parameters(self, *columns: list[float]) -> Self:
        biases, (temperature,) = columns
        return type(self)(temperature, tuple(biases))


class Identity(_Affine, frozen=True, tag="none"):
    """Takes the scores at face value."""

    label: ClassVar[str] = "as they are"
    procedure: ClassVar[str] = "no calibration"
    is_fitted: ClassVar[bool] = False
    needs_two_classes: ClassVar[bool] = False

    @classmethod
    def method_for_any_score(cls) -> str:
        return Smooth.method()

    @classmethod
    def fit(cls, cases: ScoredCases, scale: ScoreScale, progress: Progress, strict: bool) -> Self:
        return cls()

    def _line(self, scale: ScoreScale) -> tuple[float, Row]:
        return 1.0, (0.0,) * len(scale.priors)

    def _transformed(self, logits: Floats, scale: ScoreScale) -> Floats:
        return logits

    @property
    def description(self) -> str:
        return "taken as they are"


IDENTITY = Identity()
