"""Chooses the inputs that a handout varies, and makes the sliders of a decision."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import trial_on_line
from bayesdec_gui.analysis.inputs import ScenarioInput, scenario_inputs, swept_inputs
from bayesdec_gui.display.charts.axis_choice import default_range, scale_of
from bayesdec_gui.display.charts.plot import axis_names
from bayesdec_gui.display.charts.scales import Scale
from bayesdec_gui.display.formats import entered_text
from bayesdec_gui.editing.edits.features import observe
from bayesdec_gui.files.handout.lesson import lesson_sliders
from bayesdec_gui.files.handout.slider import Slider, capitalised, round_values, with_own_value
from bayesdec_gui.model.likelihoods.features import Value
from bayesdec_gui.model.rule_options import REJECT, ConfidenceRule
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import shown_class, terms
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import round_significant
from bayesdec_gui.util.words import join_words

MOST_SLIDERS = 4
_MOST_POSITIONS = 41
_MOST_RESCALED = 3  # more would push the plots out of sight, and the table has them all
_OBSERVED = "observed {}"
_OWN_THRESHOLD = "your threshold"


def input_labels(analysis: Analysis, is_lesson: bool) -> dict[str, str]:
    """Return the label of all that a handout of a lesson or of a decision can vary, by name."""
    if is_lesson:
        return {name: make(3).label for name, make in lesson_sliders(analysis).items()}
    has_threshold = trial_on_line(analysis) is not None and analysis.line is not None
    names = [*map(_OBSERVED.format, axis_names(analysis.scenario)), *([_OWN_THRESHOLD] if has_threshold else [])]
    inputs = {name: _label(each) for name, each in scenario_inputs(analysis).items()}
    return {name: capitalised(name) for name in names} | inputs


def usual_inputs(analysis: Analysis, is_lesson: bool) -> list[str]:
    """Return the inputs that are varied unless the user names some.

    Those are the number of cases and the prior in a lesson, and else the positive class's prior and the largest loss.
    """
    if is_lesson:
        return list(lesson_sliders(analysis))[:2]
    prior, loss = swept_inputs(analysis, None, None)
    inputs = scenario_inputs(analysis)

    def is_typical_value(each: ScenarioInput) -> bool:
        return each.place.table == "names" and each.sheet.rows[each.place.cell[0]].text in analysis.scenario.per_case

    if is_typical_value(inputs[loss]):  # each case has its own, so it would move no region
        losses = (name for name, each in inputs.items() if each.place.table in ("loss", "names"))
        others = [name for name in losses if not is_typical_value(inputs[name])]
        loss = max(others, key=lambda name: abs(inputs[name].value), default=loss)
    return [prior, loss]


def bare_names(names: Sequence[str]) -> list[str]:
    """Return the distinct names, without their quotation marks."""
    return list(dict.fromkeys(name.replace("“", "").replace("”", "") for name in names))


def sliders_for(analysis: Analysis, names: Sequence[str], is_lesson: bool, most_frames: int) -> list[Slider]:
    """Return a slider for each named input, with few enough values that their combinations are about `most_frames`.

    Raises ScenarioError for a name that is not an input, or if there are too many.
    """
    known = input_labels(analysis, is_lesson)
    for name in names:
        if name not in known:
            choices = dict.fromkeys([*lesson_sliders(analysis), *known])
            raise ScenarioError(f"“{name}” is not an input; choose from {'; '.join(list(choices)[:40])}")
    if not 0 < len(names) <= MOST_SLIDERS:
        raise ScenarioError(f"a handout holds every combination of its sliders, so vary 1 to {MOST_SLIDERS} inputs")
    count = min(max(int(most_frames ** (1 / len(names)) + 1e-9), 3), _MOST_POSITIONS)
    if is_lesson:
        return [lesson_sliders(analysis)[name](count) for name in names]
    _check_independent(analysis, names)
    inputs, observed = (
        scenario_inputs(analysis),
        {_OBSERVED.format(name): name for name in axis_names(analysis.scenario)},
    )

    def slider(name: str) -> Slider:
        if name in inputs:
            return _input_slider(inputs[name], count)
        if name == _OWN_THRESHOLD:
            return _threshold_slider(analysis, count)
        return _observation_slider(analysis, observed[name], count)

    return list(map(slider, names))


def _check_independent(analysis: Analysis, names: Sequence[str]) -> None:
    """Raise ScenarioError if moving one of the named inputs would move another, which its slider would not show."""
    inputs = scenario_inputs(analysis)
    shares = [name for name in names if name in inputs and inputs[name].span.probability]
    for moved, other in permutations(shares, 2):
        try:
            variant = inputs[moved].with_value(inputs[moved].value / 2 or 0.5)
        except ScenarioError:  # an input that cannot move there moves no other
            continue
        if not math.isclose(inputs[other].in_scenario(variant).value, inputs[other].value):
            raise ScenarioError(f"the {moved} and the {other} are parts of one sum of 1, so vary only one of them")


def _label(scenario_input: ScenarioInput) -> str:
    """Return an input's name as a phrase that a student can read without the tables."""
    scenario, (table, _, (row, column)) = scenario_input.sheet.scenario, scenario_input.place
    if table == "loss" and not scenario.actions[column].startswith("say "):
        truth = shown_class(scenario, scenario.classes[row])
        return f"{terms(scenario).payoff.capitalize()} if you choose “{scenario.actions[column]}” and it is “{truth}”"
    if table == "reject" and scenario.reject is not None and scenario.reject.name == REJECT:
        first_cost = int(isinstance(scenario.reject, ConfidenceRule))
        if row < first_cost:
            return "Confidence needed to decide"
        is_per_class = len(scenario_input.sheet.rows) > first_cost + 1
        return "Cost of leaving it undecided" + f" if it is “{scenario.classes[row - first_cost]}”" * is_per_class
    return capitalised(scenario_input.name)


def _written(scenario_input: ScenarioInput, value: Value) -> str:
    """Write a value as the input's table does."""
    if scenario_input.sheet.is_percentage(*scenario_input.place.cell):
        return f"{entered_text(round_significant(100 * float(value)))}%"
    return entered_text(value)


def _rescaled_text(scenario_input: ScenarioInput, value: float) -> str:
    """Say what the other probabilities of an input's sum of 1 become at a value."""
    cell = scenario_input.place.cell
    try:
        sheet = scenario_input.in_scenario(scenario_input.with_value(value)).sheet
    except ScenarioError:  # that frame says why
        return ""
    others = [
        f"{_written(scenario_input, round_significant(sheet.number(r, c), 4))} for "
        f"“{sheet.columns[c].text if r == cell[0] else sheet.rows[r].text.strip()}”"
        for r, c in sheet.cells_summing_to_one(*cell)
        if (r, c) != cell
    ]
    if len(others) > _MOST_RESCALED:
        return f"which leaves {_written(scenario_input, round_significant(1 - value, 4))} for the other {len(others)}"
    return f"which leaves {join_words(others)}" if others else ""


def _input_slider(scenario_input: ScenarioInput, count: int) -> Slider:
    def apply(scenario: Scenario, value: Value) -> Scenario:
        return scenario_input.in_scenario(scenario).with_value(float(value))

    is_probability = scenario_input.span.probability
    values = round_values(*scenario_input.sweep_range, count + (2 if is_probability else 0), scenario_input.span.whole)
    inside = [each for each in values if not is_probability or 0 < each < 1]  # certainty leaves nothing to decide
    slider = with_own_value(_label(scenario_input), inside, scenario_input.value, apply)
    rescaled = [_rescaled_text(scenario_input, float(each)) for each in slider.values if is_probability]
    return slider._replace(rescaled=rescaled, write=partial(_written, scenario_input))


def _observation_slider(analysis: Analysis, name: str, count: int) -> Slider:
    rule = analysis.axis or analysis.rule.holding({}).along(name)
    label, own = capitalised(_OBSERVED.format(name)), rule.position_of(analysis.scenario.observation)
    if rule.outcomes:
        return Slider(label, rule.outcomes, int(own or 0), lambda scenario, value: observe(scenario, {name: value}))
    values = _values_along(analysis, rule, count)
    return with_own_value(label, values, values[len(values) // 2] if own is None else own, partial(_observed_at, rule))


def _threshold_slider(analysis: Analysis, count: int) -> Slider:
    line, own = analysis.line, analysis.scenario.trial_threshold
    assert line is not None and own is not None

    def apply(scenario: Scenario, value: Value) -> Scenario:
        return replace(scenario, trial_threshold=float(value))

    return with_own_value(capitalised(_OWN_THRESHOLD), _values_along(analysis, line, count), own, apply)


def _values_along(analysis: Analysis, rule: AxisRule, count: int) -> list[float]:
    """Return about `count` round values that are evenly spread along a variable's plot."""
    scale = scale_of(rule, "auto")
    ends = default_range(analysis, rule, scale)
    if scale is Scale.LINEAR:
        return round_values(max(ends[0], rule.domain[0]), min(ends[1], rule.domain[1]), count, rule.is_discrete)
    return [_round_on(scale, each) for each in scale.spaced(ends, count).tolist()]


def _round_on(scale: Scale, value: float) -> float:
    """Round a value to two digits, or its distance from 1 if that is what a log-odds axis shows."""
    if scale is Scale.LOG_ODDS and value > 0.5:
        return round_significant(1 - round_significant(1 - value, 2))
    return round_significant(value, 2)


def _observed_at(rule: AxisRule, scenario: Scenario, value: Value) -> Scenario:
    return observe(scenario, rule.observation_at(float(value)))
