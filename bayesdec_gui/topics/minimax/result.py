"""The minimax rule, whose risk in its worst class is least. It is the Bayes rule for the least favourable priors."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import UNSET, UnsetType

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import has_quick_headline
from bayesdec_gui.analysis.scope import refuse_if, why_no_other_rule
from bayesdec_gui.analysis.variants import VariantEvaluator, by_risk_alone
from bayesdec_gui.editing.edits.shares import with_shares
from bayesdec_gui.evaluation.outcomes import averaged_over
from bayesdec_gui.evaluation.performance.result import Basis
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.topics.decide.result import threshold_entries
from bayesdec_gui.topics.minimax.search import PRIOR_GRID, RuleSet, least_favourable_priors
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import Row
from bayesdec_gui.util.deferred import Deferred, unavailable_if_refused
from bayesdec_gui.util.encoding import Json
from bayesdec_gui.util.progress import Progress, with_progress
from bayesdec_gui.util.records import Record, as_json


class Minimax(Record, frozen=True, kw_only=True):
    """Holds the least favourable priors and the minimax risk, beside the present rule's risks."""

    priors: dict[str, float]
    """The least favourable priors, under which the Bayes risk is greatest."""
    risk: float
    """The minimax risk, which is the Bayes risk under those priors."""
    risk_error: float
    """How far the risk may be off through sampling."""
    needs_lottery: bool
    """Whether only a random choice between rules reaches the minimax risk."""
    single_rule_risk: float
    """The risk of the best single rule that was found, in its worst class."""
    present_class_risks: dict[str, float]
    thresholds: list[Json] | UnsetType
    """Those of the best single rule, if it lies along one number."""
    basis: Basis
    sampled: bool


@dataclass(frozen=True, eq=False)
class MinimaxSolution:
    """Holds the published figures, with the rules that they come from."""

    figures: Minimax
    priors_or_action: Row | int
    """The best single rule that was found: the priors whose Bayes rule it is, or an action to take always."""
    tried_class_risks: Floats
    """The risks of every rule that was tried, as rules × classes."""


class RiskByPrior(NamedTuple):
    """Holds the Bayes risk and the present rule's risk at each value of one class's prior."""

    priors: Floats
    bayes_risks: Floats
    present_risks: Floats


def minimax(analysis: Analysis) -> Deferred[MinimaxSolution]:
    """Find the least favourable priors and the minimax rule. Raises Unavailable under limits."""
    refuse_if(why_no_other_rule(analysis), "there is no minimax rule")
    return analysis.rule_cache.deferred("minimax", partial(_solve, analysis))


def minimax_results(analysis: Analysis) -> Json:
    """Return the section's JSON."""
    return {"minimax": as_json(analysis.need(minimax(analysis)).figures)}


def under_priors(analysis: Analysis, priors: Row) -> Analysis:
    """Return the analysis of the rule that seeks only the least risk under other priors."""
    return analysis.variant(replace(by_risk_alone(analysis.scenario), priors=priors))


def risk_by_prior(analysis: Analysis, solution: MinimaxSolution, k: int) -> Deferred[RiskByPrior]:
    """Vary the prior of class `k`, while the others keep the proportions of the least favourable priors."""

    def work(progress: Progress) -> RiskByPrior:
        rule_set, worst = _rule_set(analysis, progress), tuple(solution.figures.priors.values())
        x = np.union1d(PRIOR_GRID, [worst[k], analysis.scenario.priors[k]])
        priors = np.array([with_shares(worst, {k: share}, "a prior") for share in x.tolist()])
        class_risks = np.array([rule_set.class_risks(each) for each in with_progress(list(priors), progress)])
        bayes_risks = (priors @ np.vstack([class_risks, solution.tried_class_risks]).T).min(axis=1)
        return RiskByPrior(x, bayes_risks, priors @ list(solution.figures.present_class_risks.values()))

    return analysis.rule_cache.deferred(("risk by prior", k), work)


def _rule_set(analysis: Analysis, progress: Progress) -> RuleSet:
    losses = Losses.of(by_risk_alone(analysis.scenario))
    if analysis.data is not None:
        losses = averaged_over(losses, analysis.data.dataset)
    return RuleSet(VariantEvaluator.of(analysis), losses, progress)


def _lottery_tolerance(analysis: Analysis, sampled: bool) -> float:
    """Return the share by which the best single rule must fall short, to show that some cases really tie.

    Less than that may come from the draws being finite, or from the search's stopping.
    """
    if sampled:
        return 0.03
    if len(analysis.scenario.classes) > 2:
        return 5e-3
    return 1e-6 if analysis.axis is not None or has_quick_headline(analysis) else 1e-3


def _solve(analysis: Analysis, progress: Progress) -> MinimaxSolution:
    rule_set, stated_priors = _rule_set(analysis, progress), np.array(analysis.scenario.priors)
    classes, sampled = analysis.scenario.classes, rule_set.evaluator.sampled
    with unavailable_if_refused("there is no minimax rule: "):
        present_risks = rule_set.class_risks(stated_priors)
        priors = least_favourable_priors(rule_set)
        if sampled:  # computed as the answer's own figures are, so that the two agree
            present_risks = rule_set.performance(stated_priors, "full").class_risks
    # No minimax risk exceeds the present rule's worst case, though a sampled estimate of it might.
    risk, risk_error = min(rule_set.least_risk(priors), float(present_risks.max())), 0.0
    rule = min(rule_set.rules, key=lambda key: rule_set.rules[key].max())
    rule_risk = float(rule_set.rules[rule].max())
    needs_lottery = rule_risk - risk > _lottery_tolerance(analysis, sampled) * rule_set.risk_scale(priors, risk)
    if sampled:  # the search used fewer draws than the figure deserves
        accurate = rule_set.performance(priors, "full")
        risk, risk_error = min(accurate.risk, float(present_risks.max())), accurate.risk_error
        rule_risk = rule_risk if needs_lottery else risk
    line = None if isinstance(rule, int) else under_priors(analysis, rule).line
    figures = Minimax(
        priors=dict(zip(classes, priors.tolist(), strict=True)),
        risk=risk,
        risk_error=risk_error,
        needs_lottery=needs_lottery,
        single_rule_risk=rule_risk,
        present_class_risks=dict(zip(classes, present_risks.tolist(), strict=True)),
        thresholds=UNSET if line is None else threshold_entries(line),
        basis=rule_set.evaluator.basis,
        sampled=sampled,
    )
    return MinimaxSolution(figures, rule, rule_set.risk_table)
