"""The priors under which the best rule does worst. The best rule for them has the least worst case."""

import math
from dataclasses import dataclass, replace

import numpy as np

from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.arrays import Floats
from bayesdec_gui.core.checks import ScenarioError
from bayesdec_gui.core.edits.shares import reshared
from bayesdec_gui.core.later import Later
from bayesdec_gui.core.policy import Policy
from bayesdec_gui.core.progress import Progress, part_of, watched
from bayesdec_gui.core.scenario import Scenario
from bayesdec_gui.core.what_if.judge import Judge, by_risk_alone

_FLOOR = 1e-10  # keeps every class in the problem, so that each has a risk of its own
_MOST_RULES = 300
_GAP = 1e-7


@dataclass(frozen=True, eq=False)
class Minimax:
    scenario: Scenario
    """With the least favourable priors."""
    risk: float
    worst: float
    """The worst case of the best single rule that was found. If it exceeds `risk`, only a lottery attains that."""
    today: Floats
    """The present rule's risk in each class."""
    judge: Judge
    stakes: float

    @property
    def rule(self) -> Scenario:
        """A class whose least favourable prior is 0 still gets its own action wherever no other can occur."""
        priors = np.array(self.scenario.priors).clip(_FLOOR)
        return replace(self.scenario, priors=tuple((priors / priors.sum()).tolist()))

    @property
    def needs_a_lottery(self) -> bool:
        return self.worst - self.risk > (2e-3 if self.judge.sampled or len(self.today) > 2 else 1e-7) * self.stakes


class _Game:
    def __init__(self, analysis: Analysis, progress: Progress) -> None:
        self.judge, self.scenario = Judge(analysis), by_risk_alone(analysis.scenario)
        self._progress = progress

    def under(self, priors: Floats, scenario: Scenario | None = None) -> Scenario:
        priors = priors.clip(_FLOOR)
        return replace(scenario or self.scenario, priors=tuple((priors / priors.sum()).tolist()))

    def class_risks(self, priors: Floats, scenario: Scenario | None = None) -> Floats:
        """Of the best rule for these priors."""
        self._progress(0.0)
        scenario = self.under(priors, scenario)
        confusion = self.judge.confusion(scenario, part_of(self._progress, 0, 0))
        return (confusion * Policy.of(scenario).loss).sum(axis=1) / scenario.priors


def _of_two(game: _Game) -> tuple[Floats, list[Floats]]:
    """The Bayes risk is concave in the first prior, and its slope is the difference between the classes' risks."""
    low, high, rules = 0.0, 1.0, []
    for _ in range(42):
        middle = (low + high) / 2
        rules.append(risks := game.class_risks(np.array([middle, 1 - middle])))
        low, high = (middle, high) if risks[0] > risks[1] else (low, middle)
    first = round((low + high) / 2, 11)
    return np.array([first, 1 - first]), rules


def _of_many(game: _Game, stakes: float) -> tuple[Floats, list[Floats]]:
    """Kelley's cutting planes: the priors that are worst for the rules so far call for a further rule."""
    from scipy.optimize import linprog  # slow to import

    count, rules = len(game.scenario.classes), []
    priors = best = np.full(count, 1 / count)
    reached = -math.inf
    for _ in range(_MOST_RULES):
        rules.append(game.class_risks(priors))
        if priors @ rules[-1] > reached:
            best, reached = priors, float(priors @ rules[-1])
        planes = np.column_stack([(reached - np.array(rules)) / stakes, np.ones(len(rules))])
        found = linprog(
            [0] * count + [-1],
            planes,
            np.zeros(len(rules)),
            [[1] * count + [0]],
            [1],
            [(0, 1)] * count + [(None, None)],
        )
        if -found.fun < _GAP:
            return best, rules
        priors = found.x[:-1] if len(rules) % 2 else (found.x[:-1] + best) / 2  # halfway steps damp the zigzag
    raise ScenarioError(f"the search did not settle in {_MOST_RULES} steps")


def minimax(analysis: Analysis) -> Later[Minimax | str]:
    """Or why there is none."""

    def work(progress: Progress) -> Minimax | str:
        game, stakes = _Game(analysis, progress), float(np.ptp(analysis.policy.loss)) or 1.0
        try:
            today = game.class_risks(np.array(analysis.scenario.priors), analysis.scenario)
            priors, rules = _of_two(game) if len(today) == 2 else _of_many(game, stakes)
        except ScenarioError as error:
            return str(error)
        risk, worst = float((np.array(rules) @ priors).min()), float(np.max(rules, axis=1).min())
        scenario = replace(game.scenario, priors=tuple(priors.clip(0).tolist()))
        return Minimax(scenario, risk, worst, today, game.judge, stakes)

    return analysis.of_problem.later("minimax", work)


def risk_by_prior(analysis: Analysis, found: Minimax, k: int) -> Later[tuple[Floats, Floats, Floats]]:
    """One class's prior, the Bayes risk and the present rule's. The others keep their least favourable proportions."""

    def work(progress: Progress) -> tuple[Floats, Floats, Floats]:
        game, worst = _Game(analysis, progress), found.scenario.priors
        x = np.union1d(np.linspace(0, 1, 81), [worst[k], analysis.scenario.priors[k]])
        priors = np.array([reshared(worst, {k: share}, "a prior") for share in x.tolist()])
        rules = np.array([game.class_risks(each) for each in watched(list(priors), progress)])
        return x, (priors * rules).sum(axis=1), priors @ found.today

    return analysis.of_problem.later(("risk by prior", k), work)
