"""Finds what an unchanged rule really cost on labelled cases, and whether it kept its limits."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bayesdec_gui.data.labelled_rows import Groups, LabelledRows
from bayesdec_gui.evaluation.case_sets import stated_performance
from bayesdec_gui.evaluation.intervals import rate_interval, risk_interval
from bayesdec_gui.evaluation.outcomes import Outcomes
from bayesdec_gui.evaluation.performance.result import Basis, Performance
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.rules.new_cases import NewCases
from bayesdec_gui.rules.policy import UNKNOWN_LOSS
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.topics.backtest.rows import check_covers_priors, reasons_for_no_action, usable_rows, was_made_from
from bayesdec_gui.util.arrays import Counts, Floats, Ints
from bayesdec_gui.util.deferred import Cache
from bayesdec_gui.util.progress import Progress, part_of, with_progress


class LimitCheck(NamedTuple):
    """Holds the rate at which one limit really ran."""

    limit: Limit
    reached: float | None
    """None if there were no cases of the kind that it counts."""
    interval: Interval | None

    @property
    def is_broken(self) -> bool:
        """Whether the rate was above the limit."""
        return self.reached is not None and self.reached > self.limit.rate * (1 + 1e-9)


@dataclass(frozen=True, eq=False, kw_only=True)
class Figures:
    """Holds how the rule did on all of the cases, or on one group of them."""

    rows: int
    counts: Counts
    """The number of cases of each true class (rows) that got each action (columns)."""
    performance: Performance | None
    """None if the classes are weighted to the priors, and the group lacks one."""
    risk_interval: Interval | None
    forecast_risk: float
    """The mean loss that the rule's own posteriors foresaw for these very cases."""
    limits: list[LimitCheck]


@dataclass(frozen=True, eq=False, kw_only=True)
class Backtest:
    """Holds what came of applying a rule to a table of labelled cases."""

    rule: Rule
    positive: int | None
    """The positive one of two classes, or None if there are more."""
    at_priors: bool
    """Whether the classes are weighted to the rule's priors, and not taken at their own mix."""
    outcomes: Outcomes
    """The cases that got an action."""
    posteriors: Floats
    """The posteriors of each case in `outcomes`, as classes × cases."""
    overall: Figures
    performance: Performance
    """The performance on all of the cases. Its basis says whether they are the rule's training rows."""
    expected_risk: float
    """The risk that the rule states, or if it states none, the one that the posteriors foresaw."""
    expected_basis: Basis | None
    """The cases that the stated risk is on."""
    new_cases: NewCases
    """Counts the values that were missing or unfamiliar."""
    left_out: dict[str, int]
    remarks: tuple[str, ...]
    grouped_by: str | None
    """What the groups are, if the cases are parted."""
    segments: dict[str, Figures]
    cache: Cache = field(default_factory=Cache)
    """Keeps the results that follow from this one."""

    @property
    def was_fitted_here(self) -> bool:
        """Whether the rule was made from these very rows, which flatters it."""
        return self.performance.basis == "training data"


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
    new_cases = NewCases(rule)
    decisions = new_cases.decide(rows.columns)
    chosen, posteriors = decisions._chosen.astype(np.intp), decisions.posteriors.T
    decided, left_out = usable_rows(rows, reasons_for_no_action(chosen))
    every_row = Outcomes(rows.labels, chosen, rows.weights, rows.columns, rule.policy.losses)
    outcomes = every_row.take(decided)
    if at_priors:
        check_covers_priors(outcomes, rule.model)
    forecasts = np.einsum("kn,kn->n", rule.policy.losses.of_cases(chosen, rows.columns), posteriors)
    priors = np.array(rule.model.priors) if at_priors else None
    basis: Basis = "training data" if was_made_from(rule, rows.columns, rows.labels, rows.weights) else "other data"

    def figures_of(members: Ints) -> Figures:
        return _figures(rule, every_row.take(members), forecasts[members], priors, basis, draws)

    # Rows that the model rules out stay in, since they change how common each class is among the rest.
    counted = np.flatnonzero((rows.labels >= 0) & (chosen != UNKNOWN_LOSS))
    overall, segments = figures_of(counted), {}
    if groups is not None:
        codes = groups.codes[counted]
        ends = np.cumsum(np.bincount(codes, minlength=len(groups.names)))[:-1]
        members = zip(groups.names, np.split(counted[np.argsort(codes, kind="stable")], ends), strict=True)
        for name, each in with_progress(list(members), part_of(progress, 0, 0.5)):
            if (chosen[each] >= 0).any():
                segments[name] = figures_of(each)
    expected = stated_performance(rule, part_of(progress, 0.5, 1))
    assert overall.performance is not None
    return Backtest(
        rule=rule,
        positive=positive,
        at_priors=at_priors,
        outcomes=outcomes,
        posteriors=posteriors[:, decided],
        overall=overall,
        performance=overall.performance,
        expected_risk=overall.forecast_risk if expected is None else expected.risk,
        expected_basis=None if expected is None else expected.basis,
        new_cases=new_cases,
        left_out=left_out,
        remarks=rows.remarks,
        grouped_by=groups and groups.title,
        segments=segments,
    )


def _figures(
    rule: Rule, outcomes: Outcomes, forecasts: Floats, priors: Floats | None, basis: Basis, draws: int
) -> Figures:
    performance = outcomes.performance(priors, basis)
    has_every_class = bool(outcomes.sizes[performance.priors > 0].all())
    present = performance.priors * (outcomes.sizes > 0)
    return Figures(
        rows=int(np.count_nonzero(outcomes.actions >= 0)),
        counts=outcomes.counts,
        performance=performance if has_every_class else None,
        risk_interval=risk_interval(performance, draws, mix_is_sampled=priors is None) if has_every_class else None,
        forecast_risk=float(
            np.average(outcomes.class_means(forecasts), weights=present if present.any() else outcomes.mix)
        ),
        limits=[_checked(Constraint.of(each, rule), performance, outcomes.sizes) for each in rule.limits],
    )


def _checked(constraint: Constraint, performance: Performance, sizes: Counts) -> LimitCheck:
    """Return a limit's rate among some cases. It needs only the classes that the limit counts."""
    is_needed = constraint.among.any(axis=1) & (performance.priors > 0)
    if not sizes[is_needed].all() or not performance.confusion[constraint.among].any():
        return LimitCheck(constraint.limit, None, None)
    interval = rate_interval(performance, constraint.counted, constraint.among)
    return LimitCheck(constraint.limit, constraint.rate(performance.confusion), interval)
