"""A rule as a list of plain conditions, which can be applied without this program."""

import math
from collections.abc import Mapping
from itertools import groupby, pairwise, product
from typing import NamedTuple

from bayesdec_gui.files.code.far_tails import Stretch, far_stretches
from bayesdec_gui.model.calibrations.score_scale import TOLERANCE
from bayesdec_gui.model.likelihoods.features import Value, Variable
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.util.checks import LARGEST

_MOST_COMBINATIONS = 4096  # of outcomes
_MOST_COMBINATIONS_WITH_A_NUMBER = 256  # fewer, because each needs a search for thresholds
_OUTSIDE_DOMAIN = 1e-6  # how far beyond the end of a number's domain the action there is looked up


class Between(NamedTuple):
    """Describes an interval of a number. An infinite end sets no condition."""

    low: float
    high: float
    with_low: bool
    """Whether `low` itself is in the interval."""
    with_high: bool
    """Whether `high` itself is in the interval."""
    is_measurement: bool = False
    """Whether the number has a density, so that a case in which it is infinite gets no action."""

    @property
    def bounds(self) -> dict[str, float]:
        """The finite ends by their comparison operators, such as {">=": 1.0, "<": 2.0}."""
        ends = {">=" if self.with_low else ">": self.low, "<=" if self.with_high else "<": self.high}
        return {operator: end for operator, end in ends.items() if math.isfinite(end)}

    @property
    def bounds_in_code(self) -> dict[str, float]:
        """The `bounds`, with those that keep out an infinite measurement, as a division by 0 may leave in a table."""
        if not self.is_measurement:
            return self.bounds
        return self._replace(low=max(self.low, -LARGEST), high=min(self.high, LARGEST)).bounds

    def holds(self, x: float) -> bool:
        """Return whether a number is in the interval."""
        return self.low < x < self.high or (self.with_low and x == self.low) or (self.with_high and x == self.high)


Condition = str | Between | None
"""What a variable must be: a named outcome, a number in an interval, or missing (None)."""


class Clause(NamedTuple):
    """Gives the action for the cases that meet all of its conditions."""

    conditions: tuple[Condition, ...]
    """One condition for each of the scenario's variables, in their order."""
    action: str


def code_inputs(rule: Rule) -> tuple[Variable, ...]:
    """Return the columns that exported code reads: the rule's inputs, and then any others that hold its groups."""
    names = {each.name for each in rule.inputs}
    return (*rule.inputs, *(each for each in rule.group_variables if each.name not in names))


def why_no_clauses(rule: Rule) -> str:
    """Return a clause that says why a rule is no short list of intervals and outcomes, or "" if it is one."""
    numbers = sum(not each.outcomes for each in rule.model.variables)
    # Each variable may also be missing.
    combinations = math.prod(len(each.outcomes) + 1 for each in rule.model.variables)
    combinations *= math.prod(len(each.outcomes) + 1 for each in rule.group_variables)
    if rule.policy.counts:
        cause = "gives its places to the cases that gain most"
    elif rule.policy.losses.per_case:
        cause = "weighs each case's own losses"
    elif len(code_inputs(rule)) < len(rule.inputs) + len(rule.group_variables):
        cause = "takes one column both as evidence and as a group"
    elif numbers > 1:
        cause = f"weighs {numbers} numbers together"
    elif combinations > (_MOST_COMBINATIONS_WITH_A_NUMBER if numbers else _MOST_COMBINATIONS):
        cause = "has too many combinations of outcomes"
    else:
        return ""
    return f"this rule {cause}, so it is no list of intervals or outcomes"


def clauses(rule: Rule, if_unobserved: str | None = None) -> list[Clause]:
    """List a rule as clauses, which `why_no_clauses` must allow. No two overlap, and a case in none is impossible.

    `if_unobserved` names the action for a case with nothing observed, which by default the priors decide.
    """
    if groups := rule.group_variables:
        return [
            clause._replace(conditions=(*clause.conditions, *names))
            for names in product(*((*each.outcomes, None) for each in groups))
            for clause in clauses(
                rule.in_groups({each.name: name for each, name in zip(groups, names, strict=True) if name}),
                if_unobserved,
            )
        ]
    all_variables = rule.model.variables
    numbers = [each for each in all_variables if not each.outcomes]
    tables = [each for each in all_variables if each.outcomes]
    listing, default = [], rule.action_if_unobserved(if_unobserved)
    for outcomes in product(*((*each.outcomes, None) for each in tables)):
        given: dict[str, Condition] = {each.name: outcome for each, outcome in zip(tables, outcomes, strict=True)}
        held = {name: outcome for name, outcome in given.items() if isinstance(outcome, str)}
        action_without_number = rule.action_with_gaps(held)
        rows = [(given, action_without_number)]
        if numbers and action_without_number != IMPOSSIBLE:
            name = numbers[0].name
            line = rule.holding(held).along(name)
            assert isinstance(line, Rule1D)
            choices = [(None, action_without_number), *_intervals(rule, held, line)]
            rows = [(given | {name: condition}, action) for condition, action in choices]
        for conditions, action in rows:
            if not rule.model.has_evidence({name: each is not None for name, each in conditions.items()}):
                action = default
            if action != IMPOSSIBLE:
                listing.append(
                    Clause(tuple(conditions[each.name] for each in all_variables), rule.policy.actions[action])
                )
    return listing


def _intervals(rule: Rule, held: Mapping[str, Value], line: Rule1D) -> list[tuple[Between, int]]:
    """Split the whole number line into intervals, and return each with its action, which may be IMPOSSIBLE.

    A cut itself belongs to the side whose action a case exactly at the cut would get.
    """

    def action_at(x: float) -> int:
        return rule.case({**held, line.name: x}).action

    # Only a score has a domain with an end, which it may pass by a rounding error.
    start, end = line.domain[0], line.domain[1] + TOLERANCE
    is_measurement = line.name not in rule.model.classifier_inputs
    stretches = [*far_stretches(line), *(Stretch(each.low, each.high, each.action) for each in line.regions)]
    cuts = {start, end, *(each for region in stretches for each in (region.low, region.high))}
    pieces: list[tuple[Between, int]] = []  # open intervals, and the single points between them
    for low, high in pairwise(sorted(cuts | {-math.inf, math.inf})):
        action = next((each.action for each in stretches if each.low <= low and high <= each.high), IMPOSSIBLE)
        if high <= start:
            action = action_at(high - _OUTSIDE_DOMAIN)
        elif low >= end:
            action = action_at(low + _OUTSIDE_DOMAIN)
        pieces.append((Between(low, high, False, False, is_measurement), action))
        if high < math.inf:
            pieces.append(
                (Between(high, high, True, True, is_measurement), action if line.is_discrete else action_at(high))
            )
    runs = [(action, [piece for piece, _ in run]) for action, run in groupby(pieces, key=lambda each: each[1])]
    return [(run[0]._replace(high=run[-1].high, with_high=run[-1].with_high), action) for action, run in runs]
