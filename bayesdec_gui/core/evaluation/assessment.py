"""The one function that finds how well a rule does: exactly, by integration, by sampling or by counting."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from bayesdec_gui.core.decision.adjustment import ScoreCuts
from bayesdec_gui.core.decision.bayes import bayes_update
from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.decision.policy import IMPOSSIBLE
from bayesdec_gui.core.decision.rule import DecisionRule
from bayesdec_gui.core.decision.scan import unresolvable_probability
from bayesdec_gui.core.evaluation.cases import Cases, DataCases, ModelCases
from bayesdec_gui.core.evaluation.performance.methods import method_for
from bayesdec_gui.core.evaluation.performance.result import Estimate, LossDistribution, MethodName, Performance
from bayesdec_gui.core.evaluation.population import Population
from bayesdec_gui.core.model.likelihoods.features import Distribution
from bayesdec_gui.core.util.arrays import Ints
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Progress, ignore_progress, part_of, with_progress

Accuracy = Literal["full", "fast"]

_CHUNK = 16_384
_HALF_WIDTH_99 = 2.576 / 2  # of a sampled probability, times √draws, at its widest


def assess(
    rule: DecisionRule,
    losses: Losses,
    cases: Cases,
    accuracy: Accuracy = "full",
    progress: Progress = ignore_progress,
) -> Performance:
    """Find a rule's risk and confusion matrix on some cases, with the classes weighted to the rule's priors.

    Parameters
    ----------
    rule : DecisionRule
        The rule, which is applied unchanged.
    losses : Losses
        The losses to charge. They need not be those that the rule was solved for, but must have the same actions.
    cases : Cases
        The cases of the rule's own model, or rows of data.
    accuracy : {"full", "fast"}
        Searches that assess many rules use "fast". Where "full" would be slow under the model, that reuses one
        set of draws for every rule, and states a larger error.
    progress : callable
        Is told the share of the work that is done.

    Returns
    -------
    Performance
        The figures, with the method that gave them and their numerical error.
    """
    if isinstance(cases, DataCases):
        return _on_data(rule, losses, cases, progress)
    assert isinstance(cases, ModelCases)
    if rule.axis is not None:
        method: MethodName = "data" if rule.axis.is_counted else "exact"
        estimate = Estimate(rule.axis.confusion, method)
    else:
        best = method_for(rule)
        if accuracy == "fast" and not best.quick:
            return _on_model_population(rule, losses, cases, progress)
        estimate = best.run(losses, progress)
    return Performance.of_estimate(_with_rounding_error(estimate, rule, losses), np.array(rule.model.priors), losses)


def is_quick_to_assess(rule: DecisionRule, cases: Cases) -> bool:
    """Return whether `assess` at full accuracy is fast enough to run on the window's thread."""
    if isinstance(cases, DataCases):
        return cases.sorted_by(rule) is not None or cases.are_few(rule)
    return rule.axis is not None or method_for(rule).quick


def _on_data(rule: DecisionRule, losses: Losses, cases: DataCases, progress: Progress) -> Performance:
    if (line := cases.sorted_by(rule)) is not None and not losses.per_case:
        class_risks = (line.conditional * losses.matrix).sum(axis=1)
        performance = Performance.of_classes(line.conditional, class_risks, np.array(rule.model.priors), losses)
    else:
        performance = _case_by_case(rule, losses, cases, progress)
    return replace(performance, counts=cases.data.dataset.counts)


def _on_model_population(rule: DecisionRule, losses: Losses, cases: ModelCases, progress: Progress) -> Performance:
    performance = _case_by_case(rule, losses, cases, progress)
    if not cases.are_sampled(rule):
        return replace(performance, method="exact")
    error = _HALF_WIDTH_99 / math.sqrt(cases.population(rule, progress).shares.shape[1])
    risk_error = error * float(np.ptp(losses.matrix))
    return replace(performance, method="quasi-Monte Carlo", error=error, risk_error=risk_error)


def _case_by_case(rule: DecisionRule, losses: Losses, cases: Cases, progress: Progress) -> Performance:
    """Decide every case of the population, and add up the actions and the losses within each class."""
    population = cases.population(rule, part_of(progress, 0, 0.8))
    actions, columns = np.empty(population.shares.shape[1], np.intp), population.extras
    if type(cases) is DataCases and (rule.policy.tie_breaks or isinstance(rule.policy.adjustment, ScoreCuts)):
        columns = {**cases.data.columns, **columns}
    for start in with_progress(range(0, len(actions), _CHUNK), part_of(progress, 0.8, 1)):
        chunk = slice(start, start + _CHUNK)
        belief = bayes_update(rule.model.log_priors[:, None], population.log_likelihoods[:, chunk])
        actions[chunk] = rule.policy.choose(belief, {name: x[chunk] for name, x in columns.items()})
    return performance_of_actions(actions, population, rule, losses)


def performance_of_actions(actions: Ints, population: Population, rule: DecisionRule, losses: Losses) -> Performance:
    """Return the performance of giving these actions to a population's cases, each at its own losses.

    Raises ScenarioError if some case's losses have no value, as when a sweep takes a constant too far.
    """
    if losses.per_case and not losses.are_known(population.extras).all():
        raise ScenarioError("the losses of some rows have no finite value")
    conditional, distributions = rule.policy.tally(actions, population.shares), None
    class_risks = (conditional * losses.matrix).sum(axis=1)
    if losses.vary_with(population.extras):
        incurred = np.where(actions == IMPOSSIBLE, 0.0, losses.of_cases(actions, population.extras))
        class_risks = np.einsum("kn,kn->k", population.shares, incurred)
        distributions = tuple(map(LossDistribution.of, incurred, population.shares))
    performance = Performance.of_classes(conditional, class_risks, np.array(rule.model.priors), losses)
    return replace(performance, impossible=population.impossible, loss_distributions=distributions)


def _with_rounding_error(estimate: Estimate, rule: DecisionRule, losses: Losses) -> Estimate:
    """Add to the error the cases that lie nearer to the edge of a density's support than floats can resolve."""
    densities = [each.per_class for each in rule.model.features if isinstance(each, Distribution)]
    share = sum(unresolvable_probability(each, np.array(rule.model.priors)) for each in densities)
    largest_regret = float(np.ptp(losses.matrix, axis=1).max())
    if estimate.cell_errors is not None:
        estimate = estimate._replace(cell_errors=estimate.cell_errors + share)
    return estimate._replace(error=estimate.error + share, risk_error=estimate.risk_error + share * largest_regret)
