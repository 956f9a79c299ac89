"""The rule and its risk as one input moves, and the best action as two do."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.case import Case
from bayesdec_gui.core.decision.policy import IMPOSSIBLE, Belief, Policy
from bayesdec_gui.core.decision.rule_1d import DiscreteRule
from bayesdec_gui.core.decision.slices import Slicer
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.util.arrays import Floats, log
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Deferred
from bayesdec_gui.core.util.progress import Progress, ignore_progress, part_of, with_progress
from bayesdec_gui.core.what_if.inputs import ScenarioInput
from bayesdec_gui.core.what_if.ribbons import Ribbon, Stretch, ribbons, runs_of, stretches_between
from bayesdec_gui.core.what_if.variants import VariantEvaluator, risk_under

_VALUES = 61
_SAMPLED_VALUES = 21
_MAP = (33, 13)


def _action(scenario: Scenario) -> int:
    return Case(scenario, Policy.of(scenario), scenario.observation).action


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
        rule = Slicer.showing(scenario, Policy.of(scenario), [name], hold=True).along(name)
        if isinstance(rule, DiscreteRule):
            return [(i - 0.5, i + 0.5, int(a)) for i, a in enumerate(rule.actions) if a != IMPOSSIBLE]
        clipped = [(max(each.low, view[0]), min(each.high, view[1]), each.action) for each in rule.regions]
        return [each for each in clipped if each[0] < each[1]]

    key = "rule sweep", scenario_input.place, name, view, analysis.scenario.observation
    return analysis.of_problem.deferred(key, partial(ribbons, _values(scenario_input, _VALUES), stretches_at))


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
        evaluator, priors = VariantEvaluator(analysis), np.array(analysis.scenario.priors)
        values = _values(scenario_input, _SAMPLED_VALUES if evaluator.sampled else _VALUES)
        today, risks = (
            evaluator.confusion(analysis.scenario, part_of(progress, 0, 0)),
            np.full((2, len(values)), np.nan),
        )
        for i, value in enumerate(with_progress(values.tolist(), progress)):
            with suppress(ScenarioError):
                policy = Policy.of(scenario := scenario_input.turned(value))
                risks[0, i] = risk_under(policy, evaluator.confusion(scenario, part_of(progress, 0, 0)))
                risks[1, i] = risk_under(policy, today * (scenario.priors / np.where(priors > 0, priors, 1))[:, None])
        is_known = scenario_input.place.table != "likelihood" and (
            priors.all() or scenario_input.place.table != "priors"
        )
        return RiskSweep(values, risks[0], risks[1] if is_known else None, evaluator)

    return analysis.of_problem.deferred(("risk sweep", scenario_input.place), work)


def action_map(analysis: Analysis, across: ScenarioInput, up: ScenarioInput) -> Deferred[list[Ribbon]]:
    """At the observation. Two shares of one whole are both set, and the remaining shares make room."""

    def stretches_at(x: float) -> list[Stretch]:
        def action_at(y: float) -> int:
            try:
                return _action(both_turned(across, x, up, y))
            except ScenarioError:
                return IMPOSSIBLE

        return stretches_between(_values(up, _MAP[1]), action_at)

    key = "action map", across.place, up.place, analysis.scenario.observation
    return analysis.of_problem.deferred(key, partial(ribbons, _values(across, _MAP[0]), stretches_at))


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

    return analysis.of_problem.now("triangle", lambda: ribbons(np.linspace(0, 1, 31), stretches_at, ignore_progress))
