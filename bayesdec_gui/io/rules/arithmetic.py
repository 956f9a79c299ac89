"""Writes a rule as the arithmetic that `decide` does: Bayes' rule, each action's risk, and the least of them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.decision.adjustment import SAME_POSTERIOR, ListedActions, ScoreCuts
from bayesdec_gui.core.decision.policy import TIE, Policy
from bayesdec_gui.core.decision.rule import Rule
from bayesdec_gui.core.model import formulas
from bayesdec_gui.core.model.likelihoods.features import Classifier, Variable
from bayesdec_gui.core.model.likelihoods.scores import Scores
from bayesdec_gui.core.model.probability_model import ProbabilityModel
from bayesdec_gui.core.util.checks import LARGEST
from bayesdec_gui.io.rules.language import RULED_OUT, Language
from bayesdec_gui.io.rules.likelihoods import log_likelihoods, score_of

_LARGEST_LOG = 700


class Choice(NamedTuple):
    """Holds the last step of a program: conditions with their actions' names, to be tried in order."""

    branches: list[tuple[str, str]]
    otherwise: str


def write_rule(code: Language, rule: Rule, variables: Sequence[Variable], if_unobserved: str | None) -> Choice:
    """Write the steps of a rule on these inputs, and return the choice that ends them."""
    model, policy = rule.model, rule.policy
    inputs, branches = {each.name: code.read(each) for each in variables}, []
    if if_unobserved is not None or isinstance(policy.adjustment, ScoreCuts):
        default = policy.actions[rule.action_if_unobserved(if_unobserved)]
        branches.append((_has_no_evidence(code, model, inputs), default))
    weights = _relative_posteriors(code, model, inputs)
    if isinstance(cuts := policy.adjustment, ScoreCuts):
        assert isinstance(cuts.feature, Scores)
        values = [inputs[name] for name in cuts.feature.names]
        for each in policy.losses.per_case:  # no cut depends on them, but a case that lacks them gets no action
            _own_loss(code, each.formula, inputs)
        score = score_of(code, cuts.feature, values, code.any_of(list(map(code.is_missing, values))))
        branches += [
            (f"{score} < {code.number(at)}", policy.actions[a]) for at, a in zip(cuts.cuts, cuts.actions, strict=False)
        ]
        return Choice(branches, policy.actions[cuts.actions[-1]])
    total = code.sum(weights)
    if policy.confidence_level is not None:  # the greatest weight is 1, so the greatest posterior is 1 over their sum
        branches.append((f"{code.number(policy.confidence_level * (1 + TIE))} * {total} >= 1", policy.actions[-1]))
    if isinstance(listed := policy.adjustment, ListedActions):
        for posteriors, action in zip(np.exp(listed.log_posteriors).T.tolist(), listed.actions, strict=True):
            gaps = [
                code.call("abs", f"{w} / {total} - {code.number(p)}") for w, p in zip(weights, posteriors, strict=True)
            ]
            matches = [f"{gap} <= {code.number(SAME_POSTERIOR * p)}" for gap, p in zip(gaps, posteriors, strict=True)]
            branches.append((code.all_of(matches), policy.actions[action]))
    risks = _risks(code, policy, weights, inputs)
    least = code.let("least", code.call("min", *risks))
    bound = f"{least} + {code.number(TIE)} * {code.call('abs', least)}"
    branches += [(f"{risk} <= {bound}", action) for risk, action in zip(risks[:-1], policy.actions, strict=False)]
    return Choice(branches, policy.actions[len(risks) - 1])


def _has_no_evidence(code: Language, model: ProbabilityModel, inputs: Mapping[str, str]) -> str:
    """Return the condition that no feature counts. A classifier needs all of its values."""
    conditions = [
        (code.any_of if isinstance(feature, Classifier) else code.all_of)(
            [code.is_missing(inputs[each.name]) for each in feature.variables]
        )
        for feature in model.features
    ]
    return code.all_of(conditions or ["0 < 1"])


def _relative_posteriors(code: Language, model: ProbabilityModel, inputs: Mapping[str, str]) -> list[str]:
    """Return each class's posterior over that of the likeliest class."""
    by_feature = [log_likelihoods(code, feature, inputs) for feature in model.features]
    by_class = zip(map(code.log, model.priors), *by_feature, strict=True)
    logs = [code.let("log_joint", code.sum(terms)) for terms in by_class]
    top = code.let("top", code.call("max", *logs))
    code.give_no_action_if(f"{top} < {code.number(RULED_OUT / 2)}")
    return [code.let("weight", code.exp(f"{each} - {top}")) for each in logs]


def _risks(code: Language, policy: Policy, weights: Sequence[str], inputs: Mapping[str, str]) -> list[str]:
    """Return the risk of each action that is chosen by it, with the prices of any limits, times the weights' sum."""
    table = policy.priced_losses
    entries = [[code.number(loss) if loss else "" for loss in row] for row in table.tolist()]
    for k, action, formula in policy.losses.per_case:
        loss = _own_loss(code, formula, inputs)
        if action < table.shape[1]:
            price = table[k, action] - policy.losses.matrix[k, action]
            entries[k][action] = f"({loss} + {code.number(price)})" if price else loss
    terms = [
        [f"{w} * {entry}" for w, entry in zip(weights, column, strict=True) if entry]
        for column in zip(*entries, strict=True)
    ]
    for each in policy.tie_breaks:
        score, zero = inputs[each.name], code.number(0)
        is_other_side = f"{score} {'<' if each.is_above else '>='} {code.number(each.cut)}"
        for own, column in zip(terms, each.table.T.tolist(), strict=False):
            if changes := [f"{w} * {code.number(x)}" for w, x in zip(weights, column, strict=True) if x]:
                own.append(code.case([(code.is_missing(score), zero), (is_other_side, zero)], code.sum(changes)))
    return [code.let("risk", code.sum(each)) for each in terms]


def _own_loss(code: Language, formula: formulas.Tree, inputs: Mapping[str, str]) -> str:
    """Return a case's own loss. A case for which it has no finite value gets no action."""
    values = [inputs[name] for name in formulas.names_in(formula)]
    has_no_value = [f"({code.is_missing(x)} or {code.call('abs', x)} >= {code.number(LARGEST)})" for x in values]
    zero = code.number(0)

    def written(tree: formulas.Tree) -> str:
        if not isinstance(tree, formulas.Operation):
            return inputs[tree] if isinstance(tree, str) else code.number(tree)
        operands = list(map(written, tree.operands))
        if tree.operator == "negate":
            return f"(-{operands[0]})"
        if tree.operator in ("min", "max"):
            return code.call(tree.operator, *operands)
        left, right = operands
        if tree.operator == "^":
            is_root = f"{right} > {code.call('floor', right)}"
            has_no_value.append(f"({left} < {zero} and {is_root} or {code.equal(left, zero)} and {right} < {zero})")
            # Python and databases raise an error where a power is too large, and some where it is too small.
            size = code.call("max", code.call("abs", left), code.number(1e-300))
            log_power = f"{right} * {code.call('log', size)}"
            has_no_value.append(f"{log_power} > {code.number(_LARGEST_LOG)}")
            is_tiny = f"({log_power} < {code.number(-_LARGEST_LOG)})"
            return code.case([(is_tiny, zero)], code.call("pow", left, right))
        if tree.operator == "/" and not isinstance(tree.operands[1], float):
            has_no_value.append(code.equal(right, zero))
        return f"({left} {tree.operator} {right})"

    expression = written(formula)
    loss = code.let("loss", code.case([(each, code.nothing) for each in has_no_value], expression))
    code.give_no_action_if(f"({code.is_missing(loss)} or {code.call('abs', loss)} >= {code.number(LARGEST)})")
    return loss
