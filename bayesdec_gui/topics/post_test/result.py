"""The probability of the positive class after each result of one test, and when the test is worth doing."""

from itertools import pairwise

import numpy as np
from msgspec import UNSET, UnsetType

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import positive_class
from bayesdec_gui.evaluation.intervals import koopman, wilson
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.likelihoods.features import Table
from bayesdec_gui.model.scenario import losses_follow_priors
from bayesdec_gui.rules.discrete_rule import DiscreteRule
from bayesdec_gui.rules.odds import odds_cuts
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.topics.post_test.thresholds import Switch, worthwhile_ranges
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.encoding import Json
from bayesdec_gui.util.records import Record, as_json


class AfterResult(Record, frozen=True, kw_only=True):
    """Holds what one result of the test says, and what to do then."""

    outcome: str
    likelihood_ratio: float
    likelihood_ratio_interval: Interval | UnsetType
    probability: float
    probability_interval: Interval | UnsetType
    """It follows from the likelihood ratio's, with the pre-test probability taken as known."""
    action: str | UnsetType
    """Left out if it also depends on the case's group, or on the places that a count has left."""


class Accuracy(Record, frozen=True, kw_only=True):
    """Holds the rates of a test with two results, of which the one that favours the positive class is positive."""

    sensitivity: float
    sensitivity_interval: Interval | UnsetType
    specificity: float
    specificity_interval: Interval | UnsetType


class Stretch(Record, frozen=True, kw_only=True):
    """Holds a range of pre-test probabilities, and what to do there."""

    low: float
    high: float
    action: str | None
    """The action to take with no test, or None where it is best to test."""


class Thresholds(Record, frozen=True, kw_only=True):
    """Holds the pre-test probabilities between which the test is worth doing."""

    price: float
    test_threshold: float | None
    """The least such probability, or None if there is none."""
    treat_threshold: float | None
    """The greatest. With over two actions, some between the two may not be worth a test: see `stretches`."""
    stretches: list[Stretch]
    worth_testing: bool
    """Whether it is, at the present pre-test probability."""
    action_without_test: str


class PostTest(Record, frozen=True, kw_only=True):
    """Holds the probability of the class `of` before and after the test."""

    of: str
    pretest: float
    results: list[AfterResult]
    """One for each result that can occur."""
    accuracy: Accuracy | UnsetType
    thresholds: Thresholds | UnsetType
    why_no_thresholds: str | UnsetType


def class_order(analysis: Analysis) -> list[int]:
    """Return the positions of the positive class and of the other one."""
    positive = positive_class(analysis) or 0
    return [positive, 1 - positive]


def patients(analysis: Analysis) -> list[float]:
    """Return how many cases of the positive and the other class the test was counted on, or nothing if unknown."""
    (table,) = analysis.scenario.features
    assert isinstance(table, Table)
    return [table.cases[k] for k in class_order(analysis)] if table.cases and all(table.cases) else []


def after(pretest: float | Floats, ratio: float) -> Floats:
    """Return the post-test probability: its odds are the pre-test odds times the likelihood ratio."""
    before = np.asarray(pretest)
    with np.errstate(divide="ignore", invalid="ignore"):
        updated = 1 / (1 + (1 - before) / (before * ratio))
    return np.where(np.isnan(updated), before, updated)  # no result moves a certainty


def switches(analysis: Analysis) -> list[Switch]:
    """Return each change of action, as the probability of the positive class rises."""
    cuts = odds_cuts(analysis.policy)
    if class_order(analysis)[0] == 0:
        return [Switch(cut.posteriors[0], cut.below, cut.above) for cut in cuts]
    return [Switch(cut.posteriors[1], cut.above, cut.below) for cut in reversed(cuts)]


def post_test(analysis: Analysis) -> PostTest:
    """Gather the post-test probabilities and the thresholds of a scenario that has one test."""
    rule, order, cases = analysis.axis, class_order(analysis), patients(analysis)
    assert isinstance(rule, DiscreteRule)
    pretest, likelihoods = analysis.scenario.priors[order[0]], rule.likelihoods[order]
    policy = analysis.rule.policy
    has_one_action = not (policy.named_groups or policy.counts)
    results = [
        _after_result(outcome, pretest, shares, cases, policy.actions[action] if has_one_action else UNSET)
        for outcome, shares, action in zip(rule.outcomes, likelihoods.T.tolist(), rule.actions.tolist(), strict=True)
        if action != IMPOSSIBLE
    ]
    reason = _why_no_thresholds(analysis)
    return PostTest(
        of=analysis.scenario.classes[order[0]],
        pretest=pretest,
        results=results,
        accuracy=_accuracy(likelihoods, cases) if len(rule.outcomes) == 2 else UNSET,
        thresholds=UNSET if reason else _thresholds(analysis, rule, pretest),
        why_no_thresholds=reason or UNSET,
    )


def post_test_results(analysis: Analysis) -> Json:
    """Return the section's JSON."""
    return {"post_test": as_json(post_test(analysis))}


def _after_result(
    outcome: str, pretest: float, shares: list[float], cases: list[float], action: str | UnsetType
) -> AfterResult:
    ratio = shares[0] / shares[1] if shares[1] else np.inf
    ends = koopman(shares[0] * cases[0], cases[0], shares[1] * cases[1], cases[1]) if cases else None
    return AfterResult(
        outcome=outcome,
        likelihood_ratio=ratio,
        likelihood_ratio_interval=ends or UNSET,
        probability=float(after(pretest, ratio)),
        probability_interval=Interval(*(float(after(pretest, end)) for end in ends)) if ends else UNSET,
        action=action,
    )


def _accuracy(likelihoods: Floats, cases: list[float]) -> Accuracy:
    positive = int((likelihoods[0] - likelihoods[1]).argmax())
    sensitivity, specificity = float(likelihoods[0, positive]), float(likelihoods[1, 1 - positive])
    return Accuracy(
        sensitivity=sensitivity,
        sensitivity_interval=wilson(sensitivity * cases[0], cases[0]) if cases else UNSET,
        specificity=specificity,
        specificity_interval=wilson(specificity * cases[1], cases[1]) if cases else UNSET,
    )


def _why_no_thresholds(analysis: Analysis) -> str:
    if analysis.scenario.limits:
        return "skipping the test could break the limits"
    if losses_follow_priors(analysis.scenario):
        return "they take real costs, and these losses follow the priors"
    if analysis.policy.confidence_level is not None:
        return "they weigh costs, and this rule rejects by confidence"
    return ""


def _thresholds(analysis: Analysis, rule: DiscreteRule, pretest: float) -> Thresholds:
    order, policy, changes = class_order(analysis), analysis.policy, switches(analysis)
    price, losses = analysis.scenario.prices.get(rule.name, 0.0), policy.typical_losses[order]
    ranges = worthwhile_ranges(rule.likelihoods[order], losses, changes, price)

    def is_worthwhile(p: float) -> bool:
        return any(low < p < high for low, high in ranges)

    edges = sorted({0.0, 1.0, *np.ravel(ranges).tolist(), *(each.at for each in changes if not is_worthwhile(each.at))})
    stretches = []
    for low, high in pairwise(edges):
        p = (low + high) / 2
        action = None if is_worthwhile(p) else policy.actions[int((np.array([p, 1 - p]) @ losses).argmin())]
        stretches.append(Stretch(low=low, high=high, action=action))
    return Thresholds(
        price=price,
        test_threshold=ranges[0][0] if ranges else None,
        treat_threshold=ranges[-1][1] if ranges else None,
        stretches=stretches,
        worth_testing=is_worthwhile(pretest),
        action_without_test=policy.actions[analysis.rule.case({}).action],
    )
