"""Figures that take a pass over a whole population, under given priors and losses."""

from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.decision.bayes import bayes_update
from bayesdec_gui.core.decision.policy import TIE, Policy
from bayesdec_gui.core.evaluation.population import Population
from bayesdec_gui.core.util.arrays import Floats, log
from bayesdec_gui.core.util.progress import Progress

_CHUNK = 16_384
_BINS = 10
_LEVELS = np.concatenate([np.linspace(0, 0.99, 199), 1 - np.geomspace(0.009, 1e-9, 60), [1.0]])


class Reliability(NamedTuple):
    """For each tenth of probability that has cases: their share, their mean forecast, and how often it came true."""

    shares: Floats
    forecast: Floats
    observed: Floats

    @property
    def error(self) -> float:
        return float(self.shares @ np.abs(self.forecast - self.observed))


class Forecasts(NamedTuple):
    brier: float
    reliability: Reliability
    likeliest: Floats
    """P(likeliest class | true class), true classes down."""


class ErrorReject(NamedTuple):
    """At each confidence level: the share of cases rejected, and the share accepted and wrong."""

    levels: Floats
    rejected: Floats
    errors: Floats


def forecasts(
    population: Population, priors: Floats, mix: Floats, positive: int | None, progress: Progress
) -> Forecasts:
    """Of the posteriors under `priors`, where the classes occur as in `mix`.

    A forecast is the positive class's posterior or, with more classes, the likeliest one's.
    """
    classes, cases = population.shares.shape
    brier, bins, likeliest = 0.0, np.zeros((3, _BINS)), np.zeros((classes, classes))
    for start in range(0, cases, _CHUNK):
        progress(start / cases)
        shares = population.shares[:, start : start + _CHUNK]
        p = bayes_update(log(priors)[:, None], population.log_likelihoods[:, start : start + _CHUNK]).posteriors
        joint, top = mix[:, None] * shares, (p >= p.max(axis=0) * (1 - TIE)).argmax(axis=0)
        mass, named = joint.sum(axis=0), (top if positive is None else positive, np.arange(len(top)))
        brier += float((mass * (p * p).sum(axis=0)).sum() + (joint * (1 - 2 * p)).sum())
        place = np.ceil(p[named] * _BINS - 1e-9).clip(1, _BINS).astype(np.intp) - 1
        bins += [np.bincount(place, weights, _BINS) for weights in (mass, mass * p[named], joint[named])]
        likeliest += [np.bincount(top, row, classes) for row in shares]
    mass, forecast, observed = bins[:, bins[0] > 0]
    reliability = Reliability(mass, forecast / mass, observed / mass)
    return Forecasts(max(brier, 0.0) / (1 if positive is None else 2), reliability, likeliest)


def error_reject(population: Population, priors: Floats, policy: Policy, progress: Progress) -> ErrorReject:
    """Of the least-risk guess, as the confidence rule's level rises."""
    classes, cases = population.shares.shape
    bins, guesses, policy = (
        np.zeros((2, len(_LEVELS))),
        np.array(policy.losses.class_map.class_of),
        policy.without_reject(),
    )
    for start in range(0, cases, _CHUNK):
        progress(start / cases)
        belief = bayes_update(log(priors)[:, None], population.log_likelihoods[:, start : start + _CHUNK])
        joint = priors[:, None] * population.shares[:, start : start + _CHUNK]
        wrong = (joint * (np.arange(classes)[:, None] != guesses[policy.choose(belief)])).sum(axis=0)
        place = np.searchsorted(_LEVELS * (1 + TIE), belief.posteriors.max(axis=0))
        bins += [np.bincount(place, weights, len(_LEVELS)) for weights in (joint.sum(axis=0), wrong)]
    steps = np.append(True, bins[0, 1:] > 0)
    rejected, spared = np.cumsum(bins, axis=1)[:, steps]
    return ErrorReject(_LEVELS[steps], rejected, np.maximum(spared[-1] - spared, 0.0))
