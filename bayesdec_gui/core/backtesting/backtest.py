"""Finds what an unchanged rule really cost on labelled cases, and whether it kept its limits."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.backtesting.outcomes import (
    Outcomes,
    cache_key,
    decide_rows,
    reasons_for_no_action,
    shares_of_classes,
    usable_rows,
    was_fitted_to,
)
from bayesdec_gui.core.data.labelled_rows import Groups
from bayesdec_gui.core.decision.new_cases import NewCases
from bayesdec_gui.core.evaluation.intervals import rate_interval, risk_interval
from bayesdec_gui.core.evaluation.performance.result import Performance
from bayesdec_gui.core.evaluation.resampling import Interval
from bayesdec_gui.core.limits.constraints import Constraint
from bayesdec_gui.core.model.rule_options import Limit
from bayesdec_gui.core.util.arrays import Counts, Floats, Ints
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Cache, Deferred, Unavailable
from bayesdec_gui.core.util.progress import Progress, part_of, with_progress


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
    """Holds what came of applying a scenario's rule to a table of labelled cases."""

    analysis: Analysis
    outcomes: Outcomes
    posteriors: Floats
    """The posteriors of each case in `outcomes`, as classes × cases."""
    new_cases: NewCases
    """Counts the values that were missing or unfamiliar."""
    left_out: dict[str, int]
    remarks: tuple[str, ...]
    was_fitted_here: bool
    """Whether the rule was fitted to these very rows, which flatters it."""
    groups: Groups | None
    """The group of each case in `outcomes`, if they are parted."""
    segments: dict[str, Figures]
    cache: Cache = field(default_factory=Cache)
    """Keeps the results that follow from this one."""

    @cached_property
    def overall(self) -> Figures:
        """The figures of all of the cases."""
        return self.figures_of(slice(None))

    @property
    def performance(self) -> Performance:
        """The performance on all of the cases."""
        assert self.overall.performance is not None
        return self.overall.performance

    @property
    def expected_risk(self) -> float:
        """The risk that the scenario states, or if it states none, the one that the posteriors foresaw."""
        expected = self.analysis.performance
        return self.overall.forecast_risk if expected is None else expected.risk

    @cached_property
    def _forecasts(self) -> Floats:
        """The expected loss of each case's action."""
        losses = self.outcomes.losses.of_cases(self.outcomes.actions, self.outcomes.columns)
        return np.einsum("kn,kn->n", losses, self.posteriors)

    def figures_of(self, rows: Ints | slice) -> Figures:
        """Return the figures of some of the cases."""
        analysis, performance, interval = self.analysis, None, None
        outcomes = self.outcomes if isinstance(rows, slice) else self.outcomes.take(rows)
        shares = np.array(analysis.scenario.priors) if analysis.checks.at_priors else outcomes.mix
        if outcomes.sizes[shares > 0].all():
            performance = outcomes.performance(shares)
            interval = risk_interval(performance, analysis.effort.recounts, not analysis.checks.at_priors)
        present = shares * (outcomes.sizes > 0) if shares @ outcomes.sizes else outcomes.mix
        return Figures(
            rows=len(outcomes.labels),
            counts=outcomes.counts,
            performance=performance,
            risk_interval=interval,
            forecast_risk=float(np.average(outcomes.class_means(self._forecasts[rows]), weights=present)),
            limits=[_checked(each, analysis, outcomes, shares) for each in analysis.limits_in_force],
        )


def _checked(limit: Limit, analysis: Analysis, outcomes: Outcomes, shares: Floats) -> LimitCheck:
    """Return a limit's rate among some cases. It needs only the classes that the limit counts."""
    constraint = Constraint.of(limit, analysis.rule)
    shares = shares * constraint.among.any(axis=1)
    performance = outcomes.rates(shares)
    if not outcomes.sizes[shares > 0].all() or not performance.confusion[constraint.among].any():
        return LimitCheck(limit, None, None)
    interval = rate_interval(performance, constraint.counted, constraint.among)
    return LimitCheck(limit, constraint.rate(performance.confusion), interval)


def backtest(analysis: Analysis) -> Deferred[Backtest | Unavailable]:
    """Apply the rule to the cases that the analysis's checks name, or say why that cannot be done."""
    key = "backtest", cache_key(analysis), analysis.checks.grouping
    return analysis.rule_cache.deferred(key, partial(_backtest, analysis))


def _backtest(analysis: Analysis, progress: Progress) -> Backtest | Unavailable:
    source, grouping, scenario = analysis.checks.source, analysis.checks.grouping, analysis.scenario
    assert source is not None
    try:
        rows = source.rows(scenario, part_of(progress, 0, 0.4))
        groups = None if grouping is None else source.groups(scenario, grouping, part_of(progress, 0.4, 0.6))
        decisions, new_cases = decide_rows(analysis, rows.columns)
        kept, left_out = usable_rows(rows, reasons_for_no_action(decisions._chosen))
        outcomes = Outcomes(rows.labels, decisions._chosen, rows.weights, rows.columns, analysis.losses).take(kept)
        shares_of_classes(outcomes, analysis)
    except ScenarioError as error:
        return Unavailable(str(error))
    if analysis.has_performance:
        analysis.overall.get(part_of(progress, 0.6, 0.8))
    result = Backtest(
        analysis=analysis,
        outcomes=outcomes,
        posteriors=decisions.posteriors.T[:, kept],
        new_cases=new_cases,
        left_out=left_out,
        remarks=rows.remarks,
        was_fitted_here=was_fitted_to(analysis, rows.columns, rows),
        groups=groups and groups._replace(codes=groups.codes[kept]),
        segments={},
    )
    if result.groups is not None:
        codes, names = result.groups.codes, result.groups.names
        members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes, minlength=len(names)))[:-1])
        for name, each in with_progress(list(zip(names, members, strict=True)), part_of(progress, 0.8, 1)):
            if len(each):
                result.segments[name] = result.figures_of(each)
    _ = result.overall  # here, and not on the window's thread
    return result
