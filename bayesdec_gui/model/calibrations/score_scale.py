"""What a classifier's scores state before any calibration, as log odds and logits."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from bayesdec_gui.model.expressions import build, cases, operation
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.program import Program
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import Row

Scale = Literal["any", "probability", "log-probability", "logit"]
"""What a score means. One on the scale "any" only ranks the cases, and so needs a calibration."""

_DOMAINS = {"probability": (0.0, 1.0), "log-probability": (-math.inf, 0.0)}

TOLERANCE = 1e-9
"""A probability this far above 1, or a log-probability this far above 0, is put down to rounding."""


class ScoreScale(NamedTuple):
    """Holds what a calibration needs to know about the scores that it is given.

    For two classes, `scores` are one number for each case. For more, they are logarithms, as classes × cases.
    """

    name: Scale
    order: list[int]
    """With two classes, the positions of the negative and the positive one."""
    sign: float
    """The factor, 1 or −1, that makes a higher score favour the positive class."""
    priors: Row
    """The class priors that calibrated posteriors assume."""
    max_logit: float
    """The size to which logits are clipped."""

    @property
    def domain(self) -> tuple[float, float]:
        """The least and the greatest score that the scale allows."""
        return _DOMAINS.get(self.name, (-math.inf, math.inf))

    def log_odds(self, score: Floats) -> Floats:
        """Return the positive class's log odds as the scores state them, or NaN if off the scale."""
        if self.name == "probability":
            return special.logit(np.where((score > 1) & (score <= 1 + TOLERANCE), 1.0, score))
        if self.name == "log-probability":
            with np.errstate(all="ignore"):
                score = np.where((score > 0) & (score <= TOLERANCE), 0.0, score)
                return score - np.log(-np.expm1(score))
        return score

    def log_odds_expression(self, program: Program, x: Tree) -> Tree:
        """Return the tree of `log_odds`, clipped. A score that is off the scale gets no action."""
        if self.name == "probability":
            program.give_no_action_if(build("x < 0 or x > 1 + tolerance", x=x, tolerance=TOLERANCE))
            x = cases([(build("x <= 0", x=x), -math.inf)], build("inf if x >= 1 else ln(x / (1 - x))", x=x))
        elif self.name == "log-probability":
            program.give_no_action_if(build("x > tolerance", x=x, tolerance=TOLERANCE))
            x = build("inf if x >= 0 else -ln(-x) if x > -1e-8 else x if x < -40 else x - ln(1 - exp(x))", x=x)
        return build("min(max(x, -most), most)", x=program.let("stated", x), most=self.max_logit)

    def score_at(self, log_odds: float) -> float:
        """Return the score that states these log odds. This is the inverse of `log_odds`."""
        if self.name == "probability":
            return float(special.expit(log_odds))
        if self.name == "log-probability":
            return float(special.log_expit(log_odds))
        return float(log_odds)

    def logits(self, scores: Floats) -> Floats:
        """Return the clipped logits, as classes × cases, shifted so that each case's top is 0."""
        if len(self.priors) == 2:
            return self.as_logits(self.log_odds(scores))
        with np.errstate(invalid="ignore"):
            return np.maximum(scores - scores.max(axis=0), -self.max_logit)

    def logit_expressions(self, program: Program, scores: Sequence[Tree]) -> list[Tree]:
        """Return the trees of `logits`, for more than two classes."""
        top = program.let("top_score", operation("max", *scores))
        return [build("max(x - top, -most)", x=x, top=top, most=self.max_logit) for x in scores]

    def as_logits(self, log_odds: Floats) -> Floats:
        """Return the positive class's log odds as clipped logits, 2 classes × cases, of which the larger is 0."""
        return np.minimum([-log_odds, log_odds], 0.0).clip(-self.max_logit)[self.order]
