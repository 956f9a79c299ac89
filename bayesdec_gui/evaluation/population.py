"""Lists the cases that a rule meets, from rows of data or from a model. Priors and losses play no part."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.evaluation.performance import convolution, exact
from bayesdec_gui.model.likelihoods.features import Columns, Feature
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.case import log_likelihoods
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.util.arrays import Floats, Ints, log
from bayesdec_gui.util.checks import Row
from bayesdec_gui.util.progress import Progress, ignore_progress

_CELLS = 16_000  # about how many cells cover the line for each of two classes
_MOST_COMBINATIONS = 2**18
_DRAWS = 2**15  # over all classes, and as many again over their tilts
_CHUNK = 65_536


@dataclass(frozen=True, eq=False)
class Population:
    """Holds a weighted list of cases. A case is a row of data, a random draw, or a group of like values."""

    log_likelihoods: Floats
    """log p(case|C), classes × cases, up to a term that the classes share."""
    shares: Floats
    """P(case|C), classes × cases."""
    rows: Dataset | None = None
    """The rows of data that the cases are, one for one, or None if they are not."""
    ruled_out: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """The positions of the rows that the model rules out. They get no action, and curves take them as no evidence."""
    by_priors: int = 0
    """How many held-out rows only the fit to the other folds rules out."""

    @property
    def extras(self) -> Columns:
        """For rows of data, their columns that are not evidence but that a loss may depend on."""
        return {} if self.rows is None else self.rows.extras

    def joint(self, priors: Row) -> Floats:
        """Return P(C, case) as classes × cases, with 0 for each row that gets no action."""
        joint = np.array(priors)[:, None] * self.shares
        joint[:, self.ruled_out] = 0.0
        return joint


def line_cells(line: DensityRule) -> tuple[Floats, Floats]:
    """Cut the line into fine cells, and return their upper ends and P(cell|C), as classes × cells.

    The first and the last cell reach to infinity, so that each class's shares sum to 1.
    """
    components = line.components
    z_scores = np.linspace(-6.5, 6.5, max(2 * _CELLS // len(components) // len(line.densities), 100))
    ends = np.unique(np.concatenate([line.scan, *(component.quantiles(z_scores) for component in components)]))
    low, high = np.append(-np.inf, ends[:-1]), np.append(ends[:-1], np.inf)
    return ends, np.array([density.mass(low, high) for density in line.densities])


def of_shares(shares: Floats) -> Population:
    """Return a population with one case for each column of P(case|C), less those that no class can produce."""
    shares = shares[:, shares.any(axis=0)]
    return Population(log(shares), shares)


def of_steps(line: ScoreRule) -> Population:
    """Return a population with one case for each step of an isotonic calibration, since a step's rows are alike."""
    starts = np.append(-np.inf, line.scan[1::2])  # the scan holds a point just below each cut, and then the cut
    return Population(
        line.log_likelihoods(starts), np.diff(line.shares_below(np.append(starts, np.inf), inclusive=False))
    )


def can_be_listed(rules: Sequence[AxisRule]) -> bool:
    """Return whether these discrete variables have few enough combinations of values to hold in memory."""
    return math.prod(rule.value_count for rule in rules) <= _MOST_COMBINATIONS


def of_combinations(rules: Sequence[AxisRule], classes: int) -> Population:
    """Return a population with one case for each combination of these discrete variables' values."""
    logs = next(exact.combinations(rules, _MOST_COMBINATIONS, ignore_progress))
    return of_shares(np.exp(logs) * np.ones((classes, 1)))


def of_draws(model: ProbabilityModel, progress: Progress) -> Population:
    """Return a population of quasi-random draws from the model, with many where errors are rare.

    Each draw stands for every class in proportion to its likelihood, which makes the curves smooth. For two
    classes with many variables, the convolved values of the likelihood ratio take the place of draws, unless
    their lattice would split cases that share a ratio.
    """
    if convolution.applies_to(model):
        distribution = convolution.ratio_distribution(model.features, progress)
        if not len(distribution.point_masses()):
            logs, shares = distribution.fine.with_decisive_cases()
            return Population(logs[:, shares.any(axis=0)], shares[:, shares.any(axis=0)])
    from bayesdec_gui.evaluation.performance.sampler import sampler_of

    sampler = sampler_of(model.features, len(model.classes))
    progress(0.5)
    logs, weights = sampler.weighted_cases(sampler.even_sizes(_DRAWS, repeats=4))
    weights /= weights.sum(axis=1, keepdims=True)
    return Population(logs, weights)


def row_log_likelihoods(features: Sequence[Feature], columns: Columns, dataset: Dataset, progress: Progress) -> Floats:
    """Return the log-likelihood of each row, as classes × rows. `columns` holds the rows' values by variable name."""
    logs = np.empty((len(dataset.classes), len(dataset)))
    for start in range(0, len(dataset), _CHUNK):
        progress(start / len(dataset))
        part = logs[:, start : start + _CHUNK]
        chunk = {name: values[start : start + _CHUNK] for name, values in columns.items()}
        part[:] = log_likelihoods(features, len(logs), chunk, part.shape[1])
    return logs


def of_rows(logs: Floats, dataset: Dataset) -> Population:
    """Return a population with one case for each row, which counts towards its true class alone.

    `logs` holds the log-likelihoods, as classes × rows. It is changed in place: a row that is impossible under every
    class is made equally likely under all.
    """
    impossible = logs.max(axis=0) == -np.inf
    logs[:, impossible] = 0.0
    weights = (dataset.labels == np.arange(len(logs))[:, None]) * (1.0 if dataset.weights is None else dataset.weights)
    totals = weights.sum(axis=1, keepdims=True)
    weights /= np.where(totals > 0, totals, 1)
    return Population(logs, weights, dataset, np.flatnonzero(impossible))
