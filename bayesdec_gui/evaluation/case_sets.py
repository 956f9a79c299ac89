"""Chooses the cases that a scenario's overall figures and curves are on."""

from dataclasses import replace
from typing import NamedTuple, Self

from bayesdec_gui.evaluation.cases import CalibrationCounts, Cases, DataCases, ModelCases
from bayesdec_gui.evaluation.evaluate import evaluate
from bayesdec_gui.evaluation.on_new_cases import OnNewCases
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.evaluation.resampling import was_fitted
from bayesdec_gui.evaluation.training import are_the_rules_rows
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.saved_rule import SavedRule
from bayesdec_gui.model.scenario import Scenario, training_of
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.deferred import Cache
from bayesdec_gui.util.progress import Progress


class CaseSets(NamedTuple):
    """Holds each set of cases that a scenario's rule can be evaluated on, or None where there is no such set."""

    model: ModelCases | None
    """The cases that the model generates, if it says how often each occurs. It knows of no groups."""
    rows: DataCases | None
    """The scenario's rows, if they have a case of every class whose prior is above 0."""
    headline: Cases | None
    """The cases behind the answer's overall figures, and behind those of What if."""
    examined: Cases | None
    """The cases behind Evaluate's curves and the user's own threshold: the rows, unless the user chose the model."""
    saved: Performance | None
    """The figures on the training rows that were saved with the rule, which lead if there is no `headline`."""
    saved_rule: SavedRule | None
    """The scenario's saved rule, if that still holds."""

    @classmethod
    def of(
        cls,
        scenario: Scenario,
        rule: Rule,
        data: AlignedData | None,
        saved_rule: SavedRule | None,
        cache: Cache,
        on_model: bool,
    ) -> Self:
        """Find the sets of cases. A rule that differs from group to group can be evaluated only on rows."""
        has_model = rule.model.is_generative and not rule.policy.named_groups
        model, rows, saved = ModelCases(cache) if has_model else None, None, None
        if data is not None and data.covers(scenario.priors):
            rows = DataCases(cache, data, "training data" if _chose_the_rule(data, scenario) else "other data")
        if saved_rule is not None and saved_rule.figures is not None:
            saved = Performance.restored(saved_rule.figures, rule.policy.losses)
        headline, examined = _headline(rule, model, rows, saved, cache), (on_model and model) or rows or model
        return cls(model, rows, headline, examined, saved, saved_rule)


def _chose_the_rule(data: AlignedData, scenario: Scenario) -> bool:
    """Return whether the model was fitted to these rows, or the limits were solved on them."""
    is_fitted_to_them = was_fitted(data) and data.is_training_data
    is_solved_on_them = bool(scenario.limits) and scenario.fixed_cuts is None
    return (is_fitted_to_them or is_solved_on_them) and are_the_rules_rows(data, training_of(scenario))


def _headline(
    rule: Rule, model: ModelCases | None, rows: DataCases | None, saved: Performance | None, cache: Cache
) -> Cases | None:
    """Return the model's cases, unless it has none or more than a case's evidence settles its action."""
    is_per_case = rule.policy.goes_beyond_evidence
    if rows is not None and (is_per_case or model is None):
        return rows
    if saved is not None and (is_per_case or (model is None and rule.is_limited)):
        return None  # a calibration's counts know of no amounts, nor of cuts inside its steps
    return model or CalibrationCounts.of(rule, cache)


def stated_performance(rule: Rule, progress: Progress) -> Performance | None:
    """Return what a fixed rule leads one to expect of new cases, or None if it says nothing of that."""
    if rule.policy.has_fixed_cuts and (counted := rule.saved.figures) is not None:  # no rows chose such cuts
        return replace(Performance.restored(counted, rule.policy.losses), basis="other data")
    if (held_out := rule.saved.on_new_cases) is not None:
        return OnNewCases.restored(held_out, rule.policy.losses).performance
    if (counted := rule.saved.figures) is not None:
        return Performance.restored(counted, rule.policy.losses)
    cases = ModelCases(Cache()) if rule.model.is_generative else CalibrationCounts.of(rule, Cache())
    return None if cases is None else evaluate(rule, cases, progress=progress)
