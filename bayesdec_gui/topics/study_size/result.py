"""Finds how many cases a study of the present rule needs, if the rule does there as it is now expected to."""

from typing import Literal

from msgspec import UNSET, UnsetType, field

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of, has_curves, performance_on
from bayesdec_gui.evaluation.performance.result import Basis, Performance
from bayesdec_gui.evaluation.rule_metrics import RuleMetrics
from bayesdec_gui.model.rule_options import DEFAULT_CONFIDENCE, Limit
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.topics.evaluate.new_cases import leading_rates, points_of
from bayesdec_gui.topics.study_size.sizes import buderer_size, design_to_show, whole, wilson_size
from bayesdec_gui.util.deferred import Unavailable
from bayesdec_gui.util.encoding import Json
from bayesdec_gui.util.records import Record, as_json, if_any

DEFAULT_WIDTH = 0.2
POWER = 0.8


class RateSize(Record, frozen=True, kw_only=True):
    """Holds the cases that give the sensitivity or the specificity of one cut an interval of the chosen width."""

    measure: Literal["sensitivity", "specificity"]
    positive_actions: list[str]
    rate: float
    of: str = field(name="class")
    share: float
    """The class's share of all cases."""
    class_cases: int
    cases: int
    """How many cases in all hold that many of the class, on average."""
    buderer_cases: int


class LimitSize(Record, frozen=True, kw_only=True):
    """Holds the cases that show one limit. Those for the power are left out if the rate is too near it, or above."""

    limit: int
    """Its position among the scenario's limits."""
    rate: float
    confidence: float
    least_cases: float
    """The fewest of the cases that the rate is counted among, which will do only if none of them counts."""
    counted_among: int | UnsetType
    most_counted: int | UnsetType
    cases: int | UnsetType


class StudySize(Record, frozen=True, kw_only=True):
    """Holds the sizes of the next study."""

    basis: Basis
    width: float
    power: float
    cases: int | UnsetType
    """Enough for every one of the `rates`."""
    rates: list[RateSize]
    limits: list[LimitSize]


def _is_testable(limit: Limit) -> bool:
    return limit.count is None and limit.rate < 1


def can_be_sized(analysis: Analysis) -> bool:
    """Return whether the rule has rates for a study to measure: those of two classes, or of its limits."""
    has_limits = any(map(_is_testable, analysis.scenario.limits))
    return has_curves(analysis) or (has_limits and evaluator_of(analysis) is not None)


def _expected_performance(analysis: Analysis) -> Performance:
    """Return the figures that Evaluate leads with. Raises Pending while they are to come."""
    if (evaluator := evaluator_of(analysis)) is None:
        raise Unavailable("There are no cases on which to find the rule's rates.")
    if (leading := leading_rates(analysis, evaluator)) is not None:
        return leading[0].performance
    on_rows = analysis.need(performance_on(analysis, evaluator.cases))
    try:
        return analysis.need(evaluator.on_new_cases).performance
    except Unavailable:
        return on_rows


def study_size(analysis: Analysis) -> StudySize:
    """Return the cases that are needed for each interval, and for each limit."""
    scenario, performance = analysis.scenario, _expected_performance(analysis)
    width, rates = scenario.interval_width or DEFAULT_WIDTH, list[RateSize]()
    if (evaluator := evaluator_of(analysis)) and evaluator.has_curves and (positive := evaluator.positive) is not None:
        for point in points_of(analysis, RuleMetrics(performance)):
            for k, rate in ((positive, float(point.rates[1])), (1 - positive, 1 - float(point.rates[0]))):
                share, size = float(performance.priors[k]), wilson_size(rate, width)
                rates.append(
                    RateSize(
                        measure="sensitivity" if k == positive else "specificity",
                        positive_actions=[analysis.policy.actions[a] for a in point.positive_actions],
                        rate=rate,
                        of=scenario.classes[k],
                        share=share,
                        class_cases=size,
                        cases=whole(size / share),
                        buderer_cases=buderer_size(rate, width, share),
                    )
                )
    limits = [
        _limit_size(j, Constraint.of(limit, analysis.rule), performance)
        for j, limit in enumerate(scenario.limits)
        if _is_testable(limit)
    ]
    cases = if_any(max((each.cases for each in rates), default=None))
    return StudySize(basis=performance.basis, width=width, power=POWER, cases=cases, rates=rates, limits=limits)


def _limit_size(position: int, constraint: Constraint, performance: Performance) -> LimitSize:
    from bayesdec_gui.solving.confidence import cases_needed  # the first frame needs no SciPy

    limit, confusion = constraint.limit, performance.confusion
    confidence, rate = limit.confidence or DEFAULT_CONFIDENCE, constraint.rate(confusion)
    share = min(float(confusion[constraint.among].sum()), 1.0)
    design = design_to_show(rate, limit.rate, 1 - confidence, POWER) if share > 0 else None
    return LimitSize(
        limit=position,
        rate=rate,
        confidence=confidence,
        least_cases=cases_needed(limit.rate, 1 - confidence),
        counted_among=UNSET if design is None else design.cases,
        most_counted=UNSET if design is None else design.most_counted,
        cases=UNSET if design is None else whole(design.cases / share),
    )


def study_size_results(analysis: Analysis) -> Json:
    """Return the sizes of the next study as JSON."""
    return {"study_size": as_json(study_size(analysis))}
