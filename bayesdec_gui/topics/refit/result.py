"""Sets a rule beside its refit, on the new rows: the priors, the cuts, the limits, the losses and the moves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from msgspec import UNSET, UnsetType, structs

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.fixing import fixed_rule
from bayesdec_gui.data.unlabelled import as_in_the_table, origins_of_rows
from bayesdec_gui.editing.edits.priors import origin_of_priors
from bayesdec_gui.evaluation.intervals import risk_interval
from bayesdec_gui.evaluation.on_new_cases import OnNewCases
from bayesdec_gui.evaluation.outcomes import Outcomes
from bayesdec_gui.evaluation.performance.result import Basis, Performance
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.prior_origin import Origin
from bayesdec_gui.model.saved_rule import SavedPrices
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.batch import decide_with_room, with_places
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.topics.inputs.mix import far_from_mix
from bayesdec_gui.topics.pin.result import columns_for, listed_moves, tally_of
from bayesdec_gui.util.arrays import Ints
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Unavailable
from bayesdec_gui.util.group_codes import group_code, group_key
from bayesdec_gui.util.progress import Progress
from bayesdec_gui.util.records import Record, if_any


class Cut(Record, frozen=True, kw_only=True):
    """Holds one threshold, with the actions on its two sides."""

    at: float
    below: str
    above: str
    group: dict[str, str] | UnsetType = UNSET
    """The column and the name of the group whose own it is. Without one, it serves every other case."""


class LimitFigures(Record, frozen=True, kw_only=True):
    """Holds how one rule stands against one limit."""

    on: str
    of: str | None
    reached: float | None
    """The rate on the same cases as the rule's risk; or the count, or the worst group's figure, on the rows."""
    worst_group: str | UnsetType
    confidence: float | UnsetType
    """The confidence that the rule got when it was made."""
    price: float | UnsetType
    """What the rule adds to the losses for the limit's sake, or for a count the gain that usually wins a place."""


class Side(Record, frozen=True, kw_only=True):
    """Holds one of the two rules. What is not known of the earlier one is left out."""

    priors: dict[str, float]
    prior_origin: Origin
    thresholds: list[Cut] | UnsetType = UNSET
    """They are for the typical case, if the losses differ from case to case."""
    basis: Basis | UnsetType = UNSET
    risk: float | UnsetType = UNSET
    """The mean loss on the new rows, at the new priors and losses, cross-validated if the rule has seen them."""
    risk_interval: Interval | UnsetType = UNSET
    actions: dict[str, float] | UnsetType = UNSET
    """How many of the new cases get each action."""
    limits: list[LimitFigures] | UnsetType = UNSET


class MovedCases(Record, frozen=True, kw_only=True):
    """Holds how many of the new cases got one action before, and get another now."""

    before: str
    now: str
    cases: float
    share: float


class Summary(Record, frozen=True, kw_only=True):
    """Holds what is published of a refit."""

    rows: int
    unlabelled: int
    mix: dict[str, float]
    """The share of each class in the new rows, with each unlabelled one parted by its posteriors."""
    far_from_mix: list[str]
    """The classes whose prior is far from their share."""
    before: Side
    now: Side
    moved: float | UnsetType = UNSET
    moves: list[MovedCases] | UnsetType = UNSET
    not_compared: str | UnsetType = UNSET
    """Why the earlier rule cannot be tried on the new rows, if it cannot."""


@dataclass(frozen=True)
class Refit:
    """Holds the summary of a refit, with the two rules and the analysis of the new one."""

    summary: Summary
    before: Rule | None
    now: Rule
    analysis: Analysis


def refit_report(old: Scenario, before: Rule | Unavailable, analysis: Analysis, progress: Progress) -> Refit:
    """Set the rule `before`, which is that of `old`, beside an analysis's rule, on the analysis's rows.

    Raises ScenarioError if there are no rows, if the classes or the actions differ, or if the limits cannot be met.
    """
    new, data = analysis.scenario, analysis.data
    if data is None:
        raise ScenarioError("the rules are set side by side on the later one's data, which are not at hand")
    if old.classes != new.classes or old.actions != new.actions or (old.reject is None) != (new.reject is None):
        raise ScenarioError("the two scenarios have other classes or actions; use compare for those")
    now, rows = fixed_rule(analysis, progress), data.dataset
    chosen, masses = _actions(now, data), np.ones(len(rows)) if rows.weights is None else rows.weights
    is_its_own = analysis.cases.rows is None or analysis.cases.rows.basis == "training data"
    summary = Summary(
        rows=rows.row_count,
        unlabelled=rows.unlabelled_rows,
        mix=dict(zip(new.classes, rows.class_shares.tolist(), strict=True)),
        far_from_mix=[new.classes[k] for k in far_from_mix(analysis)],
        before=_stated(old),
        now=_measured(_stated(new), now, chosen, analysis, is_its_own),
    )
    try:
        if isinstance(before, Unavailable):
            raise before
        earlier = _actions(before, data)
    except Unavailable as error:
        return Refit(structs.replace(summary, not_compared=error.reason), None, now, analysis)
    total = float(masses.sum())
    moves = [
        MovedCases(before=each.before, now=each.now, cases=_cases(each.share * total), share=each.share)
        for each in listed_moves(before, now, tally_of(before, now, earlier, chosen, masses / total))
    ]
    side = _measured(summary.before, before, earlier, analysis, was_made_from(before, analysis))
    moved = _cases(sum(each.cases for each in moves))
    return Refit(structs.replace(summary, before=side, moved=moved, moves=moves), before, now, analysis)


def was_made_from(rule: Rule, analysis: Analysis) -> bool:
    """Return whether a rule was made from the very rows that an analysis has."""
    data, training = analysis.data, rule.saved.training
    return data is not None and training is not None and training.fingerprint == data.rows_as_read.fingerprint


def _actions(rule: Rule, data: AlignedData) -> Ints:
    """Return the action that deciding the file would give each row. The copies of an unlabelled one take one place."""
    origins = origins_of_rows(data.dataset)
    is_in_table = origins == np.arange(len(origins))
    columns = {name: values[is_in_table] for name, values in columns_for(rule, data).items()}
    decisions = decide_with_room(rule, columns, int(is_in_table.sum()))
    chosen = with_places(rule, decisions, columns, as_in_the_table(data.dataset).weights)._chosen
    return chosen.astype(np.intp)[np.cumsum(is_in_table)[origins] - 1]


def _cases(count: float) -> float:
    """Return a number of cases as a whole one, unless weights make it a fraction."""
    return round(count) if abs(count - round(count)) < 1e-6 * max(count, 1) else float(count)


def _stated(scenario: Scenario) -> Side:
    priors = dict(zip(scenario.classes, scenario.priors, strict=True))
    return Side(priors=priors, prior_origin=origin_of_priors(scenario))


def _measured(side: Side, rule: Rule, actions: Ints, analysis: Analysis, has_seen_the_rows: bool) -> Side:
    """Add a rule's thresholds, and its figures on the analysis's rows, to which it gives these actions."""
    assert analysis.data is not None
    rows, names = analysis.data.dataset, rule.policy.actions
    outcomes = Outcomes.of(rows, actions, rows.extras, analysis.losses)
    saved = rule.saved.on_new_cases if rule.model.priors == analysis.scenario.priors else None
    if has_seen_the_rows and saved is not None:
        performance, interval = OnNewCases.restored(saved, analysis.losses)
    else:
        basis: Basis = "training data" if has_seen_the_rows else "other data"
        performance = outcomes.performance(np.array(analysis.scenario.priors), basis)
        interval = risk_interval(performance, analysis.effort.recounts)
    return structs.replace(
        side,
        thresholds=if_any(_cuts(rule)),
        basis=performance.basis,
        risk=performance.risk,
        risk_interval=if_any(interval),
        actions=dict(zip(names, map(_cases, outcomes.counts.sum(axis=0).tolist()), strict=True)),
        limits=[
            _limit_figures(rule, position, performance, outcomes, rows.group_names)
            for position in range(len(rule.limits))
        ],
    )


def lines_of(rule: Rule) -> Iterator[tuple[dict[str, str], Rule1D]]:
    """Yield the rule along its one number, if it has one: for each group that has its own, and then for the rest."""
    rule = replace(rule, shown_groups={})
    groups = [{each.name: name} for each in rule.group_variables for name in each.outcomes]
    for group in (*groups, {}):
        if (line := rule.in_groups(group).line) is not None:
            yield group, line


def _cuts(rule: Rule) -> list[Cut] | None:
    names = rule.policy.actions
    cuts = [
        Cut(at=below.high, below=names[below.action], above=names[above.action], group=group or UNSET)
        for group, line in lines_of(rule)
        for below, above in pairwise(line.regions)
        if min(below.action, above.action) >= 0 and below.action != above.action
    ]
    return None if rule.line is None else cuts


def _limit_figures(
    rule: Rule, position: int, performance: Performance, outcomes: Outcomes, groups: Mapping[str, Sequence[str]]
) -> LimitFigures:
    limit, saved = rule.limits[position], rule.saved
    constraint, worst, price = Constraint.of(limit, rule), None, None
    # Each case weighs in a rate what it does at the priors, but takes one place of a count.
    scale = performance.priors / np.where(outcomes.sizes > 0, outcomes.sizes, 1)

    def reached_in(cases: Outcomes) -> float | None:
        if limit.count is not None:
            return _cases(float(cases.counts[constraint.counted].sum()))
        confusion = scale[:, None] * cases.counts
        return constraint.rate(confusion) if constraint.counts_any(confusion) else None

    if limit.in_each is not None:
        codes = outcomes.columns[group_key(limit.in_each)]
        by_group = {x: reached_in(outcomes.take(np.flatnonzero(codes == group_code(x)))) for x in groups[limit.in_each]}
        worst = max(by_group, key=lambda name: by_group[name] or 0, default=None)
        reached = None if worst is None else by_group[worst]
    elif limit.count is None and constraint.counts_any(performance.confusion):
        reached = constraint.rate(performance.confusion)
    else:
        reached = reached_in(outcomes)
    if limit.count is not None:
        price = next(each.usual_gain for each in rule.policy.counts if rule.policy.actions[each.action] == limit.of)
    elif limit.in_each is None and isinstance(saved.adjustment, SavedPrices):
        price = saved.adjustment.by_limit[position]
    return LimitFigures(
        on=limit.on,
        of=limit.of,
        reached=reached,
        worst_group=if_any(worst),
        confidence=saved.confidences[position].level if saved.confidences and limit.count is None else UNSET,
        price=if_any(price),
    )
