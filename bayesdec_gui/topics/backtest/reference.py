"""Tests whether new cases are distributed like those that a rule was made for, by Kolmogorov and Smirnov's distance."""

import math
from collections.abc import Sequence

import numpy as np

from bayesdec_gui.evaluation.intervals import effective_size
from bayesdec_gui.evaluation.performance.sampling import draws
from bayesdec_gui.evaluation.resampling import is_a_fit
from bayesdec_gui.evaluation.training import (
    MOST_QUANTITIES,
    at_most,
    histogram_of,
    sorted_values,
    watched_posteriors,
)
from bayesdec_gui.model.likelihoods.features import Columns, Variable
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.model.saved_rule import Histogram
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.ranking import SortedValues

SIGNIFICANCE = 0.01
"""A difference is reported if chance alone would give one as large less often than this."""

_DRAWS = 2**13
_MANY_VALUES = 20

Quantities = list[SortedValues]
"""The sorted values, for some cases, of each quantity that is compared."""


def allowance_for_training(rule: Rule, cases: float) -> float:
    """Return the factor by which a test statistic's variance grows because the old cases were only a sample too."""
    training = rule.saved.training
    return 1.0 if training is None else 1 + cases / sum(training.sizes or training.counts)


def fitted_sizes(rule: Rule) -> Floats | None:
    """Return how many independent cases of each class the rule's model was fitted to, or None if it is no fit."""
    table, training = rule.saved.table, rule.saved.training
    return np.array(training.sizes or training.counts) if training and table and is_a_fit(table, rule.model) else None


def measure(model: ProbabilityModel, columns: Columns, weights: Floats | None, rows: Ints) -> Quantities:
    """Return the first few variables of these rows, and then their first few posteriors."""
    rows = at_most(rows)
    absent = np.full(len(rows), np.nan)
    values = [columns[each.name][rows] if each.name in columns else absent for each in _watched(model)]
    values += watched_posteriors(model, columns, rows)
    return [sorted_values(x, None if weights is None else weights[rows]) for x in values]


def _watched(model: ProbabilityModel) -> Sequence[Variable]:
    return model.variables[:MOST_QUANTITIES]


def known_histograms(rule: Rule) -> list[Histogram | None]:
    """Return how each quantity that `measure` gives was spread in the training rows, or else is under the model.

    A quantity of which the rule knows nothing has None, or is left off the end.
    """
    model = rule.model
    if rule.saved.training is not None:
        return [*(rule.column_summary(each.name).histogram for each in _watched(model)), *rule.saved.posteriors]
    if not (model.is_generative and model.features):
        return []
    by_class = [measure(model, each, None, np.arange(_DRAWS)) for each in draws(model, _DRAWS, 0)]
    return list(map(histogram_of, zip(*by_class, strict=True)))


def _distance(new: SortedValues, edges: Floats, shares_below: Floats) -> float:
    """Return the greatest gap between the distribution function of some values and one that is known at some edges."""
    at_edges = float(np.abs(new.share_below(edges, inclusive=False) - shares_below).max())
    distinct = np.unique(new.values)
    halfway = (distinct[1:] + distinct[:-1]) / 2
    halfway = halfway[(edges[0] <= halfway) & (halfway <= edges[-1])]
    if min(len(halfway), len(edges)) < _MANY_VALUES // 2:
        return at_edges
    # The new values may be rounded more than the old. Halfway between them, that makes no difference.
    # It is not known whether they are, so the smaller gap is taken, which errs towards finding no change.
    between = np.abs(new.share_below(halfway, inclusive=False) - np.interp(halfway, edges, shares_below))
    return min(at_edges, float(between.max()))


def p_value(new: Quantities, known: Sequence[Histogram | None], shares: Floats) -> float:
    """Return the chance of a distance this large, if the new cases come from the known classes in these shares.

    Each quantity is tested, and Bonferroni's correction allows for their number. The result is NaN if none can be.
    """
    p_values, is_used = [], shares > 0
    for values, histogram in zip(new, known, strict=False):
        if histogram is None or not histogram.edges or not values.size:
            continue
        counts = np.array(histogram.counts)[is_used]
        if not (sizes := counts.sum(axis=1)).all():
            continue
        shares_below = shares[is_used] @ (counts.cumsum(axis=1)[:, :-1] / sizes[:, None])
        distance = _distance(values, np.array(histogram.edges), shares_below)
        scale = math.sqrt(1 / values.size + 1 / effective_size(shares[is_used], sizes))
        p_values.append(float(special.kolmogorov(distance / scale)))
    return min(min(p_values) * len(p_values), 1.0) if p_values else math.nan
