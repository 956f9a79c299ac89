"""Writes a rule as the arithmetic that `decide` does: Bayes' rule, each action's risk, and the least of them.

A class's weight is its posterior times a factor that the classes share, and a risk here has that factor too.
"""

import math
from collections.abc import Sequence

from bayesdec_gui.model.expressions import (
    all_of,
    any_of,
    are_missing,
    build,
    cases,
    dot,
    operation,
    total,
    undecided,
)
from bayesdec_gui.model.formulas import Tree, names_in
from bayesdec_gui.model.guarding import guarded
from bayesdec_gui.model.likelihoods.features import Distribution, Variable
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.model.program import INFINITY, Choices, Departure, Program
from bayesdec_gui.rules import case
from bayesdec_gui.rules.policy import TIE, Policy
from bayesdec_gui.rules.queues import FIRST_IN_LINE
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.arrays import NEARLY_INFINITE, log
from bayesdec_gui.util.checks import LARGEST
from bayesdec_gui.util.group_codes import group_key

_RULED_OUT = -INFINITY / 2  # a sum below this has the logarithm of 0 among its terms
_LEAST_LOG = math.log(math.ulp(0)) - math.log(2)  # of a float
_LEAST_LOG_WEIGHT = -600  # PostgreSQL raises an error where a product underflows
_UNDERFLOW = 1e-150  # a smaller risk may have lost digits to that floor


def program_inputs(rule: Rule) -> dict[str, Variable]:
    """Return what a rule's program reads, by its key. A column that is both evidence and a group is read twice."""
    return {each.name: each for each in rule.inputs} | {group_key(each.name): each for each in rule.group_variables}


def write_rule(program: Program, rule: Rule, if_unobserved: str | None) -> tuple[Choices, int]:
    """Add a rule's steps to a program, and return the branches and the last resort that give an action's position.

    Under counts, that is the action of a case that wins no place.
    """
    policy, branches = rule.policy.with_room, list[tuple[Tree, int]]()
    counted = {each.action for each in rule.policy.counts}
    log_weights = _log_weights(program, rule.model)
    weights = [program.let("weight", _exp(each)) for each in log_weights]
    departure = Departure() if policy.adjustment is None else policy.adjustment.expression(program, weights)
    if if_unobserved is not None and rule.action_if_unobserved(if_unobserved) not in counted:
        branches.append((_has_no_evidence(program, rule.model), rule.action_if_unobserved(if_unobserved)))
    if departure.ignores_posteriors:
        branches += departure.branches
        if not policy.losses.per_case:
            return undecided(branches, rule.action_if_unobserved(None))
    risks = _risks(program, policy, weights, departure.added_risks)
    if policy.confidence_level is not None:
        branches.append((_lacks_confidence(weights, policy.confidence_level), len(policy.actions) - 1))
    if not departure.ignores_posteriors:
        branches += departure.branches
    *others, last = free = [action for action in range(len(risks)) if action not in counted]
    least = program.let("least", operation("min", *(risks[action] for action in free)))
    branches += _among_tiny_risks(program, policy, log_weights, least, free)
    bound = build("least + tie * abs(least)", least=least, tie=TIE)
    branches += [(operation("<=", risks[action], bound), action) for action in others]
    return undecided(branches, last)


def write_gains(program: Program, rule: Rule, if_unobserved: str | None) -> list[Tree]:
    """Add the steps that lead to a case's gain from each of a rule's counts, as `Claims` has it, and return those."""
    policy, counted = rule.policy.with_room, [each.action for each in rule.policy.counts]
    assert policy.adjustment is not None
    weights = [program.let("weight", _exp(each)) for each in _log_weights(program, rule.model)]
    risks = _risks(program, policy, weights, policy.adjustment.expression(program, weights).added_risks)
    least = program.let("least", operation("min", *(x for action, x in enumerate(risks) if action not in counted)))
    template, gains = "(least - risk) / total if least - risk > tie * abs(least) else 0", []
    for action in counted:
        exceptions: list[tuple[Tree, Tree]] = []
        if if_unobserved is not None:
            is_own = rule.action_if_unobserved(if_unobserved) == action
            exceptions.append((_has_no_evidence(program, rule.model), FIRST_IN_LINE * is_own))
        if policy.confidence_level is not None:
            exceptions.append((_lacks_confidence(weights, policy.confidence_level), 0.0))
        gain = build(template, least=least, risk=risks[action], total=total(weights), tie=TIE)
        gains.append(program.let("gain", cases(exceptions, gain)))
    return gains


def _lacks_confidence(weights: Sequence[Tree], level: float) -> Tree:
    bound = build("level * total", level=level * (1 + TIE), total=total(weights))
    return operation("<=", operation("max", *weights), bound)


def _exp(x: Tree) -> Tree:
    """Return the exponential, which is 0 only where NumPy's is, and otherwise not too small to multiply."""
    return build("0 if x < least else exp(max(x, floor))", x=x, least=_LEAST_LOG, floor=_LEAST_LOG_WEIGHT)


def _has_no_evidence(program: Program, model: ProbabilityModel) -> Tree:
    """Return the condition that no feature counts. Some classifiers need all of their values."""
    return all_of(
        (any_of if feature.needs_all else all_of)(are_missing(program.inputs[each.name] for each in feature.variables))
        for feature in model.features
    )


def _log_weights(program: Program, model: ProbabilityModel) -> list[Tree]:
    """Return the logarithm of each class's weight. A case that is impossible, or too far out, gets no action."""
    by_feature = [feature.expression(program) for feature in model.features]
    has_poles = [isinstance(feature, Distribution) and len(feature.poles) > 0 for feature in model.features]
    most = NEARLY_INFINITE if sum(has_poles) > 1 else math.inf  # two poles count for no more than one
    sums = [operation("min", total(each[k] for each in by_feature), most) for k in range(len(model.classes))]
    logs = [
        program.let("log_likelihood", x) if prior else -math.inf for x, prior in zip(sums, model.priors, strict=True)
    ]
    top = program.let("top", operation("max", *logs))
    program.give_no_action_if(operation("<", top, _RULED_OUT))
    log_weights = [
        program.let("log_weight", build("log - top + ln(prior)", log=each, top=top, prior=prior))
        if prior
        else -math.inf
        for each, prior in zip(logs, model.priors, strict=True)
    ]
    # This is `loses_precision`.
    floor = build("a * top + b", a=case.RELATIVE_ROUNDING, top=top, b=case.NEGLIGIBLE_LOG_POSTERIOR)
    contenders = total(build("1 if x > floor else 0", x=x, floor=floor) for x in log_weights if x != -math.inf)
    program.give_no_action_if(build("top < far and n > 1", top=top, far=case.FAR_LOG_EVIDENCE, n=contenders))
    return log_weights


def _risks(program: Program, policy: Policy, weights: Sequence[Tree], added: Sequence[Tree]) -> list[Tree]:
    """Return the risk of each action that is chosen by it, with what an adjustment adds."""
    columns: list[list[Tree]] = policy.typical_losses.T.tolist()
    for k, action, formula in policy.losses.per_case:
        loss = _own_loss(program, formula)
        if action < len(columns):
            columns[action][k] = operation(
                "+", loss, float(policy.typical_losses[k, action] - policy.losses.matrix[k, action])
            )
    return [program.let("risk", total([dot(column, weights), *added[a : a + 1]])) for a, column in enumerate(columns)]


def _among_tiny_risks(
    program: Program, policy: Policy, log_weights: Sequence[Tree], least: Tree, actions: Sequence[int]
) -> Choices:
    """Return the branches that compare some actions' risks as logarithms, where several cost nothing in one class."""
    losses = policy.priced_losses[:, actions]
    are_tied = (losses.min(axis=1) == 0) & ((losses == 0).sum(axis=1) > 1)
    if policy.losses.per_case or policy.has_prices_by_case or not are_tied.any():
        return []
    regrets = []
    for column in log(policy.regret[:, actions]).T.tolist():
        terms = [operation("+", x, each) for x, each in zip(log_weights, column, strict=True) if each > -math.inf]
        regret = operation("log_sum", *terms) if terms else -math.inf
        regrets.append(program.let("log_regret", build("max(x, ruled_out)", x=regret, ruled_out=_RULED_OUT)))
    bound = program.let("least_log", operation("+", operation("min", *regrets), TIE))
    template = "abs(least) < tiny and regret <= bound"
    return [
        (build(template, least=least, tiny=_UNDERFLOW, regret=x, bound=bound), a)
        for a, x in zip(actions, regrets, strict=True)
    ]


def _own_loss(program: Program, formula: Tree) -> Tree:
    """Return a case's own loss. A case for which it has no finite value gets no action."""

    def is_unknown(x: Tree) -> Tree:
        return build("missing(x) or not abs(x) < largest", x=x, largest=LARGEST)

    value, faults = guarded(formula, program.inputs)
    has_no_value = [*(is_unknown(program.inputs[name]) for name in names_in(formula)), *faults]
    loss = program.let("loss", cases([(each, math.nan) for each in has_no_value], value))
    program.give_no_action_if(is_unknown(loss))
    return loss
