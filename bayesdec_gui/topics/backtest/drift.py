"""Tests, with no labels, whether new cases are spread like those that a rule was made for, and if not, at what mix."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec import UNSET, UnsetType

from bayesdec_gui.evaluation.outcomes import Outcomes
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.training import MOST_QUANTITIES, at_most, sorted_values
from bayesdec_gui.fitting.class_mix import Mixture
from bayesdec_gui.model.saved_rule import Histogram
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.backtest import reference
from bayesdec_gui.topics.backtest.reference import SIGNIFICANCE
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.progress import ignore_progress
from bayesdec_gui.util.ranking import SortedValues
from bayesdec_gui.util.records import Record

_FEW_VALUES = 10
_MOST_POSTERIORS_FOR_A_MIX = 400_000  # rows × classes
_LEVEL_FOR_A_MIX = 0.05  # it is only tested once some drift has been found, which is what bounds the false alarms


class ColumnDrift(Record, frozen=True):
    """Holds the test of one column or posterior, and the range of it in which the cases differ the most surely."""

    name: str
    changed: bool
    p_value: float
    """It allows for the number of ranges and of columns that are tested."""
    share: float
    """The share of these cases that lies `above` a value, or has one of the `outcomes`."""
    expected_share: float
    above: float | UnsetType = UNSET
    outcomes: list[str] | UnsetType = UNSET


class Drift(Record, frozen=True):
    """Holds whether some cases differ from those that the rule was made for, in anything that needs no label."""

    changed: bool
    p_value: float
    """NaN if the rule knows the spread of nothing."""
    at_new_mix: bool
    """Whether another mix of classes explains the change, so that the rows with no label count at that mix."""
    columns: list[ColumnDrift]


class NewMix(NamedTuple):
    """Holds the shares of the classes that make some cases likeliest."""

    shares: Floats
    intervals: list[Interval]


class Watched(NamedTuple):
    """Holds one column or posterior: its values in the new cases, and its known spread in each class."""

    name: str
    values: SortedValues
    known: Histogram
    outcomes: tuple[str, ...]
    is_evidence: bool
    """False for a column that only the losses read."""

    def shares_in_bins(self, mix: Floats) -> tuple[Floats, Floats]:
        """Return the share of cases in each known bin: as expected at a mix of classes, and as it is."""
        found = self.values.share_below(self.known.edges, inclusive=False)
        return mix @ self._by_class, np.diff(found, prepend=0.0, append=1.0)

    @property
    def _sizes(self) -> Floats:
        return np.sum(self.known.counts, axis=1).clip(1e-300)

    @property
    def _by_class(self) -> Floats:
        return np.array(self.known.counts) / self._sizes[:, None]

    def outcomes_in(self, position: int) -> list[str]:
        """Return the outcomes that fall in one of the known bins."""
        bins = np.searchsorted(self.known.edges, np.arange(len(self.outcomes)))
        return [name for name, own in zip(self.outcomes, bins, strict=True) if own == position]

    def tested(self, mix: Floats, peers: int, level: float) -> ColumnDrift:
        """Compare the share above each known edge, or with each outcome, with what a mix of classes leads to.

        Each share has a test of its own, so a change in a thin tail counts, which Kolmogorov's distance would miss.
        """
        by_class, found = self._by_class, self.shares_in_bins(mix)[1]
        if not self.outcomes:
            by_class, found = 1 - by_class.cumsum(axis=1)[:, :-1], 1 - found.cumsum()[:-1]
        expected = mix @ by_class
        # The known cases were a sample too, and one that may have had another mix.
        variances = (mix**2 / self._sizes) @ (by_class * (1 - 2 * expected) + expected**2)
        worth = (expected * (1 - expected)).clip(1e-12) / variances.clip(1e-12 / self._sizes.sum())
        nearest = found if self.outcomes else self._allowing_for_rounding(found, expected)
        statistics = _g_statistics(nearest, self.values.size, expected, worth)
        j = int(statistics.argmax())
        p_value = min(float(special.chdtrc(1, statistics[j])) * len(statistics) * peers, 1.0)
        return ColumnDrift(
            name=self.name,
            changed=p_value < level,
            p_value=p_value,
            share=float(found[j].clip(0, 1)),
            expected_share=float(expected[j].clip(0, 1)),
            above=UNSET if self.outcomes else self.known.edges[j],
            outcomes=self.outcomes_in(j) if self.outcomes else UNSET,
        )

    def _allowing_for_rounding(self, found: Floats, expected: Floats) -> Floats:
        """Return the shares above the edges that are nearest to those expected, had the new values more digits.

        A value may have been rounded across an edge only if that edge is nearer to it than to the next value.
        """
        distinct, edges = np.unique(self.values.values), np.array(self.known.edges)
        if min(len(distinct), len(edges)) < _FEW_VALUES:
            return found
        half_step = np.diff(distinct).min() / 2
        least, most = (1 - self.values.share_below(edges + side, inclusive=False) for side in (half_step, -half_step))
        return expected.clip(least, most)


def _g_statistics(first: Floats, first_size: float, second: Floats, second_sizes: Floats) -> Floats:
    """Return the likelihood-ratio statistic for each pair of shares from two samples, with Yates's correction."""
    first, second = first.clip(0, 1), second.clip(0, 1)
    pooled = (first * first_size + second * second_sizes) / (first_size + second_sizes)
    total = np.zeros(len(pooled))
    for shares, size in ((first, first_size), (second, second_sizes)):
        nearer = pooled.clip(shares - 0.5 / size, shares + 0.5 / size)
        total += 2 * size * (special.rel_entr(nearer, pooled) + special.rel_entr(1 - nearer, 1 - pooled))
    return total.clip(0)


class Watch:
    """Tests sets of cases against what one rule knows of its training rows, or else against its model."""

    def __init__(self, rule: Rule) -> None:
        self.rule, self._known = rule, reference.known_histograms(rule)
        self.priors = np.array(rule.model.priors)

    def watched(self, cases: Outcomes) -> list[Watched]:
        """Return each quantity of some cases whose spread is known. Their labels are not read."""
        return [
            Watched(name, values, known, outcomes, is_evidence)
            for name, values, known, outcomes, is_evidence in self._quantities(cases)
            if known is not None and known.edges and values.size and np.any(known.counts, axis=1)[self.priors > 0].all()
        ]

    def _quantities(
        self, cases: Outcomes
    ) -> Iterator[tuple[str, SortedValues, Histogram | None, tuple[str, ...], bool]]:
        model, weights, rows = self.rule.model, cases.independent_weights, at_most(np.arange(len(cases.labels)))
        names = [(each.name, each.outcomes) for each in model.variables[:MOST_QUANTITIES]]
        names += [(f"P({name})", ()) for name in model.classes]
        measured = reference.measure(model, cases.columns, weights, rows)
        for (name, outcomes), values, known in zip(names, measured, self._known, strict=False):
            yield name, values, known, tuple(outcomes), True
        for each in self.rule.inputs[len(model.variables) :]:
            values = sorted_values(cases.columns[each.name][rows], weights[rows])
            yield each.name, values, self.rule.column_summary(each.name).histogram, (), False

    def drift(self, watched: list[Watched], groups: int = 1) -> Drift:
        """Test the quantities of one of so many groups against the rule's priors."""
        columns = [each.tested(self.priors, len(watched), SIGNIFICANCE / groups) for each in watched]
        p_value = min((each.p_value for each in columns), default=math.nan)
        return Drift(changed=any(each.changed for each in columns), p_value=p_value, at_new_mix=False, columns=columns)

    def new_mix(self, cases: Outcomes, posteriors: Floats, watched: list[Watched], old: Floats) -> NewMix | None:
        """Return the likeliest mix of classes, or None unless it fits these cases, and better than the `old` one."""
        is_possible, evidence = self.priors > 0, [each for each in watched if each.is_evidence]
        rows = at_most(np.arange(len(cases.labels)), _MOST_POSTERIORS_FOR_A_MIX // len(self.priors))
        likelihoods = posteriors[:, rows][is_possible] / self.priors[is_possible, None]
        mixture = Mixture(likelihoods / likelihoods.max(axis=0), cases.independent_weights[rows])
        if not evidence or not mixture.tells_classes_apart:
            return None
        shares, sizes = np.zeros(len(self.priors)), reference.fitted_sizes(self.rule)
        shares[is_possible] = best = mixture.estimate(ignore_progress)
        intervals, inflation = mixture.intervals(best, None if sizes is None else sizes[is_possible])
        statistic = 2 * (mixture.log_likelihood(best) - mixture.log_likelihood(old[is_possible])) / inflation
        is_better = special.chdtrc(len(best) - 1, max(statistic, 0)) < _LEVEL_FOR_A_MIX
        if not is_better or any(each.tested(shares, len(evidence), SIGNIFICANCE).changed for each in evidence):
            return None
        found = iter(intervals)
        return NewMix(shares, [Interval(*next(found)) if each else Interval(0.0, 0.0) for each in is_possible])

    def at_mix(self, posteriors: Floats, mix: Floats) -> Floats:
        """Return the rule's posteriors (classes × cases) as they would be at another mix of classes."""
        moved = posteriors * (mix.clip(1e-12) / np.where(self.priors > 0, self.priors, 1))[:, None]
        return moved / moved.sum(axis=0)
