"""Calibration by isotonic regression."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from bayesdec_gui.model.calibrations.calibration import Calibration, Crossings, ScoredCases, Steps
from bayesdec_gui.model.calibrations.score_scale import ScoreScale
from bayesdec_gui.model.expressions import by_step
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.program import Program
from bayesdec_gui.util.arrays import Floats, log
from bayesdec_gui.util.checks import LARGEST, Matrix, Row, ScenarioError
from bayesdec_gui.util.gaps import cuts_in_gaps
from bayesdec_gui.util.progress import Progress
from bayesdec_gui.util.ranking import Tally, pool_adjacent_violators


class Isotonic(Calibration, frozen=True, tag="isotonic"):
    """Holds an isotonic regression: the score is cut into steps, and each class's cases are counted in each."""

    cuts: Row
    """The scores between the steps, in rising order. A score that equals a cut is in the step above."""
    counts: Matrix
    """The number of cases, as 2 classes × steps."""

    label: ClassVar[str] = "isotonic"
    procedure: ClassVar[str] = "isotonic regression"

    def __post_init__(self) -> None:
        if len(self.counts) != 2 or {len(row) for row in self.counts} != {len(self.cuts) + 1}:
            raise ScenarioError("isotonic counts need two rows, each with one entry more than there are cuts")
        cuts, counts = np.array(self.cuts), np.array(self.counts)
        if not (np.diff(cuts) > 0).all() or not np.isfinite(cuts).all():
            raise ScenarioError("isotonic cuts must be finite, and rise")
        if not ((counts >= 0) & (counts < LARGEST)).all() or not counts.any(axis=1).all():
            raise ScenarioError("isotonic counts must be 0 or more, with some cases of each class")

    @classmethod
    def fit(cls, cases: ScoredCases, scale: ScoreScale, progress: Progress, strict: bool) -> Self:
        assert cases.ranking is not None
        return cls._with_steps(cases.ranking.hull, scale, round_cuts=True)

    @classmethod
    def fit_to_tally(cls, tally: Tally, scale: ScoreScale) -> Self:
        return cls._with_steps(pool_adjacent_violators(tally), scale, round_cuts=False)

    @classmethod
    def _with_steps(cls, steps: Tally, scale: ScoreScale, round_cuts: bool) -> Self:
        """Return the calibration that has these steps, and a cut in each gap between two."""
        if scale.sign < 0:
            steps = Tally(steps.counts[:, ::-1], -steps.highest[::-1], -steps.lowest[::-1])
        cuts = cuts_in_gaps(steps.highest[:-1], steps.lowest[1:], round_cuts)
        return cls(tuple(cuts), tuple(map(tuple, steps.counts[scale.order].astype(float).tolist())))

    @cached_property
    def steps(self) -> Steps:
        sizes = np.sum(self.counts, axis=1)
        return Steps(np.array(self.cuts), np.array(self.counts) / sizes[:, None], sizes)

    def apply(self, scores: Floats, scale: ScoreScale) -> Floats:
        return log(self.steps.shares)[:, np.searchsorted(self.steps.edges, scores, "right")]

    def crossings(self, log_ratios: Sequence[float], scale: ScoreScale) -> Crossings:
        return Crossings(self.steps.edges, log(self.steps.shares))

    def expression(self, program: Program, scores: Sequence[Tree], scale: ScoreScale) -> list[Tree]:
        return [by_step(scores[0], self.cuts, row) for row in log(self.steps.shares).tolist()]

    @property
    def description(self) -> str:
        return f"calibrated in {len(self.cuts) + 1:,} isotonic {'steps' if self.cuts else 'step'}"
