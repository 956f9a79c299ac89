"""The flips of every input at the observation, gathered once for the text, the tornado and the JSON."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Literal

from msgspec import UNSET, UnsetType

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.inputs import ScenarioInput, scenario_inputs
from bayesdec_gui.analysis.scope import refuse_if, why_no_variants
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving.obstacles import LimitsNotMet
from bayesdec_gui.topics.sensitivity.flips import Flip, Sensitivity, find_flips
from bayesdec_gui.util.deferred import Deferred, Unavailable
from bayesdec_gui.util.encoding import Json
from bayesdec_gui.util.progress import Progress, staying_at
from bayesdec_gui.util.records import Record, as_json

_MOST_CORRELATED = 6  # variables in one Gaussian, beyond which its correlations are not searched
_MOST_SEARCHES = 300

Skipped = Literal["", "correlations", "likelihoods"]


class InputFlips(Record, frozen=True, kw_only=True):
    """Holds the published form of one input's flips, with where that input is."""

    input: str
    table: str
    feature: int | UnsetType
    """For a likelihood, whose row and column depend on the window's layout and so are not published."""
    row: int | UnsetType
    column: int | UnsetType
    value: float
    below: Flip | None
    above: Flip | None


@dataclass(frozen=True, eq=False)
class Sensitivities:
    """Holds the flips of every searched input."""

    sensitive: list[Sensitivity]
    """The inputs that can change the action, from the one that has to move least."""
    insensitive: list[Sensitivity]
    skipped: Skipped
    """The kind of input that was not searched, if any."""


def sensitivities(analysis: Analysis) -> Deferred[Sensitivities]:
    """Find the flips of every input that can be searched in good time. The observation must be possible."""
    check_can_vary(analysis)

    def work(progress: Progress) -> Sensitivities:
        skipped: Skipped = "likelihoods" if are_limits_slow(analysis) else _skipped_inputs(analysis.scenario)
        searched = [each for each in scenario_inputs(analysis).values() if _is_searched(each, skipped)]
        found: list[Sensitivity] = []
        for i, each in enumerate(searched):
            with suppress(Unavailable):  # nothing is said of an input that has no other value to try
                found.append(_flips_of(analysis, each, staying_at(progress, i / len(searched))))
        sensitive = sorted((each for each in found if each.flips), key=lambda each: each.distance)
        return Sensitivities(sensitive, [each for each in found if not each.flips], skipped)

    return analysis.rule_cache.deferred(("sensitivities", analysis.scenario.observation), work)


def sensitivity_to(analysis: Analysis, scenario_input: ScenarioInput) -> Deferred[Sensitivity]:
    """Find the flips of one input. The observation must be possible."""
    check_can_vary(analysis)
    key = "sensitivity", scenario_input.place, analysis.scenario.observation
    return analysis.rule_cache.deferred(key, partial(_flips_of, analysis, scenario_input))


def sensitivity_results(analysis: Analysis) -> Json:
    """Return the section's JSON, which has no keys if the observation is impossible."""
    if analysis.case.impossible:
        return {}
    found = analysis.need(sensitivities(analysis))
    return {"flips": [as_json(_published(each)) for each in (*found.sensitive, *found.insensitive)]}


def check_can_vary(analysis: Analysis) -> None:
    """Raise Unavailable unless every rule that a sweep tries can be made to meet its limits."""
    refuse_if(why_no_variants(analysis), "no input can be swept")


def are_limits_slow(analysis: Analysis) -> bool:
    """Return whether each value of an input takes a slow search for the limits, so that only a few can be tried."""
    return analysis.limits is not None and not analysis.limits.are_quick


def _flips_of(analysis: Analysis, scenario_input: ScenarioInput, progress: Progress) -> Sensitivity:
    """Find one input's flips. Raises Unavailable if the limits could be solved at no value that was tried."""
    refusals: list[str] = []

    def rule_for(variant: Scenario) -> Rule:
        progress(0.0)
        refusals.append("")
        try:
            return analysis.rule_for(variant)
        except LimitsNotMet as error:
            refusals[-1] = str(error)
            raise

    progress(0.0)
    found = find_flips(scenario_input, analysis.case, rule_for, analysis.effort, are_limits_slow(analysis))
    if refusals and all(refusals):
        raise Unavailable(f"no other value of the {scenario_input.name} can be tried, because {refusals[0]}")
    return found


def _published(sensitivity: Sensitivity) -> InputFlips:
    table, feature, (row, column) = sensitivity.scenario_input.place
    is_likelihood = table == "likelihood"
    return InputFlips(
        input=sensitivity.scenario_input.key,
        table=table,
        feature=feature if is_likelihood else UNSET,
        row=UNSET if is_likelihood else row,
        column=UNSET if is_likelihood else column,
        value=sensitivity.scenario_input.value,
        below=sensitivity.below,
        above=sensitivity.above,
    )


def _skipped_inputs(scenario: Scenario) -> Skipped:
    """Return the kind of input that is not searched because that would take minutes, or "" if all are searched."""
    dimension = max((len(each.variables) for each in scenario.features if isinstance(each, Gaussian)), default=0)
    n_searches = 2 * len(scenario.classes) * len(scenario.observation)  # about two parameters per class and variable
    relative_cost = 1 + dimension**2 / 600  # a large covariance matrix slows each search
    if n_searches * relative_cost > _MOST_SEARCHES:
        return "likelihoods"
    return "correlations" if dimension > _MOST_CORRELATED else ""


def _is_searched(scenario_input: ScenarioInput, skipped: Skipped) -> bool:
    if scenario_input.place.table == "likelihood":
        if skipped == "likelihoods":
            return False
        if skipped == "correlations" and scenario_input.name.startswith("correlation"):
            return False
    return not scenario_input.is_redundant
