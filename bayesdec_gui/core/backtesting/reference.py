"""Tests whether new cases are distributed like those that a rule was made for, by Kolmogorov and Smirnov's distance."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.data.ranking import SortedValues
from bayesdec_gui.core.decision.case import belief_given
from bayesdec_gui.core.evaluation.intervals import effective_size
from bayesdec_gui.core.evaluation.performance.sampling import draws
from bayesdec_gui.core.model.likelihoods.features import Columns
from bayesdec_gui.core.util.arrays import SEED, Floats, Ints

SIGNIFICANCE = 0.01
"""A difference is reported if chance alone would give one as large less often than this."""

_MOST_CASES = 20_000  # of each class; more would only find differences that are too small to matter
_DRAWS = 2**13
_MOST_VARIABLES = 20
_MANY_VALUES = 20


Quantities = list[SortedValues]
"""The sorted values, for some cases, of each quantity that is compared."""


def at_most(rows: Ints, count: int = _MOST_CASES) -> Ints:
    """Return these rows, or a seeded random sample of them if there are more than `count`."""
    return rows if len(rows) <= count else np.sort(np.random.default_rng(SEED).choice(rows, count, replace=False))


def measure(analysis: Analysis, columns: Columns, weights: Floats | None, rows: Ints) -> Quantities:
    """Return the rule's one number for these rows, or else their posteriors and their first few variables."""
    model, line, rows = analysis.rule.model, analysis.rule.line, at_most(rows)
    own = {each.name: columns[each.name][rows] for each in model.variables if each.name in columns}
    if not own or (line is not None and len(own) < len(model.variables)):
        return []
    if line is not None:
        values = [line.positions_of(own)]
    else:
        posteriors = belief_given(model, own, len(rows)).posteriors.round(10)  # equal cases must tie
        absent = np.full(len(rows), np.nan)
        # A missing value changes the posteriors, although the cases themselves may be as they were.
        is_complete = ~np.isnan([own.get(each.name, absent) for each in model.variables]).any(axis=0)
        values = [*np.where(is_complete, posteriors[:_MOST_VARIABLES], np.nan)]
        values += [own.get(each.name, absent) for each in model.variables[:_MOST_VARIABLES]]
    own_weights = np.ones(len(rows)) if weights is None else weights[rows]
    return [SortedValues.of(x[~np.isnan(x)], own_weights[~np.isnan(x)]) for x in values]


def reference_cases(analysis: Analysis) -> list[Quantities] | None:
    """Return each class's cases as the rule knows them: its data, or else draws from its model, or else None."""
    if (data := analysis.data) is not None:
        return [measure(analysis, data.columns, data.dataset.weights, rows) for rows in data.dataset.rows_by_class]
    if analysis.is_generative and analysis.scenario.features:
        return [measure(analysis, each, None, np.arange(_DRAWS)) for each in draws(analysis.rule.model, _DRAWS, 0)]
    return None


def _distance(new: SortedValues, parts: Sequence[tuple[float, SortedValues]]) -> float:
    """Return the greatest gap between the distribution function of some values and that of a mixture."""

    def gap(at: Floats, inclusive: bool = True) -> float:
        mixed = sum(share * part.share_below(at, inclusive) for share, part in parts)
        return float(np.abs(new.share_below(at, inclusive) - mixed).max())

    distinct = np.unique(new.values), np.unique(np.concatenate([part.values for _, part in parts]))
    if min(map(len, distinct)) < _MANY_VALUES:
        return max(gap(distinct[0], inclusive) for inclusive in (False, True))
    # One file may be rounded more than the other. Halfway between its values, that makes no difference.
    # It is not known which, so the smaller gap is taken, which errs towards finding no change.
    return min(gap((each[1:] + each[:-1]) / 2) for each in distinct)


def p_value(new: Quantities, classes: Sequence[Quantities], shares: Floats) -> float:
    """Return the chance of a distance this large, if the new cases come from these classes in these shares.

    Each quantity is tested, and Bonferroni's correction allows for their number.
    """
    p_values = []
    for j, values in enumerate(new):
        parts = [(share, each[j]) for share, each in zip(shares, classes, strict=True) if share > 0]
        if not values.size or not all(part.size for _, part in parts):
            continue
        distance = _distance(values, parts)
        known = effective_size(*np.array([(share, part.size) for share, part in parts]).T)
        p_values.append(float(special.kolmogorov(distance / math.sqrt(1 / values.size + 1 / known))))
    return min(min(p_values) * len(p_values), 1.0) if p_values else math.nan
