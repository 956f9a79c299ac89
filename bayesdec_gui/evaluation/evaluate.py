"""The one function that finds how well a rule does: exactly, by integration, by sampling or by counting."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from bayesdec_gui.evaluation.cases import Cases, DataCases, ModelCases
from bayesdec_gui.evaluation.outcomes import Outcomes
from bayesdec_gui.evaluation.performance.result import Basis, Estimate, MethodName, Performance
from bayesdec_gui.evaluation.population import Population
from bayesdec_gui.evaluation.row_queues import outcomes_with_places, row_claims, row_queues
from bayesdec_gui.model.likelihoods.features import Columns, Distribution
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.rules.queues import Places
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.scan import unresolvable_probability
from bayesdec_gui.util.arrays import Floats, Ints, keep_freed_memory
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Progress, ignore_progress, part_of, with_progress

if TYPE_CHECKING:
    from bayesdec_gui.evaluation.performance.methods import ModelMethod

Accuracy = Literal["full", "fast"]

_CHUNK = 16_384
_HALF_WIDTH_99 = 2.576 / 2  # of a sampled probability, times √draws, at its widest


def evaluate(
    rule: Rule,
    cases: Cases,
    losses: Losses | None = None,
    accuracy: Accuracy = "full",
    progress: Progress = ignore_progress,
) -> Performance:
    """Find a rule's risk and confusion matrix on some cases, with the classes weighted to the rule's priors.

    Parameters
    ----------
    rule : Rule
        The rule, which is applied unchanged.
    cases : Cases
        The cases of the rule's own model, or rows of data.
    losses : Losses, optional
        The losses to charge, if not those that the rule was solved for. They must have as many actions.
    accuracy : {"full", "fast"}
        Searches that assess many rules use "fast". Where "full" would be slow under the model, that reuses one
        set of draws for every rule, and states a larger error.
    progress : callable
        Is told the share of the work that is done.

    Returns
    -------
    Performance
        The figures, with the cases that they are on, the method that gave them and their numerical error.
    """
    losses = losses or rule.policy.losses
    if isinstance(cases, DataCases):
        counted = _on_data(rule, losses, cases, progress)
        is_unflattered = rule.policy.has_fixed_cuts and counted.basis == "training data"  # no rows chose such cuts
        return replace(counted, basis="other data") if is_unflattered else counted
    assert isinstance(cases, ModelCases)
    rule = rule.in_groups(rule.shown_groups)  # a model knows of no groups
    if rule.axis is not None:
        method: MethodName = "data" if rule.axis.is_counted else "exact"
        estimate = Estimate(rule.axis.confusion, method)
    else:
        keep_freed_memory()
        best = _method_for(rule)
        if accuracy == "fast" and not best.quick:
            return _on_model_population(rule, losses, cases, progress)
        estimate = best.run(losses, progress)
    estimate = _with_rounding_error(estimate, rule, losses)
    return Performance.of_estimate(estimate, np.array(rule.model.priors), losses, cases.basis)


def is_quick_to_evaluate(rule: Rule, cases: Cases, losses: Losses | None = None) -> bool:
    """Return whether `evaluate` at full accuracy is fast enough to run on the window's thread."""
    if isinstance(cases, DataCases):
        return cases.has_few_rows or (cases.sorted_by(rule) is not None and not (losses and losses.per_case))
    return rule.axis is not None or _method_for(rule).quick


def _method_for(rule: Rule) -> "ModelMethod":
    from bayesdec_gui.evaluation.performance.methods import method_for  # a rule on one variable needs none of them

    return method_for(rule)


def _on_data(rule: Rule, losses: Losses, cases: DataCases, progress: Progress) -> Performance:
    if not losses.per_case and (line := cases.sorted_by(rule)) is not None and line.decides_every_row:
        rows = cases.data.dataset
        return replace(_weighed(line.conditional, rule, losses, cases), counts=rows.counts, discount=rows.discount)
    return performance_of_rows(*_decided_rows(rule, cases, progress), rule, losses, cases.basis)


def _decided_rows(rule: Rule, cases: DataCases, progress: Progress) -> tuple[Ints | Places, Population]:
    population = cases.row_population(rule, part_of(progress, 0, 0.8))
    columns = population.extras if cases.basis == "held-out data" else {**cases.data.columns, **population.extras}
    if rule.policy.counts:
        queues = row_queues(rule, rule.policy.counts, population)
        return queues.places(row_claims(rule, population, columns)), population
    return _actions(rule, population, columns, part_of(progress, 0.8, 1)), population


def outcomes_of(rule: Rule, cases: DataCases, progress: Progress = ignore_progress) -> Outcomes:
    """Return the action that a rule gives to each of some rows, with its true class."""
    actions, population = _decided_rows(rule, cases, progress)
    return _outcomes(actions, population, rule.policy.losses)


def _outcomes(actions: Ints | Places, population: Population, losses: Losses) -> Outcomes:
    rows = population.rows
    assert rows is not None
    if losses.per_case and not losses.are_known(rows.extras).all():
        raise ScenarioError("the losses of some rows have no finite value")
    if isinstance(actions, Places):
        return outcomes_with_places(Outcomes.of(rows, actions.actions, rows.extras, losses), actions)
    return Outcomes.of(rows, actions, rows.extras, losses)


def _on_model_population(rule: Rule, losses: Losses, cases: ModelCases, progress: Progress) -> Performance:
    population = cases.population(rule, part_of(progress, 0, 0.8))
    actions = _actions(rule, population, {}, part_of(progress, 0.8, 1))
    performance = _weighed(rule.policy.tally(actions, population.shares), rule, losses, cases)
    if not cases.are_sampled(rule):
        return replace(performance, method="exact")
    error = _HALF_WIDTH_99 / math.sqrt(len(actions))
    risk_error = error * float(np.ptp(losses.matrix))
    return replace(performance, method="quasi-Monte Carlo", error=error, risk_error=risk_error)


def _weighed(conditional: Floats, rule: Rule, losses: Losses, cases: Cases) -> Performance:
    """Return the figures that follow from the share of each class that gets each action."""
    class_risks = (conditional * losses.matrix).sum(axis=1)
    return Performance.of_classes(conditional, class_risks, np.array(rule.model.priors), losses, cases.basis)


def _actions(rule: Rule, population: Population, columns: Columns, progress: Progress) -> Ints:
    """Decide every case of a population. `columns` holds the cases' own values."""
    actions = np.empty(population.shares.shape[1], np.intp)
    for start in with_progress(range(0, len(actions), _CHUNK), progress):
        chunk = slice(start, start + _CHUNK)
        belief = bayes_update(rule.model.log_priors[:, None], population.log_likelihoods[:, chunk])
        actions[chunk] = rule.policy.choose(belief, {name: x[chunk] for name, x in columns.items()})
    actions[population.ruled_out] = IMPOSSIBLE
    return actions


def performance_of_rows(
    actions: Ints | Places, population: Population, rule: Rule, losses: Losses, basis: Basis
) -> Performance:
    """Return the performance of giving these actions to a population of rows, each at its own losses.

    Raises ScenarioError if some row's losses have no value, as when a sweep takes a constant too far.
    """
    outcomes = _outcomes(actions, population, losses)
    return replace(outcomes.performance(np.array(rule.model.priors), basis), by_priors=population.by_priors)


def _with_rounding_error(estimate: Estimate, rule: Rule, losses: Losses) -> Estimate:
    """Add to the error the cases that lie nearer to the edge of a density's support than floats can resolve."""
    densities = [each.per_class for each in rule.model.features if isinstance(each, Distribution)]
    share = sum(unresolvable_probability(each, np.array(rule.model.priors)) for each in densities)
    largest_regret = float(np.ptp(losses.matrix, axis=1).max())
    if estimate.cell_errors is not None:
        estimate = estimate._replace(cell_errors=estimate.cell_errors + share)
    return estimate._replace(error=estimate.error + share, risk_error=estimate.risk_error + share * largest_regret)
