"""The best rule that keeps some rate under a cap.

It is the Bayes rule once the capped outcomes cost more, by just enough. That surcharge is the cap's price.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.decision.policy import actions_of_guesses, capped_cells
from bayesdec_gui.core.decision.score_rule import ScoreRule
from bayesdec_gui.core.edits import losses
from bayesdec_gui.core.model.scenario import RateLimit, Scenario, same_problem
from bayesdec_gui.core.util.arrays import Bools, Floats
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Deferred
from bayesdec_gui.core.util.numerals import tidy
from bayesdec_gui.core.util.progress import Progress, part_of, with_progress
from bayesdec_gui.core.what_if.variants import VariantEvaluator, risk_under

_DEAREST = 1e15  # times the stakes
_HALVINGS = 48


class Priced(NamedTuple):
    scenario: Scenario
    rate: float
    risk: float
    """Under the losses without any price."""


@dataclass(frozen=True, eq=False)
class Capped:
    today: Priced
    """The rule without the cap."""
    best: Priced | None
    """None if no price is enough."""
    over: Priced | None
    """The next cheaper rule, if the rate jumps past the cap."""
    price: float | None
    """None if it is the confidence level that moves."""
    evaluator: VariantEvaluator


class PlainCut(NamedTuple):
    at: float
    rate: float
    risk: float


def caps_on_offer(analysis: Analysis) -> list[RateLimit]:
    """With the positive class's first, and no rate yet."""
    classes, positive = analysis.scenario.classes, analysis.evaluator and analysis.evaluator.positive
    names = dict.fromkeys([classes[positive or 0], *classes])
    errors = [cap for name in names for cap in (RateLimit("misses", name, 0), RateLimit("false_positives", name, 0))]
    return [*errors, *(RateLimit("action", name, 0) for name in analysis.policy.actions)]


class _Dial:
    """Turns from the rule without the cap, at 0, towards one that avoids the capped outcomes."""

    def __init__(self, analysis: Analysis, cap: RateLimit, progress: Progress) -> None:
        self._scenario, self._cap = replace(analysis.scenario, cap=cap.changed(price=None)), cap
        self._policy, self._progress = analysis.policy.real, progress
        self.evaluator, self.cells = VariantEvaluator(analysis), _cells(analysis, cap)
        self._among = float(np.array(self._scenario.priors) @ self.cells.any(axis=1))
        if not self._among:
            raise ScenarioError("no case can count towards that rate, since no action or prior allows one")
        self.level = self._policy.level if self.cells[:, len(self._scenario.actions) :].any() else None
        self.stakes = self.level or float(np.ptp(self._policy.loss)) or 1.0

    def at(self, turn: float) -> Priced:
        if self.level is not None:
            scenario = losses.with_confidence_level(self._scenario, max(tidy(self.level - turn), 0.0))
        else:
            scenario = replace(self._scenario, cap=self._cap.changed(price=float(turn) or None))
        self._progress(0.0)
        confusion = self.evaluator.confusion(scenario, part_of(self._progress, 0, 0))
        rate = min(float(confusion[self.cells].sum()) / self._among, 1.0)
        return Priced(scenario, rate, risk_under(self._policy, confusion))


def _cells(analysis: Analysis, cap: RateLimit) -> Bools:
    return capped_cells(analysis.policy, cap, analysis.scenario.classes, analysis.class_map)


def rate_of(analysis: Analysis, cap: RateLimit, confusion: Floats) -> float:
    cells = _cells(analysis, cap)
    return float(confusion[cells].sum() / max(confusion[cells.any(axis=1)].sum(), 1e-300))


def _solved(dial: _Dial, cap: RateLimit) -> Capped:
    def meets(candidate: Priced) -> bool:
        return candidate.rate <= cap.rate * (1 + 1e-12)

    if meets(today := dial.at(0.0)):
        return Capped(today, today, None, 0.0, dial.evaluator)
    low, high = 0.0, dial.stakes / 4096
    while not meets(dial.at(high)):
        low, high = high, high * 8
        if high > _DEAREST * dial.stakes:
            return Capped(today, None, None, None, dial.evaluator)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (low, middle) if meets(dial.at(middle)) else (middle, high)
    best, over = dial.at(high), dial.at(low)

    def does_as_well(turn: float) -> bool:
        """Clear of the tie at which a rate jumps."""
        near = dial.at(turn * (1 - 1e-10))
        return meets(near) and math.isclose(dial.at(turn).rate, best.rate, rel_tol=1e-8)

    roundings = (
        float(np.ceil(high / step + 1e-9) * step) for step in 10.0 ** (np.floor(np.log10(high)) - np.arange(1, 12))
    )
    turn = next((tidy(each) for each in roundings if does_as_well(tidy(each))), high)
    jumps = over.rate - best.rate > (1e-3 if dial.evaluator.sampled else 1e-6 * over.rate)
    jumps &= not math.isclose(best.rate, cap.rate, rel_tol=1e-9)
    return Capped(
        today, dial.at(turn), over if jumps else None, None if dial.level is not None else turn, dial.evaluator
    )


def solve_rate_limit(analysis: Analysis, cap: RateLimit) -> Deferred[Capped | str]:
    """Or why the cap makes no sense here."""

    def work(progress: Progress) -> Capped | str:
        try:
            return _solved(_Dial(analysis, cap, progress), cap)
        except ScenarioError as error:
            return str(error)

    return analysis.of_problem.deferred(("capped", cap), work)


def adopted(analysis: Analysis, found: Capped) -> Scenario:
    assert found.best is not None
    cap = cap_of(analysis).changed(price=found.price or None)
    return replace(analysis.scenario, reject=found.best.scenario.reject, cap=cap)


def is_in_force(analysis: Analysis, found: Capped) -> bool:
    return found.best is not None and same_problem(found.best.scenario, analysis.scenario)


def best_cut(metrics: Metrics, cap: RateLimit, found: Capped) -> PlainCut | None:
    """With two actions on scores, a cut inside an isotonic step can meet the cap more cheaply than any price."""
    analysis, roc = metrics.analysis, metrics.roc
    if (
        roc is None
        or found.over is None
        or found.best is None
        or not isinstance(analysis.rule, ScoreRule)
        or analysis.policy.loss.shape != (2, 2)
    ):
        return None
    cells, positive = _cells(analysis, cap), metrics.evaluator.positive or 0
    order, priors = [1 - positive, positive], metrics.evaluator.priors
    called = np.array(actions_of_guesses(analysis.policy, analysis.class_map))[order]
    joint = priors[order, None, None] * np.stack([1 - roc.at_cuts, roc.at_cuts], axis=1)
    rates = np.einsum("ka,kac->c", cells[order][:, called], joint) / (priors @ cells.any(axis=1))
    risks = np.einsum("ka,kac->c", analysis.policy.real.loss[order][:, called], joint)
    i = int(np.where(rates <= cap.rate * (1 + 1e-12), risks, np.inf).argmin())
    is_better = rates[i] <= cap.rate * (1 + 1e-12) and risks[i] < found.best.risk - 1e-9 * abs(found.best.risk)
    return PlainCut(roc.trial_at(i), float(rates[i]), float(risks[i])) if is_better else None


def trade_off(analysis: Analysis, cap: RateLimit) -> Deferred[tuple[Floats, Floats] | str]:
    """Rising rates, and the least risk at each."""

    def work(progress: Progress) -> tuple[Floats, Floats] | str:
        try:
            dial = _Dial(analysis, cap, progress)
        except ScenarioError as error:
            return str(error)
        steps = np.linspace(0, 1, 60) if dial.level is not None else np.append(0, np.geomspace(1e-4, 1e4, 70))
        found = sorted({dial.at(dial.stakes * step)[1:] for step in with_progress(steps.tolist(), progress)})
        return np.array(found)[:, 0], np.array(found)[:, 1]

    return analysis.of_problem.deferred(("trade-off", cap.changed(rate=0)), work)


def cap_of(analysis: Analysis) -> RateLimit:
    """Until the user sets one, a cap on misses that bites."""
    if analysis.scenario.cap is not None:
        return analysis.scenario.cap
    cap, rate = caps_on_offer(analysis)[0], 0.05
    if analysis.is_quick and analysis.performance is not None:
        rate = tidy(rate_of(analysis, cap, analysis.performance.confusion) / 2, 1) or rate
    return RateLimit(cap.on, cap.of, rate)
