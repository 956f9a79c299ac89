"""How far each input can move, with the others held, before the action at the observation changes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.case import Case
from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.decision.rule import rule_for
from bayesdec_gui.core.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.tables.decision import RejectSheet
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.checks import LARGEST, ScenarioError
from bayesdec_gui.core.util.deferred import Deferred
from bayesdec_gui.core.util.effort import Effort
from bayesdec_gui.core.util.numerals import plainest, tidy
from bayesdec_gui.core.util.progress import Progress, with_progress
from bayesdec_gui.core.what_if.inputs import ScenarioInput, scenario_inputs

_RUNGS = np.array([0.05, 0.15, 0.3, 0.5, 0.75, 1, 1.5, 2, 2.5, 3, 4, 5, 7, 10, 15, 22, 36, 70, 200])
_HALVINGS = 64
_MOST_CORRELATED = 6
_MOST_SEARCHES = 300
_NO_SCENARIO = -2


class Flip(NamedTuple):
    at: float
    action: int
    reached: bool = False
    """Whether the action changes at this value and not just past it, as at a whole number or the end of a domain."""


@dataclass(frozen=True, eq=False)
class Sensitivity:
    scenario_input: ScenarioInput
    below: Flip | None
    above: Flip | None

    @property
    def flips(self) -> list[Flip]:
        """The nearer first."""
        return sorted(filter(None, (self.below, self.above)), key=lambda flip: abs(flip.at - self.scenario_input.value))

    def change_to(self, flip: Flip) -> float:
        return (flip.at - self.scenario_input.value) / self.scenario_input.size

    @property
    def distance(self) -> float:
        return min((abs(self.change_to(flip)) for flip in self.flips), default=math.inf)


def left_out(scenario: Scenario) -> Literal["", "correlations", "likelihoods"]:
    """What would take minutes to search."""
    widest = max((len(each.variables) for each in scenario.features if isinstance(each, Gaussian)), default=0)
    if 2 * len(scenario.classes) * len(scenario.observation) * (1 + widest**2 / 600) > _MOST_SEARCHES:
        return "likelihoods"
    return "correlations" if widest > _MOST_CORRELATED else ""


def _is_searched(scenario_input: ScenarioInput, skipped: str) -> bool:
    if scenario_input.place.table == "likelihood" and skipped:
        return (
            skipped == "correlations"
            and not scenario_input.name.startswith("correlation")
            and not scenario_input.is_a_mirror
        )
    return not scenario_input.is_a_mirror


def sensitivities(analysis: Analysis) -> Deferred[list[Sensitivity]]:
    """For every input, with the least firm first. The observation must be possible."""

    def work(progress: Progress) -> list[Sensitivity]:
        skipped = left_out(analysis.scenario)
        turned = [
            scenario_input
            for scenario_input in scenario_inputs(analysis).values()
            if _is_searched(scenario_input, skipped)
        ]
        found = [_sensitivity(analysis, scenario_input) for scenario_input in with_progress(turned, progress)]
        return sorted(found, key=lambda each: each.distance)

    return analysis.rule_cache.deferred(("firmness", analysis.scenario.observation), work)


def sensitivity_to(analysis: Analysis, scenario_input: ScenarioInput) -> Deferred[Sensitivity]:
    key = "firmness", scenario_input.place, analysis.scenario.observation
    return analysis.rule_cache.deferred(key, lambda _: _sensitivity(analysis, scenario_input))


def _sensitivity(analysis: Analysis, scenario_input: ScenarioInput) -> Sensitivity:
    case, (table, position, (row, column)) = analysis.case, scenario_input.place
    if table == "loss":
        return _of_loss(case, scenario_input, [row], column, terms(analysis.scenario).sign)
    if isinstance(scenario_input.sheet, RejectSheet) and case.policy.confidence_level is None:
        return _of_loss(
            case,
            scenario_input,
            [row] if scenario_input.sheet.per_class else slice(None),
            len(analysis.scenario.actions),
            1.0,
        )
    feature = analysis.scenario.features[position].variables if table == "likelihood" else ()
    seen = [case.observed[each.name] for each in feature if each.name in case.observed]
    if (table == "likelihood" and not seen) or (table == "reject" and row):
        return Sensitivity(scenario_input, None, None)
    search = _Search(scenario_input, case, [x for x in seen if isinstance(x, float)], analysis.effort)
    return Sensitivity(scenario_input, search.towards(-1), search.towards(1))


def _of_loss(
    case: Case, scenario_input: ScenarioInput, rows: list[int] | slice, action: int, sign: float
) -> Sensitivity:
    """An action's risk is linear in each of its losses."""
    loss, posteriors = case.policy.priced_losses, case.posteriors
    weight, chosen = float(posteriors[rows].sum()), action == case.action
    if case.action >= loss.shape[1] or loss.shape[1] == 1 or not weight:
        return Sensitivity(scenario_input, None, None)
    others = np.delete(np.arange(loss.shape[1]), action)
    rival = int(others[Policy(Losses.of_matrix(loss[:, others])).choose(case.belief)[0]]) if chosen else case.action
    rest = loss[:, action].copy()
    rest[rows] = (loss - case.policy.losses.competing)[rows, action]  # a cap's price stays
    at = sign * float(posteriors @ (loss[:, rival] - rest)) / weight
    at = scenario_input.value if abs(at - scenario_input.value) < 1e-11 * scenario_input.size else at
    flip = Flip(tidy(at, 14), rival if chosen else action) if abs(at) < LARGEST else None
    return Sensitivity(scenario_input, None, flip) if chosen == (sign > 0) else Sensitivity(scenario_input, flip, None)


class _Search:
    """Climbs a ladder of values away from the present one, and halves the first step over which the action changes.

    A step could hide a region only where a class's posterior turns back, so each such turn gets a rung of its own.
    """

    def __init__(self, scenario_input: ScenarioInput, case: Case, landmarks: list[float], effort: Effort) -> None:
        self._steps, self._tolerance = _RUNGS[:: effort.search_stride], effort.search_tolerance
        self._input, self._landmarks = scenario_input, landmarks
        self._cases: dict[float, Case | None] = {scenario_input.value: case}

    def _case(self, value: float) -> Case | None:
        if value not in self._cases:
            try:
                scenario = self._input.turned(value)
                self._cases[value] = rule_for(scenario).case(scenario.observation)
            except ScenarioError:
                self._cases[value] = None
        return self._cases[value]

    def _state(self, value: float) -> tuple[int, int]:
        """The action; and under a confidence rule the likeliest class, since a band may lie where that changes."""
        if (case := self._case(value)) is None or case.impossible:
            return _NO_SCENARIO, 0
        return case.action, 0 if case.policy.confidence_level is None else int(case.posteriors.argmax())

    def _ladder(self, side: int) -> list[float]:
        value, span = self._input.value, self._input.span
        if span.probability:
            start = special.logit(min(max(value, 1e-15), 1 - 1e-15))
            rungs = [*special.expit(start + side * self._steps), max(side, 0)]
        elif span.logarithmic:
            rungs = [*(value * np.exp(side * self._steps / 2))]
        else:
            rungs = [*(value + side * self._input.size * np.append(self._steps, (1e3, 1e4, 1e6))), *self._landmarks]
        beyond = set(map(self._input.allowed, rungs))
        return [value, *sorted((x for x in beyond if side * (x - value) > 0), reverse=side < 0)]

    def _turns(self, values: Sequence[float]) -> list[float]:
        """Where some class's log odds peak or dip, if they do so at the middle one of three values."""
        from scipy.optimize import minimize_scalar  # slow to import

        def log_odds(value: float) -> Floats:
            case = self._case(value)
            logs = np.zeros(len(self._input.sheet.scenario.classes)) if case is None else case.log_posteriors
            logs = logs.clip(-1e100)
            return logs - np.append(logs[1:], logs[0])

        (before, middle, after), (low, high) = map(log_odds, values), sorted(values[::2])
        turning = np.minimum(np.abs(middle - before), np.abs(middle - after)) > 1e-9
        for k in np.flatnonzero(turning & ((middle > before) == (middle > after)))[:1]:
            weights = np.sign(before[k] - middle[k]) * (np.arange(len(middle)) == k)
            best = minimize_scalar(lambda t, w: w @ log_odds(low + t * (high - low)), args=(weights,), bounds=(0, 1))
            return [self._input.allowed(low + best.x * (high - low))]
        return []

    def towards(self, side: int) -> Flip | None:
        ladder = self._ladder(side)
        action, climbed = self._state(ladder[0])[0], ladder[:1]
        for rung in ladder[1:]:
            climbed.append(rung)
            if self._state(rung)[0] != action:
                break
        if self._input.place.table == "likelihood":
            usable = [value for value in climbed if self._case(value) is not None]
            climbed += [turn for i in range(len(usable) - 2) for turn in self._turns(usable[i : i + 3])]
        for near, far in pairwise(sorted(set(climbed), reverse=side < 0)):
            while self._state(near) != self._state(far):
                last, near = self._narrowed(near, far)
                if (new := self._state(near)[0]) == _NO_SCENARIO:
                    return None
                if new != action:
                    if abs(near - ladder[0]) < 1e-9 * self._input.size:  # the actions tie as it is
                        return Flip(ladder[0], new)
                    if self._input.span.whole or (self._input.span.probability and near in (0, 1)):
                        return Flip(near, new, reached=True)
                    return Flip(
                        plainest(
                            near, partial(math.isclose, last, rel_tol=self._tolerance, abs_tol=2 * abs(near - last))
                        ),
                        new,
                    )
        return None

    def _narrowed(self, near: float, far: float) -> tuple[float, float]:
        state = self._state(near)
        for _ in range(_HALVINGS):
            middle = self._input.allowed((near + far) / 2)
            if middle in (near, far) or abs(far - near) < self._tolerance * abs(middle):
                break
            near, far = (middle, far) if self._state(middle) == state else (near, middle)
        return near, far
