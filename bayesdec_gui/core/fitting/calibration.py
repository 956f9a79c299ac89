"""Calibrates a classifier's scores on labelled rows, by isotonic regression, a logistic curve or a temperature."""

import math

import msgspec
import numpy as np

from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.data.ranking import Tally, pool_adjacent_violators
from bayesdec_gui.core.model.aligned_data import ranking_of
from bayesdec_gui.core.model.likelihoods.scores import Isotonic, Logistic, Method, Scale, Scores, Temperature
from bayesdec_gui.core.util.arrays import Counts, Floats, Ints, log_sum
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.numerals import shortest_rounding
from bayesdec_gui.core.util.optimize import Quadratic, minimize_by_newton
from bayesdec_gui.core.util.progress import Progress, ignore_progress

_MOST_STEPS = 100
_CHUNK = 65_536
_LARGEST_SCORE = 1e99  # a score beyond this stands for infinity


def guess_scale(values: Floats) -> Scale:
    """Return the scale that scores (columns × cases) seem to be on."""
    if values.min() >= 0 and values.max() <= 1 + 1e-9:
        return "probability"
    if len(values) == 1:
        return "any"
    return "log-probability" if np.abs(log_sum(values)).max() < 0.02 else "logit"


def calibrate(
    feature: Scores, method: Method, dataset: Dataset, progress: Progress = ignore_progress, strict: bool = True
) -> Scores:
    """Return the scores calibrated on the data by `method`. The feature's names must be those of the data's columns.

    Raises ScenarioError if the method cannot be fitted. Scores that separate the classes have no finite logistic or
    temperature fit: that is an error if `strict`, and otherwise gives a very steep curve.
    """
    if method == "none":
        return msgspec.structs.replace(feature, calibration=None)
    if not dataset.counts.all():
        raise ScenarioError(f"there is no case of “{dataset.classes[dataset.counts.argmin()]}” to calibrate on")
    feature = _prepared_for_fit(feature, dataset.counts)
    if len(dataset.classes) > 2:
        if method != "temperature":
            raise ScenarioError(f"{method} calibration is for two classes; use temperature")
        logits = feature.logits(dataset.columns)
        return _with_affine_fit(
            feature, method, logits, dataset.labels.astype(np.intp), dataset.weights, progress, strict
        )
    ranking = ranking_of(feature, dataset, feature.names)
    if method == "isotonic":
        return _with_isotonic_steps(feature, ranking.hull)
    negatives, positives = ranking.negatives.values, ranking.positives.values
    if strict and (negatives[-1] <= positives[0] or positives[-1] <= negatives[0]):
        raise ScenarioError(f"the classes' scores do not overlap, so {method} calibration has no answer; use isotonic")
    logits = feature.logits(dataset.columns)
    return _with_affine_fit(
        feature, method, logits, dataset.labels.astype(np.intp), dataset.weights, progress, strict=False
    )


def calibrate_on_tally(feature: Scores, tally: Tally) -> Scores:
    """Return two classes' scores calibrated again by their present method, on counts in groups of nearby scores."""
    if isinstance(feature.calibration, Isotonic):
        return _with_isotonic_steps(feature, pool_adjacent_violators(tally), round_cuts=False)
    method, counts = feature.method, tally.counts[feature.order]
    feature = _prepared_for_fit(feature, counts.sum(axis=1))
    labels, group = np.nonzero(counts)
    logits = feature.as_logits(feature.log_odds(feature.sign * (tally.lowest + tally.highest)[group] / 2))
    return _with_affine_fit(
        feature, method, logits, labels, counts[labels, group].astype(float), ignore_progress, strict=False
    )


def _prepared_for_fit(feature: Scores, counts: Counts) -> Scores:
    """Return the scores with the data's class shares as priors, and a stand-in calibration that keeps logits finite."""
    priors = tuple((counts / counts.sum()).tolist())
    return msgspec.structs.replace(feature, priors=priors, calibration=Logistic(1.0, 0.0))


def _with_isotonic_steps(feature: Scores, steps: Tally, round_cuts: bool = True) -> Scores:
    """Return the scores with an isotonic calibration that has these steps, and a cut in each gap between two."""
    if feature.lower:
        steps = Tally(steps.counts[:, ::-1], -steps.highest[::-1], -steps.lowest[::-1])
    cuts = cuts_in_gaps(steps.highest[:-1], steps.lowest[1:], round_cuts)
    counts = tuple(map(tuple, steps.counts[feature.order].astype(float).tolist()))
    return msgspec.structs.replace(feature, calibration=Isotonic(tuple(cuts), counts))


def cuts_in_gaps(below: Floats, above: Floats, round_cuts: bool = True) -> list[float]:
    """Return a cut near the middle of each gap between two scores: over `below`, and at most `above`."""
    # An infinite score is held at 1e100, and half of that would be no place for a cut. So a gap's infinite end is
    # moved close to its other end.
    is_above_infinite = above > _LARGEST_SCORE
    near_above = np.where(is_above_infinite, 0, above) - 1
    below = np.where(below < -_LARGEST_SCORE, near_above, below).clip(min=below)
    above = np.where(is_above_infinite, below + np.maximum(1, np.abs(below)), above).clip(max=above)
    middles = np.maximum((below + above) / 2, np.nextafter(below, np.inf)).tolist()
    return list(map(_rounded_cut, below.tolist(), middles, above.tolist()) if round_cuts else middles)


def _rounded_cut(below: float, middle: float, above: float) -> float:
    """Return a number with few digits in the middle half of a gap, so that the cut as printed is the true cut."""
    tolerance = (above - below) / 4
    if abs(middle) <= tolerance:
        return 0.0
    return shortest_rounding(middle, lambda cut: abs(cut - middle) <= tolerance and below < cut <= above)


def _with_affine_fit(
    feature: Scores,
    method: Method,
    logits: Floats,
    labels: Ints,
    weights: Floats | None,
    progress: Progress,
    strict: bool,
) -> Scores:
    """Return the scores with a logistic or temperature calibration: one slope on the logits, and a bias per class.

    `logits` is classes × cases. `weights` says how many rows each case stands for, or is None for one each.
    """
    # Centred and scaled, so that neither the score's origin nor its unit matters.
    logits = logits - logits[0]
    centre = logits.mean(axis=1)
    logits -= centre[:, None]
    scale = float(np.abs(logits).mean()) or 1.0
    scaled_slope, biases, is_finite = _fit_softmax(logits / scale, labels, weights, progress)
    slope = scaled_slope / scale
    biases = biases - slope * centre
    if strict and not is_finite:
        raise ScenarioError("the scores get every case right, so no temperature is best; take them as they are")
    if method == "logistic":
        intercept = float(biases[feature.positive] - biases[1 - feature.positive])
        return msgspec.structs.replace(feature, calibration=Logistic(slope, intercept))
    if slope <= 0 and (strict or len(biases) == 2):
        raise ScenarioError("the scores do not rise with their classes, so no temperature fits; check the columns")
    calibration = Temperature(1 / max(slope, 1e-100), tuple((biases - biases.mean()).tolist()))
    return msgspec.structs.replace(feature, calibration=calibration)


def _fit_softmax(z: Floats, labels: Ints, weights: Floats | None, progress: Progress) -> tuple[float, Floats, bool]:
    """Fit the posteriors softmax(a·z + b) by weighted maximum likelihood, with b[0] fixed at 0.

    Returns a, b, and whether they are finite. They grow without limit if the logits `z` get every case right.
    """
    case_weights = np.ones(len(labels)) if weights is None else weights
    totals = np.bincount(labels, case_weights, len(z))

    def is_last_step(_: Floats, step: Floats, objective: Quadratic) -> bool:
        return bool(-objective.gradient @ step < 1e-16 * totals.sum() or objective.value < 1e-9)

    start = np.log(totals / totals[0])  # its first entry is a, in place of b[0]
    theta, loss, _ = minimize_by_newton(
        lambda theta: _cross_entropy(theta, z, labels, case_weights), start, is_last_step, _MOST_STEPS, progress
    )
    return float(theta[0]), np.append(0.0, theta[1:]), loss > 1e-6


def _cross_entropy(theta: Floats, z: Floats, labels: Ints, weights: Floats) -> Quadratic:
    """Return the weighted log loss of softmax(a·z + b), with its gradient and Hessian in theta = (a, b[1], b[2], …)."""
    losses, gradient, hessian = [], np.zeros(len(z)), np.zeros((len(z), len(z)))
    for start in range(0, len(labels), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        x, w, chunk_labels = z[:, chunk], weights[chunk], labels[chunk]
        true_cells = chunk_labels, np.arange(len(chunk_labels))
        log_p = theta[0] * x + np.append(0.0, theta[1:])[:, None]
        log_p -= log_sum(log_p)
        p = np.exp(log_p)
        centred_x, weighted_p = x - (p * x).sum(axis=0), p * w
        losses.append(-(w * log_p[true_cells]).sum())
        # The derivatives are first taken in every bias. Those in a then replace those in b[0], which is fixed.
        slopes = weighted_p.sum(axis=1) - np.bincount(chunk_labels, w, len(z))
        curvature = -np.einsum("in,jn", weighted_p, p)
        curvature += np.diag(weighted_p.sum(axis=1))
        slopes[0] = -(w * centred_x[true_cells]).sum()
        curvature[0] = curvature[:, 0] = (weighted_p * centred_x).sum(axis=1)
        curvature[0, 0] = (weighted_p * centred_x * centred_x).sum()
        gradient, hessian = gradient + slopes, hessian + curvature
    return Quadratic(math.fsum(losses), gradient, hessian)
