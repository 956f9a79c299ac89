"""The decision problem along two classes' score. Its cuts come from the calibration's steps, or in closed form."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np

from bayesdec_gui.core.data.ranking import Ranking
from bayesdec_gui.core.decision.axis_rule import Region
from bayesdec_gui.core.decision.bayes import bayes_update
from bayesdec_gui.core.decision.odds import odds_cuts
from bayesdec_gui.core.decision.policy import IMPOSSIBLE
from bayesdec_gui.core.decision.rule_1d import Rule1D
from bayesdec_gui.core.model.likelihoods.features import Feature, Value
from bayesdec_gui.core.model.likelihoods.scores import Isotonic, Scores
from bayesdec_gui.core.util.arrays import Floats, Ints, log, smallest_step
from bayesdec_gui.core.util.numerals import plainest, tidy

_DOMAINS = {"probability": (0.0, 1.0), "log-probability": (-math.inf, 0.0)}
_NEAR = 1e-9  # scores this close to a cut may fall on its other side, by rounding or the tie tolerance


@dataclass(frozen=True, eq=False)
class ScoreRule(Rule1D):
    """It has no densities. Shares of cases come from the data, or else from an isotonic calibration's counts."""

    feature: Scores
    ranking: Ranking | None

    is_counted: ClassVar[bool] = True

    def position_of(self, observation: Mapping[str, Value]) -> float | None:
        return self.feature.score_of(observation)

    def observation_at(self, x: float) -> dict[str, Value]:
        low, high = self.domain
        return self.feature.observation_at(min(max(x, low), high))

    def ranking_for(self, positive: int) -> Ranking | None:
        if self.ranking is None or positive == self.feature.positive:
            return self.ranking
        return self.ranking.reversed

    @property
    def is_stepped(self) -> bool:
        """Whether the calibration is isotonic, so that all cases within one step have the same posteriors."""
        return isinstance(self.feature.calibration, Isotonic)

    @property
    def has_masses(self) -> bool:
        if self.ranking is None:
            return isinstance(self.feature.calibration, Isotonic)
        return bool((self.ranking.sizes[self.feature.order] > 0)[self.priors > 0].all())

    @property
    def domain(self) -> tuple[float, float]:
        return _DOMAINS.get(self.feature.axis_scale, (-math.inf, math.inf))

    @property
    def bulk(self) -> tuple[float, float]:
        if self.feature.span is not None:
            return self.feature.span
        if len(self.scan):
            return self.scan[0] - max(np.ptp(self.scan), 1) / 4, self.scan[-1] + max(np.ptp(self.scan), 1) / 4
        return max(self.domain[0], -6.0), min(self.domain[1], 6.0)

    @property
    def left_to_right(self) -> Ints:
        return np.array(self.feature.order[:: int(self.feature.sign)])

    @cached_property
    def scan(self) -> Floats:
        """Both sides of each step."""
        edges = self.feature.calibration.edges if isinstance(self.feature.calibration, Isotonic) else np.empty(0)
        return np.column_stack([edges - smallest_step(edges), edges]).ravel()

    def log_likelihoods(self, x: Floats) -> Floats:
        return self.feature.along(x)

    def with_feature(self, feature: Feature) -> Self:
        assert isinstance(feature, Scores)
        return replace(self, feature=feature, ranking=None)

    def shares_below(self, cuts: Floats, inclusive: bool) -> Floats:
        """Classes × cuts."""
        feature = self.feature
        if self.ranking is not None and feature.lower:
            return self.ranking.above(-cuts, inclusive)[feature.order] * (self.ranking.sizes[feature.order, None] > 0)
        if self.ranking is not None:
            return np.array([each.share_below(cuts, inclusive) for each in self.ranking.by_class])[feature.order]
        if not isinstance(steps := feature.calibration, Isotonic):
            return np.full((2, len(cuts)), np.nan)
        places = np.searchsorted(np.append(steps.edges, np.inf), cuts, "right")  # right only at the steps' own cuts
        return np.cumsum(np.pad(steps.shares, ((0, 0), (1, 0))), axis=1)[:, places]

    def joint_mass(self, low: Floats, high: Floats) -> Floats:
        return self.priors[:, None] * (self.shares_below(high, True) - self.shares_below(low, True))

    @cached_property
    def _solution(self) -> tuple[dict[float, bool], Ints]:
        """Each cut, with whether a score right at it goes above; and the action of each stretch."""
        if isinstance(steps := self.feature.calibration, Isotonic):
            cuts, actions = steps.edges, self.policy.choose(bayes_update(self.log_priors[:, None], log(steps.shares)))
        else:
            cuts, actions = self._in_closed_form()
        changes = np.flatnonzero(actions[1:] != actions[:-1])
        sides = [
            (float(cuts[i]), True) if isinstance(steps, Isotonic) else self._sided(float(cuts[i]), actions[i + 1])
            for i in changes
        ]
        if len(dict(sides)) < len(sides):  # a stretch too thin for any float to fall in
            changes = changes[np.append(np.diff([cut for cut, _ in sides]) > 0, True)]
        return dict(sides), actions[np.append(0, changes + 1)]

    def _in_closed_form(self) -> tuple[Floats, Ints]:
        feature, (slope, intercept) = self.feature, self.feature.line
        negative, positive = self.log_priors[feature.order].tolist()
        levels = [(1 - 2 * feature.positive) * cut.log_odds for cut in odds_cuts(self.policy)]
        stated = sorted((level - (positive - negative) - intercept) / slope for level in levels) if slope else []
        stated = [each for each in stated if abs(each) < min(feature.surest, 1e100)]
        reach = 1 / abs(slope or 1)
        edges = [stated[0] - 2 * reach, *stated, stated[-1] + 2 * reach] if stated else [0.0, 0.0]
        between = np.array([0.55 * low + 0.45 * high for low, high in pairwise(edges)])
        belief = bayes_update(self.log_priors[:, None], feature.from_logits(feature.as_logits(between)))
        return np.array([feature.score_at(each) for each in stated]), self.policy.choose(belief)

    def _sided(self, cut: float, above: int) -> tuple[float, bool]:
        """Placed so that every case falls where deciding it alone would put it."""

        def goes_above(score: float) -> bool:
            return bool(self.policy.choose(self.belief(np.array([score])))[0] == above)

        plain = tidy(cut, 12)
        cut = plain if abs(plain - cut) < 4e-15 * abs(cut) else cut
        cut = 0.0 if abs(cut) < 1e-14 * self.spread and self.feature.axis_scale in ("logit", "any") else cut
        inclusive = goes_above(cut)
        for _ in range(100):
            before, after = self._neighbours(cut, inclusive)
            if cut - before < _NEAR * abs(cut) and goes_above(before):
                cut, inclusive = before, True
            elif after - cut < _NEAR * abs(cut) and not goes_above(after):
                cut, inclusive = after, False
            else:
                break
        return cut, inclusive

    def _neighbours(self, cut: float, inclusive: bool) -> tuple[float, float]:
        if self.ranking is None:
            return -math.inf, math.inf
        if not self.feature.lower:
            return self.ranking.neighbours(cut, inclusive)
        before, after = self.ranking.neighbours(-cut, not inclusive)
        return -after, -before

    def goes_above(self, cut: float) -> bool:
        return self._solution[0].get(cut, False)

    def as_printed(self, cut: float) -> float:
        """With few digits, but enough to leave every case on its side."""
        if isinstance(self.feature.calibration, Isotonic):
            return cut
        inclusive, (low, high) = self.goes_above(cut), self.domain
        nearest = min(self.spread, *(abs(cut - other) for other in (low, high, *self._solution[0]) if other != cut))
        sides = self._neighbours(cut, inclusive)
        return plainest(
            cut, lambda plain: abs(plain - cut) <= nearest / 250 and self._neighbours(plain, inclusive) == sides, 4
        )

    @cached_property
    def shares(self) -> Floats:
        """P(stretch|C), classes × stretches."""
        cuts = [*self._solution[0].items(), (math.inf, False)]
        below = np.hstack([self.shares_below(np.array([cut]), not inclusive) for cut, inclusive in cuts])
        return np.diff(below, prepend=0.0)

    @cached_property
    def regions(self) -> tuple[Region, ...]:
        edges, joint = pairwise([-math.inf, *self._solution[0], math.inf]), self.priors[:, None] * self.shares
        return tuple(
            Region(low, high, int(action), mass)
            for (low, high), action, mass in zip(edges, self._solution[1], joint.T, strict=True)
            if action != IMPOSSIBLE
        )

    @property
    def conditional(self) -> Floats:
        """P(α|C)."""
        return self.policy.tally(self._solution[1], self.shares)

    @cached_property
    def confusion(self) -> Floats:
        return self.priors[:, None] * self.conditional
