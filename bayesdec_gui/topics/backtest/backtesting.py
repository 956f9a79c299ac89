"""Finds what an unchanged rule really cost on labelled cases, and whether it kept its limits."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from msgspec import UNSET, UnsetType, structs

from bayesdec_gui.data.labelled_rows import Groups, LabelledRows
from bayesdec_gui.evaluation.case_sets import stated_performance
from bayesdec_gui.evaluation.groups import groups_among, in_group
from bayesdec_gui.evaluation.intervals import rate_interval, risk_interval
from bayesdec_gui.evaluation.outcomes import Outcomes
from bayesdec_gui.evaluation.performance.result import Basis, Performance, needs_labels
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.rule_metrics import OperatingPoint, RuleMetrics
from bayesdec_gui.evaluation.validity import CalibrationCurve
from bayesdec_gui.model.rule_options import Limit, Rate
from bayesdec_gui.rules.new_cases import NewCases
from bayesdec_gui.rules.queues import most_used, times_full
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.topics.backtest.alarm import alarm_level, breach_p_value
from bayesdec_gui.topics.backtest.drift import Drift, Watch, Watched
from bayesdec_gui.topics.backtest.places import decided_rows
from bayesdec_gui.topics.backtest.rows import (
    CaseCounts,
    case_counts,
    check_covers_priors,
    reasons_for_no_action,
    usable_rows,
    was_made_from,
)
from bayesdec_gui.topics.backtest.subgroups import Measure, Subgroup, measures
from bayesdec_gui.topics.backtest.telling_columns import Allowance, allowance
from bayesdec_gui.topics.backtest.unlabelled import CountedRows, as_in_the_table, counted_rows
from bayesdec_gui.topics.backtest.validation import Validation, validation
from bayesdec_gui.util.arrays import Floats, Ints, as_counts
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Cache
from bayesdec_gui.util.group_codes import group_code, group_key
from bayesdec_gui.util.progress import Progress, part_of, staying_at, with_progress
from bayesdec_gui.util.records import Record, if_any

_NO_GROUP = "(blank)"


class LimitCheck(Record, frozen=True):
    """Holds the rate at which one limit really ran."""

    on: Rate
    of: str | None
    rate: float | UnsetType
    reached: float | None = None
    """None if there were no cases of the kind that it counts, or it needs labels and none of them has one."""
    expected: float | UnsetType = UNSET
    """The rate that the posteriors lead one to expect, where no label shows it."""
    reached_interval: Interval | UnsetType = UNSET
    met: bool | None = None
    """Whether `reached` is within `rate`, whatever part chance had in that. None if no label shows it."""
    broken: bool = False
    """Whether the rate ran above the limit by more than chance."""
    estimated_share: float | UnsetType = UNSET
    """How much of `reached` rests on the posteriors of rows with no label, if any does."""
    in_each: str | UnsetType = UNSET
    worst_group: str | UnsetType = UNSET
    """The group whose figures those above are, if the limit holds in each."""
    groups: "dict[str, LimitCheck] | UnsetType" = UNSET
    count: int | UnsetType = UNSET
    """A count in place of the rate. `reached` is then the most places that one group took."""
    full: int | UnsetType = UNSET
    """How many groups had no place left."""

    @property
    def limit(self) -> Limit:
        rate, count = None if self.rate is UNSET else self.rate, None if self.count is UNSET else self.count
        return Limit(on=self.on, of=self.of, stated_rate=rate, count=count, in_each=self.in_each or None)


class Figures(Record, frozen=True):
    """Holds how the rule did on all of the cases, or on one group of them."""

    rows: int
    risk: float | None
    """None if the classes are weighted to the priors, and the group lacks one."""
    risk_interval: Interval | None
    expected_risk: float
    """The risk that the rule states, or if it states none, the one that its posteriors foresaw for all of the cases."""
    forecast_risk: float
    """The mean loss that the rule's own posteriors foresaw for these very cases."""
    counts: CaseCounts
    """The cases that have a label."""
    unlabelled: dict[str, float]
    """How many other cases got each action."""
    estimated_share: float
    """The share of the loss that comes from those, each at its expected loss."""
    mix: dict[str, float]
    """The share of all the cases that is in each class."""
    limits: list[LimitCheck]
    auc: float | UnsetType = UNSET
    auc_interval: Interval | UnsetType = UNSET
    calibration_slope: float | UnsetType = UNSET
    calibration_slope_interval: Interval | UnsetType = UNSET
    calibration_intercept: float | UnsetType = UNSET
    calibration_intercept_interval: Interval | UnsetType = UNSET
    brier_score: float | UnsetType = UNSET
    brier_score_interval: Interval | UnsetType = UNSET
    drift: Drift | UnsetType = UNSET
    """How the cases differ from those that the rule was made for, if some have no label."""
    estimated_mix: dict[str, float] | UnsetType = UNSET
    """The mix of classes that explains the drift, if one does."""
    estimated_mix_interval: dict[str, Interval] | UnsetType = UNSET

    @property
    def broken_limits(self) -> list[LimitCheck]:
        return [each for each in self.limits if each.broken]


class Summary(Figures, frozen=True, kw_only=True):
    """Holds the figures of all of the cases, with how they were counted and the figures of any groups."""

    basis: Basis
    at_priors: bool
    """Whether the classes are weighted to the rule's priors, and not taken at their own mix."""
    left_out: dict[str, int]
    case_count: int | UnsetType
    """How many different patients or customers the rows are of, if some have several."""
    recalibrated: bool | UnsetType
    """True if the labelled rows refuted the rule's posteriors, so that the others count by new ones."""
    allowing_for: Allowance | UnsetType = UNSET
    """A better estimate of the loss, if there are no labels and the posteriors overlook a column that it depends on."""
    by: str | UnsetType
    """What the groups are, if the cases are parted."""
    segments: dict[str, Figures] | UnsetType


@dataclass(frozen=True, eq=False, kw_only=True)
class Backtest:
    """Holds what came of applying a rule to a table of labelled cases: its summary, and what that rests on."""

    summary: Summary
    rule: Rule
    positive: int | None
    """The positive one of two classes, or None if there are more."""
    outcomes: Outcomes
    """The cases that got an action."""
    posteriors: Floats
    """The posteriors of each case in `outcomes`, as classes × cases."""
    metrics: RuleMetrics
    """The rates on all of the cases."""
    points: list[OperatingPoint]
    validation: Validation
    calibration: CalibrationCurve | None
    measures: list[Measure]
    """The accuracy of each group, if the cases are parted."""
    periods: int
    """How many of the groups, from the first, follow each other in time."""
    stated: Performance | None
    """What the rule leads one to expect of new cases."""
    watched: list[Watched]
    """Each quantity that was tested for drift."""
    new_cases: NewCases
    """Counts the values that were missing or unfamiliar."""
    group_names: Mapping[str, tuple[str, ...]]
    """The groups of each column that a limit holds in."""
    remarks: tuple[str, ...]
    cache: Cache = field(default_factory=Cache)
    """Keeps the results that follow from this one."""

    @property
    def expected_basis(self) -> Basis | None:
        """The cases that the stated figures are on."""
        return None if self.stated is None else self.stated.basis

    @property
    def expected_shares(self) -> Floats | None:
        """The share of those that gets each action."""
        return None if self.stated is None else self.stated.confusion.sum(axis=0)

    @cached_property
    def has_labels(self) -> bool:
        """Whether any case's true class is known."""
        return bool(self.outcomes.labelled.sizes.any())

    @property
    def has_unexplained_drift(self) -> bool:
        """Whether the evidence has drifted, and no new mix of classes explains that."""
        if (drift := self.summary.drift) is UNSET or drift.at_new_mix:
            return False
        return any(test.changed and each.is_evidence for test, each in zip(drift.columns, self.watched, strict=True))

    @property
    def shift_by_priors(self) -> float | None:
        """The calibration intercept that typed priors alone would give, if that is about the one that was found."""
        k, training, intercept = self.positive, self.rule.saved.training, self.validation.figures.calibration_intercept
        if k is None or self.summary.at_priors or intercept is None or intercept.interval is None:
            return None
        prior, share, (low, high) = self.rule.model.priors[k], self.outcomes.mix[k], intercept.interval
        counts = () if training is None else training.counts
        was_counted = bool(counts) and math.isclose(prior * sum(counts), counts[k], rel_tol=0.01)
        if was_counted or low <= 0 <= high or not 0 < prior < 1:
            return None
        shift = math.log(share / (1 - share) * (1 - prior) / prior)
        return shift if 0.5 < shift / intercept.value < 2 else None

    @property
    def is_on_training_rows(self) -> bool:
        """Whether the rule was made from these very rows, which flatters it."""
        return self.summary.basis == "training data"


def backtest(
    rule: Rule,
    rows: LabelledRows,
    groups: Groups | None,
    positive: int | None,
    at_priors: bool,
    draws: int,
    progress: Progress,
) -> Backtest:
    """Apply a rule to labelled rows. `draws` sets the intervals' precision. Raises ScenarioError if no row will do."""
    basis: Basis = "training data" if was_made_from(rule, rows.columns, rows.labels, rows.weights) else "other data"
    new_cases = NewCases(rule)
    rows, chosen, posteriors, sources = decided_rows(new_cases, rows)
    _, left_out = usable_rows(rows, reasons_for_no_action(chosen))
    forecasts = np.einsum("kn,kn->n", rule.policy.losses.of_cases(chosen, rows.columns), posteriors)
    counted = counted_rows(rule, rows, chosen, posteriors, staying_at(progress, 0))
    if at_priors and not (rows.labels >= 0).any():
        raise ScenarioError("they have no labels to weight by; count them at their own mix (at_priors=)")
    watch = None if counted.outcomes.label_shares is None or at_priors else Watch(rule)
    if watch is not None:
        counted = counted.watched_by(watch, posteriors)
    every_row, origins = counted.outcomes, counted.origins
    outcomes, forecasts = every_row.take(every_row.rows_with_an_action), forecasts[origins]
    if at_priors:
        check_covers_priors(outcomes, rule.model)
    priors = np.array(rule.model.priors) if at_priors else None

    # A group's own mix is part of what its posteriors must get right, so a row weighs there what it does in the whole.
    class_factors = every_row.class_weights(priors) / np.where(outcomes.sizes > 0, outcomes.sizes, 1)

    def figures_of(
        members: Ints | slice, expected_risk: float | None, peers: int = 1
    ) -> tuple[Figures, Performance, Outcomes, Validation]:
        own = counted.take(members)
        if watch is not None and not isinstance(members, slice):
            own = own.watched_by(watch, posteriors, peers)
        cases = own.outcomes
        performance = cases.performance(priors, basis)
        level = alarm_level(peers * sum(each.count is None for each in rule.limits))
        figures = _figures(
            rule, cases, performance, forecasts[members], expected_risk, at_priors, draws, level, rows.group_names
        )
        if len(rows) > new_cases.total:  # the two parts of a row are one row
            figures = structs.replace(figures, rows=len(np.unique(sources[own.origins][cases.actions >= 0])))
        decided, masses = cases.take(cases.rows_with_an_action), class_factors * cases.sizes
        own_posteriors = posteriors[:, own.origins[cases.rows_with_an_action]]
        mix_is_sampled = not at_priors or peers > 1
        found = validation(rule, decided, own_posteriors, positive, masses / (masses.sum() or 1), mix_is_sampled)
        figures = structs.replace(figures, **found.figures.fields)
        return _with_drift(figures, own, rule.model.classes), performance, decided, found

    stated = stated_performance(rule, part_of(progress, 0, 0.5))
    overall, performance, _, validated = figures_of(slice(None), None if stated is None else stated.risk)
    parts = _members(groups, sources[origins]) if groups else []
    segments, subgroups = {}, {}
    for name, members in with_progress(parts, part_of(progress, 0.5, 1)):
        if (every_row.actions[members] >= 0).any():
            segments[name], _, decided, found = figures_of(members, overall.expected_risk, len(parts))
            subgroups[name] = Subgroup(decided, found, is_tested=name != parts[-1][0])
    metrics, watched, allowed = RuleMetrics(performance), [], None
    if watch is not None:
        cases, kept = as_in_the_table(every_row)
        watched, used = watch.watched(cases), posteriors[:, origins[kept]]
        if not (rows.labels >= 0).any():
            allowed = allowance(cases, watch.at_mix(used, counted.new_mix.shares) if counted.new_mix else used, watched)
    points = [] if positive is None else metrics.points(rule, positive)
    return Backtest(
        summary=Summary(
            basis=basis,
            **structs.asdict(overall),
            at_priors=at_priors,
            left_out=left_out,
            case_count=UNSET if outcomes.cases is None else len(np.unique(outcomes.cases)),
            recalibrated=counted.is_recalibrated or UNSET,
            allowing_for=if_any(allowed),
            by=groups.title if groups else UNSET,
            segments=segments if groups else UNSET,
        ),
        rule=rule,
        positive=positive,
        outcomes=outcomes,
        posteriors=posteriors[:, origins][:, every_row.rows_with_an_action],
        metrics=metrics,
        points=points,
        validation=validated,
        calibration=None if validated.odds is None else validated.odds.curve,
        measures=measures(subgroups, points, positive),
        periods=sum(each.is_tested for each in subgroups.values()) if groups and groups.are_periods else 0,
        stated=stated,
        watched=watched,
        new_cases=new_cases,
        group_names=rows.group_names,
        remarks=rows.remarks,
    )


def _with_drift(figures: Figures, rows: CountedRows, classes: tuple[str, ...]) -> Figures:
    figures = structs.replace(figures, drift=if_any(rows.drift))
    if rows.new_mix is None:
        return figures
    return structs.replace(
        figures,
        estimated_mix=dict(zip(classes, rows.new_mix.shares.tolist(), strict=True)),
        estimated_mix_interval=dict(zip(classes, rows.new_mix.intervals, strict=True)),
    )


def _members(groups: Groups, origins: Ints) -> list[tuple[str, Ints]]:
    """Return each group's name, with the positions among the `origins` of the table's rows that are in it."""
    codes = groups.codes[origins]
    ends = np.cumsum(np.bincount(codes, minlength=len(groups.names)))[:-1]
    return list(zip(groups.names, np.split(np.argsort(codes, kind="stable"), ends), strict=True))


def _figures(
    rule: Rule,
    outcomes: Outcomes,
    performance: Performance,
    forecasts: Floats,
    expected_risk: float | None,
    at_priors: bool,
    draws: int,
    level: float,
    group_names: Mapping[str, Sequence[str]],
) -> Figures:
    has_every_class = bool(outcomes.sizes[performance.priors > 0].all())
    present = performance.priors * (outcomes.sizes > 0)
    forecast = float(np.average(outcomes.class_means(forecasts), weights=present if present.any() else outcomes.mix))
    labelled = outcomes.labelled
    has_interval = has_every_class and labelled.sizes.any()
    unlabelled = as_counts((outcomes.counts - labelled.counts).sum(axis=0).round(6).clip(0) * 1.0)
    return Figures(
        rows=outcomes.row_count,
        risk=performance.risk if has_every_class else None,
        risk_interval=risk_interval(performance, draws, mix_is_sampled=not at_priors) if has_interval else None,
        expected_risk=forecast if expected_risk is None else expected_risk,
        forecast_risk=forecast,
        counts=case_counts(labelled, rule.model.classes),
        unlabelled=dict(zip(rule.policy.actions, unlabelled.tolist(), strict=True)),
        estimated_share=0.0 if performance.estimates is None else performance.estimates.share_of_loss,
        mix=dict(zip(rule.model.classes, outcomes.mix.tolist(), strict=True)),
        limits=[
            _checked_count(each.limit, outcomes, group_names)
            if each.limit.count is not None
            else _checked(each, performance, outcomes, at_priors, level)
            if each.limit.in_each is None
            else _checked_in_groups(each, performance, outcomes, at_priors, level, group_names)
            for each in (Constraint.of(limit, rule) for limit in rule.limits)
        ],
    )


def _checked_count(limit: Limit, outcomes: Outcomes, names: Mapping[str, Sequence[str]]) -> LimitCheck:
    """Return how many of a count's places these cases took, in all or in each group."""
    count, weights = limit.count or 0, 1.0 if outcomes.weights is None else outcomes.weights
    taken = weights * (outcomes.actions == outcomes.losses.actions.index(limit.of or ""))

    def check(use: Floats) -> LimitCheck:
        reached, full = most_used(use), times_full(use, count)
        is_over = reached > count
        return LimitCheck(limit.on, limit.of, UNSET, reached, met=not is_over, broken=is_over, count=count, full=full)

    if limit.in_each is None:
        return check(taken.sum(keepdims=True))
    codes, positions = np.unique(np.nan_to_num(outcomes.columns[group_key(limit.in_each)], nan=-1), return_inverse=True)
    use = dict(zip(codes.tolist(), np.bincount(positions, taken), strict=True))
    named = {name: group_code(name) for name in names[limit.in_each]} | {_NO_GROUP: -1.0}
    groups = {name: check(np.array([use[code]])) for name, code in named.items() if code in use}
    return structs.replace(check(np.array(list(use.values()))), in_each=limit.in_each, groups=groups)


def _checked_in_groups(
    constraint: Constraint,
    performance: Performance,
    outcomes: Outcomes,
    at_priors: bool,
    level: float,
    names: Mapping[str, Sequence[str]],
) -> LimitCheck:
    """Return a limit's rate in each of its groups, which share the `level`, under that of the worst one."""
    limit, priors = constraint.limit, performance.priors if at_priors else None
    assert limit.in_each is not None
    groups, checks = groups_among(outcomes.columns, limit.in_each, names), {}
    for group in groups:
        own, figures = in_group(outcomes, group, priors, performance.basis)
        checks[group.name] = _checked(constraint, figures, own, at_priors, level / len(groups))
    if not checks:
        return LimitCheck(on=limit.on, of=limit.of, rate=limit.rate, in_each=limit.in_each)
    worst = max(
        checks,
        key=lambda name: (
            checks[name].broken,
            checks[name].met is False,
            checks[name].reached or checks[name].expected or 0,
        ),
    )
    return structs.replace(checks[worst], in_each=limit.in_each, worst_group=worst, groups=checks)


def _checked(
    constraint: Constraint, performance: Performance, outcomes: Outcomes, at_priors: bool, level: float
) -> LimitCheck:
    """Return a limit's rate among some cases, tested at `level`. It needs only the classes that the limit counts."""
    limit, is_needed = constraint.limit, constraint.among.any(axis=1) & (performance.priors > 0)
    if not outcomes.sizes[is_needed].all() or not performance.confusion[constraint.among].any():
        return LimitCheck(on=limit.on, of=limit.of, rate=limit.rate)
    reached = constraint.rate(performance.confusion)
    is_shown = outcomes.labelled.counts[constraint.among].any()
    estimated = performance.estimated_share(constraint.counted, constraint.among)
    if not is_shown and any(map(needs_labels, (constraint.counted, constraint.among))):
        return LimitCheck(on=limit.on, of=limit.of, rate=limit.rate, expected=reached)
    return LimitCheck(
        on=limit.on,
        of=limit.of,
        rate=limit.rate,
        reached=reached,
        reached_interval=if_any(rate_interval(performance, constraint.counted, constraint.among)),
        met=bool(reached <= limit.rate * (1 + 1e-9)),
        broken=breach_p_value(constraint, performance, at_priors) <= level,
        estimated_share=estimated or UNSET,
    )
