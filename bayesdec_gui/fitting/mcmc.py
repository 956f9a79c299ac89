"""Samples a regression's posterior by Markov chain Monte Carlo, and says how far the draws can be trusted."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesdec_gui.fitting.conjugate import INTERVAL_QUANTILES
from bayesdec_gui.fitting.regression import Regression
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.progress import Progress

CORRELATION_TIMES_NEEDED = 50
"""How many autocorrelation times long a chain must be for that time to be estimated well, as emcee advises."""
R_HAT_ALLOWED = 1.05
"""The largest split R-hat at which the chains count as converged."""
_MOST_STORED_STEPS = 4000
_PROPOSAL_DF = 4  # the degrees of freedom of the Student t proposal


@dataclass(frozen=True, eq=False)
class Chains:
    """Holds the draws of an MCMC run, with their summaries. The last axis of every array runs over the weights."""

    trace: Floats
    """The draws, as steps × walkers × weights, warm-up included. Only every `thinning`-th step is stored."""
    thinning: int
    warm_up: int
    """How many of the stored steps are warm-up, which every summary leaves out."""
    mean: Floats
    sd: Floats
    interval: Floats
    """The 2.5% and 97.5% quantiles, as 2 × weights."""
    correlation_time: Floats
    """The integrated autocorrelation time, in stored steps."""
    r_hat: Floats

    @property
    def after_warm_up(self) -> Floats:
        """The draws after the warm-up, as steps × walkers × weights."""
        return self.trace[self.warm_up :]

    @property
    def effective_size(self) -> Floats:
        """The number of independent draws that would give each mean as precisely."""
        return math.prod(self.after_warm_up.shape[:2]) / self.correlation_time

    @property
    def error(self) -> Floats:
        """The standard error of each mean."""
        return self.sd / np.sqrt(self.effective_size)

    @property
    def converged(self) -> bool:
        """Whether the chains are long enough, and agree with each other, for every weight."""
        long_enough = len(self.after_warm_up) >= CORRELATION_TIMES_NEEDED * self.correlation_time.max()
        return bool(long_enough and self.r_hat.max() <= R_HAT_ALLOWED)

    def draws(self, size: int) -> Floats:
        """Return `size` × weights draws, spread evenly over the steps and taken from each walker in turn."""
        steps, walkers, _ = self.after_warm_up.shape
        return self.after_warm_up[np.arange(size) * steps // size, np.arange(size) % walkers]

    def moment_matched_draws(self, size: int) -> Floats:
        """Return `size` × weights draws, adjusted to have the mean and the covariance of all the draws.

        This moment matching removes most of the error that comes of using so few.
        """

        def cholesky_factor(z: Floats) -> np.ndarray:
            return np.linalg.cholesky(np.cov(z.T) + 1e-14 * np.eye(len(self.sd)))  # kept definite despite rounding

        all_z = (self.after_warm_up.reshape(-1, len(self.sd)) - self.mean) / self.sd
        few_z = (self.draws(size) - self.mean) / self.sd
        whitened = np.linalg.solve(cholesky_factor(few_z), (few_z - few_z.mean(axis=0)).T)
        return self.mean + self.sd * (cholesky_factor(all_z) @ whitened).T


def _independence_proposal(walkers: Floats, random: Any) -> tuple[Floats, Floats]:
    """Propose a fresh Student t draw round the peak for each walker, and return those and the log Hastings ratios.

    The proposal ignores where a walker is, so the draws from a nearly normal posterior are nearly independent.
    """

    def log_density(z: Floats) -> Floats:
        return -(_PROPOSAL_DF + z.shape[1]) / 2 * np.log1p((z * z).sum(axis=1) / _PROPOSAL_DF)

    fresh = random.standard_normal(walkers.shape) / np.sqrt(
        random.chisquare(_PROPOSAL_DF, (len(walkers), 1)) / _PROPOSAL_DF
    )
    return fresh, log_density(walkers) - log_density(fresh)


def sample_posterior(regression: Regression, steps: int, seed: int, progress: Progress) -> Chains:
    """Sample the weights with emcee, half by differential evolution moves and half by independent proposals.

    The posterior must be proper. The walkers move in coordinates in which its Laplace approximation is a standard
    normal. The first third of the steps is warm-up.
    """
    import emcee  # slow to import

    peak, root = regression.weights("map"), regression.covariance_root
    walkers, thinning = max(32, 4 * len(peak)), math.ceil(steps / _MOST_STORED_STEPS)
    moves = [(emcee.moves.DEMove(), 0.5), (emcee.moves.MHMove(_independence_proposal), 0.5)]
    sampler = emcee.EnsembleSampler(
        walkers, len(peak), lambda z: regression.log_posterior(peak + z @ root.T), moves=moves, vectorize=True
    )
    random = np.random.RandomState(seed)
    start = emcee.State(2 * random.standard_normal((walkers, len(peak))), random_state=random.get_state())
    for done, _ in enumerate(sampler.sample(start, iterations=steps // thinning, thin_by=thinning)):
        progress(done * thinning / steps)
    walk = peak + sampler.get_chain() @ root.T
    warm_up = len(walk) // 3
    after_warm_up = walk[warm_up:]
    with np.errstate(all="ignore"):  # a walker that never moved has no autocorrelation to estimate
        times = np.nan_to_num(emcee.autocorr.integrated_time(after_warm_up, tol=0), nan=len(after_warm_up)).clip(1)
        r_hat = np.nan_to_num(_split_r_hat(after_warm_up), nan=np.inf)
    moments = after_warm_up.mean(axis=(0, 1)), after_warm_up.std(axis=(0, 1))
    return Chains(
        walk, thinning, warm_up, *moments, np.quantile(after_warm_up, INTERVAL_QUANTILES, axis=(0, 1)), times, r_hat
    )


def _split_r_hat(after_warm_up: Floats) -> Floats:
    """Return Gelman and Rubin's R-hat for each weight, with each walker's two halves as separate chains."""
    half = len(after_warm_up) // 2
    chains = np.concatenate([after_warm_up[:half], after_warm_up[-half:]], axis=1)
    between = chains.mean(axis=0).var(axis=0, ddof=1)
    within = chains.var(axis=0, ddof=1).mean(axis=0)
    return np.sqrt((half - 1) / half + between / within)
