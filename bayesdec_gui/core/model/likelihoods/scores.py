"""A classifier's output as evidence: one score for two classes, or a column for each class."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, Self, cast

import msgspec
import numpy as np
from scipy import special

from bayesdec_gui.core.model.likelihoods.features import Classifier, Columns, Value
from bayesdec_gui.core.util import checks
from bayesdec_gui.core.util.arrays import Floats, log, log_sum
from bayesdec_gui.core.util.checks import Matrix, Row, ScenarioError

Scale = Literal["any", "probability", "log-probability", "logit"]
Method = Literal["isotonic", "logistic", "temperature", "none"]

# A rounded 0 or 1 would otherwise be infinitely sure, and no calibration could temper it.
_SUREST: dict[Scale, float] = {"any": math.inf, "probability": 36.0, "log-probability": 700.0, "logit": 700.0}
_SLACK = 1e-9


class Calibration(msgspec.Struct, frozen=True, tag_field="method", forbid_unknown_fields=True, dict=True):
    pass


class Isotonic(Calibration, frozen=True, tag="isotonic"):
    """Steps of the score, with the cases that each class has in each. A score at a cut is in the step above."""

    cuts: Row
    counts: Matrix

    def __post_init__(self) -> None:
        if len(self.counts) != 2 or {len(row) for row in self.counts} != {len(self.cuts) + 1}:
            raise ScenarioError("isotonic counts need two rows, each with one entry more than there are cuts")
        if not (np.diff(self.edges) > 0).all() or not np.isfinite(self.edges).all():
            raise ScenarioError("isotonic cuts must be finite, and rise")
        counts = np.array(self.counts)
        if not ((counts >= 0) & (counts < checks.LARGEST)).all() or not counts.any(axis=1).all():
            raise ScenarioError("isotonic counts must be 0 or more, with some cases of each class")

    @cached_property
    def edges(self) -> Floats:
        return np.array(self.cuts)

    @cached_property
    def shares(self) -> Floats:
        """P(step|C)."""
        return np.array(self.counts) / np.sum(self.counts, axis=1, keepdims=True)


class Logistic(Calibration, frozen=True, tag="logistic"):
    """The positive class's log odds are intercept + slope × the score as a logit."""

    slope: float
    intercept: float

    def __post_init__(self) -> None:
        checks.REAL.check(self.slope, "the slope")
        checks.REAL.check(self.intercept, "the intercept")


class Temperature(Calibration, frozen=True, tag="temperature"):
    """The posteriors are softmax(logits / temperature + biases)."""

    temperature: float
    biases: Row

    def __post_init__(self) -> None:
        checks.POSITIVE.check(self.temperature, "the temperature")
        for bias in self.biases:
            checks.REAL.check(bias, "a bias")


class Scores(Classifier, frozen=True, tag="scores", omit_defaults=True):
    scale: Scale
    calibration: Isotonic | Logistic | Temperature | None = None
    positive: int = msgspec.field(default=1, name="positive_index")
    """With two classes, the position of the one that the score is for."""
    lower: bool = False
    """Whether it is a lower score that speaks for that class."""
    span: tuple[float, float] | None = None
    """The stretch of scores to plot."""
    clip: float | None = None
    """The largest logit that calibration distinguishes, if it is less than the scale's own."""

    @property
    def label(self) -> str:
        return self.names[0] if len(self.names) == 1 else "scores"

    @property
    def method(self) -> Method:
        return "none" if self.calibration is None else cast(Method, self.calibration.__struct_config__.tag)

    @property
    def sign(self) -> float:
        return -1.0 if self.lower else 1.0

    @property
    def order(self) -> list[int]:
        """The negative class and the positive one; or, as an index, the way back."""
        return [1 - self.positive, self.positive]

    @property
    def axis_scale(self) -> Scale:
        """Of the one number that stands for two classes' scores."""
        return self.scale if len(self.names) == 1 else "logit"

    def checked(self, classes: Sequence[str]) -> Self:
        checks.check_names(self.names, "names of scores")
        what, two = f"the scores “{', '.join(self.names)}”", len(classes) == 2
        if not (two and len(self.names) == 1):
            checks.check_count(self.names, classes, f"names of {what}", "class")
        if isinstance(self.calibration, Temperature):
            checks.check_count(self.calibration.biases, classes, f"biases of {what}", "class")
        elif self.calibration is not None and not two:
            raise ScenarioError(f"{self.method} calibration is for two classes; use temperature")
        if self.scale == "any" and (self.calibration is None or self.names[1:]):
            raise ScenarioError(f"{what} need a calibration, or else a scale: probability, log-probability or logit")
        if self.lower and (self.scale != "any" or isinstance(self.calibration, Temperature)):
            raise ScenarioError(
                "only a score on the scale “any”, calibrated as isotonic or logistic, can run downwards"
            )
        if self.positive not in (0, 1):
            raise ScenarioError(f"positive_index of {what} must be 0 or 1, the position of a class")
        if self.clip is not None:
            checks.POSITIVE.check(self.clip, f"the clip of {what}")
        if self.span is not None and not -checks.LARGEST <= self.span[0] < self.span[1] <= checks.LARGEST:
            raise ScenarioError(f"the span of {what} must go from a lower number to a higher one")
        return self._with_checked_priors(classes, what)

    def score(self, columns: Columns) -> Floats:
        """For two classes, the one number that ranks the cases: the score, or two columns' log odds."""
        if len(self.names) == 1:
            return columns[self.names[0]]
        negative, positive = self._logs(columns)[self.order]
        with np.errstate(invalid="ignore"):
            return (positive - negative).clip(-checks.LARGEST, checks.LARGEST)

    def observation_at(self, score: float) -> dict[str, Value]:
        if len(self.names) == 1:
            return {self.names[0]: score}
        logs = np.array([0.0, score]) if self.scale == "logit" else special.log_expit(np.array([-score, score]))
        values = np.exp(logs) if self.scale == "probability" else logs
        return dict(zip(self.names, values[self.order].tolist(), strict=True))

    def score_of(self, observation: Mapping[str, Value]) -> float | None:
        score = self.score({name: np.array([observation.get(name, math.nan)], float) for name in self.names})[0]
        return None if math.isnan(score) else float(score)

    def _logs(self, columns: Columns) -> Floats:
        values = np.array([columns[name] for name in self.names])
        if self.scale != "probability":
            return values
        return np.where((values < 0) | (values > 1 + _SLACK), np.nan, log(np.abs(values)))

    def log_odds(self, score: Floats) -> Floats:
        """The positive class's, as the score states them. NaN where it is off its scale."""
        if self.axis_scale == "probability":
            return special.logit(np.where((score > 1) & (score <= 1 + _SLACK), 1.0, score))
        if self.axis_scale == "log-probability":
            with np.errstate(all="ignore"):
                score = np.where((score > 0) & (score <= _SLACK), 0.0, score)
                return score - np.log(-np.expm1(score))
        return score

    def score_at(self, log_odds: float) -> float:
        inverse = {"probability": special.expit, "log-probability": special.log_expit}.get(self.axis_scale, float)
        return float(inverse(log_odds))

    @property
    def surest(self) -> float:
        return math.inf if self.calibration is None else min(_SUREST[self.scale], self.clip or math.inf)

    def logits(self, columns: Columns) -> Floats:
        """Classes × cases, before calibration, and up to a term that the classes share."""
        if len(self.priors) == 2:
            return self.as_logits(self.log_odds(self.score(columns)))
        with np.errstate(invalid="ignore"):
            logs = self._logs(columns)
            return np.maximum(logs - logs.max(axis=0), -self.surest)

    def as_logits(self, log_odds: Floats) -> Floats:
        return np.minimum([-log_odds, log_odds], 0.0).clip(-self.surest)[self.order]

    @property
    def line(self) -> tuple[float, float]:
        """For two classes: the slope and intercept from stated log odds to the positive class's log LR."""
        slope, intercept = 1.0, 0.0
        if isinstance(self.calibration, Logistic):
            slope, intercept = self.calibration.slope, self.calibration.intercept
        elif isinstance(self.calibration, Temperature):
            biases = self.calibration.biases
            slope, intercept = 1 / self.calibration.temperature, biases[self.positive] - biases[1 - self.positive]
        return slope, intercept - math.log(self.priors[self.positive] / self.priors[1 - self.positive])

    def along(self, score: Floats) -> Floats:
        """For two classes, the log-likelihoods at each score."""
        if isinstance(self.calibration, Isotonic):
            return log(self.calibration.shares)[:, np.searchsorted(self.calibration.edges, score, "right")]
        return self.from_logits(self.as_logits(self.log_odds(score)))

    def from_logits(self, logits: Floats) -> Floats:
        if isinstance(self.calibration, Temperature):
            logits = logits / self.calibration.temperature + np.array(self.calibration.biases)[:, None]
        elif isinstance(self.calibration, Logistic):
            logits = self.calibration.slope * logits
            logits[self.positive] += self.calibration.intercept
        with np.errstate(invalid="ignore"):
            logs = logits - log_sum(logits) - np.log(self.priors)[:, None]
        return np.where(np.isnan(logs).any(axis=0), -np.inf, logs)

    def log_likelihood(self, columns: Columns) -> Floats:
        """A case that lacks any score is marginalised. One off its scale is impossible, but steps need no scale."""
        if len(self.priors) == 2:
            logs = np.where(np.isnan(score := self.score(columns)), -np.inf, self.along(score))
        else:
            logs = self.from_logits(self.logits(columns))
        return np.where(np.logical_or.reduce([np.isnan(columns[name]) for name in self.names]), 0.0, logs)
