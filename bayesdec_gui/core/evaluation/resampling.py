"""How far to trust a rule that was fitted to data: cross-validation and the bootstrap, both seeded."""

import math
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec
import numpy as np

from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.decision.axis_rule import Threshold
from bayesdec_gui.core.decision.rule_1d import Rule1D
from bayesdec_gui.core.evaluation.population import Population, of_rows, row_likelihoods
from bayesdec_gui.core.fitting.calibration import calibrated, calibrated_on_tally
from bayesdec_gui.core.fitting.class_models import fitted
from bayesdec_gui.core.model.aligned_data import AlignedData
from bayesdec_gui.core.model.converting import as_builtins
from bayesdec_gui.core.model.likelihoods.features import Feature
from bayesdec_gui.core.model.likelihoods.scores import Scores
from bayesdec_gui.core.util.arrays import SEED, Floats, Ints
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Progress, ignore_progress, part_of

FOLDS = 10
FEWEST_CASES = 5
MOST_ROWS_REFITTED = 100_000
_SAME_FIT = 1e-5  # numerical searches agree only this closely between machines and versions
_GROUPS = 2000  # of each class's scores, for refitting a calibration

Stretches = Sequence[tuple[float, int]]
"""A rule along a line, as each region's upper end and action."""


class Interval(NamedTuple):
    """The middle 95% of some resampled or drawn values."""

    low: float
    high: float

    @classmethod
    def of(cls, values: Floats) -> "Interval":
        ordered, tail = np.sort(values), int(0.025 * (len(values) - 1))
        return cls(float(ordered[tail]), float(ordered[-1 - tail]))


def was_fitted(data: AlignedData) -> bool:
    scores = data.model.only_scores
    return data.data_spec.fit is not None or (scores is not None and scores.calibration is not None)


def was_sampled(data: AlignedData) -> bool:
    fit_options = data.data_spec.fit
    return fit_options is not None and fit_options.model == "logistic" and fit_options.estimate == "predictive"


def _refitted(data: AlignedData, dataset: Dataset, progress: Progress) -> tuple[Feature, ...]:
    """Under the names of the sample's columns."""
    if data.data_spec.fit is not None:
        return fitted(dataset, data.data_spec.fit, progress)
    scores = data.model.only_scores
    assert scores is not None
    return (calibrated(scores.named(data.data_spec.columns), scores.method, dataset, progress, strict=False),)


def _parameters(value: Any, key: str = "") -> Iterator[float | str]:
    """The numbers and the families, but not the names, which the user may change."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _parameters(each, name)
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _parameters(each)
    elif isinstance(value, float) or key in ("family", "kind"):
        yield value


def is_as_fitted(data: AlignedData, progress: Progress) -> bool:
    """Whether a fresh fit gives the scenario's likelihoods, so that refitting says something about them."""
    try:
        fresh = data.dataset.cache.computed(
            ("refit", _procedure(data)), lambda: _refitted(data, data.dataset, progress)
        )
    except ScenarioError:
        return False
    one, other = (list(_parameters(as_builtins(each))) for each in (fresh, data.model.features))
    return len(one) == len(other) and all(
        math.isclose(a, b, rel_tol=_SAME_FIT) if isinstance(a, float) and isinstance(b, float) else a == b
        for a, b in zip(one, other, strict=True)
    )


def _procedure(data: AlignedData) -> Hashable:
    """Return what determines a fit besides the rows: the fit's options, or the scores without their fitted values."""
    scores = data.model.only_scores
    if data.data_spec.fit is not None or scores is None:
        return data.data_spec.fit
    return scores.method, msgspec.structs.replace(scores.named(data.data_spec.columns), calibration=None, priors=())


def held_out(data: AlignedData, progress: Progress) -> Population:
    """Each row as judged by a fit to the other folds. Raises ScenarioError if a fold cannot be fitted."""

    def cross_validate() -> Population:
        dataset, random = data.dataset, np.random.default_rng(SEED)
        folds, logs = np.empty(len(dataset), np.int8), np.empty((len(dataset.classes), len(dataset)))
        folds[np.concatenate(list(map(random.permutation, dataset.rows_by_class)))] = np.arange(len(dataset)) % FOLDS
        for fold in range(min(FOLDS, len(dataset))):
            watch, test = part_of(progress, fold / FOLDS, (fold + 1) / FOLDS), dataset.take(folds == fold)
            features = _refitted(data, dataset.take(folds != fold), part_of(watch, 0, 0.9))
            logs[:, folds == fold] = row_likelihoods(features, test.columns, test, part_of(watch, 0.9, 1))
        return of_rows(logs, dataset)

    return data.dataset.cache.computed(("held out", _procedure(data)), cross_validate)


def recounted(conditional: Floats, counts: Ints, resamples: int) -> Floats:
    """P(α|C) in resamples of each class's cases under the same rule, resamples × classes × actions."""
    random, sizes = np.random.default_rng(SEED), np.maximum(counts, 1)
    shares = np.column_stack([conditional.clip(0, 1) * (1 - 1e-12), np.zeros(len(counts))])
    return random.multinomial(sizes, shares, (resamples, len(counts)))[..., :-1] / sizes[:, None]


def _shares_to_draw(counts: Ints, stepped: bool) -> Floats:
    """A step's cut could never pass the other class's most extreme case, and its interval would be far too short.

    So for steps each class gets two more cases, spread as both classes are, as in Agresti and Coull's interval.
    """
    padded = counts + stepped * (counts / counts.sum(axis=1, keepdims=True)).sum(axis=0)
    return padded / padded.sum(axis=1, keepdims=True)


def refits(data: AlignedData, resamples: int, progress: Progress) -> list[Feature]:
    """The scenario's one feature, fitted afresh to resamples of each class. Those that cannot be are left out."""

    def resample() -> list[Feature]:
        random, scores, found = np.random.default_rng(SEED), data.model.only_scores, list[Feature]()
        if scores is None:
            rows = data.dataset.rows_by_class
        else:
            tally = (ranking := data.ranking(scores)).tally(ranking.landmarks(_GROUPS))
            shares = _shares_to_draw(tally.counts, stepped=scores.method == "isotonic")

        def one() -> Feature:
            if isinstance(scores, Scores):
                counts = random.multinomial(ranking.sizes, shares)
                return calibrated_on_tally(scores, tally._replace(counts=counts))
            drawn = np.concatenate([random.choice(own, len(own)) for own in rows])
            return _refitted(data, data.dataset.take(drawn), ignore_progress)[0]

        for turn in range(resamples):
            progress(turn / resamples)
            try:
                found.append(one())
            except ScenarioError:
                continue
        return found

    return data.dataset.cache.computed(("refits", resamples, _procedure(data)), resample)


def cut_intervals(line: Rule1D, others: Sequence[Rule1D], progress: Progress) -> list[Interval]:
    """For each of the line's thresholds, from where it lies in the others."""
    rules = []
    for turn, other in enumerate(others):
        progress(turn / len(others))
        rules.append([(region.high, region.action) for region in other.regions])
    return intervals_among(line, rules)


def intervals_among(line: Rule1D, rules: Sequence[Stretches]) -> list[Interval]:
    places = [[_counterpart(each, line, other) for each in line.thresholds] for other in rules]
    found = zip(line.thresholds, map(Interval.of, np.array(places).T), strict=True)
    return [Interval(min(low, each.at), max(high, each.at)) for each, (low, high) in found]


def _counterpart(threshold: Threshold, line: Rule1D, other: Stretches) -> float:
    """The nearest change between the same actions, or else from or to one of them. A cut that is gone is infinite."""
    edges = [(high, action, after) for (high, action), (_, after) in pairwise(other)]
    likeness = [
        ((below == threshold.below) + (above == threshold.above), -abs(at - threshold.at), at)
        for at, below, above in edges
    ]
    if likeness and max(likeness)[0]:
        return max(likeness)[2]
    there = next((action for high, action in other if high > threshold.at), None)
    came_before = there in [region.action for region in line.regions if region.high <= threshold.at]
    return math.inf if came_before and there != threshold.above else -math.inf
