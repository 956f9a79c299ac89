"""Solves the cap of a version 1 scenario, whose results and plot every later release must still give.

The capped rule is the Bayes rule once the capped outcomes cost more, by just enough. This extra cost is the cap's
price. Limits, which are solved in `core.limits`, have taken the place of caps in the window.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.decision.rule import DecisionRule, solve
from bayesdec_gui.core.edits.losses import with_confidence_level
from bayesdec_gui.core.evaluation.curves import Roc
from bayesdec_gui.core.model.dependencies import Affects, first_stage_changed
from bayesdec_gui.core.model.rule_options import Cap
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.util.arrays import Bools, Floats
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Deferred, Unavailable
from bayesdec_gui.core.util.numerals import round_significant
from bayesdec_gui.core.util.progress import Progress, staying_at, with_progress
from bayesdec_gui.core.what_if.variants import VariantEvaluator

_HIGHEST_PRICE = 1e15  # times the range of the losses
_BISECTIONS = 48
_RATE_TOLERANCE = 1e-12  # a rate within this share of the limit meets it


class LimitedRule(NamedTuple):
    """Holds a rule with the limited rate that it reaches, and its risk at the real losses."""

    rule: DecisionRule
    rate: float
    risk: float


@dataclass(frozen=True, eq=False)
class CapSolution:
    """Holds the best rule within a limit, beside the rules that show what the limit costs."""

    unlimited: LimitedRule
    """The rule without the limit."""
    best: LimitedRule | None
    """The best rule within the limit. It is `unlimited` itself if that will do, and None if no price is enough."""
    over_limit: LimitedRule | None
    """The next cheaper rule, if the rate jumps past the limit from that one to `best`."""
    price: float | None
    """The limit's price, or None if it is met by lowering the confidence level."""
    evaluator: VariantEvaluator


class PlainCut(NamedTuple):
    """Holds a single cut on a score, with the limited rate that it reaches and its risk."""

    at: float
    rate: float
    risk: float


def available_limits(analysis: Analysis) -> list[Cap]:
    """List every limit that the user can choose, each with a rate of 0. The positive class's come first."""
    classes = analysis.scenario.classes
    positive = None if analysis.evaluator is None else analysis.evaluator.positive
    names = dict.fromkeys([classes[positive or 0], *classes])
    errors = [cap for name in names for cap in (Cap("misses", name, 0), Cap("false_positives", name, 0))]
    return [*errors, *(Cap("action", name, 0) for name in analysis.policy.actions)]


class _RuleFamily:
    """Gives the rules that avoid the limited outcomes ever more strongly, as a `strength` rises from 0.

    The strength is the limit's price. A confidence rule rejects whatever that costs, so for a limit on its rejections
    the strength is instead the amount by which the confidence level is lowered.
    """

    def __init__(self, analysis: Analysis, limit: Cap, progress: Progress) -> None:
        self._analysis, self._limit, self._progress = analysis, limit, progress
        self.evaluator = VariantEvaluator(analysis)
        self._cells = limited_cells(analysis, limit)
        if not np.array(analysis.scenario.priors) @ self._cells.any(axis=1):
            raise ScenarioError("no case can count towards that rate, since no action or prior allows one")
        limits_rejections = self._cells[:, len(analysis.scenario.actions) :].any()
        self.confidence_level = analysis.losses.confidence_level if limits_rejections else None
        self.scale = self.confidence_level or float(np.ptp(analysis.losses.matrix)) or 1.0
        """A strength at which the rule is likely to change a good deal."""

    def at(self, strength: float) -> LimitedRule:
        """Solve and assess the rule at one strength."""
        losses, cap = self._analysis.losses, None
        if self.confidence_level is None:
            cap = self._limit.changed(price=float(strength) or None)
        else:
            losses = replace(losses, confidence_level=max(round_significant(self.confidence_level - strength), 0.0))
        rule = solve(self._analysis.rule.model, losses, cap, self._analysis.data)
        performance = self.evaluator.assess(rule, self._progress)
        return LimitedRule(rule, performance.rate_in(self._cells), performance.risk)

    def with_accurate_risk(self, found: LimitedRule) -> LimitedRule:
        """Replace a sampled risk by one computed as the answer's own is, so that the two agree."""
        if not self.evaluator.sampled:
            return found
        if found.rule.policy is self._analysis.policy:
            return found._replace(risk=self._analysis.overall.get(staying_at(self._progress, 0)).risk)
        return found._replace(risk=self.evaluator.assess(found.rule, self._progress, "full").risk)


def limited_cells(analysis: Analysis, limit: Cap) -> Bools:
    """Mark the pairs of true class (rows) and action (columns) that count towards the limit's rate."""
    return analysis.losses.limited_cells(limit, analysis.scenario.classes)


def solve_cap(analysis: Analysis, limit: Cap) -> Deferred[CapSolution | Unavailable]:
    """Find the rule of least risk that keeps one rate within a limit.

    Returns
    -------
    solution : Deferred[CapSolution | Unavailable]
        The rule and the price of the limit, or the reason why the limit does not apply.
    """

    def work(progress: Progress) -> CapSolution | Unavailable:
        try:
            return _search(_RuleFamily(analysis, limit, progress), limit.rate)
        except ScenarioError as error:
            return Unavailable(str(error))

    return analysis.rule_cache.deferred(("rate limit", limit), work)


def _search(family: _RuleFamily, max_rate: float) -> CapSolution:
    """Bisect for the least strength at which the rate is at most `max_rate`."""

    def meets(candidate: LimitedRule) -> bool:
        return candidate.rate <= max_rate * (1 + _RATE_TOLERANCE)

    unlimited = family.with_accurate_risk(family.at(0.0))
    if meets(unlimited):
        return CapSolution(unlimited, unlimited, None, 0.0, family.evaluator)
    # Bracket the strength first, starting small so that a low price is found as precisely as a high one.
    low, high = 0.0, family.scale / 4096
    while not meets(family.at(high)):
        low, high = high, high * 8
        if high > _HIGHEST_PRICE * family.scale:
            return CapSolution(unlimited, None, None, None, family.evaluator)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (low, middle) if meets(family.at(middle)) else (middle, high)
    best, over = family.at(high), family.at(low)

    def does_as_well(strength: float) -> bool:
        # Just below must do too, or the rule would sit on the tie at which the rate jumps.
        is_clear_of_ties = meets(family.at(strength * (1 - 1e-10)))
        return is_clear_of_ties and math.isclose(family.at(strength).rate, best.rate, rel_tol=1e-8)

    # The user sees the price, so take the shortest number that gives the same rate.
    strength = next(filter(does_as_well, _rounded_up(high)), high)
    least_jump = 1e-3 if family.evaluator.sampled else 1e-6 * over.rate
    jumps = over.rate - best.rate > least_jump and not math.isclose(best.rate, max_rate, rel_tol=1e-9)
    return CapSolution(
        unlimited,
        family.with_accurate_risk(family.at(strength)),
        family.with_accurate_risk(over) if jumps else None,
        strength if family.confidence_level is None else None,
        family.evaluator,
    )


def _rounded_up(value: float) -> Iterator[float]:
    """Yield the next number above `value` that has 2 significant digits, then 3, and so on to 12."""
    for step in 10.0 ** (np.floor(np.log10(value)) - np.arange(1, 12)):
        yield round_significant(float(np.ceil(value / step + 1e-9) * step))


def with_cap_adopted(analysis: Analysis, solution: CapSolution) -> Scenario:
    """Return the scenario that decides by the solution's best rule: with its price, or with its confidence level."""
    assert solution.best is not None
    scenario = replace(analysis.scenario, cap=cap_of(analysis).changed(price=solution.price or None))
    level = solution.best.rule.policy.confidence_level
    return scenario if level is None else with_confidence_level(scenario, level)


def is_in_force(analysis: Analysis, solution: CapSolution) -> bool:
    """Return whether the scenario already decides by the solution's best rule."""
    if solution.best is None:
        return False
    return first_stage_changed(analysis.scenario, with_cap_adopted(analysis, solution)) in (None, Affects.DISPLAY)


def best_cut(metrics: Metrics, limit: Cap, solution: CapSolution) -> PlainCut | None:
    """Find a single cut on a score that meets the limit more cheaply than any price does, if there is one.

    A price moves the cut only from one step of an isotonic calibration to the next, but a plain cut can lie inside a
    step. This is tried only for two classes and two actions.
    """
    analysis, roc, line = metrics.analysis, metrics.roc, metrics.analysis.rule.line
    if not isinstance(roc, Roc) or solution.over_limit is None or solution.best is None:
        return None
    if line is None or not line.is_counted or analysis.losses.matrix.shape != (2, 2) or analysis.losses.per_case:
        return None
    cells, positive = limited_cells(analysis, limit), metrics.evaluator.positive or 0
    order, priors = [1 - positive, positive], metrics.evaluator.priors
    actions = np.array(analysis.losses.action_for_class)[order]
    joint = priors[order, None, None] * np.stack(
        [1 - roc.rates_at_cuts, roc.rates_at_cuts], axis=1
    )  # classes × actions × cuts
    rates = np.einsum("ka,kac->c", cells[order][:, actions], joint) / (priors @ cells.any(axis=1))
    risks = np.einsum("ka,kac->c", analysis.losses.matrix[order][:, actions], joint)
    allowed = rates <= limit.rate * (1 + _RATE_TOLERANCE)
    best = int(np.where(allowed, risks, np.inf).argmin())
    if allowed[best] and risks[best] < solution.best.risk - 1e-9 * abs(solution.best.risk):
        return PlainCut(roc.threshold_for_cut(best), float(rates[best]), float(risks[best]))
    return None


def trade_off(analysis: Analysis, limit: Cap) -> Deferred[tuple[Floats, Floats] | Unavailable]:
    """Trace the least risk against the limited rate, as two arrays in order of rising rate."""

    def work(progress: Progress) -> tuple[Floats, Floats] | Unavailable:
        try:
            family = _RuleFamily(analysis, limit, progress)
        except ScenarioError as error:
            return Unavailable(str(error))
        is_priced = family.confidence_level is None
        steps = np.append(0, np.geomspace(1e-4, 1e4, 70)) if is_priced else np.linspace(0, 1, 60)
        rules = (family.at(family.scale * step) for step in with_progress(steps.tolist(), progress))
        rates, risks = np.array(sorted({(each.rate, each.risk) for each in rules})).T
        return rates, risks

    return analysis.rule_cache.deferred(("trade-off", limit.changed(rate=0)), work)


def cap_of(analysis: Analysis) -> Cap:
    """Return the scenario's limit or, until the user sets one, a limit on misses at half their present rate."""
    if analysis.scenario.cap is not None:
        return analysis.scenario.cap
    limit, rate = available_limits(analysis)[0], 0.05
    if analysis.is_quick:
        rate = round_significant(analysis.overall.get().rate_in(limited_cells(analysis, limit)) / 2, 1) or rate
    return limit.changed(rate=rate)
