"""The rule and its risk as one input moves, and the best action as two do."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.bayes import Belief
from bayesdec_gui.core.decision.policy import IMPOSSIBLE
from bayesdec_gui.core.decision.rule import rule_for
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.util.arrays import Floats, log
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Deferred
from bayesdec_gui.core.util.progress import Progress, ignore_progress, with_progress
from bayesdec_gui.core.what_if.inputs import ScenarioInput
from bayesdec_gui.core.what_if.ribbons import Ribbon, Stretch, ribbons, runs_of, stretches_between
from bayesdec_gui.core.what_if.variants import VariantEvaluator


def _action(scenario: Scenario) -> int:
    return rule_for(scenario).case(scenario.observation).action


def rule_sweep(
    analysis: Analysis, scenario_input: ScenarioInput, name: str | None, view: tuple[float, float]
) -> Deferred[list[Ribbon]]:
    """Along one variable with the others held at the observation, or without one the action at the observation."""

    def stretches_at(value: float) -> list[Stretch]:
        try:
            scenario = scenario_input.turned(value)
        except ScenarioError:
            return []
        if name is None:
            return runs_of(np.array(view), np.full(2, _action(scenario)))
        rule = rule_for(scenario).showing([name], scenario.observation).along(name)
        clipped = [(max(each.low, view[0]), min(each.high, view[1]), each.action) for each in rule.regions]
        return [each for each in clipped if each[0] < each[1]]

    key = "rule sweep", scenario_input.place, name, view, analysis.scenario.observation
    return analysis.rule_cache.deferred(
        key, partial(ribbons, _values(scenario_input, analysis.effort.sweep_values), stretches_at)
    )


def _values(scenario_input: ScenarioInput, count: int) -> Floats:
    return np.union1d(np.linspace(*scenario_input.reach, count), [scenario_input.value])


class RiskSweep(NamedTuple):
    values: Floats
    best: Floats
    kept: Floats | None
    """Of today's rule, left as it is. Known only if the likelihoods stay put."""
    evaluator: VariantEvaluator


def risk_sweep(analysis: Analysis, scenario_input: ScenarioInput) -> Deferred[RiskSweep]:
    def work(progress: Progress) -> RiskSweep:
        evaluator, priors, effort = VariantEvaluator(analysis), np.array(analysis.scenario.priors), analysis.effort
        values = _values(scenario_input, effort.sampled_sweep_values if evaluator.sampled else effort.sweep_values)
        today, risks = (
            evaluator.assess(analysis.rule, progress),
            np.full((2, len(values)), np.nan),
        )
        for i, value in enumerate(with_progress(values.tolist(), progress)):
            with suppress(ScenarioError):
                rule = rule_for(scenario_input.turned(value), analysis.data)
                risks[0, i] = evaluator.assess(rule, progress).risk
                risks[1, i] = rule.model.priors @ (today.conditional * rule.policy.losses.matrix).sum(axis=1)
        is_known = scenario_input.place.table != "likelihood" and (
            priors.all() or scenario_input.place.table != "priors"
        )
        return RiskSweep(values, risks[0], risks[1] if is_known else None, evaluator)

    return analysis.rule_cache.deferred(("risk sweep", scenario_input.place), work)


def action_map(analysis: Analysis, across: ScenarioInput, up: ScenarioInput) -> Deferred[list[Ribbon]]:
    """At the observation. Two shares of one whole are both set, and the remaining shares make room."""

    def stretches_at(x: float) -> list[Stretch]:
        def action_at(y: float) -> int:
            try:
                return _action(both_turned(across, x, up, y))
            except ScenarioError:
                return IMPOSSIBLE

        return stretches_between(_values(up, analysis.effort.map_values[1]), action_at)

    key = "action map", across.place, up.place, analysis.scenario.observation
    return analysis.rule_cache.deferred(
        key, partial(ribbons, _values(across, analysis.effort.map_values[0]), stretches_at)
    )


def both_turned(one: ScenarioInput, x: float, other: ScenarioInput, y: float) -> Scenario:
    if one.sheet is other.sheet:
        return one.sheet.edited({one.place.cell: one.allowed(x), other.place.cell: other.allowed(y)})
    return other.within(one.turned(x)).turned(y)


def triangle(analysis: Analysis) -> list[Ribbon]:
    """For three classes: the action at every pair of probabilities of the first two."""
    policy, shares = analysis.policy, np.linspace(0, 1, 600)

    def stretches_at(first: float) -> list[Stretch]:
        second = (1 - first) * shares
        beliefs = np.array([np.full_like(shares, first), second, second[::-1]])
        return runs_of(second, policy.choose(Belief(log(beliefs), np.zeros_like(shares))))

    return analysis.rule_cache.computed(
        "triangle", lambda: ribbons(np.linspace(0, 1, 31), stretches_at, ignore_progress)
    )
