"""Calibrates a classifier's scores on labelled rows."""

import msgspec
import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.model.aligned_data import ranking_of
from bayesdec_gui.model.calibrations.calibration import ScoredCases
from bayesdec_gui.model.calibrations.methods import METHODS
from bayesdec_gui.model.calibrations.score_scale import Scale
from bayesdec_gui.model.likelihoods.scores import Method, Scores
from bayesdec_gui.util.arrays import Counts, Floats, log_sum
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Progress, ignore_progress
from bayesdec_gui.util.ranking import Tally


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

    Raises ScenarioError if the method cannot be fitted. `Calibration.fit` says what `strict` means.
    """
    kind = METHODS[method]
    if not kind.is_fitted:
        return feature.uncalibrated
    if not dataset.counts.all():
        raise ScenarioError(f"there is no case of “{dataset.classes[dataset.counts.argmin()]}” to calibrate on")
    kind.check_class_count(len(dataset.classes))
    feature = _assuming_shares_of(feature, dataset.counts)
    ranking = ranking_of(feature, dataset, feature.names) if len(dataset.classes) == 2 else None
    cases = ScoredCases(feature.to_calibrate(dataset.columns), dataset.labels, dataset.weights, ranking)
    return msgspec.structs.replace(feature, calibration=kind.fit(cases, feature.score_scale, progress, strict))


def calibrate_on_tally(feature: Scores, tally: Tally) -> Scores:
    """Return two classes' scores calibrated again by their present method, on counts in groups of nearby scores."""
    feature = _assuming_shares_of(feature, tally.counts[feature.order].sum(axis=1))
    return msgspec.structs.replace(feature, calibration=feature.calibration.fit_to_tally(tally, feature.score_scale))


def _assuming_shares_of(feature: Scores, counts: Counts) -> Scores:
    """Return the scores with these classes' shares as the priors that they assume."""
    return msgspec.structs.replace(feature, priors=tuple((counts / counts.sum()).tolist()))
