"""A classifier's output as evidence: one score for two classes, or a column for each class."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, Self

import msgspec
import numpy as np

from bayesdec_gui.model.calibrations.affine import IDENTITY
from bayesdec_gui.model.calibrations.calibration import Crossings
from bayesdec_gui.model.calibrations.methods import METHODS, AnyCalibration
from bayesdec_gui.model.calibrations.score_scale import TOLERANCE, Scale, ScoreScale
from bayesdec_gui.model.expressions import all_of, any_of, are_missing, build, cases, operation
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.likelihoods.coverage import Coverage
from bayesdec_gui.model.likelihoods.features import Classifier, Columns, Value
from bayesdec_gui.model.program import Program
from bayesdec_gui.util import checks, special
from bayesdec_gui.util.arrays import Floats, log
from bayesdec_gui.util.checks import ScenarioError

# The name of a calibration's method. msgspec checks one against the literal, which a type checker cannot work out.
if TYPE_CHECKING:
    Method = str
else:
    Method = Literal[tuple(METHODS)]

# Logits are clipped to these before calibration. A probability that was rounded to 0 or 1 would otherwise have an
# infinite logit, which no calibration could temper. The float nearest to 1 has about 36, and exp() overflows near 700.
_MAX_LOGIT: dict[Scale, float] = {"any": math.inf, "probability": 36.0, "log-probability": 700.0, "logit": 700.0}


class Scores(Classifier, frozen=True, tag="scores", omit_defaults=True):
    """Treats a classifier's output as evidence, after any calibration.

    `names` has one column for each class. Two classes may instead have a single score, which is for the positive one.
    """

    scale: Scale
    calibration: AnyCalibration = IDENTITY
    positive: int = msgspec.field(default=1, name="positive_index")
    """With two classes, the position of the one that the score is for."""
    lower: bool = False
    """Whether a lower score, and not a higher one, favours the positive class."""
    span: tuple[float, float] | None = None
    """The range of scores to plot, as (low, high)."""
    clip: float | None = None
    """A limit on the size of a logit before calibration, which applies if it is below the scale's own limit."""
    coverage: Coverage | None = None
    """What became of the cases that had no score or no label, or None if there were none."""

    def __post_init__(self) -> None:
        if self.calibration in (None, IDENTITY):  # msgspec leaves a key out only if it is the default object itself
            msgspec.structs.force_setattr(self, "calibration", IDENTITY)

    @property
    def label(self) -> str:
        return self.names[0] if len(self.names) == 1 else "scores"

    @property
    def method(self) -> Method:
        """The name of the calibration's method."""
        return self.calibration.method()

    @property
    def uncalibrated(self) -> Self:
        """The same scores, taken at face value."""
        return msgspec.structs.replace(self, calibration=IDENTITY)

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

    @property
    def score_scale(self) -> ScoreScale:
        """What the calibration needs to know about the scores."""
        max_logit = min(_MAX_LOGIT[self.scale], self.clip or math.inf)
        return ScoreScale(self.axis_scale, self.order, self.sign, self.priors, max_logit)

    def checked(self, classes: Sequence[str]) -> Self:
        checks.check_names(self.names, "names of scores")
        what = f"the scores “{', '.join(self.names)}”"
        if not (len(classes) == 2 and len(self.names) == 1):
            checks.check_count(self.names, classes, f"names of {what}", "class")
        self.calibration.check(classes, what)
        if self.scale == "any" and (not self.calibration.is_fitted or len(self.names) > 1):
            raise ScenarioError(f"{what} need a calibration, or else a scale: probability, log-probability or logit")
        if self.lower and (self.scale != "any" or self.calibration.method_for_any_score() != self.method):
            methods = " or ".join(name for name, each in METHODS.items() if each.method_for_any_score() == name)
            raise ScenarioError(f"only a score on the scale “any”, calibrated as {methods}, can run downwards")
        if self.coverage is not None:
            checks.check_count(self.coverage.cases, classes, f"counts in the coverage of {what}", "class")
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
        return np.where((values < 0) | (values > 1 + TOLERANCE), np.nan, log(np.abs(values)))

    def to_calibrate(self, columns: Columns) -> Floats:
        """Return what a calibration takes: two classes' `score`, or the logarithms of more classes' scores."""
        return self.score(columns) if len(self.priors) == 2 else self._log_scores(columns)

    def calibrated(self, scores: Floats) -> Floats:
        """Return the log-likelihoods of what `to_calibrate` gives, as classes × cases."""
        logs = self.calibration.apply(scores, self.score_scale)
        return logs if self.coverage is None else (logs.T + self.coverage.with_a_score).T

    def crossings(self, log_ratios: Sequence[float]) -> Crossings:
        """Return every score at which the positive one of two classes has one of these log-likelihood ratios."""
        shift = np.zeros(2) if self.coverage is None else self.coverage.with_a_score
        negative, positive = shift[self.order].tolist()
        scores, logs = self.calibration.crossings([each - positive + negative for each in log_ratios], self.score_scale)
        return Crossings(scores, logs + shift[:, None])

    @property
    def if_missing(self) -> Floats:
        """The log-likelihoods of a case that lacks a score."""
        return np.zeros(len(self.priors)) if self.coverage is None else self.coverage.with_no_score

    @property
    def has_met_gaps(self) -> bool:
        return self.coverage is not None and any(self.coverage.missing)

    def log_likelihood(self, columns: Columns) -> Floats:
        """Return log p(x|C) as classes × cases, up to a term that the classes share.

        Lacking a score is an outcome of its own. A score that is off its scale is impossible in every class, except
        that a smooth or an isotonic calibration accepts any single score.
        """
        scores = self.to_calibrate(columns)
        logs = np.where(np.isnan(scores), -np.inf, self.calibrated(scores))
        is_incomplete = np.logical_or.reduce([np.isnan(columns[name]) for name in self.names])
        return np.where(is_incomplete, self.if_missing[:, None], logs)

    def expression(self, program: Program) -> list[Tree]:
        scores = [self.score_expression(program)] if len(self.priors) == 2 else self._log_score_expressions(program)
        logs = self.calibration.expression(program, scores, self.score_scale)
        if self.coverage is not None:
            logs = [operation("+", *each) for each in zip(logs, self.coverage.with_a_score.tolist(), strict=True)]
        pairs = zip(self.if_missing.tolist(), logs, strict=True)
        return [operation("if", self.is_incomplete(program), *each) for each in pairs]

    def is_incomplete(self, program: Program) -> Tree:
        """Return the condition that a case lacks one of the scores."""
        return any_of(are_missing(program.inputs[name] for name in self.names))

    def score_expression(self, program: Program) -> Tree:
        """Return `score` as a tree, which is 0 for a case that `is_incomplete`."""
        if len(self.names) == 1:
            return program.let("score", build("0 if missing(x) else x", x=program.inputs[self.names[0]]))
        logs = self._log_score_expressions(program)
        score = operation("-", logs[self.positive], logs[1 - self.positive])
        return program.let("score", build("min(max(score, -most), most)", score=score, most=checks.LARGEST))

    def _log_score_expressions(self, program: Program) -> list[Tree]:
        """Return the trees of `_log_scores`, which are 0 for an incomplete case. An impossible one gets no action."""
        values: list[Tree] = [program.inputs[name] for name in self.names]
        is_incomplete = self.is_incomplete(program)
        if self.scale == "probability":
            are_off_scale = [build("x < 0 or x > 1 + tolerance", x=x, tolerance=TOLERANCE) for x in values]
            is_impossible = any_of([*are_off_scale, all_of(operation("=", x, 0.0) for x in values)])
            program.give_no_action_if(all_of([operation("not", is_incomplete), is_impossible]))
            values = [build("-inf if x <= 0 else ln(x)", x=x) for x in values]
        return [program.let("log_score", cases([(is_incomplete, 0.0)], x)) for x in values]
