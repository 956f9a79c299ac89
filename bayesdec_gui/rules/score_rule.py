"""The decision rule along a classifier's score, for two classes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, NamedTuple, Self

import numpy as np

from bayesdec_gui.model.calibrations.calibration import Steps
from bayesdec_gui.model.likelihoods.features import Columns, Feature, Value
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.rules.adjustment import Cuts
from bayesdec_gui.rules.axis_rule import Region
from bayesdec_gui.rules.bayes import Belief, bayes_update
from bayesdec_gui.rules.odds import odds_cuts
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.util.arrays import Floats, Ints, smallest_step
from bayesdec_gui.util.checks import Row
from bayesdec_gui.util.numerals import round_significant, shortest_rounding
from bayesdec_gui.util.ranking import Ranking

_NEAR = 1e-9  # scores this close to a cut may fall on its other side, by rounding or the tie tolerance
_MOST_MOVES = 100  # of a cut past such scores
_PRINTED_PARTS = 250  # a printed cut may be off by one such part of the spread, or of the way to the next cut or end


class _Solution(NamedTuple):
    """Holds the cuts at which the action changes, and the actions between them."""

    cuts: dict[float, bool]
    """Each cut in rising order, with whether a score exactly at it gets the action above."""
    actions: Ints
    """The action in each interval, from left to right."""


@dataclass(frozen=True, eq=False)
class ScoreRule(Rule1D):
    """Finds the cuts on a score, from the edges of a calibration's steps or else from its crossings.

    A score has no densities, so the share of cases in a region comes from the data, or else from the counts that a
    stepped calibration keeps.
    """

    feature: Scores
    ranking: Ranking | None
    """The data's sorted scores, negated if a lower score means the positive class; or None without data."""
    unscored: Row = (0.0, 0.0)
    """The share of each class's cases in the data that have no score, and so lie in no region."""

    is_counted: ClassVar[bool] = True

    def position_of(self, observation: Mapping[str, Value]) -> float | None:
        return self.feature.score_of(observation)

    def positions_of(self, columns: Columns) -> Floats:
        return self.feature.score(columns)

    def observation_at(self, x: float) -> dict[str, Value]:
        low, high = self.domain
        return self.feature.observation_at(min(max(x, low), high))

    def ranking_for(self, positive: int) -> Ranking | None:
        if self.ranking is None or positive == self.feature.positive:
            return self.ranking
        return self.ranking.reversed

    @property
    def steps(self) -> Steps | None:
        """The calibration's steps, if it has any."""
        return self.feature.calibration.steps

    @property
    def is_stepped(self) -> bool:
        """Whether the calibration has steps, within each of which all cases have the same posteriors."""
        return self.feature.calibration.is_stepped

    @property
    def decides_every_row(self) -> bool:
        """Whether none of the data's scores is off its scale, so that counting between the cuts leaves none out."""
        assert self.ranking is not None
        ends = [each.values[[0, -1]] for each in self.ranking.by_class if len(each.values)]
        return bool((self.belief(self.feature.sign * np.concatenate(ends)).log_evidence > -np.inf).all())

    @property
    def has_masses(self) -> bool:
        if self.ranking is None:
            return self.is_stepped and self.feature.coverage is None  # or else the steps leave some cases out
        return bool((self.ranking.sizes[self.feature.order] > 0)[self.priors > 0].all())

    @property
    def domain(self) -> tuple[float, float]:
        return self.feature.score_scale.domain

    @property
    def central_range(self) -> tuple[float, float]:
        if self.feature.span is not None:
            return self.feature.span
        if len(self.scan):
            margin = max(np.ptp(self.scan), 1) / 4
            return self.scan[0] - margin, self.scan[-1] + margin
        return max(self.domain[0], -6.0), min(self.domain[1], 6.0)  # logits of ±6 are 0.25% and 99.75%

    @property
    def left_to_right(self) -> Ints:
        negative, positive = self.feature.order
        return np.array([positive, negative] if self.feature.lower else [negative, positive])

    @cached_property
    def scan(self) -> Floats:
        """A point on each side of each edge between steps. A calibration without steps needs no scan."""
        edges = np.empty(0) if self.steps is None else self.steps.edges
        return np.column_stack([edges - smallest_step(edges), edges]).ravel()

    def log_likelihoods(self, x: Floats) -> Floats:
        return self.feature.calibrated(x)

    @property
    def has_met_gaps(self) -> bool:
        """Whether some cases had no score, in the data or when the calibration was fitted."""
        return any(self.unscored) or self.feature.has_met_gaps

    @cached_property
    def belief_if_missing(self) -> Belief:
        """The posteriors of a case that has no score."""
        return bayes_update(self.log_priors[:, None], self.feature.if_missing[:, None])

    @cached_property
    def action_if_missing(self) -> int:
        """The position of the action for a case that has no score, at the typical losses."""
        names = set(self.feature.names) - set(self.policy.losses.column_names)
        return int(self.policy.choose(self.belief_if_missing, dict.fromkeys(names, np.array([np.nan])))[0])

    def _chosen_at(self, x: Floats, belief: Belief) -> Ints:
        return self.policy.choose(belief, {self.name: x} if self.policy.group_prices else {})

    def with_feature(self, feature: Feature) -> Self:
        assert isinstance(feature, Scores)
        return replace(self, feature=feature, ranking=None, unscored=(0.0, 0.0))

    def shares_below(self, cuts: Floats, inclusive: bool) -> Floats:
        """Return the share of each class that scores below each cut, as classes × cuts, or NaN if that is unknown.

        With data, a score equal to the cut is counted if `inclusive`. Without data, only whole steps are
        counted, so the shares are exact only at the steps' own edges.
        """
        return (1 - np.array(self.unscored))[:, None] * self._shares_of_scored(cuts, inclusive)

    def _shares_of_scored(self, cuts: Floats, inclusive: bool) -> Floats:
        feature = self.feature
        if self.ranking is not None and feature.lower:
            has_cases = self.ranking.sizes[feature.order, None] > 0
            return np.where(has_cases, self.ranking.above(-cuts, inclusive)[feature.order], 0.0)
        if self.ranking is not None:
            return np.array([each.share_below(cuts, inclusive) for each in self.ranking.by_class])[feature.order]
        if (steps := self.steps) is None:
            return np.full((2, len(cuts)), np.nan)
        steps_below = np.searchsorted(np.append(steps.edges, np.inf), cuts, "right")
        cumulative = np.cumsum(np.pad(steps.shares, ((0, 0), (1, 0))), axis=1)
        return cumulative[:, steps_below]

    def joint_mass(self, low: Floats, high: Floats) -> Floats:
        return self.priors[:, None] * (self.shares_below(high, True) - self.shares_below(low, True))

    @cached_property
    def _solution(self) -> _Solution:
        if isinstance(fixed := self.policy.adjustment, Cuts):
            return _Solution(dict.fromkeys(fixed.cuts.tolist(), True), fixed.actions)
        if self.steps is not None:
            candidates = np.union1d(
                self.steps.edges,
                [end for each in self.policy.group_prices for end in each.group[1:] if math.isfinite(end)],
            )
            starts = np.append(-np.inf, candidates)
            actions = self.actions_at(starts, self.belief(starts))
        else:
            candidates, actions = self._crossings()
        changes = np.flatnonzero(actions[1:] != actions[:-1])
        if self.is_stepped:
            cuts = [(float(candidates[i]), True) for i in changes]
        else:
            cuts = [self._place_cut(float(candidates[i]), actions[i + 1]) for i in changes]
        if len(dict(cuts)) < len(cuts):  # an interval too thin for any float to fall in
            changes = changes[np.append(np.diff([cut for cut, _ in cuts]) > 0, True)]
        return _Solution(dict(cuts), actions[np.append(0, changes + 1)])

    def _crossings(self) -> tuple[Floats, Ints]:
        """Return the scores at which the odds reach each of the policy's cuts, and the action in each interval."""
        feature = self.feature
        log_prior_odds = float(self.log_priors[feature.positive]) - float(self.log_priors[1 - feature.positive])
        # The policy's cuts are on the odds of the first class, and these are on those of the positive class.
        levels = [cut.log_odds if feature.positive == 0 else -cut.log_odds for cut in odds_cuts(self.policy)]
        scores, logs = feature.crossings([each - log_prior_odds for each in levels])
        return scores, self.policy.choose(bayes_update(self.log_priors[:, None], logs))

    def _place_cut(self, cut: float, above: int) -> tuple[float, bool]:
        """Adjust a cut so that every row of the data falls on the side where deciding it alone would put it.

        `above` is the action above the cut. Returns the cut, and whether a score exactly at it gets that action.
        """

        def goes_above(score: float) -> bool:
            return bool(self.policy.choose(self.belief(np.array([score])))[0] == above)

        # A cut within rounding error of a short decimal, or of 0, is taken to be exactly that.
        short = round_significant(cut, 12)
        if abs(short - cut) < 4e-15 * abs(cut):
            cut = short
        if abs(cut) < 1e-14 * self.spread and self.feature.axis_scale in ("logit", "any"):
            cut = 0.0
        inclusive = goes_above(cut)
        for _ in range(_MOST_MOVES):
            before, after = self._neighbours(cut, inclusive)
            if cut - before < _NEAR * abs(cut) and goes_above(before):
                cut, inclusive = before, True
            elif after - cut < _NEAR * abs(cut) and not goes_above(after):
                cut, inclusive = after, False
            else:
                break
        return cut, inclusive

    def _neighbours(self, cut: float, inclusive: bool) -> tuple[float, float]:
        """Return the data's nearest scores below and above a cut. One equal to it is above if `inclusive`."""
        if self.ranking is None:
            return -math.inf, math.inf
        if not self.feature.lower:
            return self.ranking.neighbours(cut, inclusive)
        before, after = self.ranking.neighbours(-cut, not inclusive)
        return -after, -before

    def goes_above(self, cut: float) -> bool:
        """Return whether a score exactly at one of the rule's cuts gets the action above that cut."""
        return self._solution.cuts.get(cut, False)

    def as_printed(self, cut: float) -> float:
        """Round a cut to few digits, but keep enough to leave every row of the data on the same side of it."""
        if self.is_stepped or (not self.policy.follows_risks and cut in self._solution.cuts):
            return cut
        inclusive, (low, high) = self.goes_above(cut), self.domain
        nearest = min(self.spread, *(abs(cut - other) for other in (low, high, *self._solution.cuts) if other != cut))
        sides = self._neighbours(cut, inclusive)

        def is_close_enough(candidate: float) -> bool:
            return abs(candidate - cut) <= nearest / _PRINTED_PARTS and self._neighbours(candidate, inclusive) == sides

        return shortest_rounding(cut, is_close_enough, digits=4)

    @cached_property
    def shares(self) -> Floats:
        """The share of each class's cases in each interval between the cuts, as classes × intervals."""
        cuts = [*self._solution.cuts.items(), (math.inf, False)]
        below = np.hstack([self.shares_below(np.array([cut]), not inclusive) for cut, inclusive in cuts])
        return np.diff(below, prepend=0.0)

    @cached_property
    def regions(self) -> tuple[Region, ...]:
        edges = pairwise([-math.inf, *self._solution.cuts, math.inf])
        joint = self.priors[:, None] * self.shares
        return tuple(
            Region(low, high, int(action), mass)
            for (low, high), action, mass in zip(edges, self._solution.actions, joint.T, strict=True)
            if action != IMPOSSIBLE
        )

    @property
    def conditional(self) -> Floats:
        """P(α|C): the share of each true class (rows) that gets each action (columns)."""
        conditional = self.policy.tally(self._solution.actions, self.shares)
        if any(self.unscored):
            conditional[:, self.action_if_missing] += self.unscored
        return conditional

    @cached_property
    def confusion(self) -> Floats:
        return self.priors[:, None] * self.conditional
