"""Takes the case that was last typed, which may be a real patient's, out of a page that is handed on."""

import math
import statistics
from contextlib import suppress
from dataclasses import replace

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.evaluation.training import loss_spans
from bayesdec_gui.model.calibrations.affine import IDENTITY
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.model.rule_digest import current_rule
from bayesdec_gui.model.scenario import Scenario, table_of_rule, training_of
from bayesdec_gui.model.terms import uses_plain_words
from bayesdec_gui.util.checks import ScenarioError


def is_from_data(scenario: Scenario) -> bool:
    """Return whether the rule was made from rows. In an old file with none attached, only a calibration shows that."""
    is_calibrated = any(isinstance(each, Scores) and each.calibration != IDENTITY for each in scenario.features)
    return is_calibrated or table_of_rule(scenario) is not None


def is_a_textbook_problem(analysis: Analysis) -> bool:
    """Return whether the model was typed, so that what is observed is part of the problem and is no real patient."""
    return not is_from_data(analysis.scenario) and not uses_plain_words(analysis.scenario)


def without_typed_case(analysis: Analysis) -> Analysis:
    """Return the analysis with nothing observed, and with neutral values of the columns that the losses use."""
    scenario = analysis.scenario
    per_case = {**scenario.per_case, **_rough_values(analysis), **_middle_values(analysis)}
    if not (scenario.observation or scenario.groups) and per_case == dict(scenario.per_case):
        return analysis
    return analysis.variant(replace(scenario, observation={}, groups={}, per_case=per_case))


def _middle_values(analysis: Analysis) -> dict[str, float]:
    """Return a middling value of each column whose range is known."""
    if analysis.data is not None:
        spans = loss_spans(analysis.data, analysis.losses.column_names)
    else:
        spans = {} if (training := training_of(analysis.scenario)) is None else training.loss_spans
    return {
        name: statistics.median_low(span) for name, span in spans.items() if span and name in analysis.scenario.per_case
    }


def _rough_values(analysis: Analysis) -> dict[str, float]:
    """Return the power of ten below each typed value, which is all that can stand for a column of unknown range.

    A textbook problem's values are part of its statement, and so are those at which limits were solved.
    """
    scenario, saved = analysis.scenario, current_rule(analysis.scenario)
    if not scenario.per_case or is_a_textbook_problem(analysis) or (saved is not None and saved.solved_on == "model"):
        return {}
    for rounding in (math.floor, math.ceil):  # a formula may have no value at the lower one
        values = {
            name: x and math.copysign(10.0 ** rounding(math.log10(abs(x))), x) for name, x in scenario.per_case.items()
        }
        with suppress(ScenarioError):
            return dict(replace(scenario, observation={}, per_case=values).per_case)
    return {}
