"""Two classes' ROC curve, and the curves that follow from it. Rates are false positives × true positives."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from bayesdec_gui.core.data.ranking import Area, Ranking, SortedValues
from bayesdec_gui.core.evaluation.population import Population
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.numerals import plainest

_POINTS = 500  # of each class
_FAINTEST = 1e-9  # below this, a model's rates are mostly rounding
_AT_THE_THRESHOLD = 1e-10  # in log odds


def by_odds(population: Population, positive: int, counted: bool) -> Ranking:
    """By the positive class's log-likelihood ratio. `counted` cases are rows of data, which weigh alike."""
    logs, shares = population.log_likelihoods, population.shares[[1 - positive, positive]]
    ratio = (logs[positive] - logs[1 - positive]).clip(-1e99, 1e99)
    if counted:
        return Ranking.of(*(ratio[row > 0] for row in shares))
    ratio = np.round(ratio, 11)  # equal ratios must tie, however they were multiplied out
    order = np.argsort(ratio)
    return Ranking(*(SortedValues.weighted(ratio[order], row[order]) for row in shares))


def by_cells(ends: Floats, shares: Floats, sign: float, counts: bool) -> Ranking:
    """A model's two classes along a number, from their shares (negative, positive) in the cells that end here."""
    if sign < 0:
        ends, shares = -(ends if counts else np.append(ends[0], ends[:-1]))[::-1], shares[:, ::-1]
    return Ranking(*(SortedValues.weighted(ends, row, smooth=not counts) for row in shares))


def _whole(rates: Floats) -> Floats:
    """From (0, 0) to (1, 1), given rates at rising cuts."""
    rates = np.column_stack([[0.0, 0.0], rates[:, ::-1].clip(0, 1), [1.0, 1.0]])
    rates[:, rates.max(axis=0) < _FAINTEST] = 0.0
    return rates[:, np.append(True, np.diff(rates).any(axis=0))]


@dataclass(frozen=True, eq=False)
class Roc:
    """Cuts on a number, and `sign` × that number is what `ranking` ranks."""

    ranking: Ranking
    sign: float
    cuts: Floats
    at_cuts: Floats
    hull: Floats
    auc: Area

    @classmethod
    def of(cls, ranking: Ranking, sign: float, best: Ranking | None) -> Self:
        """For a model, `best` ranks by the likelihood ratio, whose curve no rule can beat."""
        cuts = ranking.landmarks(_POINTS)
        if best is None:
            corners = ranking.hull.lowest
            cuts, hull = np.union1d(cuts, corners), ranking.above(corners)
        else:
            hull = best.above(best.landmarks(_POINTS))
        return cls(ranking, sign, cuts, ranking.above(cuts), _whole(hull), ranking.auc)

    @property
    def curve(self) -> Floats:
        return _whole(self.at_cuts)

    @cached_property
    def cost_envelope(self) -> tuple[Floats, Floats]:
        """The least normalised cost. It bends where two neighbouring corners of the hull cost the same."""
        rise = np.diff(self.hull).clip(1e-300)
        x = np.union1d(rise[0] / rise.sum(axis=0), [0.0, 1.0])
        return x, normalised_cost(self.hull[:, :, None], x).min(axis=0)

    def rates_of_trial(self, at: float) -> Floats:
        """A case right at the threshold goes with the lower numbers."""
        return self.ranking.above(self.sign * at, inclusive=self.sign < 0)

    def rates_between(self, low: float, high: float) -> Floats:
        ends = np.sort([self.sign * low, self.sign * high])
        inside = self.at_cuts[:, (self.cuts > ends[0]) & (self.cuts < ends[1])]
        return np.column_stack([self.ranking.above(ends[0]), inside, self.ranking.above(ends[1])])[:, ::-1]

    def trial_at(self, position: int) -> float:
        """A short number that gives the rates at one of the cuts."""
        cut = float(self.cuts[position])
        before = self.cuts[position - 1] if self.ranking.positives.smooth and position else None
        below = self.ranking.neighbours(cut, True)[0] if before is None else float(before)
        below = cut - max(1.0, abs(cut)) if below < -1e98 else below
        cut = below + max(1.0, abs(below)) if cut > 1e98 else cut
        return self.sign * plainest((below + cut) / 2, lambda plain: below < plain < cut) + 0.0

    def trial_for(self, probability_cost: float) -> float:
        """The best threshold under these conditions."""
        return self.trial_at(int(normalised_cost(self.at_cuts, probability_cost).argmin()))


def precision(rates: Floats, prevalence: float) -> Floats:
    with np.errstate(invalid="ignore"):
        return prevalence * rates[1] / (prevalence * rates[1] + (1 - prevalence) * rates[0])


def precision_recall(curve: Floats, prevalence: float) -> tuple[Floats, Floats]:
    """With long stretches filled in, because precision does not change along them in a straight line."""
    pieces = np.ceil(np.diff(curve[1]) * 100).clip(1)
    marks = np.append(0, np.cumsum(pieces))
    along = np.append(1e-9, np.arange(1, marks[-1] + 1))
    rates = np.array([np.interp(along, marks, row) for row in curve])
    return rates[1], precision(rates, prevalence)


def normalised_cost(rates: Floats, probability_cost: Floats | float) -> Floats:
    """Drummond and Holte's: the expected cost as a share of the cost of getting every case wrong."""
    return (1 - rates[1]) * probability_cost + rates[0] * (1 - probability_cost)


def net_benefit(rates: Floats, prevalence: float, thresholds: Floats | float) -> Floats:
    """Vickers and Elkin's: true positives, less false positives weighted by the threshold's odds."""
    return prevalence * rates[1] - (1 - prevalence) * rates[0] * thresholds / (1 - thresholds)


def rates_at_risk(odds: Ranking, prevalence: float, thresholds: Floats) -> Floats:
    """When every case with a posterior at or above the threshold is treated."""
    return odds.above(special.logit(thresholds) - special.logit(prevalence) - _AT_THE_THRESHOLD)


def probability_cost(threshold: float, prevalence: float) -> float:
    """The cost curve's x for a threshold on the positive class's posterior."""
    return float(special.expit(special.logit(prevalence) - special.logit(threshold)))


class Rates(NamedTuple):
    """NaN where a ratio is 0 / 0."""

    sensitivity: float
    specificity: float
    positive_predictive_value: float
    negative_predictive_value: float
    positive_likelihood_ratio: float
    negative_likelihood_ratio: float

    @classmethod
    def of(cls, table: Floats, prevalence: float) -> Self:
        """From P(called | true), with negative before positive both down and across."""
        (tn, fp), (fn, tp) = table
        ill, well = np.float64(prevalence), np.float64(1 - prevalence)
        with np.errstate(all="ignore"):
            predictive = ill * tp / (ill * tp + well * fp), well * tn / (well * tn + ill * fn)
            return cls(*map(float, (tp, tn, *predictive, tp / fp, fn / tn)))
