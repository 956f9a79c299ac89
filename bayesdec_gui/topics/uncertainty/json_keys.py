"""Converts the results of uncertain inputs, and the plan of tests, to JSON."""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.model.likelihoods.density import Density
from bayesdec_gui.model.likelihoods.features import Table
from bayesdec_gui.topics.plans.result import best_plan
from bayesdec_gui.topics.plans.search import Step
from bayesdec_gui.topics.plans.text import result_text
from bayesdec_gui.topics.uncertainty import result as results
from bayesdec_gui.topics.uncertainty.chances import Chances
from bayesdec_gui.topics.uncertainty.values import ValuesOfKnowing
from bayesdec_gui.util.deferred import Pending, Unavailable
from bayesdec_gui.util.encoding import Json, by_name


def uncertainty_results(analysis: Analysis) -> Json:
    """Return each action's chance of being the best, the worth of knowing each input, and any credible bands."""
    if analysis.case.impossible:
        return {}
    chances, values = analysis.ask(results.chances(analysis)), analysis.ask(results.values(analysis))
    line = results.banded_line(analysis)
    bands = None if line is None else analysis.ask(results.credible_bands(analysis, line, {}))
    if isinstance(chances, Unavailable):
        return {"uncertainty": {"unavailable": chances.reason}}
    if not (isinstance(chances, Chances) and isinstance(values, ValuesOfKnowing)):
        return {}
    scenario = analysis.scenario
    # An input that does not bear on this case is worth nothing to it.
    idle = [each.name for each in scenario.features if isinstance(each, Table) and each.cases]
    idle += [name for name, each in scenario.constants.items() if isinstance(each, Density)]
    entry = {
        "probability_best": by_name(analysis.policy.actions, chances.probabilities),
        "probability_error": chances.error,
        "value_of_knowing": dict.fromkeys(idle, 0.0)
        | {name or "priors": each.value for name, each in values.each.items()},
        "value_error": dict.fromkeys(idle, 0.0) | {name or "priors": each.error for name, each in values.each.items()},
        "value_of_knowing_all": values.everything.value,
        "value_of_knowing_all_error": values.everything.error,
    }
    document: Json = {"uncertainty": entry}
    if line is not None and isinstance(bands, list):
        pairs = zip(line.thresholds, bands, strict=True)
        document["credible_bands"] = [{"at": each.at, **by_name(("low", "high"), band)} for each, band in pairs]
    return document


def plan_json(step: Step, actions: tuple[str, ...]) -> Json:
    """Return a plan as nested steps. The step after a range of a number also has that range's ends."""
    if step.variable is None:
        return {"action": actions[step.action]}
    then = {}
    for each in step.branches:
        ends = {} if each.outcome is not None else by_name(("from", "to"), (each.low, each.high))
        then[result_text(each, step.variable)] = plan_json(each.step, actions) | ends
    return {
        "observe": step.variable.name,
        "then": then,
        "shares": dict(zip(then, (e.step.share for e in step.branches), strict=True)),
    }


def strategy_results(analysis: Analysis) -> Json:
    """Return the best plan of tests with its risk, beside the risks of simpler ways to test."""
    if analysis.case.impossible or isinstance(plan := analysis.ask(best_plan(analysis)), Pending):
        return {}
    entry = {
        "risk": plan.risk + 0.0,
        "risk_error": plan.error,
        "plan": plan_json(plan.first, analysis.policy.actions),
        "no_test": plan.without_tests + 0.0,
        "each_alone": plan.each_alone,
        "all_tests": plan.with_all,
        "most_tests": plan.most_tests,
    }
    return {"strategy": entry}
