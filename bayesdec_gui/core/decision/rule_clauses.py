"""A rule as a list of plain conditions, which can be applied without this program."""

import math
from collections.abc import Mapping
from itertools import groupby, pairwise, product
from typing import NamedTuple

from bayesdec_gui.core.decision.policy import IMPOSSIBLE
from bayesdec_gui.core.decision.rule import DecisionRule, rule_for
from bayesdec_gui.core.decision.rule_1d import Rule1D
from bayesdec_gui.core.model.likelihoods.features import Value
from bayesdec_gui.core.model.scenario import Scenario, only_scores, variables
from bayesdec_gui.core.util.checks import ScenarioError

_MOST_COMBINATIONS = (4096, 256)  # of outcomes, alone and with a number


class Between(NamedTuple):
    """An infinite end is no condition."""

    low: float
    high: float
    with_low: bool
    with_high: bool


Condition = str | Between | None
"""An outcome, a stretch of a number, or that the value is missing."""


class Clause(NamedTuple):
    conditions: tuple[Condition, ...]
    """One for each variable."""
    action: str


def clauses(scenario: Scenario) -> list[Clause]:
    """No two overlap, and a case that meets none is impossible. Raises ScenarioError for a rule of any other shape."""
    found, rule = variables(scenario), rule_for(scenario)
    numbers, tables = [each for each in found if not each.outcomes], [each for each in found if each.outcomes]
    if numbers[1:]:
        cure = "; for two classes, import only the positive one's column" * bool(only_scores(scenario))
        raise ScenarioError(
            f"this rule weighs {len(numbers)} numbers together, so it is no set of intervals or table of outcomes. "
            f"Apply it to a file of new cases instead{cure}"
        )
    if math.prod(len(each.outcomes) + 1 for each in tables) > _MOST_COMBINATIONS[len(numbers)]:
        raise ScenarioError(
            "this rule has too many combinations of outcomes to list. Apply it to a file of new cases instead"
        )
    listing = []
    for outcomes in product(*((*each.outcomes, None) for each in tables)):
        given: dict[str, Condition] = {each.name: outcome for each, outcome in zip(tables, outcomes, strict=True)}
        held = {name: outcome for name, outcome in given.items() if isinstance(outcome, str)}
        rows = [(given, action := rule.case(held).action)]
        for number in numbers if action != IMPOSSIBLE else ():
            line = rule.holding(held).along(number.name)
            assert isinstance(line, Rule1D)
            rows = [(given | {number.name: each}, a) for each, a in [(None, action), *_stretches(rule, held, line)]]
        listing += [
            Clause(tuple(when[each.name] for each in found), rule.policy.actions[a])
            for when, a in rows
            if a != IMPOSSIBLE
        ]
    return listing


def _stretches(rule: DecisionRule, held: Mapping[str, Value], line: Rule1D) -> list[tuple[Between, int]]:
    """Each cut goes to the side that deciding a case right at it would choose."""

    def action_at(x: float) -> int:
        return rule.case({**held, line.name: x}).action

    cuts = {*line.domain, *(end for region in line.regions for end in (region.low, region.high))}
    edges, pieces = sorted(cuts | {-math.inf, math.inf}), list[tuple[Between, int]]()
    for low, high in pairwise(edges):
        action = next((each.action for each in line.regions if each.low <= low and high <= each.high), IMPOSSIBLE)
        if high <= line.domain[0] or low >= line.domain[1]:
            action = action_at(high - 1e-6 if high <= line.domain[0] else low + 1e-6)
        pieces.append((Between(low, high, False, False), action))
        if high < math.inf:
            pieces.append((Between(high, high, True, True), action if line.is_discrete else action_at(high)))
    runs = [(action, [piece for piece, _ in run]) for action, run in groupby(pieces, key=lambda each: each[1])]
    return [(run[0]._replace(high=run[-1].high, with_high=run[-1].with_high), action) for action, run in runs]
