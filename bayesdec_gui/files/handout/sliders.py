"""Chooses the inputs that a handout varies, and the round values that each slider offers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import NamedTuple

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import trial_on_line
from bayesdec_gui.analysis.inputs import ScenarioInput, scenario_inputs, swept_inputs
from bayesdec_gui.display.charts.axis_choice import default_range, scale_of
from bayesdec_gui.display.charts.plot import axis_names
from bayesdec_gui.display.charts.scales import Scale
from bayesdec_gui.editing.edits.features import observe
from bayesdec_gui.model.likelihoods.features import Value
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import round_significant

MOST_SLIDERS = 4
_MOST_POSITIONS = 41
_OBSERVED = "observed {}"
_OWN_THRESHOLD = "your threshold"


class Slider(NamedTuple):
    """Holds the name of one varied input, the values on offer, and what setting one does to a scenario."""

    name: str
    values: Sequence[Value]
    start: int
    """The position of the scenario's own value."""
    apply: Callable[[Scenario, Value], Scenario]


def input_names(analysis: Analysis) -> list[str]:
    """Return all that a handout can vary: the observations, the user's threshold and the sweeps' inputs."""
    has_threshold = trial_on_line(analysis) is not None and analysis.line is not None
    observed = map(_OBSERVED.format, axis_names(analysis.scenario))
    return [*observed, *([_OWN_THRESHOLD] if has_threshold else []), *scenario_inputs(analysis)]


def usual_inputs(analysis: Analysis) -> list[str]:
    """Return the inputs that are varied unless the user names some: the positive class's prior and the largest loss."""
    return list(swept_inputs(analysis, None, None))


def sliders_for(analysis: Analysis, names: Sequence[str], most_frames: int) -> list[Slider]:
    """Return a slider for each named input, with few enough values that their combinations are about `most_frames`.

    Raises ScenarioError for a name that is not an input, or if there are too many.
    """
    names, known = list(dict.fromkeys(name.replace("“", "").replace("”", "") for name in names)), input_names(analysis)
    for name in names:
        if name not in known:
            raise ScenarioError(f"“{name}” is not an input; choose from {'; '.join(known[:40])}")
    if not 0 < len(names) <= MOST_SLIDERS:
        raise ScenarioError(f"a handout holds every combination of its sliders, so vary 1 to {MOST_SLIDERS} inputs")
    _check_independent(analysis, names)
    count = min(max(int(most_frames ** (1 / len(names)) + 1e-9), 3), _MOST_POSITIONS)
    inputs, observed = (
        scenario_inputs(analysis),
        {_OBSERVED.format(name): name for name in axis_names(analysis.scenario)},
    )

    def slider(name: str) -> Slider:
        if name in inputs:
            return _input_slider(name, inputs[name], count)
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


def _round_values(low: float, high: float, count: int, is_whole: bool) -> list[float]:
    """Return at most `count` round values from `low` to `high`, in equal steps."""
    power = math.floor(math.log10((high - low) / count))
    steps = (float(f"{digit}e{each}") for each in (power, power + 1) for digit in (1, 2, 2.5, 5))
    step = next(each for each in steps if (high - low) / each < count and (not is_whole or each % 1 == 0 or each < 1))
    step = max(step, 1) if is_whole else step
    return [round_significant(i * step) for i in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _with_own_value(name: str, values: list[float], own: float, apply: Callable[[Scenario, Value], Scenario]) -> Slider:
    values = sorted({*values, own})
    return Slider(name, values, values.index(own), apply)


def _input_slider(name: str, scenario_input: ScenarioInput, count: int) -> Slider:
    def apply(scenario: Scenario, value: Value) -> Scenario:
        return scenario_input.in_scenario(scenario).with_value(float(value))

    is_probability = scenario_input.span.probability
    values = _round_values(*scenario_input.sweep_range, count + (2 if is_probability else 0), scenario_input.span.whole)
    inside = [each for each in values if not is_probability or 0 < each < 1]  # certainty leaves nothing to decide
    return _with_own_value(name, inside, scenario_input.value, apply)


def _observation_slider(analysis: Analysis, name: str, count: int) -> Slider:
    rule = analysis.axis or analysis.rule.holding({}).along(name)
    label, own = _OBSERVED.format(name), rule.position_of(analysis.scenario.observation)
    if rule.outcomes:
        return Slider(label, rule.outcomes, int(own or 0), lambda scenario, value: observe(scenario, {name: value}))
    values = _values_along(analysis, rule, count)
    return _with_own_value(label, values, values[len(values) // 2] if own is None else own, partial(_observed_at, rule))


def _threshold_slider(analysis: Analysis, count: int) -> Slider:
    line, own = analysis.line, analysis.scenario.trial_threshold
    assert line is not None and own is not None

    def apply(scenario: Scenario, value: Value) -> Scenario:
        return replace(scenario, trial_threshold=float(value))

    return _with_own_value(_OWN_THRESHOLD, _values_along(analysis, line, count), own, apply)


def _values_along(analysis: Analysis, rule: AxisRule, count: int) -> list[float]:
    """Return about `count` round values that are evenly spread along a variable's plot."""
    scale = scale_of(rule, "auto")
    ends = default_range(analysis, rule, scale)
    if scale is Scale.LINEAR:
        return _round_values(max(ends[0], rule.domain[0]), min(ends[1], rule.domain[1]), count, rule.is_discrete)
    return [_round_on(scale, each) for each in scale.spaced(ends, count).tolist()]


def _round_on(scale: Scale, value: float) -> float:
    """Round a value to two digits, or its distance from 1 if that is what a log-odds axis shows."""
    if scale is Scale.LOG_ODDS and value > 0.5:
        return round_significant(1 - round_significant(1 - value, 2))
    return round_significant(value, 2)


def _observed_at(rule: AxisRule, scenario: Scenario, value: Value) -> Scenario:
    return observe(scenario, rule.observation_at(float(value)))
