"""Names the branches of a plan, and publishes it as nested steps whose keys are those names."""

import math

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.formats import number
from bayesdec_gui.model.likelihoods.features import Variable
from bayesdec_gui.topics.plans.result import best_plan
from bayesdec_gui.topics.plans.search import Branch, Step
from bayesdec_gui.util.encoding import Json, by_name
from bayesdec_gui.util.records import as_json


def result_text(branch: Branch, variable: Variable) -> str:
    """Return a branch's outcome, or its range of a number, such as "1.2 to 3" or "≥ 3"."""
    if branch.outcome is not None:
        return branch.outcome
    low, high = (branch.low + 0.5, branch.high - 0.5) if variable.counts else (branch.low, branch.high)
    if math.isinf(low):
        return f"{'≤' if variable.counts else '<'} {number(high, 15)}"
    if math.isinf(high):
        return f"≥ {number(low, 15)}"
    return number(low, 15) if low == high else f"{number(low, 15)} to {number(high, 15)}"


def strategy_results(analysis: Analysis) -> Json:
    """Return the section's JSON, which has no keys if the observation is impossible."""
    if analysis.case.impossible:
        return {}
    plan = analysis.need(best_plan(analysis))
    return {"strategy": as_json(plan.figures) | {"plan": _nested(plan.first, analysis.policy.actions)}}


def _nested(step: Step, actions: tuple[str, ...]) -> Json:
    """Return a plan as nested steps. The step after a range of a number also has that range's ends."""
    if step.variable is None:
        return {"action": actions[step.action]}
    then = {}
    for each in step.branches:
        ends = {} if each.outcome is not None else by_name(("from", "to"), (each.low, each.high))
        then[result_text(each, step.variable)] = _nested(each.step, actions) | ends
    return {
        "observe": step.variable.name,
        "then": then,
        "shares": dict(zip(then, (e.step.share for e in step.branches), strict=True)),
    }
