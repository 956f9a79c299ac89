"""The results of a scenario's uncertain inputs, each computed when it is needed."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import TypeVar

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.evaluation.resampling import Interval, intervals_among
from bayesdec_gui.model.likelihoods.features import Value
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.topics.uncertainty.chances import Chances, chances_of_best
from bayesdec_gui.topics.uncertainty.draws import Draws, UncertainCase
from bayesdec_gui.topics.uncertainty.values import ValuesOfKnowing, values_of_knowing
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Deferred, Unavailable
from bayesdec_gui.util.progress import Progress, staying_at, with_progress

T = TypeVar("T")
_RULES = 2**11  # draws whose thresholds are solved, for a credible band
_CURVE_DRAWS = 2**14
_TIED_SHARE = 0.01  # a mean difference in risk below this share of its usual size may be sampling error
_SCAN_POINTS = 120
_BISECTIONS = 24


def _deferred(
    analysis: Analysis, key: Hashable, observed: Mapping[str, Value], work: Callable[[UncertainCase, Progress], T]
) -> Deferred[T | Unavailable]:
    def run(progress: Progress) -> T | Unavailable:
        try:
            return work(UncertainCase(analysis.scenario, observed), progress)
        except ScenarioError as error:
            return Unavailable(str(error))

    return analysis.rule_cache.deferred((key, analysis.scenario.prior_cases, *observed.items()), run)


def _chances(case: UncertainCase, progress: Progress) -> Chances:
    def best_actions(size: int, repeat: int) -> Ints:
        progress(0.5)
        return case.best_actions(case.draw(size, repeat))

    return chances_of_best(best_actions, len(case.policy.actions))


def _chances_and_best_on_average(case: UncertainCase, progress: Progress) -> Chances:
    found, draws = _chances(case, progress), case.draw(_CURVE_DRAWS, 0)
    risks = case.policy.risks(case.posteriors(draws), draws.constants)
    excess = risks - risks[risks.mean(axis=1).argmin()]
    are_tied = excess.mean(axis=1) <= _TIED_SHARE * np.abs(excess).mean(axis=1)
    return found._replace(best_on_average=tuple(np.flatnonzero(are_tied).tolist()))


def chances(analysis: Analysis) -> Deferred[Chances | Unavailable]:
    """Find each action's probability of being the best at the observation, which must be possible."""
    return _deferred(analysis, "chances of being best", analysis.scenario.observation, _chances_and_best_on_average)


def values(analysis: Analysis) -> Deferred[ValuesOfKnowing | Unavailable]:
    """Find what it is worth to know each uncertain input, at the observation."""
    return _deferred(analysis, "values of knowing", analysis.scenario.observation, values_of_knowing)


def chances_by_outcome(analysis: Analysis, name: str, held: Mapping[str, Value]) -> Deferred[Floats | Unavailable]:
    """Find each action's probability of being the best (rows) at each outcome of a variable (columns)."""

    def work(case: UncertainCase, progress: Progress) -> Floats:
        outcomes = with_progress(analysis.rule.model.variable(name).outcomes, progress)
        cases = (UncertainCase(case.scenario, {**held, name: outcome}) for outcome in outcomes)
        return np.transpose([_chances(each, staying_at(progress, 0.5)).probabilities for each in cases])

    return _deferred(analysis, ("chances by outcome", name), held, work)


def chances_along(
    analysis: Analysis, line: Rule1D, held: Mapping[str, Value], x: Floats
) -> Deferred[Floats | Unavailable]:
    """Find each action's probability of being the best (rows) at each x (columns), with other variables `held`."""

    def work(case: UncertainCase, progress: Progress) -> Floats:
        draws, logs = case.draw(_CURVE_DRAWS, 0), line.log_likelihoods(x)
        chosen = (case.best_actions(draws, logs[:, [i]]) for i in with_progress(range(len(x)), progress))
        counts = [np.bincount(each[each != IMPOSSIBLE], minlength=len(case.policy.actions)) for each in chosen]
        return np.transpose(counts) / _CURVE_DRAWS

    return _deferred(analysis, ("chances along", line.name, x.tobytes()), held, work)


def credible_bands(
    analysis: Analysis, line: Rule1D, held: Mapping[str, Value]
) -> Deferred[list[Interval] | Unavailable]:
    """Find a 95% credible interval for each of a line's thresholds, from the rules of many draws."""
    return _deferred(analysis, ("credible bands", line.name), held, partial(_bands, line))


def has_bands(analysis: Analysis, line: Rule1D) -> bool:
    """Return whether a line's thresholds get credible bands.

    A rule under limits gets none, because the draws leave limits out. Nor does a fit with no uncertain constant: its
    thresholds have bootstrap intervals, which allow for the fitted likelihoods.
    """
    is_fitted = analysis.scenario.data is not None and not UncertainCase(analysis.scenario, {}).constants
    return bool(line.thresholds) and not analysis.rule.is_limited and not (is_fitted and line is analysis.line)


def banded_line(analysis: Analysis) -> Rule1D | None:
    """Return the whole rule as thresholds, if it is that and they get credible bands."""
    line = analysis.line
    return line if line is not None and has_bands(analysis, line) else None


def _scan(line: Rule1D) -> Floats:
    """Return points that cover the line, and that lie on both sides of each threshold."""
    low, high = line.central_range
    steps = line.spread * np.geomspace(1e-3, 30, 12)
    near = [each.at + side * steps for each in line.thresholds for side in (-1, 1)]
    x = np.concatenate([line.scan[:: max(len(line.scan) // _SCAN_POINTS, 1)], np.linspace(low, high, 40), *near])
    return np.unique((np.round(x) if line.is_discrete else x).clip(*line.domain))


def _bands(line: Rule1D, case: UncertainCase, progress: Progress) -> list[Interval]:
    draws, x = case.draw(_RULES, 0), _scan(line)
    logs = line.log_likelihoods(x)
    actions = np.array([case.best_actions(draws, logs[:, [i]]) for i in with_progress(range(len(x)), progress)]).T
    draw, step = np.nonzero(actions[:, 1:] != actions[:, :-1])
    below = actions[draw, step]
    ends = _bisected(line, case, draws.take(draw), below, x[step], x[step + 1])
    rules: list[list[tuple[float, int]]] = [[] for _ in range(_RULES)]  # each region's upper end and action
    for i, end, action in zip(draw.tolist(), ends.tolist(), below.tolist(), strict=True):
        rules[i].append((end, action))
    for rule, last in zip(rules, actions[:, -1].tolist(), strict=True):
        rule.append((np.inf, last))
    return intervals_among(line, [[region for region in rule if region[1] != IMPOSSIBLE] for rule in rules])


def _bisected(line: Rule1D, case: UncertainCase, draws: Draws, below: Ints, low: Floats, high: Floats) -> Floats:
    """Return where each draw's action stops being `below`, between `low` and `high`."""
    for _ in range(_BISECTIONS if len(low) else 0):
        middle = np.floor((low + high) / 2) if line.is_discrete else (low + high) / 2
        is_below = case.best_actions(draws, line.log_likelihoods(middle)) == below
        low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
    return (low + high) / 2
