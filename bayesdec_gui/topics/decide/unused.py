"""Finds the actions that an analysis's rule never takes, and why."""

import functools
from dataclasses import replace

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import performance_on
from bayesdec_gui.evaluation.evaluate import is_quick_to_evaluate
from bayesdec_gui.topics.decide.unused_reasons import Cause, UnusedAction, explain_unused

_NEGLIGIBLE_ERROR = 1e-6  # in a probability; with more, an action that seems unused may only have been missed


def unused_actions(analysis: Analysis) -> tuple[UnusedAction, ...]:
    """Return the actions that the rule never takes, each with the reason, if the evidence alone decides a case."""
    return analysis.cache.computed("unused actions", functools.partial(_unused_actions, analysis))


def _unused_actions(analysis: Analysis) -> tuple[UnusedAction, ...]:
    if analysis.rule.policy.goes_beyond_evidence or analysis.policy.has_fixed_cuts:
        return ()
    used = _actions_used(analysis)
    if analysis.policy.adjustment is not None:
        actions = range(len(analysis.policy.actions))
        return tuple(UnusedAction(a, Cause.UNDER_LIMITS) for a in actions if used is not None and a not in used)
    without_reject = functools.cache(lambda: analysis.variant(replace(analysis.scenario, reject=None, limits=())))

    def has_least_risk_somewhere(action: int) -> bool:
        return action in (_actions_used(without_reject()) or ())

    unused = [
        explain_unused(action, analysis.policy, np.array(analysis.scenario.priors), has_least_risk_somewhere)
        for action in range(len(analysis.policy.actions))
        if action not in (used or ())
    ]
    # Without a full list of the actions used, only what the losses alone rule out is certain.
    return tuple(each for each in unused if used is not None or each.cause != Cause.OUT_OF_REACH)


def _actions_used(analysis: Analysis) -> set[int] | None:
    """Return the actions that some observation leads to, or None if that cannot be told quickly and surely."""
    axis, cases = analysis.axis, analysis.cases.model
    if axis is None and (cases is None or not is_quick_to_evaluate(analysis.rule, cases)):
        return None
    performance = None if cases is None else performance_on(analysis, cases).get()
    if performance is not None and performance.error > _NEGLIGIBLE_ERROR:
        return None
    # The observation may lie exactly on a threshold, or beyond the scan.
    used = {analysis.case.action} if analysis.case.observed else set()
    if axis is not None:
        return used | axis.actions_used
    assert performance is not None
    return used.union(np.flatnonzero(performance.confusion.any(axis=0)))
