"""Sets the sensitivity, the specificity and the AUC of a backtest's groups side by side, and tests each."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from bayesdec_gui.evaluation.intervals import wilson
from bayesdec_gui.evaluation.outcomes import Outcomes
from bayesdec_gui.evaluation.rule_metrics import OperatingPoint
from bayesdec_gui.evaluation.validity import Estimate
from bayesdec_gui.topics.backtest.differences import Difference, auc_difference, rate_difference
from bayesdec_gui.topics.backtest.validation import Validation


class Subgroup(NamedTuple):
    """Holds the cases of one group."""

    cases: Outcomes
    validation: Validation
    is_tested: bool
    """False for the rows that have no group."""


class Measure(NamedTuple):
    """Holds one figure in every group that has cases for it."""

    figure: Literal["sensitivity", "specificity", "auc"]
    of: OperatingPoint | int | None
    """The cut that a rate is at or, with more than two classes, the class that it is of."""
    estimates: dict[str, Estimate]
    counts: dict[str, tuple[float, float]]
    """The cases behind a rate, in each group whose cases are independent and all have labels."""
    difference: Difference | None


def measures(groups: Mapping[str, Subgroup], points: Sequence[OperatingPoint], positive: int | None) -> list[Measure]:
    """Return both rates at each cut and then the AUC or, with more than two classes, each one's sensitivity."""
    if not groups:
        return []
    losses, found = next(iter(groups.values())).cases.losses, []
    if positive is None:
        naming = [
            [a for a, named in enumerate(losses.class_map.class_of) if named == k] for k in range(len(losses.matrix))
        ]
        found = [_rate(groups, "sensitivity", k, k, actions) for k, actions in enumerate(naming) if actions]
    else:
        for point in points:
            others = [a for a in range(len(losses.actions)) if a not in point.positive_actions]
            found.append(_rate(groups, "sensitivity", point, positive, point.positive_actions))
            found.append(_rate(groups, "specificity", point, 1 - positive, others))
        aucs = {name: auc for name, each in groups.items() if (auc := each.validation.figures.auc)}
        rankings = [each.validation.ranking for each in groups.values() if each.is_tested]
        found.append(Measure("auc", None, aucs, {}, auc_difference([each for each in rankings if each])))
    return [each for each in found if each.estimates]


def _rate(
    groups: Mapping[str, Subgroup],
    figure: Literal["sensitivity", "specificity"],
    of: OperatingPoint | int,
    k: int,
    actions: list[int],
) -> Measure:
    """Return the share of class `k` that gets one of these actions."""
    estimates, counts, tested = {}, {}, []
    for name, (cases, _, is_tested) in groups.items():
        if not cases.labelled.sizes[k]:
            continue
        hits, size = float(cases.counts[k, actions].sum()), float(cases.sizes[k])
        rate, trials = min(hits / size, 1.0), size * (1.0 if cases.discount is None else cases.discount.labelled[k])
        estimates[name] = Estimate(rate, wilson(rate * trials, trials))
        if cases.discount is None:
            counts[name] = hits, size
        if is_tested:
            tested.append((rate, trials))
    return Measure(figure, of, estimates, counts, rate_difference(*np.reshape(tested, (-1, 2)).T))
