"""The cases that a rule meets, whether they are rows of data or cells of a model. Priors and losses play no part."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.decision.axis_rule import AxisRule
from bayesdec_gui.core.decision.bayes import bayes_update
from bayesdec_gui.core.decision.case import log_likelihoods
from bayesdec_gui.core.decision.density_rule import DensityRule
from bayesdec_gui.core.decision.score_rule import ScoreRule
from bayesdec_gui.core.evaluation.performance import exact
from bayesdec_gui.core.evaluation.performance.sampling import draws
from bayesdec_gui.core.model.likelihoods.features import Columns, Feature
from bayesdec_gui.core.model.probability_model import ProbabilityModel
from bayesdec_gui.core.util.arrays import Floats, log
from bayesdec_gui.core.util.progress import Progress, ignore_progress

_CELLS = 16_000
_MOST_COMBINATIONS = 2**18
_DRAWS = 2**16
_CHUNK = 65_536


@dataclass(frozen=True, eq=False)
class Population:
    log_likelihoods: Floats
    shares: Floats
    """P(case|C), classes × cases."""
    impossible: int = 0
    """Rows of data that the model rules out. They are left to the priors, so that each has a cost."""
    extras: Columns = field(default_factory=dict)
    """For rows of data, their columns that are not evidence but that a loss may depend on."""


def line_cells(line: DensityRule) -> tuple[Floats, Floats]:
    """The upper ends of fine cells that cover the line, and each class's share in each."""
    parts = line.components
    scores = np.linspace(-6.5, 6.5, max(2 * _CELLS // len(parts) // len(line.densities), 100))
    ends = np.unique(np.concatenate([line.scan, *(part.quantiles(scores) for part in parts)]))
    low, high = np.append(-np.inf, ends[:-1]), np.append(ends[:-1], np.inf)
    return ends, np.array([density.mass(low, high) for density in line.densities])


def of_shares(shares: Floats) -> Population:
    shares = shares[:, shares.any(axis=0)]
    return Population(log(shares), shares)


def of_steps(line: ScoreRule) -> Population:
    """For an isotonic calibration, within whose steps all cases are alike."""
    starts = np.append(-np.inf, line.scan[1::2])
    return Population(line.log_likelihoods(starts), np.diff(line.shares_below(np.append(starts, np.inf), False)))


def can_be_listed(rules: Sequence[AxisRule]) -> bool:
    return math.prod(rule.value_count for rule in rules) <= _MOST_COMBINATIONS


def of_combinations(rules: Sequence[AxisRule], classes: int) -> Population:
    logs = next(exact.combinations(rules, _MOST_COMBINATIONS, ignore_progress))
    return of_shares(np.exp(logs) * np.ones((classes, 1)))


def of_draws(model: ProbabilityModel, progress: Progress) -> Population:
    """Each draw stands for every class in proportion to its likelihood, which makes the curves smooth."""
    classes = len(model.classes)
    points, logs = max(_DRAWS >> (classes - 1).bit_length(), 256), []
    for k, columns in enumerate(draws(model, points, repeat=0)):
        progress(k / classes)
        logs.append(log_likelihoods(model.features, classes, columns, points))
    shares = bayes_update(np.zeros((classes, 1)), found := np.hstack(logs)).posteriors
    return Population(found, shares / shares.sum(axis=1, keepdims=True))


def row_likelihoods(features: Sequence[Feature], columns: Columns, dataset: Dataset, progress: Progress) -> Floats:
    logs = np.empty((len(dataset.classes), len(dataset)))
    for start in range(0, len(dataset), _CHUNK):
        progress(start / len(dataset))
        part = logs[:, start : start + _CHUNK]
        chunk = {name: values[start : start + _CHUNK] for name, values in columns.items()}
        part[:] = log_likelihoods(features, len(logs), chunk, part.shape[1])
    return logs


def of_rows(logs: Floats, dataset: Dataset) -> Population:
    impossible = logs.max(axis=0) == -np.inf
    logs[:, impossible] = 0.0
    weights = (dataset.labels == np.arange(len(logs))[:, None]) * (1.0 if dataset.weights is None else dataset.weights)
    totals = weights.sum(axis=1, keepdims=True)
    weights /= np.where(totals > 0, totals, 1)
    return Population(logs, weights, int(impossible.sum()), dataset.extras)
