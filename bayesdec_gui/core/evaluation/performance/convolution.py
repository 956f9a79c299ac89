"""Finds the distribution of two classes' log-likelihood ratio over many independent variables, by convolution.

The ratio of the whole case is the sum of each variable's own. Each is put on a common lattice, and the lattices are
convolved by FFT. That takes a second where sampling a thousand variables takes minutes, and it sees rare errors.
"""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.decision.bayes import bayes_update
from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.decision.odds import odds_cuts
from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.evaluation.performance.result import Estimate
from bayesdec_gui.core.evaluation.performance.tilting import NormalPair
from bayesdec_gui.core.model.likelihoods.continuous import Normal
from bayesdec_gui.core.model.likelihoods.density import Density
from bayesdec_gui.core.model.likelihoods.features import Distribution, Feature, Table
from bayesdec_gui.core.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.core.model.probability_model import ProbabilityModel
from bayesdec_gui.core.util.arrays import Floats, log
from bayesdec_gui.core.util.progress import Progress, with_progress

_FEWEST_VARIABLES = 12  # fewer are sampled quickly enough
_CELL_SCORES = np.linspace(-8, 8, 401)
_STEPS_PER_SD = 3000
_DECISIVE = 90.0  # a sum beyond this is as good as infinite: the rest undoes it with a probability below e^-40
_FARTHEST_CUT = 50.0
_MOST_ATOMS = 4096
_ROUNDING = 1e-12  # the probability that the FFT's rounding may misplace


class Atoms(NamedTuple):
    """Holds some values of log p(x|first) / p(x|second), and their probabilities in each class as 2 × values."""

    ratios: Floats
    shares: Floats

    @classmethod
    def of(cls, shares: Floats) -> "Atoms":
        """Return the atoms of some cells, given P(cell|C), without those that one class rules out."""
        shares = shares[:, shares.all(axis=0)]
        return cls(np.log(shares[0]) - np.log(shares[1]), shares)

    def plus(self, other: "Atoms") -> "Atoms":
        """Return the exact distribution of the sum with an independent ratio."""
        sums = (self.ratios[:, None] + other.ratios).ravel()
        _, first, position = np.unique(sums.round(9), return_index=True, return_inverse=True)
        products = (self.shares[:, :, None] * other.shares[:, None]).reshape(2, -1)
        return Atoms(sums[first], np.array([np.bincount(position, row, len(first)) for row in products]))

    def with_decisive_cases(self) -> tuple[Floats, Floats]:
        """Return log-likelihoods and shares (2 × cases), with each class's missing share as a case that proves it."""
        missing = np.diag((1 - self.shares.sum(axis=1)).clip(0))
        logs = np.array([self.ratios / 2, -self.ratios / 2])
        return np.hstack([logs, log(np.eye(2))]), np.hstack([self.shares, missing])


class _Lattice(NamedTuple):
    """Holds the probabilities in each class (2 × points) of the multiples of a step, from `first` on."""

    first: int
    shares: Floats

    @classmethod
    def of(cls, atoms: Atoms, step: float) -> "_Lattice":
        """Share each atom between the two nearest points, so that the mean stays as it is."""
        is_kept = np.abs(atoms.ratios) < _DECISIVE
        below, excess = np.divmod(atoms.ratios[is_kept] / step, 1)
        first = int(below.min(initial=0))
        positions = np.concatenate([below, below + 1]).astype(np.intp) - first
        weights = np.hstack([atoms.shares[:, is_kept] * (1 - excess), atoms.shares[:, is_kept] * excess])
        return cls(first, np.array([np.bincount(positions, row, 1) for row in weights]))

    def plus(self, other: "_Lattice", step: float) -> "_Lattice":
        """Return the distribution of the sum, without the ends that hold only rounding or that are decisive."""
        size = self.shares.shape[1] + other.shares.shape[1] - 1
        padded, first = 2 ** math.ceil(math.log2(size + 1)), self.first + other.first
        shares = np.fft.irfft(np.fft.rfft(self.shares, padded) * np.fft.rfft(other.shares, padded))[:, :size]
        shares[shares < 1e-15 * shares.max(axis=1, keepdims=True)] = 0.0
        kept = np.flatnonzero(shares.any(axis=0) & (np.abs(first + np.arange(size)) * step < _DECISIVE))
        return (
            _Lattice(first + kept[0], shares[:, kept[0] : kept[-1] + 1]) if len(kept) else _Lattice(0, np.zeros((2, 1)))
        )


def applies_to(model: ProbabilityModel) -> bool:
    """Return whether a generative model has two classes and many variables, none of them in a mixture of Gaussians."""
    if len(model.classes) != 2 or len(model.variables) < _FEWEST_VARIABLES:
        return False
    return not any(isinstance(each, Gaussian) and any(m.family for m in each.per_class) for each in model.features)


def resolves(model: ProbabilityModel, policy: Policy) -> bool:
    """Return whether every threshold of a rule lies at a likelihood ratio that the lattice covers."""
    prior_odds = float(model.log_priors[0]) - float(model.log_priors[1])
    return policy.follows_risks and all(abs(cut.log_odds - prior_odds) < _FARTHEST_CUT for cut in odds_cuts(policy))


def _density_pairs(feature: Feature) -> Iterator[tuple[Density, ...]]:
    """Yield the two classes' densities for each variable. A Gaussian's are turned so that they are independent."""
    if isinstance(feature, Distribution):
        yield feature.per_class
    elif isinstance(feature, Gaussian):
        pair = NormalPair.of(*(each.normals[0] for each in feature.per_class))
        for mean, precision in zip(pair.means.tolist(), pair.precisions.tolist(), strict=True):
            yield Normal(0.0, 1.0), Normal(mean, precision**-0.5)


def _cells(densities: tuple[Density, ...]) -> Floats:
    """Cut a number's range into fine cells, and return P(cell|C)."""
    points = np.concatenate([part.quantiles(_CELL_SCORES) for each in densities for _, part in each.parts])
    edges = np.unique(np.concatenate([points - 0.5, points + 0.5]) if densities[0].counts else points)
    below, above = np.swapaxes([each.tails(np.concatenate([[-np.inf], edges, [np.inf]])) for each in densities], 0, 1)
    return np.where(below[:, :-1] < 0.5, np.diff(below), -np.diff(above)).clip(0)


def _exact_sums(tables: list[Floats]) -> list[Atoms]:
    """Add up the ratios of tables exactly for as long as they take few values, as those of like tests do."""
    sums: list[Atoms] = []
    for atoms in map(Atoms.of, sorted(tables, key=lambda table: table.tolist())):
        if sums and len(sums[-1].ratios) * len(atoms.ratios) <= _MOST_ATOMS:
            sums[-1] = sums[-1].plus(atoms)
        else:
            sums.append(atoms)
    return sums


def _convolved(parts: list[Atoms], step: float, progress: Progress) -> Atoms:
    lattices = [_Lattice.of(each, step) for each in parts]
    while len(lattices) > 1:
        progress(0.5)
        pairs = zip(lattices[::2], lattices[1::2], strict=False)
        lattices = [*(one.plus(other, step) for one, other in pairs), *lattices[len(lattices) // 2 * 2 :]]
    ((first, shares),) = lattices
    return Atoms(np.arange(first, first + shares.shape[1], dtype=float) * step, shares)


def _halved(cells: Floats) -> Floats:
    return np.add.reduceat(cells, np.arange(0, cells.shape[1], 2), axis=1)


class LogRatio:
    """Works out the distribution of some features' log-likelihood ratio, at two resolutions to show its error."""

    def __init__(self, features: tuple[Feature, ...]) -> None:
        self._features = features
        self._results: tuple[Atoms, Atoms, float] | None = None

    def solved(self, progress: Progress) -> tuple[Atoms, Atoms, float]:
        """Return the distribution, a coarser one, and the sd of the blur that the lattice adds, 0 if it is exact."""
        if self._results is None:
            sums = _exact_sums([np.array(each.likelihoods) for each in self._features if isinstance(each, Table)])
            pairs = [pair for feature in self._features for pair in _density_pairs(feature)]
            cells = list(map(_cells, with_progress(pairs, lambda share: progress(share / 2))))
            fine, coarse = ([*sums, *map(Atoms.of, each)] for each in (cells, map(_halved, cells)))
            if len(sums) == 1 and not cells:
                self._results = sums[0], sums[0], 0.0
            else:
                # Near any threshold both classes count, so the spread that matters is under their geometric mean.
                variance = sum(np.sqrt(each.shares.prod(axis=0)) @ each.ratios**2 for each in fine)
                reach = min(sum(np.abs(each.ratios).max(initial=0) for each in fine), _DECISIVE)
                step = max(math.sqrt(variance) / _STEPS_PER_SD, reach / 2**16, 1e-9)
                blur = step * math.sqrt(len(fine) / 4)
                self._results = _convolved(fine, step, progress), _convolved(coarse, 2 * step, progress), blur
        return self._results


@functools.lru_cache(maxsize=2)
def log_ratio(features: tuple[Feature, ...]) -> LogRatio:
    """Return the solver for these features, which is kept for the next rule that has the same."""
    return LogRatio(features)


def by_convolution(model: ProbabilityModel, policy: Policy, losses: Losses, progress: Progress) -> Estimate:
    """Compute the confusion matrix, with bounds on the error of the cells and of the lattice."""
    fine, coarse, blur = log_ratio(model.features).solved(progress)

    def confusion(atoms: Atoms, shift: float = 0.0) -> Floats:
        logs, shares = atoms._replace(ratios=atoms.ratios + shift).with_decisive_cases()
        actions = policy.choose(bayes_update(model.log_priors[:, None], logs))
        return policy.tally(actions, shares * np.array(model.priors)[:, None])

    def smoothed(atoms: Atoms, shift: float = 0.0) -> Floats:
        """Return the confusion with each point of a lattice spread evenly over its step."""
        step = atoms.ratios[1] - atoms.ratios[0] if len(atoms.ratios) > 1 else 0.0
        return np.mean([confusion(atoms, shift + step * each) for each in np.linspace(-0.5, 0.5, 17)[1::2]], axis=0)

    if not blur:
        return Estimate(confusion(fine))
    best = smoothed(fine)
    # A value that many cases share, right at a threshold, is blurred to both sides. It shows as a narrow peak there.
    narrow, wide = (confusion(fine, each * blur) - confusion(fine, -each * blur) for each in (3, 9))
    peak = np.abs(narrow - wide / 3)
    errors = (
        np.abs(best - smoothed(coarse)) + peak + _ROUNDING + 1e-5 * np.minimum(best, best.sum(1, keepdims=True) - best)
    )
    risk_error = float((errors * (losses.matrix - losses.matrix.min(axis=1, keepdims=True))).sum())
    return Estimate(best, "integration", float(errors.sum(axis=0).max()), risk_error, errors)
