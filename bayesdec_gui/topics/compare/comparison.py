"""Applies several unchanged rules to the same cases, and finds the paired differences in their losses and AUCs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from msgspec import UNSET, UnsetType

from bayesdec_gui.data.labelled_rows import NO_LABEL_YET, UNUSABLE, LabelledRows
from bayesdec_gui.evaluation.curves import Roc
from bayesdec_gui.evaluation.intervals import Sample, mean_interval_of, possible_actions, risk_interval
from bayesdec_gui.evaluation.outcomes import Outcomes
from bayesdec_gui.evaluation.performance.result import Basis, Performance
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.rules.bayes import Belief, bayes_update
from bayesdec_gui.rules.case import belief_given
from bayesdec_gui.rules.new_cases import NewCases
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.backtest.rows import (
    RULED_OUT,
    CaseCounts,
    case_counts,
    check_covers_priors,
    reasons_for_no_action,
    usable_rows,
    was_made_from,
)
from bayesdec_gui.topics.compare.delong import AucDifference, auc_difference, placements
from bayesdec_gui.topics.compare.held_out import decided_in_folds
from bayesdec_gui.topics.compare.matching import matched_actions, matched_classes
from bayesdec_gui.util.arrays import Bools, Floats, Ints
from bayesdec_gui.util.checks import LARGEST, ScenarioError
from bayesdec_gui.util.progress import Progress, part_of
from bayesdec_gui.util.ranking import Ranking
from bayesdec_gui.util.records import Record, if_any


class Curves(NamedTuple):
    """Holds how one rule's evidence ranks the cases of two classes."""

    roc: Roc
    """The curve of the score as it was given, before any calibration."""
    by_posterior: Ranking
    """The cases, sorted by the rule's own posterior of the positive class."""
    placements: Floats


class ComparedRule(Record, frozen=True):
    """Holds how one rule did on the shared cases, in the classes, actions and losses of the first."""

    name: str
    basis: Basis
    """A rule that was made from these very rows is cross-validated on them, if it can be."""
    risk: float
    risk_interval: Interval | UnsetType
    auc: float | None
    """None unless there are two classes that both occur."""
    auc_interval: Interval | UnsetType
    counts: CaseCounts


class Pair(Record, frozen=True):
    """Holds the first rule's figures minus the second's."""

    first: str
    second: str
    risk_difference: float
    risk_difference_interval: Interval | UnsetType
    auc_difference: float | None
    auc_difference_interval: Interval | UnsetType
    auc_p_value: float | None
    share_acting_differently: float


class Summary(Record, frozen=True):
    """Holds the figures of a scenario's rule and its rivals, on the rows that all of them can decide."""

    rows: int
    at_priors: bool
    """Whether the classes are weighted to the first rule's priors, and not taken at their own mix."""
    left_out: dict[str, int]
    rules: list[ComparedRule]
    pairs: list[Pair]
    """Every pair of rules, with the earlier one first."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    """Holds the summary of a comparison, with the curves and the cautions that go with it."""

    summary: Summary
    classes: tuple[str, ...]
    positive: int | None
    prevalence: float
    """The weight of the positive class, or of the first if there are more than two."""
    curves: list[Curves]
    """Each rule's curves. It is empty unless there are two classes that both occur."""
    has_exact_bound: bool
    """Whether the interval of some difference in AUC is a binomial bound, because DeLong's would have no width."""
    remarks: tuple[str, ...]
    limited: list[str]
    """The names of the rules that have limits, unless every rule has the same ones."""
    fixed: list[str]
    """The names of the rules that are the user's own cuts."""


class _Applied(NamedTuple):
    """Holds what came of one rule on the shared cases."""

    name: str
    outcomes: Outcomes
    performance: Performance
    curves: Curves | None


class Entrant(NamedTuple):
    """Holds one rule with its inputs for every row of the table, and its actions in the first rule's numbering."""

    name: str
    rule: Rule
    columns: Columns
    classes: Ints
    """The position among this rule's classes of each of the first rule's."""
    actions: np.ndarray


def entrant(name: str, first: Rule, own: Rule, columns: Columns, weights: Floats | None = None) -> Entrant:
    """Decide every row by a rule. Raises ScenarioError if its classes or actions do not match the first rule's."""
    classes, chosen = matched_classes(first, own), NewCases(own).decide(columns, weights)._chosen
    return Entrant(name, own, columns, classes, _as_actions_of(first, own, classes)[chosen])


def _as_actions_of(first: Rule, own: Rule, classes: Ints) -> Ints:
    # The codes for no action are −2 and −1, so they pick themselves from the end.
    return np.array([*matched_actions(first.policy.losses, own.policy.losses, classes), -2, -1])


def _as_on_new_cases(
    each: Entrant, first: Rule, rows: LabelledRows, progress: Progress
) -> tuple[np.ndarray, Floats | None, Basis]:
    """Return a rule's actions, with any held-out log-likelihoods that they come from, and what the rows are to it."""
    # The two codes for no class pick themselves from the end.
    labels = np.array([*each.classes, NO_LABEL_YET, UNUSABLE], np.int16)[rows.labels]
    if not was_made_from(each.rule, each.columns, labels, rows.weights):
        return each.actions, None, "other data"
    # Fixed cuts give every fold the same actions, so that only their probabilities are held out.
    unseen: Basis = "other data" if each.rule.policy.has_fixed_cuts else "held-out data"
    if each.rule.saved.on_new_cases is not None:  # which shows that repeating its fit says something about it
        own_rows = np.arange(len(labels))[usable_rows(rows, _faults([each], rows))[0]]
        with suppress(ScenarioError):
            chosen, logs = decided_in_folds(
                each.rule, replace(rows, columns=each.columns, labels=labels), own_rows, progress
            )
            return _as_actions_of(first, each.rule, each.classes)[chosen], logs, unseen
    return each.actions, None, "other data" if each.rule.policy.has_fixed_cuts else "training data"


def compare(
    entrants: Sequence[Entrant],
    rows: LabelledRows,
    positive: int | None,
    at_priors: bool,
    draws: int,
    progress: Progress,
) -> Comparison:
    """Set rules side by side on the rows that all can use, at the first one's losses.

    `draws` sets the intervals' precision. Raises ScenarioError if there are no such rows.
    """
    first, faults = entrants[0].rule, _faults(entrants, rows)
    kept, left_out = usable_rows(rows, faults)

    def outcomes_of(actions: np.ndarray) -> Outcomes:
        return Outcomes(rows.labels, actions, rows.weights, rows.columns, first.policy.losses, rows.sampled, rows.cases)

    priors = None
    if at_priors:
        check_covers_priors(outcomes_of(entrants[0].actions).take(kept), first.model)
        is_ruled_out = faults.pop(RULED_OUT)
        with_ruled_out = outcomes_of(np.where(is_ruled_out, IMPOSSIBLE, 0)).take(usable_rows(rows, faults)[0])
        priors = with_ruled_out.class_weights(np.array(first.model.priors))
    rules = []
    for j, each in enumerate(entrants):
        own_progress = part_of(progress, j / len(entrants), (j + 1) / len(entrants))
        actions, logs, basis = _as_on_new_cases(each, first, rows, own_progress)
        outcomes = outcomes_of(actions).take(kept)
        performance = outcomes.performance(priors, basis)
        has_curves = positive is not None and outcomes.sizes.all()
        own_columns = {name: values[kept] for name, values in each.columns.items()}
        curves = None
        if has_curves:
            model = each.rule.model
            if logs is None:
                belief = belief_given(model, own_columns, len(outcomes.labels))
            else:
                belief = bayes_update(model.log_priors[:, None], logs[:, kept])
            curves = _curves(each, own_columns, belief, outcomes, positive or 0)
        rules.append(_Applied(each.name, outcomes, performance, curves))
    pairs = [(one, other, _auc_difference(one, other, positive)) for one, other in combinations(rules, 2)]
    return Comparison(
        summary=Summary(
            rows=len(rules[0].outcomes.labels),
            at_priors=at_priors,
            left_out=left_out,
            rules=[_figures(each, first.model.classes, at_priors, draws) for each in rules],
            pairs=[_pair(*each, at_priors, draws) for each in pairs],
        ),
        classes=first.model.classes,
        positive=positive,
        prevalence=float(rules[0].performance.priors[positive or 0]),
        curves=[each.curves for each in rules if each.curves is not None],
        has_exact_bound=any(auc is not None and auc.is_bound for _, _, auc in pairs),
        remarks=rows.remarks,
        fixed=[each.name for each in entrants if each.rule.policy.has_fixed_cuts],
        limited=[
            each.name for each in entrants if each.rule.limits and any(o.rule.limits != first.limits for o in entrants)
        ],
    )


def _figures(rule: _Applied, classes: Sequence[str], at_priors: bool, draws: int) -> ComparedRule:
    auc = None if rule.curves is None else rule.curves.roc.auc
    return ComparedRule(
        name=rule.name,
        basis=rule.performance.basis,
        risk=rule.performance.risk,
        risk_interval=if_any(risk_interval(rule.performance, draws, mix_is_sampled=not at_priors)),
        auc=auc.value if auc else None,
        auc_interval=Interval(*auc.interval) if auc and auc.interval else UNSET,
        counts=case_counts(rule.outcomes, classes),
    )


def _auc_difference(first: _Applied, second: _Applied, positive: int | None) -> AucDifference | None:
    if first.curves is None or second.curves is None:
        return None
    cases = first.outcomes
    return auc_difference(
        first.curves.placements, second.curves.placements, cases.labels == positive, cases.discounted_weights
    )


def _pair(first: _Applied, second: _Applied, auc: AucDifference | None, at_priors: bool, draws: int) -> Pair:
    acts_differently = (first.outcomes.actions != second.outcomes.actions).astype(float)
    return Pair(
        first=first.name,
        second=second.name,
        risk_difference=first.performance.risk - second.performance.risk,
        risk_difference_interval=if_any(_difference_interval(first, second, at_priors, draws)),
        auc_difference=auc.value if auc else None,
        auc_difference_interval=if_any(auc.interval) if auc else UNSET,
        auc_p_value=auc.p_value if auc else None,
        share_acting_differently=float(first.performance.priors @ first.outcomes.class_means(acts_differently)),
    )


def _difference_interval(first: _Applied, second: _Applied, at_priors: bool, draws: int) -> Interval | None:
    """Return the interval of the mean of each case's loss under the first rule minus that under the second."""
    cases, losses, sizes = first.outcomes, first.performance.losses, first.performance.independent_sizes
    assert sizes is not None
    possible = possible_actions(cases.counts + second.outcomes.counts, losses)
    spans = np.ptp(losses.average[:, possible], axis=1)
    distributions = cases.distributions(cases.incurred - second.outcomes.incurred)
    samples = [
        Sample(each.means, each.shares * size, (-span, span))
        for each, size, span in zip(distributions, sizes, spans, strict=True)
    ]
    return mean_interval_of(first.performance, samples, draws, mix_is_sampled=not at_priors)


def _faults(entrants: Sequence[Entrant], rows: LabelledRows) -> dict[str, Bools]:
    """Mark the rows that have no label, or that some rule lacks a value for or cannot decide, by the reason.

    To estimate a label by one rule's posteriors would favour that rule.
    """
    faults = {"no label": rows.labels == NO_LABEL_YET}
    faults |= {f"no “{name}”": np.isnan(values) for each in entrants for name, values in each.columns.items()}
    for each in entrants:
        for reason, has_it in reasons_for_no_action(each.actions).items():
            faults[reason] = faults.get(reason, False) | has_it
    return faults


def _curves(entrant: Entrant, columns: Columns, belief: Belief, outcomes: Outcomes, positive: int) -> Curves:
    rule, is_positive, own_positive = entrant.rule, outcomes.labels == positive, entrant.classes[positive]
    if rule.line is None:
        log_odds = belief.log_posteriors[own_positive] - belief.log_posteriors[1 - own_positive]
        scores = log_odds.clip(-LARGEST / 10, LARGEST / 10)
    else:
        scores = rule.line.positions_of(columns) * (-1 if rule.line.left_to_right[0] == own_positive else 1)

    def ranked(values: Floats) -> Ranking:
        by_class = ~is_positive, is_positive
        weights = [None if outcomes.weights is None else outcomes.weights[rows] for rows in by_class]
        discount = None if outcomes.discount is None else outcomes.discount.labelled[[1 - positive, positive]]
        return Ranking.of([values[rows] for rows in by_class], weights, discount)

    ranking = ranked(scores)
    return Curves(
        Roc.of(ranking, 1.0, None), ranked(belief.posteriors[own_positive]), placements(scores, is_positive, ranking)
    )
