"""Pairs of score distributions whose truth is known, and what any rule on them really costs."""

from typing import NamedTuple

import numpy as np
from scipy import stats

PRIORS, LOSS = np.array([0.92, 0.08]), np.array([[0.0, 1, 5], [20, 1, 0]])
DECISION = {"priors": PRIORS, "loss": LOSS, "actions": ["discharge", "test", "treat"]}


class Mixture(NamedTuple):
    share: float
    first: object
    second: object

    def cdf(self, x):
        return self.share * self.first.cdf(x) + (1 - self.share) * self.second.cdf(x)

    def rvs(self, size, random_state):
        draws = [each.rvs(size=size, random_state=random_state) for each in (self.first, self.second)]
        return np.where(random_state.random(size) < self.share, *draws)


SHAPES = {
    "equal spread": (stats.norm(), stats.norm(1.5)),
    "wider positives": (stats.norm(), stats.norm(2, 1.8)),
    "narrower positives": (stats.norm(), stats.norm(1.3, 0.6)),
    "lognormal": (stats.lognorm(1), stats.lognorm(1, scale=np.exp(1.5))),
    "gamma": (stats.gamma(2), stats.gamma(4, scale=1.3)),
    "hidden positives": (stats.norm(), Mixture(0.3, stats.norm(), stats.norm(3))),
    "probabilities": (stats.beta(1, 4), stats.beta(3, 2)),
    "heavy tails": (stats.t(3), stats.t(3, 2)),
}


def study(shape, sizes, random):
    """Draw a table with so many negatives and positives."""
    scores = [each.rvs(size=size, random_state=random) for each, size in zip(shape, sizes, strict=True)]
    return {"y": np.repeat([0, 1], sizes), "x": np.concatenate(scores)}


class Truth:
    """Cuts the line into fine cells, and knows what each action costs in each."""

    def __init__(self, shape):
        edges = np.quantile(study(shape, (100_000, 100_000), np.random.default_rng(0))["x"], np.linspace(0, 1, 2001))
        self.scores = (edges[1:] + edges[:-1]) / 2
        self.shares = np.diff([[0, *each.cdf(edges[1:-1]), 1] for each in shape])
        self._costs = LOSS.T @ (PRIORS[:, None] * self.shares)
        self.bayes_risk = self._costs.min(axis=0).sum()
        self.auc = self.shares[1] @ (np.cumsum(self.shares[0]) - self.shares[0] / 2)

    def risk(self, actions):
        """Return the risk of taking these actions at `scores`."""
        return self._costs[actions, np.arange(len(actions))].sum()
