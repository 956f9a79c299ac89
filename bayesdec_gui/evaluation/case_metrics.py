"""Computes the figures that need each case's posteriors: the Brier score, reliability and the error-reject curve."""

from typing import NamedTuple

import numpy as np

from bayesdec_gui.evaluation.population import Population
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.policy import TIE, Policy
from bayesdec_gui.util.arrays import Floats, log
from bayesdec_gui.util.progress import Progress

_CHUNK = 16_384
_BINS = 10
# The confidence levels of the error-reject curve. They crowd towards 1, as posteriors do.
_LEVELS = np.concatenate([np.linspace(0, 0.99, 199), 1 - np.geomspace(0.009, 1e-9, 60), [1.0]])


class Reliability(NamedTuple):
    """Holds a reliability diagram, with an entry for each tenth of the probability scale that has cases."""

    shares: Floats
    """The share of all cases that is in each bin."""
    forecast: Floats
    """The mean forecast probability in each bin."""
    observed: Floats
    """How often the forecast class was the true one in each bin."""

    @property
    def error(self) -> float:
        """The expected calibration error: the mean gap between forecast and observed frequency."""
        return float(self.shares @ np.abs(self.forecast - self.observed))


class ForecastQuality(NamedTuple):
    """Holds measures of how good the posteriors are as probability forecasts."""

    brier: float
    """The mean squared error of the positive class's posterior or, with more classes, its sum over them all."""
    reliability: Reliability


class ErrorReject(NamedTuple):
    """Holds the error-reject curve, with an entry for each confidence level."""

    levels: Floats
    rejected: Floats
    """The share of all cases that are rejected."""
    errors: Floats
    """The share of all cases that are accepted and given the wrong class."""


def forecasts(
    population: Population, priors: Floats, mix: Floats, positive: int | None, progress: Progress
) -> ForecastQuality:
    """Score the posteriors under `priors` as forecasts, where the classes really occur with the shares in `mix`.

    Reliability is that of the positive class's posterior or, if `positive` is None, of each case's highest posterior.
    """
    cases, brier, bins = population.shares.shape[1], 0.0, np.zeros((3, _BINS))
    for start in range(0, cases, _CHUNK):
        progress(start / cases)
        chunk = slice(start, start + _CHUNK)
        shares = population.shares[:, chunk]
        posteriors = bayes_update(log(priors)[:, None], population.log_likelihoods[:, chunk]).posteriors
        joint = mix[:, None] * shares
        mass = joint.sum(axis=0)
        top_class = (posteriors >= posteriors.max(axis=0) * (1 - TIE)).argmax(axis=0)
        forecast_cells = top_class if positive is None else positive, np.arange(len(top_class))
        forecast = posteriors[forecast_cells]
        # The squared error of a case of class k is Σp² + 1 − 2pₖ.
        brier += float((mass * (posteriors * posteriors).sum(axis=0)).sum() + (joint * (1 - 2 * posteriors)).sum())
        # A forecast on a bin's upper edge, to within rounding, belongs to that bin.
        bin_index = np.ceil(forecast * _BINS - 1e-9).clip(1, _BINS).astype(np.intp) - 1
        bins += [np.bincount(bin_index, weights, _BINS) for weights in (mass, mass * forecast, joint[forecast_cells])]
    bin_mass, forecast_mass, observed_mass = bins[:, bins[0] > 0]
    reliability = Reliability(bin_mass, forecast_mass / bin_mass, observed_mass / bin_mass)
    return ForecastQuality(max(brier, 0.0) / (1 if positive is None else 2), reliability)


def error_reject(population: Population, priors: Floats, policy: Policy, progress: Progress) -> ErrorReject:
    """Return the error and reject rates as the confidence level rises. Accepted cases get the guess of least risk."""
    classes, cases = population.shares.shape
    bins = np.zeros((2, len(_LEVELS)))  # the mass of all cases, and of wrong ones, first rejected at each level
    class_of_action = np.array(policy.losses.class_map.class_of)
    policy = policy.without_reject()
    for start in range(0, cases, _CHUNK):
        progress(start / cases)
        belief = bayes_update(log(priors)[:, None], population.log_likelihoods[:, start : start + _CHUNK])
        joint = priors[:, None] * population.shares[:, start : start + _CHUNK]
        chosen = policy.choose(belief, {name: x[start : start + _CHUNK] for name, x in population.extras.items()})
        wrong = (joint * (np.arange(classes)[:, None] != class_of_action[chosen])).sum(axis=0)
        first_level = np.searchsorted(_LEVELS * (1 + TIE), belief.posteriors.max(axis=0))
        bins += [np.bincount(first_level, weights, len(_LEVELS)) for weights in (joint.sum(axis=0), wrong)]
    is_step = np.append(True, bins[0, 1:] > 0)
    rejected, errors_avoided = np.cumsum(bins, axis=1)[:, is_step]
    return ErrorReject(_LEVELS[is_step], rejected, np.maximum(errors_avoided[-1] - errors_avoided, 0.0))
