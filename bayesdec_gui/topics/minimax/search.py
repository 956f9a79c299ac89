"""Searches for the least favourable priors, by solving the Bayes rule for one set of priors after another."""

from dataclasses import replace

import numpy as np

from bayesdec_gui.analysis.variants import VariantEvaluator
from bayesdec_gui.evaluation.evaluate import Accuracy
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.rule import solve
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import Row, ScenarioError
from bayesdec_gui.util.progress import Progress

PRIOR_GRID = np.linspace(0, 1, 81)
_LEAST_PRIOR = 1e-10  # keeps every class in the problem, so that each has a risk of its own
_MOST_RULES = 300
_GAP_TOLERANCE = 3e-7  # between the bounds on the minimax risk, as a share of `RuleSet.risk_scale`
_BISECTIONS = 42


class RuleSet:
    """Collects the Bayes rules for various priors. It starts with the rules that always take one action."""

    def __init__(self, evaluator: VariantEvaluator, losses: Losses, progress: Progress) -> None:
        self.evaluator, self._losses, self._progress = evaluator, losses, progress
        self.loss = self._losses.average
        self.rules: dict[Row | int, Floats] = dict(enumerate(self.loss.T))
        """Each class's risk under every rule so far. A key is the rule's priors, or its only action."""

    @property
    def risk_table(self) -> Floats:
        """The risks in `rules`, as rules × classes."""
        return np.array(list(self.rules.values()))

    def least_risk(self, priors: Floats) -> float:
        """Return the risk of the best rule so far under these priors."""
        return float((self.risk_table @ priors).min())

    def risk_scale(self, priors: Floats, risk: float) -> float:
        """Return the scale for tolerances: how far `risk` exceeds the risk of knowing the class. It is always positive.

        Unlike the range of the losses, this is hardly inflated by a huge loss that no rule incurs.
        """
        return max(risk - float(priors @ self.loss.min(axis=1)), 1e-10 * float(np.ptp(self.loss))) or 1.0

    def performance(self, priors: Floats, accuracy: Accuracy = "fast") -> Performance:
        """Solve the Bayes rule for these priors, and assess it."""
        positive = priors.clip(_LEAST_PRIOR)
        model = replace(self.evaluator.rule.model, priors=tuple((positive / positive.sum()).tolist()))
        return self.evaluator.assess(solve(model, self._losses), self._progress, accuracy)

    def class_risks(self, priors: Floats) -> Floats:
        """Return each class's risk under the Bayes rule for these priors, and add that rule to `rules`."""
        performance = self.performance(priors)
        return self.rules.setdefault(tuple(performance.priors.tolist()), performance.class_risks)


def least_favourable_priors(rule_set: RuleSet) -> Floats:
    """Find the priors under which the Bayes risk is greatest. Every rule that is tried is added to `rule_set`."""
    search = _least_favourable_of_two if len(rule_set.loss) == 2 else _least_favourable_of_many
    return search(rule_set).clip(0)


def _least_favourable_of_two(rule_set: RuleSet) -> Floats:
    """Find the least favourable priors of two classes by bisection.

    The Bayes risk is concave in the first prior, and its slope is the difference between the classes' risks.
    """
    low, high = 0.0, 1.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        risks = rule_set.class_risks(np.array([middle, 1 - middle]))
        low, high = (middle, high) if risks[0] > risks[1] else (low, middle)
    first = round((low + high) / 2, 11)
    # On data, a calibration's rule for some priors need not be the best one for them.
    if rule_set.evaluator.basis != "model":
        for share in PRIOR_GRID:
            rule_set.class_risks(np.array([share, 1 - share]))
        return _worst_priors_for(rule_set.risk_table / (np.abs(rule_set.risk_table).max() or 1))[0]
    return np.array([first, 1 - first])


def _worst_priors_for(class_risks: Floats) -> tuple[Floats, float]:
    """Return the priors under which the best of some rules (rules × classes) does worst, and its risk there."""
    from scipy.optimize import linprog  # slow to import

    # The unknowns are the priors and then a risk, which is maximised but may not exceed that of any rule.
    n_rules, n_classes = class_risks.shape
    result = linprog(
        c=[0] * n_classes + [-1],
        A_ub=np.column_stack([-class_risks, np.ones(n_rules)]),
        b_ub=np.zeros(n_rules),
        A_eq=[[1] * n_classes + [0]],
        b_eq=[1],
        bounds=[(0, 1)] * n_classes + [(None, None)],
    )
    return result.x[:-1], -result.fun


def _least_favourable_of_many(rule_set: RuleSet) -> Floats:
    """Find the least favourable priors by Kelley's cutting-plane method, or raise ScenarioError if it does not settle.

    Each step finds the priors that are worst for the rules so far, and adds the Bayes rule for those priors.
    """
    priors = best = np.full(len(rule_set.loss), 1 / len(rule_set.loss))
    for step in range(_MOST_RULES):
        rule_set.class_risks(priors)
        best = max(best, priors, key=rule_set.least_risk)
        best_risk = rule_set.least_risk(best)
        priors, gap = _worst_priors_for((rule_set.risk_table - best_risk) / rule_set.risk_scale(best, best_risk))
        if gap < _GAP_TOLERANCE:
            return best
        if step % 2:  # halfway steps damp the zigzag
            priors = (priors + best) / 2
    raise ScenarioError(f"the search did not settle in {_MOST_RULES} steps")
