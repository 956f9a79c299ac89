"""Applies several unchanged rules to the same cases, and finds the paired differences in their losses and AUCs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.backtesting.delong import AucDifference, auc_difference, placements
from bayesdec_gui.core.backtesting.matching import matched_actions, matched_classes
from bayesdec_gui.core.backtesting.outcomes import (
    Outcomes,
    cache_key,
    decide_rows,
    reasons_for_no_action,
    shares_of_classes,
    usable_rows,
    was_fitted_to,
)
from bayesdec_gui.core.data.ranking import Ranking
from bayesdec_gui.core.decision.case import belief_given
from bayesdec_gui.core.evaluation.curves import Roc
from bayesdec_gui.core.evaluation.intervals import Sample, mean_interval, possible_actions, risk_interval
from bayesdec_gui.core.evaluation.performance.result import Performance
from bayesdec_gui.core.evaluation.resampling import Interval
from bayesdec_gui.core.model.likelihoods.features import Columns
from bayesdec_gui.core.model.scenario import stated_positive
from bayesdec_gui.core.util.arrays import Bools, Floats, Ints
from bayesdec_gui.core.util.checks import LARGEST, ScenarioError
from bayesdec_gui.core.util.deferred import Deferred, Unavailable
from bayesdec_gui.core.util.progress import Progress, part_of, staying_at


class Curves(NamedTuple):
    """Holds how one rule's evidence ranks the cases of two classes."""

    roc: Roc
    """The curve of the score as it was given, before any calibration."""
    by_posterior: Ranking
    """The cases, sorted by the rule's own posterior of the positive class."""
    placements: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class ComparedRule:
    """Holds how one rule did on the shared cases, in the classes, actions and losses of the first."""

    name: str
    outcomes: Outcomes
    performance: Performance
    risk_interval: Interval | None
    curves: Curves | None
    """None unless there are two classes that both occur."""
    was_fitted_here: bool
    """Whether the rule was fitted to these very rows, which flatters it."""


class Pair(NamedTuple):
    """Holds the first rule's figures minus the second's."""

    first: ComparedRule
    second: ComparedRule
    risk_difference: float
    risk_interval: Interval | None
    auc: AucDifference | None
    share_changed: float
    """The share of the cases to which they give different actions."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    """Holds a scenario's rule and its rivals, on the rows that all of them can decide."""

    analysis: Analysis
    rules: list[ComparedRule]
    positive: int | None
    left_out: dict[str, int]
    remarks: tuple[str, ...]

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every pair of rules, with the earlier one first."""
        return [self._pair(first, second) for first, second in combinations(self.rules, 2)]

    def _pair(self, first: ComparedRule, second: ComparedRule) -> Pair:
        cases, shares, auc = first.outcomes, first.performance.priors, None
        if first.curves is not None and second.curves is not None:
            is_positive = cases.labels == self.positive
            auc = auc_difference(first.curves.placements, second.curves.placements, is_positive, cases.weights)
        share_changed = float(shares @ cases.class_means((cases.actions != second.outcomes.actions).astype(float)))
        difference = first.performance.risk - second.performance.risk
        return Pair(first, second, difference, self._risk_interval(first, second), auc, share_changed)

    def _risk_interval(self, first: ComparedRule, second: ComparedRule) -> Interval | None:
        """Return the interval of the mean of each case's loss under the first rule minus that under the second."""
        cases, losses = first.outcomes, first.performance.losses
        possible = possible_actions(cases.counts + second.outcomes.counts, losses)
        spans = np.ptp(losses.average[:, possible], axis=1)
        distributions = cases.distributions(cases.incurred - second.outcomes.incurred)
        samples = [
            Sample(each.means, each.shares * size, (-span, span))
            for each, size, span in zip(distributions, cases.sizes, spans, strict=True)
        ]
        draws = self.analysis.effort.recounts
        if self.analysis.checks.at_priors:
            return mean_interval(samples, first.performance.priors, draws)
        return mean_interval([Sample.pooled(samples)], np.ones(1), draws)


def comparison(analysis: Analysis) -> Deferred[Comparison | Unavailable]:
    """Apply the rule and any rivals to the cases that the analysis's checks name, or say why that cannot be done."""

    def work(progress: Progress) -> Comparison | Unavailable:
        try:
            return _compare(analysis, progress)
        except ScenarioError as error:
            return Unavailable(str(error))

    key = "comparison", cache_key(analysis), analysis.checks.rivals, analysis.checks.name
    return analysis.rule_cache.deferred(key, work)


def positive_class(analysis: Analysis) -> int | None:
    """Return the positive one of two classes, or None if there are more."""
    if analysis.evaluator is not None:
        return analysis.evaluator.positive
    return (stated_positive(analysis.scenario) or 0) if len(analysis.scenario.classes) == 2 else None


class _Entrant(NamedTuple):
    """Holds one rule with its inputs for every row of the table, and its actions in the first rule's numbering."""

    name: str
    analysis: Analysis
    columns: Columns
    classes: Ints
    """The position among this rule's classes of each of the first rule's."""
    actions: np.ndarray


def _entrant(name: str, first: Analysis, own: Analysis, columns: Columns) -> _Entrant:
    classes = matched_classes(first.scenario, own.scenario)
    chosen = decide_rows(own, columns)[0]._chosen
    # The codes for no action are −2 and −1, so they pick themselves from the end.
    actions = np.array([*matched_actions(first, own, classes), -2, -1])[chosen]
    return _Entrant(name, own, columns, classes, actions)


def _own_name(analysis: Analysis) -> str:
    """Return what to call the first rule: its stated name, its one variable if no rival shares that, or "this rule"."""
    checks, axis = analysis.checks, analysis.rule.axis
    if checks.name:
        return checks.name
    return "this rule" if axis is None or not all(each.column for each in checks.rivals) else axis.name


def _compare(analysis: Analysis, progress: Progress) -> Comparison:
    checks, scenario, waiting = analysis.checks, analysis.scenario, staying_at(progress, 0.4)
    assert checks.source is not None
    rows = checks.source.rows(scenario, part_of(progress, 0, 0.3))
    entrants = [_entrant(_own_name(analysis), analysis, analysis, rows.columns)]
    for rival in checks.rivals:
        try:
            other = rival.solve(scenario, waiting)
            entrants.append(
                _entrant(rival.name, analysis, other, checks.source.columns(scenario, other.scenario, waiting))
            )
        except ScenarioError as error:
            raise ScenarioError(f"for “{rival.name}”, {error}") from None
    kept, left_out = usable_rows(rows, _faults(entrants))
    positive, rules = positive_class(analysis), []
    for i, each in enumerate(entrants):
        progress(0.5 + 0.5 * i / len(entrants))
        outcomes = Outcomes(rows.labels, each.actions, rows.weights, rows.columns, analysis.losses).take(kept)
        performance = outcomes.performance(shares_of_classes(outcomes, analysis))
        has_curves = positive is not None and outcomes.sizes.all()
        own_columns = {name: values[kept] for name, values in each.columns.items()}
        rules.append(
            ComparedRule(
                name=each.name,
                outcomes=outcomes,
                performance=performance,
                risk_interval=risk_interval(performance, analysis.effort.recounts, not checks.at_priors),
                curves=_curves(each, own_columns, outcomes, positive or 0) if has_curves else None,
                was_fitted_here=was_fitted_to(each.analysis, each.columns, rows),
            )
        )
    result = Comparison(analysis=analysis, rules=rules, positive=positive, left_out=left_out, remarks=rows.remarks)
    _ = result.pairs  # here, and not on the window's thread
    return result


def _faults(entrants: Sequence[_Entrant]) -> dict[str, Bools]:
    """Mark the rows that some rule lacks a value for, or cannot decide, by the reason."""
    faults = {f"no “{name}”": np.isnan(values) for each in entrants for name, values in each.columns.items()}
    for each in entrants:
        for reason, rows in reasons_for_no_action(each.actions).items():
            faults[reason] = faults.get(reason, False) | rows
    return faults


def _curves(entrant: _Entrant, columns: Columns, outcomes: Outcomes, positive: int) -> Curves:
    rule, is_positive, own_positive = entrant.analysis.rule, outcomes.labels == positive, entrant.classes[positive]
    belief = belief_given(rule.model, columns, len(is_positive))
    if rule.line is None:
        log_odds = belief.log_posteriors[own_positive] - belief.log_posteriors[1 - own_positive]
        scores = log_odds.clip(-LARGEST / 10, LARGEST / 10)
    else:
        scores = rule.line.positions_of(columns) * (-1 if rule.line.left_to_right[0] == own_positive else 1)

    def ranked(values: Floats) -> Ranking:
        by_class = ~is_positive, is_positive
        weights = [None if outcomes.weights is None else outcomes.weights[rows] for rows in by_class]
        return Ranking.of([values[rows] for rows in by_class], weights)

    ranking = ranked(scores)
    return Curves(
        Roc.of(ranking, 1.0, None), ranked(belief.posteriors[own_positive]), placements(scores, is_positive, ranking)
    )
