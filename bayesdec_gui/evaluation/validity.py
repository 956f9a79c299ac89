"""Measures how well stated probabilities hold on labelled rows: the Brier score, and calibration with its curve."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from bayesdec_gui.data.independence import Discount, WeightedRows, units_of
from bayesdec_gui.evaluation.intervals import wilson
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Bools, Floats, Ints, log
from bayesdec_gui.util.wilson import Z_95

_SUREST = 36.0  # the log odds that stand for certainty, since a float cannot tell a surer probability from 1
_MOST_UNMERGED, _STEPS_IN_A_LOG_ODDS = 20_000, 200
_MOST_STEPS, _LONGEST_STEP = 200, 4.0
_CASES_FOR_A_KNOT = 30
_PENALTY = 0.02  # keeps the curve finite where the classes are separated, and hardly moves it elsewhere
_CURVE_POINTS = 120


class Estimate(NamedTuple):
    """Holds a figure with its 95% interval, if it has one."""

    value: float
    interval: Interval | None = None


def brier_score(
    rows: WeightedRows, posteriors: Floats, mix: Floats, discount: Discount | None, mix_is_sampled: bool
) -> Estimate:
    """Return the mean squared error of one of two posteriors, or its sum over more, with the classes at this mix.

    The interval is Wilson's, for as many trials as would give a proportion the same variance.
    """
    labels, classes = rows.labels.astype(np.intp), len(posteriors)
    weights = np.ones(len(labels)) if rows.weights is None else rows.weights
    errors = ((posteriors * posteriors).sum(axis=0) + 1 - 2 * posteriors[labels, np.arange(len(labels))]).clip(0) / 2
    totals = np.bincount(labels, weights, classes).clip(1e-300)
    sizes = totals if discount is None else totals * discount.labelled
    means, squares = (np.bincount(labels, weights * each, classes) / totals for each in (errors, errors**2))
    value, scale = min(float(mix @ means), 1.0), 1 if classes == 2 else 2
    spreads = (squares - means**2).clip(0) + mix_is_sampled * (means - value) ** 2
    # Half a case that is wholly wrong allows for a confident error which these rows happen not to show.
    variance = float(mix**2 @ (spreads / sizes) + (mix**2 / sizes.clip(1) ** 2).max() / 2)
    trials = max(value * (1 - value) / variance, float(1 / (mix**2 / sizes).sum()))
    return Estimate(scale * value, Interval(*(scale * end for end in wilson(trials * value, trials))))


class CalibrationCurve(NamedTuple):
    """Holds the observed share of positive cases against the stated probability, with its pointwise 95% band."""

    stated: Floats
    observed: Floats
    low: Floats
    high: Floats
    groups: Floats
    """The mean stated probability (row 0) and the observed share (row 1) in some groups of neighbouring cases."""


@dataclass(frozen=True, eq=False)
class StatedOdds:
    """Holds the log odds that a rule gave the positive class, for rows whose class is known."""

    log_odds: Floats
    is_positive: Bools
    weights: Floats
    units: Ints | None
    """The independent case that each row belongs to, or None if a weight counts independent cases."""
    offset: float = 0.0
    """What sampling by class has added to the log odds of every row."""
    mix_is_sampled: bool = True

    @classmethod
    def of(cls, rows: WeightedRows, posteriors: Floats, positive: int, mix: Floats, mix_is_sampled: bool) -> Self:
        """Take the labelled rows of two classes, as a sample of cases that really occur at this mix."""
        weights = np.ones(len(rows.labels)) if rows.weights is None else rows.weights
        own, other = np.bincount(rows.labels, weights, 2)[[positive, 1 - positive]] * mix[[1 - positive, positive]]
        kept = weights > 0 if rows.label_shares is None else (weights > 0) & np.isnan(rows.label_shares)
        log_odds = (log(posteriors[positive]) - log(posteriors[1 - positive])).clip(-_SUREST, _SUREST)
        units, offset = units_of(rows), math.log(own / other) if own and other else 0.0
        is_positive = rows.labels == positive
        return cls(
            log_odds[kept],
            is_positive[kept],
            weights[kept],
            None if units is None else units[kept],
            offset,
            mix_is_sampled,
        )

    @property
    def is_certain(self) -> Bools:
        """Marks the rows whose stated probability is 0 or 1, as at the ends of a stepped calibration."""
        return np.abs(self.log_odds) >= _SUREST

    @cached_property
    def _uncertain(self) -> "StatedOdds":
        """The other rows. A slope through infinite log odds would only reflect the number that stood for them."""
        if (kept := ~self.is_certain).all():
            return self
        units = None if self.units is None else self.units[kept]
        return replace(
            self,
            log_odds=self.log_odds[kept],
            is_positive=self.is_positive[kept],
            weights=self.weights[kept],
            units=units,
        )

    @cached_property
    def _ranges(self) -> list[tuple[float, float]]:
        """The least and the greatest log odds among the negatives and the positives, or nothing if one is absent."""
        by_class = self.log_odds[~self.is_positive], self.log_odds[self.is_positive]
        return [(each.min(), each.max()) for each in by_class] if all(map(len, by_class)) else []

    @property
    def _varies(self) -> bool:
        return bool(self._ranges) and bool(np.ptp(self._ranges) > 1e-9)

    @cached_property
    def _merged(self) -> "StatedOdds":
        """The same rows or, if they are many, their means in fine steps of the log odds, which are quick to fit."""
        if len(self.log_odds) <= _MOST_UNMERGED or not self._varies:
            return self
        step = min(1 / _STEPS_IN_A_LOG_ODDS, np.ptp(self._ranges) / 2000)
        cells = 2 * ((self.log_odds - np.min(self._ranges)) / step).astype(np.intp) + self.is_positive
        weights, sums = np.bincount(cells, self.weights), np.bincount(cells, self.weights * self.log_odds)
        used = np.flatnonzero(weights)
        log_odds = sums[used] / weights[used]
        return replace(
            self, log_odds=log_odds, is_positive=used % 2 == 1, weights=weights[used].astype(float), units=None
        )

    @property
    def intercept(self) -> Estimate | None:
        """Calibration in the large: what must be added to the log odds, at a slope of 1. None if a class is absent."""
        if not self._ranges:
            return None
        (value,), covariance = self._regression(lambda z: np.ones((1, len(z))), slope=1.0)
        return _wald(value, covariance[0, 0])

    @property
    def slope(self) -> Estimate | None:
        """The slope of the true log odds on the stated ones. It is infinite if those separate the classes."""
        if self._uncertain is not self:
            return self._uncertain.slope
        if not self._varies:
            return None
        (lowest_negative, highest_negative), (lowest_positive, highest_positive) = self._ranges
        if highest_negative <= lowest_positive or highest_positive <= lowest_negative:
            return Estimate(math.inf if highest_negative <= lowest_positive else -math.inf)
        centre, sd = self.log_odds.mean(), self.log_odds.std()
        (_, value), covariance = self._regression(lambda z: np.array([np.ones(len(z)), (z - centre) / sd]))
        return _wald(value / sd, covariance[1, 1] / sd**2)

    @property
    def curve(self) -> CalibrationCurve | None:
        """A logistic regression on a restricted cubic spline of the log odds, or None if those are all the same."""
        if self._uncertain is not self:
            return self._uncertain.curve
        if not self._varies:
            return None
        rows = self._merged
        sizes = np.bincount(rows.is_positive, rows.weights)
        order = np.argsort(rows.log_odds)
        # Each class counts alike, so that the knots reach the range of a rare one.
        shares = np.cumsum((rows.weights / sizes[rows.is_positive * 1])[order]) / 2
        fewest = min(sizes.min(), np.bincount(self.is_positive).min() if self.units is not None else math.inf)
        levels = np.linspace(0.1, 0.9, int(np.clip(2 + fewest / _CASES_FOR_A_KNOT, 3, 5)))
        low, *inner, high = rows.log_odds[order][np.searchsorted(shares, [0.005, *levels, 0.995])]
        if high - low < 1e-9:
            low, high = np.min(self._ranges), np.max(self._ranges)
        knots, centre, sd = np.unique(inner), (low + high) / 2, (high - low) / 4

        def terms(z: Floats) -> Floats:
            return np.array([np.ones(len(z)), (z - centre) / sd, *_spline_terms(z, knots)])

        coefficients, covariance = self._regression(terms, penalty=_PENALTY)
        even = special.logit(np.linspace(special.expit(low), special.expit(high), _CURVE_POINTS)).clip(low, high)
        at = np.union1d(np.linspace(low, high, _CURVE_POINTS), even)
        fitted, error = coefficients @ terms(at), np.sqrt((terms(at) * (covariance @ terms(at))).sum(axis=0).clip(0))
        stated, observed, below, above = special.expit([at, fitted, fitted - Z_95 * error, fitted + Z_95 * error])
        return CalibrationCurve(stated, observed, below, above, rows._groups(order, 10 if fewest >= 100 else 5))

    def _groups(self, order: Ints, count: int) -> Floats:
        """Return the stated and the observed share in groups of the sorted rows. Equal log odds are never parted."""
        z, is_positive, weights = self.log_odds[order], self.is_positive[order], self.weights[order]
        # The cases that each class is expected to have count alike, so that a rare one is not all in the last group.
        expected = special.expit([-z - self.offset, z + self.offset]) * weights
        sizes = (expected / expected.sum(axis=1, keepdims=True)).mean(axis=0)
        below = (np.cumsum(sizes) - sizes)[np.searchsorted(z, z)]
        _, groups = np.unique((count * below).astype(np.intp), return_inverse=True)
        weights = weights * np.exp(-self.offset * is_positive)
        sums = [np.bincount(groups, weights * each) for each in (special.expit(z), is_positive)]
        return np.array(sums) / np.bincount(groups, weights)

    def _regression(
        self, terms: Callable[[Floats], Floats], slope: float = 0.0, penalty: float = 0.0
    ) -> tuple[Floats, Floats]:
        """Fit the true log odds as `slope` times the stated ones plus some terms, of which the first is constant.

        Return the coefficients and their covariance, which is the sandwich estimate unless the sample is a simple one.
        """
        rows = self._merged
        x, known = terms(rows.log_odds), slope * rows.log_odds + self.offset
        ridge = np.diag(np.append(0.0, np.full(len(x) - 1, penalty)))
        signs = np.where(rows.is_positive, -1.0, 1.0)

        def cost(b: Floats) -> float:
            return float(rows.weights @ np.logaddexp(0, signs * (known + b @ x)) + b @ ridge @ b / 2)

        b = np.zeros(len(x))
        for _ in range(_MOST_STEPS):
            fitted = special.expit(known + b @ x)
            inverse = np.linalg.pinv((x * (rows.weights * (fitted * (1 - fitted)).clip(1e-15))) @ x.T + ridge)
            step = inverse @ (x @ (rows.weights * (rows.is_positive - fitted)) - ridge @ b)
            step /= max(1.0, np.abs(step).max() / (_LONGEST_STEP + np.abs(b).max()))
            present = cost(b)
            while np.abs(step).max() > 1e-9 and cost(b + step) > present:
                step /= 2
            b += step
            if np.abs(step).max() <= 1e-9:
                break
        if self.units is None and self.mix_is_sampled:
            return b, inverse
        rows = rows if self.units is None else self
        x = terms(rows.log_odds)
        scores = x * (rows.is_positive - special.expit(slope * rows.log_odds + self.offset + b @ x))
        return b, inverse @ (rows._covariance_of_sums(scores) + ridge) @ inverse

    def _covariance_of_sums(self, scores: Floats) -> Floats:
        """Return the covariance of the weighted sums of some values (values × rows), as the rows were sampled."""
        if not self.mix_is_sampled:
            for own in (self.is_positive, ~self.is_positive):
                scores[:, own] -= np.average(scores[:, own], axis=1, weights=self.weights[own])[:, None]
        if self.units is None:
            count, products = self.weights.sum(), (scores * self.weights) @ scores.T
        else:
            sums = np.array([np.bincount(self.units, each * self.weights) for each in scores])
            count, products = np.count_nonzero(np.bincount(self.units)), sums @ sums.T
        return products * count / (count - 1) if count > 1 else np.full_like(products, np.nan)


def _wald(value: float, variance: float) -> Estimate:
    if not variance > 1e-20:
        return Estimate(float(value))
    half_width = Z_95 * math.sqrt(variance)
    return Estimate(float(value), Interval(float(value - half_width), float(value + half_width)))


def _spline_terms(z: Floats, knots: Floats) -> list[Floats]:
    """Return Harrell's cubic terms, which are straight beyond the outer knots. Fewer than three knots give none."""
    if len(knots) < 3:
        return []
    *others, last_but_one, last = cubes = [(z - each).clip(0) ** 3 / np.ptp(knots) ** 3 for each in knots]
    shares = (knots[-1] - knots[: len(cubes) - 2]) / (knots[-1] - knots[-2])
    return [4 * (own - share * last_but_one + (share - 1) * last) for own, share in zip(others, shares, strict=True)]
