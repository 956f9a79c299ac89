"""Parts a rule's expected loss into terms that a calculator can check, and gives it without each limit."""

from typing import NamedTuple

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import headline, known_on_new_cases, performance_on
from bayesdec_gui.evaluation.cases import Cases
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.solving.costs import LimitCosts
from bayesdec_gui.topics.limits.result import obstacle_of


class Term(NamedTuple):
    """Holds those cases of one class that incur the same loss, or that each incur their own."""

    true_class: int
    actions: list[int]
    share: float
    """Their share of the class."""
    loss: float
    is_a_mean: bool
    """Whether each case has a loss of its own, so that `loss` is their mean."""


def terms_of(performance: Performance) -> list[Term]:
    """Return the terms that are not 0. The risk is the sum over them of the class's prior × share × loss."""
    losses, found = performance.losses, []
    varying = {(each.true_class, each.action) for each in losses.per_case if performance.counts is not None}
    for k in np.flatnonzero(performance.priors).tolist():
        shares, by_loss, own = performance.conditional[k], dict[float, list[int]](), list[int]()
        for action in np.flatnonzero(shares > 0).tolist():
            group = own if (k, action) in varying else by_loss.setdefault(float(losses.matrix[k, action]), [])
            group.append(action)
        fixed = [Term(k, actions, float(shares[actions].sum()), loss, False) for loss, actions in by_loss.items()]
        if own:
            rest = float(performance.class_risks[k]) - sum(each.share * each.loss for each in fixed)
            found.append(Term(k, own, share := float(shares[own].sum()), rest / share, True))
        found += fixed
    return sorted((each for each in found if each.loss), key=lambda each: (each.true_class, each.actions))


def priced_limits(analysis: Analysis) -> tuple[Performance, LimitCosts] | None:
    """Return how the rule does on the cases that its limits were solved on, and their costs there; or None."""
    limits = analysis.limits
    if limits is None or analysis.policy.has_fixed_cuts or obstacle_of(analysis) or not isinstance(limits.cases, Cases):
        return None
    costs = analysis.peek(limits.added_risk)
    return None if costs is None else (analysis.need(performance_on(analysis, limits.cases)), costs)


def performances(analysis: Analysis) -> list[Performance]:
    """Return the rule's figures on each set of cases that a report quotes, with those on new cases first."""
    found = [] if (expected := known_on_new_cases(analysis)) is None else [expected.performance]
    if (deferred := headline(analysis)) is not None:
        found.append(analysis.need(deferred))
    if (priced := priced_limits(analysis)) is not None:
        found.append(priced[0])
    if (examined := analysis.cases.examined) is not None:
        found.append(analysis.need(performance_on(analysis, examined)))
    return list({each.basis: each for each in found}.values())
