"""Takes the typed case out of an analysis, for pages that are handed on, since it may be a real patient's."""

import statistics
from dataclasses import replace

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.evaluation.training import loss_spans
from bayesdec_gui.model.scenario import training_of


def without_typed_case(analysis: Analysis) -> Analysis:
    """Return the analysis with nothing observed, in no group, and at middling values of the losses' columns."""
    scenario = analysis.scenario
    per_case = {**scenario.per_case, **_middle_values(analysis)}
    if not (scenario.observation or scenario.groups) and per_case == dict(scenario.per_case):
        return analysis
    return analysis.variant(replace(scenario, observation={}, groups={}, per_case=per_case))


def _middle_values(analysis: Analysis) -> dict[str, float]:
    """Return a middling value of each column that the losses use, since the scenario's own are the typed case's."""
    if analysis.data is not None:
        spans = loss_spans(analysis.data, analysis.losses.column_names)
    else:
        spans = {} if (training := training_of(analysis.scenario)) is None else training.loss_spans
    return {
        name: statistics.median_low(span) for name, span in spans.items() if span and name in analysis.scenario.per_case
    }
