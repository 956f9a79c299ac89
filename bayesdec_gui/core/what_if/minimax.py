"""The priors under which the best rule does worst. The best rule for them has the least worst case."""

from dataclasses import dataclass, replace

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.decision.rule import solve
from bayesdec_gui.core.edits.shares import reshared
from bayesdec_gui.core.evaluation.assessment import Accuracy
from bayesdec_gui.core.evaluation.performance.result import Performance
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.checks import Row, ScenarioError
from bayesdec_gui.core.util.deferred import Deferred, Unavailable
from bayesdec_gui.core.util.progress import Progress, with_progress
from bayesdec_gui.core.what_if.variants import VariantEvaluator, by_risk_alone

_FLOOR = 1e-10  # keeps every class in the problem, so that each has a risk of its own
_MOST_RULES = 300
_GAP = 3e-7
_SHARES = np.linspace(0, 1, 81)


@dataclass(frozen=True, eq=False)
class Minimax:
    priors: Row
    """The least favourable ones."""
    risk: float
    rule: Row | int
    """The best single rule that was found: the priors whose Bayes rule it is, or an action to take always."""
    worst: float
    """That rule's worst case."""
    needs_a_lottery: bool
    today: Floats
    """The present rule's risk in each class."""
    rules: Floats
    """The same for every rule that was tried."""
    evaluator: VariantEvaluator


class _Game:
    def __init__(self, analysis: Analysis, progress: Progress) -> None:
        self.evaluator, self._analysis, self._progress = VariantEvaluator(analysis), analysis, progress
        self._losses = Losses.of(by_risk_alone(analysis.scenario))
        self.loss = self._losses.matrix
        self.rules: dict[Row | int, Floats] = dict(enumerate(self.loss.T))
        """Each class's risk under every rule so far."""

    @property
    def table(self) -> Floats:
        return np.array(list(self.rules.values()))

    def least_risk(self, priors: Floats) -> float:
        return float((self.table @ priors).min())

    def stakes(self, priors: Floats, risk: float) -> float:
        """What is lost for want of knowing the class, which a huge loss that no rule incurs leaves alone."""
        return max(risk - float(priors @ self.loss.min(axis=1)), 1e-6 * float(np.ptp(self.loss))) or 1.0

    def performance(self, priors: Floats, accuracy: Accuracy = "fast") -> Performance:
        """Solve the Bayes rule for these priors, and assess it."""
        positive = priors.clip(_FLOOR)
        model = replace(self._analysis.rule.model, priors=tuple((positive / positive.sum()).tolist()))
        return self.evaluator.assess(solve(model, self._losses, data=self._analysis.data), self._progress, accuracy)

    def class_risks(self, priors: Floats) -> Floats:
        """Return each class's risk under the Bayes rule for these priors, and add that rule to `rules`."""
        performance = self.performance(priors)
        return self.rules.setdefault(tuple(performance.priors.tolist()), performance.class_risks)


def _of_two(game: _Game) -> Floats:
    """The Bayes risk is concave in the first prior, and its slope is the difference between the classes' risks."""
    low, high = 0.0, 1.0
    for _ in range(42):
        middle = (low + high) / 2
        risks = game.class_risks(np.array([middle, 1 - middle]))
        low, high = (middle, high) if risks[0] > risks[1] else (low, middle)
    first = round((low + high) / 2, 11)
    if game.evaluator.counted:  # on data, a calibration's rule for some priors need not be the best one for them
        for share in _SHARES:
            game.class_risks(np.array([share, 1 - share]))
        return _worst_for(game.table / (np.abs(game.table).max() or 1))[0]
    return np.array([first, 1 - first])


def _worst_for(rules: Floats) -> tuple[Floats, float]:
    """The priors under which the best of these rules (rules × classes) does worst, and its risk there."""
    from scipy.optimize import linprog  # slow to import

    count, planes = rules.shape[1], np.column_stack([-rules, np.ones(len(rules))])
    bounds = [(0, 1)] * count + [(None, None)]
    found = linprog([0] * count + [-1], planes, np.zeros(len(rules)), [[1] * count + [0]], [1], bounds)
    return found.x[:-1], -found.fun


def _of_many(game: _Game) -> Floats:
    """Kelley's cutting planes: the priors that are worst for the rules so far call for a further rule."""
    priors = best = np.full(len(game.loss), 1 / len(game.loss))
    for step in range(_MOST_RULES):
        game.class_risks(priors)
        best = max(best, priors, key=game.least_risk)
        reached = game.least_risk(best)
        priors, gap = _worst_for((game.table - reached) / game.stakes(best, reached))
        if gap < _GAP:
            return best
        priors = (priors + best) / 2 if step % 2 else priors  # halfway steps damp the zigzag
    raise ScenarioError(f"the search did not settle in {_MOST_RULES} steps")


def minimax(analysis: Analysis) -> Deferred[Minimax | Unavailable]:
    """Or why there is none."""

    def work(progress: Progress) -> Minimax | Unavailable:
        game = _Game(analysis, progress)
        try:
            today = game.class_risks(np.array(analysis.scenario.priors))
            priors = (_of_two(game) if len(today) == 2 else _of_many(game)).clip(0)
            if game.evaluator.sampled:  # computed as the answer's own figures are, so that the two agree
                today = game.performance(np.array(analysis.scenario.priors), "full").class_risks
        except ScenarioError as error:
            return Unavailable(str(error))
        # No minimax risk exceeds the present rule's worst case, though a sampled estimate of it might.
        risk = min(game.least_risk(priors), float(today.max()))
        rule = min(game.rules, key=lambda key: game.rules[key].max())
        worst, tolerance = float(game.rules[rule].max()), 5e-3 if game.evaluator.sampled or len(today) > 2 else 1e-6
        lottery = worst - risk > tolerance * game.stakes(priors, risk)
        return Minimax(tuple(priors.tolist()), risk, rule, worst, lottery, today, game.table, game.evaluator)

    return analysis.rule_cache.deferred("minimax", work)


def risk_by_prior(analysis: Analysis, found: Minimax, k: int) -> Deferred[tuple[Floats, Floats, Floats]]:
    """One class's prior, the Bayes risk and the present rule's. The others keep their least favourable proportions."""

    def work(progress: Progress) -> tuple[Floats, Floats, Floats]:
        game, worst = _Game(analysis, progress), found.priors
        x = np.union1d(_SHARES, [worst[k], analysis.scenario.priors[k]])
        priors = np.array([reshared(worst, {k: share}, "a prior") for share in x.tolist()])
        rules = np.array([game.class_risks(each) for each in with_progress(list(priors), progress)])
        return x, (priors @ np.vstack([rules, found.rules]).T).min(axis=1), priors @ found.today

    return analysis.rule_cache.deferred(("risk by prior", k), work)
