"""Writes a plan of tests as a Python function or as JSON."""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.topics.plans.result import best_plan
from bayesdec_gui.topics.plans.search import Step
from bayesdec_gui.topics.plans.tree import strategy_results
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.encoding import json_text

PLAN_FORMATS = {"py": "Python function", "json": "JSON"}
_OPENING = '''"""A decision rule from BayesDec, as a plan of tests."""

# For cases with these results already: {observed!r}


def next_step(results):
    """Return ("observe", a feature) or ("act", an action), given a dict of the results so far."""
'''


def _lines(step: Step, actions: tuple[str, ...], indent: str) -> list[str]:
    if step.variable is None:
        return [f"{indent}return 'act', {actions[step.action]!r}"]
    name, deeper = step.variable.name, f"{indent}    "
    result = f"results[{name!r}]"
    # A value that differs from itself is NaN.
    lines = [
        f"{indent}if results.get({name!r}) is None or {result} != {result}:",
        f"{deeper}return 'observe', {name!r}",
    ]
    if not step.variable.outcomes:
        for each in step.branches[:-1]:
            lines += [f"{indent}if {result} < {each.high!r}:", *_lines(each.step, actions, deeper)]
        return lines + _lines(step.branches[-1].step, actions, indent)
    for each in step.branches:
        lines += [f"{indent}if str({result}) == {each.outcome!r}:", *_lines(each.step, actions, deeper)]
    return [*lines, f"{indent}raise ValueError({name + ' has no such outcome'!r}, {result})"]


def plan_content(analysis: Analysis, kind: str) -> bytes:
    """Return the content of a file that applies the best plan. `kind` is a key of `PLAN_FORMATS`."""
    if analysis.case.impossible:
        raise ScenarioError("the observation is impossible, so there is nothing to plan from")
    observed = {**analysis.scenario.per_case, **analysis.scenario.observation}
    if kind == "json":
        return json_text({"format": "bayesdec-rule", "observed": observed, **strategy_results(analysis)}).encode()
    lines = _lines(best_plan(analysis).get().first, analysis.policy.actions, "    ")
    return (_OPENING.format(observed=observed) + "\n".join(lines) + "\n").encode()
