"""The smooth calibration, which is the default for two classes."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from bayesdec_gui.model.calibrations.calibration import Calibration, Crossings, ScoredCases
from bayesdec_gui.model.calibrations.score_scale import ScoreScale
from bayesdec_gui.model.expressions import straight_pieces
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.program import Program
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import LARGEST, Row, ScenarioError
from bayesdec_gui.util.progress import Progress
from bayesdec_gui.util.ranking import Ranking, SortedValues, Tally

_DECIMALS = 7


class Smooth(Calibration, frozen=True, tag="smooth"):
    """Holds the positive class's log-likelihood ratio at some scores. It is straight between them, and level beyond."""

    knots: Row
    """The scores, in rising order."""
    log_ratios: Row
    cases: Row
    """The number of cases in each class that it was fitted to."""

    label: ClassVar[str] = "smooth"
    procedure: ClassVar[str] = "a Bayesian average of logistic regressions on splines, constrained to be monotone"
    smooths_counts: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if not self.knots or len(self.knots) != len(self.log_ratios) or len(self.cases) != 2:
            raise ScenarioError("a smooth calibration needs a log ratio for each knot, and the cases of two classes")
        if not (np.abs([self.knots, self.log_ratios]) <= LARGEST).all() or not (np.diff(self.knots) > 0).all():
            raise ScenarioError("the knots of a smooth calibration must rise, and they and its log ratios be finite")
        if (np.diff(self.log_ratios) > 0).any() and (np.diff(self.log_ratios) < 0).any():
            raise ScenarioError("the log ratios of a smooth calibration must only rise, or only fall")

    @classmethod
    def fit(cls, cases: ScoredCases, scale: ScoreScale, progress: Progress, strict: bool) -> Self:
        assert cases.ranking is not None
        return cls._fit_to(cases.ranking, scale, cases.unlabelled)

    @classmethod
    def fit_to_tally(cls, tally: Tally, scale: ScoreScale) -> Self:
        middles = (tally.lowest + tally.highest) / 2
        values, weights = [middles[row > 0] for row in tally.counts], [row[row > 0] * 1.0 for row in tally.counts]
        return cls._fit_to(Ranking.of(values, weights), scale)

    @classmethod
    def _fit_to(cls, ranking: Ranking, scale: ScoreScale, unlabelled: SortedValues | None = None) -> Self:
        from bayesdec_gui.model.calibrations.smooth_fit import fit_curve  # the first frame needs no fitting

        knots, log_ratios = fit_curve(ranking, scale, unlabelled)
        log_ratios, order = np.maximum.accumulate(log_ratios.round(_DECIMALS)), slice(None, None, int(scale.sign))
        sizes = ranking.sizes[scale.order].astype(float)
        return cls(*(tuple(each.tolist()) for each in (scale.sign * knots[order] + 0.0, log_ratios[order], sizes)))

    @cached_property
    def _curve(self) -> Floats:
        return np.array([self.knots, self.log_ratios])

    @property
    def sizes(self) -> Row:
        return self.cases

    def apply(self, scores: Floats, scale: ScoreScale) -> Floats:
        logs = np.zeros((2, *np.shape(scores)))
        logs[scale.order[1]] = np.interp(scores, *self._curve)
        return logs

    def crossings(self, log_ratios: Sequence[float], scale: ScoreScale) -> Crossings:
        (knots, heights), levels = self._curve, np.array(log_ratios, float)[:, None]
        low, high = heights[:-1], heights[1:]
        level, piece = np.nonzero((np.minimum(low, high) <= levels) & (levels <= np.maximum(low, high)) & (low != high))
        scores = np.unique(knots[piece] + (levels[level, 0] - low[piece]) / (high - low)[piece] * np.diff(knots)[piece])
        # The point in each interval is off-centre, because the middle may be an exact tie.
        edges = np.concatenate([knots[:1], scores, knots[-1:]])
        return Crossings(scores, self.apply(0.55 * edges[:-1] + 0.45 * edges[1:], scale))

    def expression(self, program: Program, scores: Sequence[Tree], scale: ScoreScale) -> list[Tree]:
        log_ratio = program.let("log_ratio", straight_pieces(program, scores[0], self.knots, self.log_ratios))
        return [(0.0, log_ratio)[side] for side in scale.order]

    @property
    def description(self) -> str:
        return "calibrated by a smooth curve"
