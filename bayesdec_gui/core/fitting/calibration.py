"""Fitting a classifier's scores to the labels."""

import math

import msgspec
import numpy as np

from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.data.ranking import Tally, rising
from bayesdec_gui.core.model.aligned_data import ranking_of
from bayesdec_gui.core.model.likelihoods.scores import Isotonic, Logistic, Method, Scale, Scores, Temperature
from bayesdec_gui.core.util.arrays import Floats, Ints, log_sum
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.numerals import plainest
from bayesdec_gui.core.util.optimize import Quadratic, minimize_by_newton
from bayesdec_gui.core.util.progress import Progress, ignore_progress

_MOST_STEPS = 100
_CHUNK = 65_536


def guess_scale(values: Floats) -> Scale:
    """From columns × cases."""
    if values.min() >= 0 and values.max() <= 1 + 1e-9:
        return "probability"
    if len(values) == 1:
        return "any"
    return "log-probability" if np.abs(log_sum(values)).max() < 0.02 else "logit"


def calibrated(
    feature: Scores, method: Method, dataset: Dataset, progress: Progress = ignore_progress, strict: bool = True
) -> Scores:
    """The feature, whose names are the sample's columns, calibrated on it.

    Unless `strict`, classes that the scores separate get a very steep curve, and no error.
    """
    if method == "none":
        return msgspec.structs.replace(feature, calibration=None)
    if not dataset.counts.all():
        raise ScenarioError(f"there is no case of “{dataset.classes[dataset.counts.argmin()]}” to calibrate on")
    feature = _assuming(feature, dataset.counts)
    if len(dataset.classes) > 2:
        if method != "temperature":
            raise ScenarioError(f"{method} calibration is for two classes; use temperature")
        logits = feature.logits(dataset.columns)
        return _affine(feature, method, logits, dataset.labels.astype(np.intp), None, progress, strict)
    ranking = ranking_of(feature, dataset, feature.names)
    if method == "isotonic":
        return _stepped(feature, ranking.hull)
    (low, high), (least, most) = ((each.values[0], each.values[-1]) for each in ranking.by_class)
    if strict and (high <= least or most <= low):
        raise ScenarioError(f"the classes' scores do not overlap, so {method} calibration has no answer; use isotonic")
    logits = feature.logits(dataset.columns)
    return _affine(feature, method, logits, dataset.labels.astype(np.intp), None, progress, strict=False)


def calibrated_on_tally(feature: Scores, tally: Tally) -> Scores:
    """By the same method, on two classes' cases in groups."""
    if isinstance(feature.calibration, Isotonic):
        return _stepped(feature, rising(tally), plain=False)
    method, counts = feature.method, tally.counts[feature.order]
    feature = _assuming(feature, counts.sum(axis=1))
    labels, group = np.nonzero(counts)
    logits = feature.as_logits(feature.log_odds(feature.sign * (tally.lowest + tally.highest)[group] / 2))
    return _affine(feature, method, logits, labels, counts[labels, group].astype(float), ignore_progress, strict=False)


def _assuming(feature: Scores, counts: Ints) -> Scores:
    """With the data's priors, and a calibration in place so that logits are kept finite."""
    priors = tuple((counts / counts.sum()).tolist())
    return msgspec.structs.replace(feature, priors=priors, calibration=Logistic(1.0, 0.0))


def _stepped(feature: Scores, steps: Tally, plain: bool = True) -> Scores:
    if feature.lower:
        steps = Tally(steps.counts[:, ::-1], -steps.highest[::-1], -steps.lowest[::-1])
    below, above = steps.highest[:-1], steps.lowest[1:]
    # An infinite score is held at 1e100, and half of that would be no place for a cut.
    below, above = np.where(below < -1e99, np.where(above > 1e99, 0, above) - 1, below).clip(below), above
    above = np.where(above > 1e99, below + np.maximum(1, np.abs(below)), above).clip(max=above)
    middles = np.maximum((below + above) / 2, np.nextafter(below, np.inf))
    cuts = map(_plain_between, below.tolist(), middles.tolist(), above.tolist()) if plain else middles.tolist()
    counts = tuple(map(tuple, steps.counts[feature.order].astype(float).tolist()))
    return msgspec.structs.replace(feature, calibration=Isotonic(tuple(cuts), counts))


def _plain_between(below: float, middle: float, above: float) -> float:
    """A short number in the middle half of the gap, so that the cut as printed is the cut."""
    reach = (above - below) / 4
    if abs(middle) <= reach:
        return 0.0
    return plainest(middle, lambda cut: abs(cut - middle) <= reach and below < cut <= above)


def _affine(
    feature: Scores,
    method: Method,
    logits: Floats,
    labels: Ints,
    weights: Floats | None,
    progress: Progress,
    strict: bool,
) -> Scores:
    # Centred and scaled, so that neither the score's origin nor its unit matters.
    logits = logits - logits[0]
    centre = logits.mean(axis=1)
    logits -= centre[:, None]
    unit = float(np.abs(logits).mean()) or 1.0
    steepness, biases, settled = _fit_softmax(logits / unit, labels, weights, progress)
    slope = steepness / unit
    biases = biases - slope * centre
    if strict and not settled:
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

    def is_last_step(_: Floats, step: Floats, here: Quadratic) -> bool:
        return bool(-here.gradient @ step < 1e-16 * totals.sum() or here.value < 1e-9)

    start = np.log(totals / totals[0])  # its first entry is a, in place of b[0]
    theta, loss, _ = minimize_by_newton(
        lambda theta: _cross_entropy(theta, z, labels, case_weights), start, is_last_step, _MOST_STEPS, progress
    )
    return float(theta[0]), np.append(0.0, theta[1:]), loss > 1e-6


def _cross_entropy(theta: Floats, z: Floats, labels: Ints, weights: Floats) -> Quadratic:
    """With its gradient and Hessian."""
    losses, gradient, hessian = [], np.zeros(len(z)), np.zeros((len(z), len(z)))
    for start in range(0, len(labels), _CHUNK):
        part = slice(start, start + _CHUNK)
        x, w, true = z[:, part], weights[part], (labels[part], np.arange(len(labels[part])))
        logs = theta[0] * x + np.append(0.0, theta[1:])[:, None]
        logs -= log_sum(logs)
        p = np.exp(logs)
        spread, weighted = x - (p * x).sum(axis=0), p * w
        losses.append(-(w * logs[true]).sum())
        slopes, curvature = weighted.sum(axis=1) - np.bincount(true[0], w, len(z)), -np.einsum("in,jn", weighted, p)
        curvature += np.diag(weighted.sum(axis=1))
        slopes[0] = -(w * spread[true]).sum()
        curvature[0] = curvature[:, 0] = (weighted * spread).sum(axis=1)
        curvature[0, 0] = (weighted * spread * spread).sum()
        gradient, hessian = gradient + slopes, hessian + curvature
    return Quadratic(math.fsum(losses), gradient, hessian)
