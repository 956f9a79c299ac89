"""A regression's posterior by Markov chain Monte Carlo, and how far the draws can be trusted."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesdec_gui.core.fitting.conjugate import TAILS
from bayesdec_gui.core.fitting.regression import Regression
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.deferred import Unavailable
from bayesdec_gui.core.util.progress import Progress

LENGTHS_NEEDED = 50
"""Autocorrelation times in a chain, for that time itself to be estimated well. This is emcee's own advice."""
R_HAT_ALLOWED = 1.05
_MOST_KEPT = 4000
_FREEDOM = 4


@dataclass(frozen=True, eq=False)
class Chains:
    """Each array has an entry for each weight, along its last axis."""

    walk: Floats
    """Steps × walkers × weights, with the warm-up. A long walk keeps only every `thinning`-th step."""
    thinning: int
    warm_up: int
    mean: Floats
    sd: Floats
    interval: Floats
    correlation_time: Floats
    r_hat: Floats

    @property
    def kept(self) -> Floats:
        return self.walk[self.warm_up :]

    @property
    def effective_size(self) -> Floats:
        return math.prod(self.kept.shape[:2]) / self.correlation_time

    @property
    def error(self) -> Floats:
        """The standard error of each mean."""
        return self.sd / np.sqrt(self.effective_size)

    @property
    def converged(self) -> bool:
        long_enough = len(self.kept) >= LENGTHS_NEEDED * self.correlation_time.max()
        return bool(long_enough and self.r_hat.max() <= R_HAT_ALLOWED)

    def draws(self, size: int) -> Floats:
        """Spread evenly over the steps, and over the walkers in turn."""
        steps, walkers, _ = self.kept.shape
        return self.kept[np.arange(size) * steps // size, np.arange(size) % walkers]

    def summary(self, size: int) -> Floats:
        """Few draws, adjusted to the mean and covariance of them all, which removes most of the error of so few."""
        everything, few = (
            (each - self.mean) / self.sd for each in (self.kept.reshape(-1, len(self.sd)), self.draws(size))
        )
        wanted, found = (
            np.linalg.cholesky(np.cov(each.T) + 1e-14 * np.eye(len(self.sd))) for each in (everything, few)
        )
        return self.mean + self.sd * (wanted @ np.linalg.solve(found, (few - few.mean(axis=0)).T)).T


def _from_afar(walkers: Floats, random: Any) -> tuple[Floats, Floats]:
    """A fresh draw from a heavy-tailed bell round the peak. Near a normal posterior, it forgets the past at once."""

    def log_density(z: Floats) -> Floats:
        return -(_FREEDOM + z.shape[1]) / 2 * np.log1p((z * z).sum(axis=1) / _FREEDOM)

    fresh = random.standard_normal(walkers.shape) / np.sqrt(random.chisquare(_FREEDOM, (len(walkers), 1)) / _FREEDOM)
    return fresh, log_density(walkers) - log_density(fresh)


def sample_posterior(regression: Regression, steps: int, seed: int, progress: Progress) -> Chains:
    import emcee  # slow to import

    peak, root = regression.map, regression.root
    assert not isinstance(peak, Unavailable)
    walkers, thinning = max(32, 4 * len(peak)), math.ceil(steps / _MOST_KEPT)
    moves = [(emcee.moves.DEMove(), 0.5), (emcee.moves.MHMove(_from_afar), 0.5)]
    sampler = emcee.EnsembleSampler(
        walkers, len(peak), lambda z: regression.log_posterior(peak + z @ root.T), moves=moves, vectorize=True
    )
    random = np.random.RandomState(seed)
    start = emcee.State(2 * random.standard_normal((walkers, len(peak))), random_state=random.get_state())
    for done, _ in enumerate(sampler.sample(start, iterations=steps // thinning, thin_by=thinning)):
        progress(done * thinning / steps)
    walk = peak + sampler.get_chain() @ root.T
    kept = walk[(warm_up := len(walk) // 3) :]
    with np.errstate(all="ignore"):  # a walker that never moved has no autocorrelation to estimate
        times = np.nan_to_num(emcee.autocorr.integrated_time(kept, tol=0), nan=len(kept)).clip(1)
        r_hat = np.nan_to_num(_split_r_hat(kept), nan=np.inf)
    moments = kept.mean(axis=(0, 1)), kept.std(axis=(0, 1))
    return Chains(walk, thinning, warm_up, *moments, np.quantile(kept, TAILS, axis=(0, 1)), times, r_hat)


def _split_r_hat(kept: Floats) -> Floats:
    """Gelman and Rubin's ratio, with each walker's two halves as chains."""
    half = len(kept) // 2
    chains = np.concatenate([kept[:half], kept[-half:]], axis=1)
    return np.sqrt(
        (half - 1) / half + chains.mean(axis=0).var(axis=0, ddof=1) / chains.var(axis=0, ddof=1).mean(axis=0)
    )
