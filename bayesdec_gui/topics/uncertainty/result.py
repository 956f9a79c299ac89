"""The results of a scenario's uncertain inputs, each computed when it is needed."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import TypeVar

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.scope import refuse_if, why_no_chances
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.likelihoods.density import Density
from bayesdec_gui.model.likelihoods.features import Table, Value
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.logistic_rule import LogisticRule1D
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.topics.uncertainty import best_actions
from bayesdec_gui.topics.uncertainty.bands import bands_of
from bayesdec_gui.topics.uncertainty.chances import Chances
from bayesdec_gui.topics.uncertainty.draws import PRIORS, UncertainCase
from bayesdec_gui.topics.uncertainty.values import ValuesOfKnowing, Worth, values_of_knowing
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.deferred import Deferred, unavailable_if_refused
from bayesdec_gui.util.encoding import Json, by_name
from bayesdec_gui.util.progress import Progress
from bayesdec_gui.util.records import Record, as_json

T = TypeVar("T")


class Uncertainty(Record, frozen=True, kw_only=True):
    """Holds each action's chance of being the best at the observation, and the worth of knowing each input."""

    probability_best: dict[str, float]
    probability_error: float
    value_of_knowing: dict[str, float]
    value_error: dict[str, float]
    value_of_knowing_all: float
    value_of_knowing_all_error: float


class CredibleBand(Record, frozen=True):
    """Holds a threshold with its 95% credible interval."""

    at: float
    low: float
    high: float


def uncertainty(analysis: Analysis) -> Uncertainty:
    """Gather the published figures at the observation, which must be possible."""
    scenario, found, worths = analysis.scenario, analysis.need(chances(analysis)), analysis.need(values(analysis))
    # An input that does not bear on this case is worth nothing to it.
    by_key = dict.fromkeys(_named_inputs(scenario), Worth(0.0, 0.0))
    by_key |= {input_key(name, scenario): each for name, each in worths.each.items()}
    return Uncertainty(
        probability_best=by_name(analysis.policy.actions, found.probabilities),
        probability_error=found.error,
        value_of_knowing={key: each.value for key, each in by_key.items()},
        value_error={key: each.error for key, each in by_key.items()},
        value_of_knowing_all=worths.everything.value,
        value_of_knowing_all_error=worths.everything.error,
    )


def input_key(name: str, scenario: Scenario) -> str:
    """Return the name that an uncertain input is published under. The priors give way to a namesake."""
    if name != PRIORS:
        return name
    return "class priors" if "priors" in _named_inputs(scenario) else "priors"


def _named_inputs(scenario: Scenario) -> list[str]:
    """Return the names of the uncertain tables and constants."""
    tables = [each.name for each in scenario.features if isinstance(each, Table) and each.cases]
    return [*tables, *(name for name, each in scenario.constants.items() if isinstance(each, Density))]


def rule_bands(analysis: Analysis) -> list[CredibleBand]:
    """Return the band of each threshold of the whole rule, or nothing if it has none or they are not ready."""
    line = analysis.line
    if line is None or not has_bands(analysis, line):
        return []
    bands = analysis.peek(credible_bands(analysis, line, {})) or []
    return [CredibleBand(each.at, *band) for each, band in zip(line.thresholds, bands, strict=False)]


def uncertainty_results(analysis: Analysis) -> Json:
    """Return the section's JSON, which has no keys if the observation is impossible."""
    if analysis.case.impossible:
        return {}
    document: Json = {"uncertainty": as_json(uncertainty(analysis))}
    if bands := rule_bands(analysis):
        document["credible_bands"] = list(map(as_json, bands))
    return document


def better_action(analysis: Analysis) -> int | None:
    """Return the action with the best mean over the draws, if the rule seeks the least risk and yet takes another."""
    best = analysis.need(chances(analysis)).best_on_average
    seeks_least_risk = analysis.policy.confidence_level is None
    return best[0] if seeks_least_risk and best and analysis.case.action not in best else None


def _deferred(
    analysis: Analysis, key: Hashable, observed: Mapping[str, Value], work: Callable[[UncertainCase, Progress], T]
) -> Deferred[T]:
    refuse_if(why_no_chances(analysis), "how sure the decision is cannot be said")

    def run(progress: Progress) -> T:
        with unavailable_if_refused():
            return work(UncertainCase(analysis.scenario, observed), progress)

    return analysis.rule_cache.deferred((key, analysis.scenario.prior_cases, *observed.items()), run)


def chances(analysis: Analysis) -> Deferred[Chances]:
    """Find each action's probability of being the best at the observation, which must be possible."""
    return _deferred(analysis, "chances of being best", analysis.scenario.observation, best_actions.at_observation)


def values(analysis: Analysis) -> Deferred[ValuesOfKnowing]:
    """Find what it is worth to know each uncertain input, at the observation."""
    return _deferred(analysis, "values of knowing", analysis.scenario.observation, values_of_knowing)


def chances_by_outcome(analysis: Analysis, name: str, held: Mapping[str, Value]) -> Deferred[Floats]:
    """Find each action's probability of being the best (rows) at each outcome of a variable (columns)."""
    work = partial(best_actions.by_outcome, name, analysis.rule.model.variable(name).outcomes)
    return _deferred(analysis, ("chances by outcome", name), held, work)


def chances_along(analysis: Analysis, line: Rule1D, held: Mapping[str, Value], x: Floats) -> Deferred[Floats]:
    """Find each action's probability of being the best (rows) at each x (columns), with other variables `held`."""
    key = "chances along", line.name, x.tobytes(), tuple(held.items())
    return _deferred(analysis, key, _held_apart_from(line, held), partial(best_actions.along, line, x))


def credible_bands(analysis: Analysis, line: Rule1D, held: Mapping[str, Value]) -> Deferred[list[Interval]]:
    """Find a 95% credible interval for each of a line's thresholds, from the rules of many draws."""
    key = "credible bands", line.name, tuple(held.items())
    return _deferred(analysis, key, _held_apart_from(line, held), partial(bands_of, line))


def _held_apart_from(line: Rule1D, held: Mapping[str, Value]) -> Mapping[str, Value]:
    """Return the held values, but for those that the line's own likelihoods already count."""
    counted = line.feature.names if isinstance(line, LogisticRule1D) else ()
    return {name: value for name, value in held.items() if name not in counted}


def has_bands(analysis: Analysis, line: Rule1D) -> bool:
    """Return whether a line's thresholds get credible bands.

    A rule under limits gets none, since the rule of another draw could break them. Nor does a fit with no uncertain
    constant: its thresholds have bootstrap intervals, which allow for the fitted likelihoods.
    """
    is_fitted = analysis.scenario.data is not None and not UncertainCase(analysis.scenario, {}).constants
    if analysis.scenario.limits or why_no_chances(analysis):
        return False
    return bool(line.thresholds) and not (is_fitted and line is analysis.line)
