"""Finds what the user's own cuts cost against the best rule."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from msgspec import UNSET, UnsetType

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import on_new_cases, performance_on
from bayesdec_gui.evaluation.performance.result import Basis
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.util.deferred import Deferred, Unavailable
from bayesdec_gui.util.encoding import Json
from bayesdec_gui.util.numerals import round_significant
from bayesdec_gui.util.progress import Progress, part_of
from bayesdec_gui.util.records import Record, as_json


class Risks(NamedTuple):
    """Holds the risk of the user's cuts and that of the best rule, on the same cases."""

    own: float
    best: float

    @property
    def excess(self) -> float:
        """What the cuts add to the risk, which on data can be below 0."""
        return 0.0 if round_significant(self.own, 12) == round_significant(self.best, 12) else self.own - self.best


@dataclass(frozen=True)
class CostOfCuts:
    """Holds how the user's own cuts do beside the rule that the scenario would have without them."""

    basis: Basis
    risks: Risks
    on_new_cases: Risks | None
    """The same with the best rule chosen again in each fold, if data chose it."""
    best_line: Rule1D | None
    """The best rule as thresholds, unless those differ from case to case."""
    is_within_limits: bool


class _Published(Record, frozen=True):
    at: list[float]
    actions: list[str]
    basis: Basis | UnsetType = UNSET
    risk: float | UnsetType = UNSET
    best_risk: float | UnsetType = UNSET
    excess_risk: float | UnsetType = UNSET
    excess_risk_on_new_cases: float | UnsetType = UNSET
    best_at: list[float] | UnsetType = UNSET


def cost_of_cuts(analysis: Analysis) -> Deferred[CostOfCuts]:
    """Return what the fixed cuts cost. It is unavailable if there are no cases, or if no rule meets the limits."""
    is_quick = analysis.scenario.data is None and not analysis.scenario.limits
    return analysis.rule_cache.deferred("cost of cuts", partial(_cost_of_cuts, analysis), is_quick)


def _cost_of_cuts(analysis: Analysis, progress: Progress) -> CostOfCuts:
    cases, scenario = analysis.cases.rows or analysis.cases.model, replace(analysis.scenario, fixed_cuts=None)
    if cases is None:
        raise Unavailable("what your cuts cost against the best rule needs the data")
    best = Analysis(
        scenario, analysis.rows, previous=analysis, progress=part_of(progress, 0, 0.3), checks=analysis.checks
    )
    if best.limits is not None and best.limits.solution.get().obstacle is not None:
        raise Unavailable("no rule meets the limits, so there is no best one to hold your cuts against")
    both = analysis, best
    own, least = (performance_on(each, cases).get(part_of(progress, 0.3, 0.4)) for each in both)
    expected = None
    if (new := on_new_cases(best)) is not None:
        with suppress(Unavailable):
            unseen = own if (ours := on_new_cases(analysis)) is None else ours.get(part_of(progress, 0.4, 0.5))[0]
            expected = Risks(unseen.risk, new.get(part_of(progress, 0.5, 1)).performance.risk)
    line = None if best.rule.policy.goes_beyond_evidence else best.line
    return CostOfCuts(own.basis, Risks(own.risk, least.risk), expected, line, best.rule.is_limited)


def fixed_cut_results(analysis: Analysis) -> Json:
    """Return as JSON the user's own cuts with what they cost, or nothing if there are none."""
    if (fixed := analysis.scenario.fixed_cuts) is None:
        return {}
    stated = partial(_Published, list(fixed.at), list(fixed.actions))
    try:
        cost = analysis.need(cost_of_cuts(analysis))
    except Unavailable:
        return {"fixed_cuts": as_json(stated())}
    expected = UNSET if cost.on_new_cases is None else cost.on_new_cases.excess
    best_at = UNSET if cost.best_line is None else [each.at for each in cost.best_line.thresholds]
    return {"fixed_cuts": as_json(stated(cost.basis, *cost.risks, cost.risks.excess, expected, best_at))}
