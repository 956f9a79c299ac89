"""The minimax rule, whose risk in its worst class is least. It is the Bayes rule for the least favourable priors."""

from dataclasses import dataclass, replace

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import has_quick_headline
from bayesdec_gui.analysis.variants import VariantEvaluator, by_risk_alone
from bayesdec_gui.editing.edits.shares import with_shares
from bayesdec_gui.evaluation.evaluate import Accuracy
from bayesdec_gui.evaluation.outcomes import averaged_over
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.rule import solve
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import Row, ScenarioError
from bayesdec_gui.util.deferred import Deferred, Unavailable
from bayesdec_gui.util.progress import Progress, with_progress

_LEAST_PRIOR = 1e-10  # keeps every class in the problem, so that each has a risk of its own
_MOST_RULES = 300
_GAP_TOLERANCE = 3e-7  # between the bounds on the minimax risk, as a share of `_RuleSet.risk_scale`
_BISECTIONS = 42
_PRIOR_GRID = np.linspace(0, 1, 81)


@dataclass(frozen=True, eq=False)
class Minimax:
    """Holds the least favourable priors and the minimax rule, beside the present rule's risks."""

    priors: Row
    """The least favourable priors, under which the Bayes risk is greatest."""
    risk: float
    """The minimax risk, which is the Bayes risk under those priors."""
    rule: Row | int
    """The best single rule that was found: the priors whose Bayes rule it is, or an action to take always."""
    single_rule_risk: float
    """That rule's risk in its worst class."""
    needs_a_lottery: bool
    """Whether only a random choice between rules reaches the minimax risk."""
    present_class_risks: Floats
    """The present rule's risk in each class."""
    tried_class_risks: Floats
    """The risks of every rule that was tried, as rules × classes."""
    evaluator: VariantEvaluator
    risk_error: float
    """How far the risk may be off through sampling."""


class _RuleSet:
    """Collects the Bayes rules for various priors. It starts with the rules that always take one action."""

    def __init__(self, analysis: Analysis, progress: Progress) -> None:
        self.evaluator, self._analysis, self._progress = VariantEvaluator(analysis), analysis, progress
        self._losses = Losses.of(by_risk_alone(analysis.scenario))
        if analysis.data is not None:
            self._losses = averaged_over(self._losses, analysis.data.dataset)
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
        model = replace(self._analysis.rule.model, priors=tuple((positive / positive.sum()).tolist()))
        return self.evaluator.assess(solve(model, self._losses), self._progress, accuracy)

    def class_risks(self, priors: Floats) -> Floats:
        """Return each class's risk under the Bayes rule for these priors, and add that rule to `rules`."""
        performance = self.performance(priors)
        return self.rules.setdefault(tuple(performance.priors.tolist()), performance.class_risks)


def _least_favourable_of_two(rule_set: _RuleSet) -> Floats:
    """Find the least favourable priors of two classes by bisection.

    The Bayes risk is concave in the first prior, and its slope is the difference between the classes' risks.
    """
    low, high = 0.0, 1.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        risks = rule_set.class_risks(np.array([middle, 1 - middle]))
        low, high = (middle, high) if risks[0] > risks[1] else (low, middle)
    first = round((low + high) / 2, 11)
    if rule_set.evaluator.counted:  # on data, a calibration's rule for some priors need not be the best one for them
        for share in _PRIOR_GRID:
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


def _least_favourable_of_many(rule_set: _RuleSet) -> Floats:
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


def _lottery_tolerance(analysis: Analysis, evaluator: VariantEvaluator) -> float:
    """Return the share by which the best single rule must fall short, to show that some cases really tie.

    Less than that may come from the draws being finite, or from the search's stopping.
    """
    if evaluator.sampled:
        return 0.03
    if len(analysis.scenario.classes) > 2:
        return 5e-3
    return 1e-6 if analysis.axis is not None or has_quick_headline(analysis) else 1e-3


def minimax(analysis: Analysis) -> Deferred[Minimax | Unavailable]:
    """Find the least favourable priors and the minimax rule, or the reason why they cannot be found."""

    def work(progress: Progress) -> Minimax | Unavailable:
        rule_set, stated_priors = _RuleSet(analysis, progress), np.array(analysis.scenario.priors)
        evaluator = rule_set.evaluator
        search = _least_favourable_of_two if len(stated_priors) == 2 else _least_favourable_of_many
        try:
            present_risks = rule_set.class_risks(stated_priors)
            priors = search(rule_set).clip(0)
            if evaluator.sampled:  # computed as the answer's own figures are, so that the two agree
                present_risks = rule_set.performance(stated_priors, "full").class_risks
        except ScenarioError as error:
            return Unavailable(str(error))
        # No minimax risk exceeds the present rule's worst case, though a sampled estimate of it might.
        risk = min(rule_set.least_risk(priors), float(present_risks.max()))
        rule = min(rule_set.rules, key=lambda key: rule_set.rules[key].max())
        rule_risk = float(rule_set.rules[rule].max())
        needs_a_lottery = rule_risk - risk > _lottery_tolerance(analysis, evaluator) * rule_set.risk_scale(priors, risk)
        risk_error = 0.0
        if evaluator.sampled:  # the search used fewer draws than the figure deserves
            accurate = rule_set.performance(priors, "full")
            risk, risk_error = min(accurate.risk, float(present_risks.max())), accurate.risk_error
            rule_risk = rule_risk if needs_a_lottery else risk
        return Minimax(
            tuple(priors.tolist()),
            risk,
            rule,
            rule_risk,
            needs_a_lottery,
            present_risks,
            rule_set.risk_table,
            evaluator,
            risk_error,
        )

    return analysis.rule_cache.deferred("minimax", work)


def risk_by_prior(analysis: Analysis, solution: Minimax, k: int) -> Deferred[tuple[Floats, Floats, Floats]]:
    """Vary the prior of class `k`, and return its values with the Bayes risk and the present rule's risk at each.

    The other classes keep the proportions that they have in the least favourable priors.
    """

    def work(progress: Progress) -> tuple[Floats, Floats, Floats]:
        rule_set = _RuleSet(analysis, progress)
        x = np.union1d(_PRIOR_GRID, [solution.priors[k], analysis.scenario.priors[k]])
        priors = np.array([with_shares(solution.priors, {k: share}, "a prior") for share in x.tolist()])
        class_risks = np.array([rule_set.class_risks(each) for each in with_progress(list(priors), progress)])
        bayes_risks = (priors @ np.vstack([class_risks, solution.tried_class_risks]).T).min(axis=1)
        return x, bayes_risks, priors @ solution.present_class_risks

    return analysis.rule_cache.deferred(("risk by prior", k), work)
