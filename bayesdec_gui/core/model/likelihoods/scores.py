"""A classifier's output as evidence: one score for two classes, or a column for each class."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, Self, cast

import msgspec
import numpy as np

from bayesdec_gui.core.model.likelihoods.features import Classifier, Columns, Value
from bayesdec_gui.core.util import checks, special
from bayesdec_gui.core.util.arrays import Floats, log, log_sum
from bayesdec_gui.core.util.checks import Matrix, Row, ScenarioError

Scale = Literal["any", "probability", "log-probability", "logit"]
"""What a score means. One on the scale "any" only ranks the cases, and so needs a calibration."""
Method = Literal["isotonic", "logistic", "temperature", "none"]

# Logits are clipped to these before calibration. A probability that was rounded to 0 or 1 would otherwise have an
# infinite logit, which no calibration could temper. The float nearest to 1 has about 36, and exp() overflows near 700.
_MAX_LOGIT: dict[Scale, float] = {"any": math.inf, "probability": 36.0, "log-probability": 700.0, "logit": 700.0}
_TOLERANCE = 1e-9  # a probability this far above 1, or a log-probability this far above 0, is put down to rounding


class Calibration(msgspec.Struct, frozen=True, tag_field="method", forbid_unknown_fields=True, dict=True):
    """Serves as the base of the maps from scores to probabilities, which a file tells apart by the key "method"."""


class Isotonic(Calibration, frozen=True, tag="isotonic"):
    """Holds an isotonic regression: the score is cut into steps, and each class's cases are counted in each."""

    cuts: Row
    """The scores between the steps, in rising order. A score that equals a cut is in the step above."""
    counts: Matrix
    """The number of cases, as 2 classes × steps."""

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
        """The cuts as an array."""
        return np.array(self.cuts)

    @cached_property
    def shares(self) -> Floats:
        """The likelihoods P(step|C), as 2 classes × steps."""
        return np.array(self.counts) / np.sum(self.counts, axis=1, keepdims=True)


class Logistic(Calibration, frozen=True, tag="logistic"):
    """Holds Platt scaling: the positive class's log odds are intercept + slope × the score as a logit."""

    slope: float
    intercept: float

    def __post_init__(self) -> None:
        checks.REAL.check(self.slope, "the slope")
        checks.REAL.check(self.intercept, "the intercept")


class Temperature(Calibration, frozen=True, tag="temperature"):
    """Holds temperature scaling with a bias for each class: P(C|x) = softmax(logits / temperature + biases)."""

    temperature: float
    biases: Row

    def __post_init__(self) -> None:
        checks.POSITIVE.check(self.temperature, "the temperature")
        for bias in self.biases:
            checks.REAL.check(bias, "a bias")


class Scores(Classifier, frozen=True, tag="scores", omit_defaults=True):
    """Treats a classifier's output as evidence, after any calibration.

    `names` has one column for each class. Two classes may instead have a single score, which is for the positive one.
    """

    scale: Scale
    calibration: Isotonic | Logistic | Temperature | None = None
    """The correction to apply, or None to take the scores at face value."""
    positive: int = msgspec.field(default=1, name="positive_index")
    """With two classes, the position of the one that the score is for."""
    lower: bool = False
    """Whether a lower score, and not a higher one, favours the positive class."""
    span: tuple[float, float] | None = None
    """The range of scores to plot, as (low, high)."""
    clip: float | None = None
    """A limit on the size of a logit before calibration, which applies if it is below the scale's own limit."""

    @property
    def label(self) -> str:
        return self.names[0] if len(self.names) == 1 else "scores"

    @property
    def method(self) -> Method:
        """The name of the calibration's method, or "none"."""
        return "none" if self.calibration is None else cast(Method, self.calibration.__struct_config__.tag)

    @property
    def sign(self) -> float:
        """The factor, 1 or −1, that makes a higher score favour the positive class."""
        return -1.0 if self.lower else 1.0

    @property
    def order(self) -> list[int]:
        """The positions of the negative and the positive class.

        As an index, it turns two rows in class order into (negative, positive), and also turns them back.
        """
        return [1 - self.positive, self.positive]

    @property
    def axis_scale(self) -> Scale:
        """The scale of the number that `score` returns, which is a logit if it combines two columns."""
        return self.scale if len(self.names) == 1 else "logit"

    def checked(self, classes: Sequence[str]) -> Self:
        checks.check_names(self.names, "names of scores")
        what = f"the scores “{', '.join(self.names)}”"
        is_binary = len(classes) == 2
        if not (is_binary and len(self.names) == 1):
            checks.check_count(self.names, classes, f"names of {what}", "class")
        if isinstance(self.calibration, Temperature):
            checks.check_count(self.calibration.biases, classes, f"biases of {what}", "class")
        elif self.calibration is not None and not is_binary:
            raise ScenarioError(f"{self.method} calibration is for two classes; use temperature")
        if self.scale == "any" and (self.calibration is None or len(self.names) > 1):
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
        """Return the one number that ranks each case of two classes: the score itself, or two columns' log odds."""
        if len(self.names) == 1:
            return columns[self.names[0]]
        negative, positive = self._log_scores(columns)[self.order]
        with np.errstate(invalid="ignore"):
            return (positive - negative).clip(-checks.LARGEST, checks.LARGEST)

    def observation_at(self, score: float) -> dict[str, Value]:
        """Return values of the feature's variables, by name, for which `score` gives this number."""
        if len(self.names) == 1:
            return {self.names[0]: score}
        logs = np.array([0.0, score]) if self.scale == "logit" else special.log_expit(np.array([-score, score]))
        values = np.exp(logs) if self.scale == "probability" else logs
        return dict(zip(self.names, values[self.order].tolist(), strict=True))

    def score_of(self, observation: Mapping[str, Value]) -> float | None:
        """Return one observation's score, or None if a value is missing or two columns give no log odds."""
        score = self.score({name: np.array([observation.get(name, math.nan)], float) for name in self.names})[0]
        return None if math.isnan(score) else float(score)

    def _log_scores(self, columns: Columns) -> Floats:
        """Return the scores as columns × cases, with probabilities turned into logs, or NaN if outside 0 to 1."""
        values = np.array([columns[name] for name in self.names])
        if self.scale != "probability":
            return values
        return np.where((values < 0) | (values > 1 + _TOLERANCE), np.nan, log(np.abs(values)))

    def log_odds(self, score: Floats) -> Floats:
        """Return the positive class's log odds as the scores state them, uncalibrated, or NaN if off the scale."""
        if self.axis_scale == "probability":
            return special.logit(np.where((score > 1) & (score <= 1 + _TOLERANCE), 1.0, score))
        if self.axis_scale == "log-probability":
            with np.errstate(all="ignore"):
                score = np.where((score > 0) & (score <= _TOLERANCE), 0.0, score)
                return score - np.log(-np.expm1(score))
        return score

    def score_at(self, log_odds: float) -> float:
        """Return the score that states these log odds. This is the inverse of `log_odds`."""
        if self.axis_scale == "probability":
            return float(special.expit(log_odds))
        if self.axis_scale == "log-probability":
            return float(special.log_expit(log_odds))
        return float(log_odds)

    @property
    def max_logit(self) -> float:
        """The size to which logits are clipped before calibration, which is infinite if there is no calibration."""
        return math.inf if self.calibration is None else min(_MAX_LOGIT[self.scale], self.clip or math.inf)

    def logits(self, columns: Columns) -> Floats:
        """Return the clipped logits before calibration, as classes × cases, shifted so that each case's top is 0."""
        if len(self.priors) == 2:
            return self.as_logits(self.log_odds(self.score(columns)))
        with np.errstate(invalid="ignore"):
            logs = self._log_scores(columns)
            return np.maximum(logs - logs.max(axis=0), -self.max_logit)

    def as_logits(self, log_odds: Floats) -> Floats:
        """Return the positive class's log odds as clipped logits, 2 classes × cases, of which the larger is 0."""
        return np.minimum([-log_odds, log_odds], 0.0).clip(-self.max_logit)[self.order]

    @property
    def log_ratio_line(self) -> tuple[float, float]:
        """The slope and intercept that turn stated log odds into the positive class's log-likelihood ratio.

        It is for two classes, and does not apply to an isotonic calibration.
        """
        slope, intercept = 1.0, 0.0
        if isinstance(self.calibration, Logistic):
            slope, intercept = self.calibration.slope, self.calibration.intercept
        elif isinstance(self.calibration, Temperature):
            biases = self.calibration.biases
            slope, intercept = 1 / self.calibration.temperature, biases[self.positive] - biases[1 - self.positive]
        return slope, intercept - math.log(self.priors[self.positive] / self.priors[1 - self.positive])

    def log_likelihood_at(self, score: Floats) -> Floats:
        """Return the log-likelihoods at each score, as 2 classes × cases, up to a term that the classes share."""
        if isinstance(self.calibration, Isotonic):
            return log(self.calibration.shares)[:, np.searchsorted(self.calibration.edges, score, "right")]
        return self.from_logits(self.as_logits(self.log_odds(score)))

    def from_logits(self, logits: Floats) -> Floats:
        """Return log(calibrated posterior / assumed prior), from logits. Both are classes × cases.

        A case that has a NaN gets −∞ in every class.
        """
        if isinstance(self.calibration, Temperature):
            logits = logits / self.calibration.temperature + np.array(self.calibration.biases)[:, None]
        elif isinstance(self.calibration, Logistic):
            logits = self.calibration.slope * logits
            logits[self.positive] += self.calibration.intercept
        with np.errstate(invalid="ignore"):
            logs = logits - log_sum(logits) - np.log(self.priors)[:, None]
        return np.where(np.isnan(logs).any(axis=0), -np.inf, logs)

    def log_likelihood(self, columns: Columns) -> Floats:
        """Return log p(x|C) as classes × cases, up to a term that the classes share.

        A case that lacks any score is marginalised. A score that is off its scale is impossible in every class, except
        that an isotonic calibration accepts any single score.
        """
        if len(self.priors) == 2:
            score = self.score(columns)
            logs = np.where(np.isnan(score), -np.inf, self.log_likelihood_at(score))
        else:
            logs = self.from_logits(self.logits(columns))
        is_incomplete = np.logical_or.reduce([np.isnan(columns[name]) for name in self.names])
        return np.where(is_incomplete, 0.0, logs)
