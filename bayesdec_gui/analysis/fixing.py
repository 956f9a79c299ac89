"""Fixes an analysis's rule, by writing what was solved into the scenario's key `rule`."""

from dataclasses import replace

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import auc_on_new_cases, evaluator_on, on_new_cases
from bayesdec_gui.evaluation.cases import DataCases
from bayesdec_gui.evaluation.evaluate import evaluate
from bayesdec_gui.evaluation.intervals import risk_interval
from bayesdec_gui.evaluation.training import are_the_rules_rows, posterior_histograms, summarised
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.rule_digest import current_rule, signed
from bayesdec_gui.model.rule_options import group_columns
from bayesdec_gui.model.saved_rule import SavedConfidence, SavedFigures, SavedRule
from bayesdec_gui.model.scenario import Scenario, table_of_rule, training_of
from bayesdec_gui.rules.rule import Rule, restored_rule
from bayesdec_gui.util.deferred import Deferred, Unavailable
from bayesdec_gui.util.progress import Progress, ignore_progress, part_of, report_progress

_MANY_ROWS = 50_000  # with more, ten fits at every save are a noticeable wait
_CASES_FOR_EACH_NUMBER = 200  # so many cases for each number that is fitted leave the count hardly flattered


def own_data(analysis: Analysis) -> AlignedData | None:
    """Return the analysis's rows, unless they differ from those that its rule was made from."""
    data = analysis.data
    return data if data is not None and are_the_rules_rows(data, training_of(analysis.scenario)) else None


def saved_rule(analysis: Analysis) -> Deferred[SavedRule]:
    """Return the rule as a file holds it. If the limits cannot be met, whatever was saved before is kept."""

    def work(progress: Progress) -> SavedRule:
        saved = _unmeasured(analysis, part_of(progress, 0, 0.3))
        is_solved = saved.digest == signed(analysis.scenario, saved).digest
        return _measured(analysis, saved, part_of(progress, 0.3, 1)) if is_solved and saved.figures is None else saved

    return analysis.cache.deferred("saved rule", work)


def _unmeasured(analysis: Analysis, progress: Progress) -> SavedRule:
    scenario, described = analysis.scenario, described_rule(analysis)
    saved = current_rule(scenario) or _solution(analysis, described, progress) or scenario.rule or described
    return saved.changed(table=described.table, training=described.training)


def described_rule(analysis: Analysis) -> SavedRule:
    """Return an unsolved rule that describes the training rows: from the rows themselves, or as was saved before."""
    scenario, data = analysis.scenario, own_data(analysis)
    table, training = table_of_rule(scenario), training_of(scenario)
    if data is not None:
        fresh = summarised(data, analysis.losses.column_names, group_columns(scenario.limits))
        # A column that the losses no longer use stays known, for the day when an edit is undone by hand.
        earlier = {} if training is None else training.loss_fingerprints
        training = fresh.changed(loss_fingerprints=earlier | fresh.loss_fingerprints)
    # Where no `data` is saved, only this says which of the notes a refit is to replace.
    remarks = table.remarks if table is not None and table.is_in_memory else ""
    return SavedRule(table=table and table.without_place().changed(remarks=remarks), training=training)


def _solution(analysis: Analysis, described: SavedRule, progress: Progress) -> SavedRule | None:
    """Return the described rule with the solution of the scenario's limits, or None if they have none."""
    saved = described
    if (limits := analysis.limits) is not None and analysis.scenario.fixed_cuts is None:
        if (solution := limits.solution.get(progress)).obstacle is not None:
            return None
        has_margins = any(each.allowed != each.limit.rate for each in solution.constraints)
        confidences = tuple(SavedConfidence(each.confidence, each.shortfall) for each in solution.constraints)
        saved = described.changed(
            solved_on="data" if limits.are_counted else "model",
            adjustment=solution.adjustment and solution.adjustment.saved(analysis.rule.model),
            allowed=tuple(float(each.allowed) for each in solution.constraints) if has_margins else (),
            confidences=confidences if any(each.level or each.shortfall for each in confidences) else (),
            groups=solution.groups,
            is_complete=bool(solution.is_complete),
            is_cross_validated=solution.is_cross_validated,
        )
    if analysis.losses.per_case:
        saved = saved.changed(own_actions=tuple(analysis.losses.action_for_class))
    return signed(analysis.scenario, saved)


def _measured(analysis: Analysis, saved: SavedRule, progress: Progress) -> SavedRule:
    """Add the rule's figures on its training rows and on new cases, if those rows are at hand."""
    if (data := own_data(analysis)) is None or not data.covers(analysis.scenario.priors):
        return saved
    rule, cases = restored_rule(analysis.scenario, saved), DataCases(analysis.model_cache, data)
    performance = evaluate(rule, cases, progress=part_of(progress, 0, 0.1))
    figures = performance.saved()
    if performance.loss_distributions is not None and (
        interval := risk_interval(performance, analysis.effort.recounts)
    ):
        figures = figures.changed(risk_interval=(float(interval.low), float(interval.high)))
    saved = saved.changed(figures=figures, posteriors=posterior_histograms(data))
    from bayesdec_gui.evaluation.derivation import derivation

    is_flattered = not _is_past_flattery(data)
    return saved.changed(
        on_new_cases=_on_new_cases(analysis, part_of(progress, 0.1, 0.9)) if is_flattered else None,
        derivation=derivation(evaluator_on(analysis, cases), is_flattered, part_of(progress, 0.9, 1)),
    )


def _on_new_cases(analysis: Analysis, progress: Progress) -> SavedFigures | None:
    if (deferred := on_new_cases(analysis)) is None:
        return None
    try:
        figures = deferred.get(progress).saved()
    except Unavailable:
        return None
    if (auc := auc_on_new_cases(analysis)) is not None:
        value, interval, _ = auc.get(ignore_progress)
        figures = figures.changed(auc=value, auc_interval=interval)
    return figures


def _is_past_flattery(data: AlignedData) -> bool:
    """Return whether even the smallest class is so large that the count on these rows can stand for new cases."""
    width, counts = len(data.model.variables), data.dataset.independent_sizes
    numbers = max(width * (width + 3) // 2, 10)  # those of one Gaussian, or of a smooth calibration
    return len(data.dataset) > _MANY_ROWS and counts[counts > 0].min() >= _CASES_FOR_EACH_NUMBER * numbers


def with_fixed_rule(analysis: Analysis, progress: Progress = report_progress) -> Scenario:
    """Return the analysis's scenario with its solved rule, which from then on needs no rows."""
    return replace(analysis.scenario, rule=saved_rule(analysis).get(progress))


def fixed_rule(analysis: Analysis, progress: Progress = report_progress, with_figures: bool = True) -> Rule:
    """Return the analysis's rule as it would be saved. Raises LimitsNotMet if its limits have no solution.

    Deciding needs no figures, and so can be spared the cross-validation.
    """
    if analysis.limits is not None:
        analysis.limits.check_are_met(part_of(progress, 0, 0.7))
    rest = part_of(progress, 0.7, 1)
    return restored_rule(
        analysis.scenario, saved_rule(analysis).get(rest) if with_figures else _unmeasured(analysis, rest)
    )
