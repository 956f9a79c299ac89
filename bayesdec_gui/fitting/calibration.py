"""Calibrates a classifier's scores on labelled rows."""

import msgspec
import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.fitting.distinct_rows import DistinctRows
from bayesdec_gui.model.aligned_data import ranking_of
from bayesdec_gui.model.calibrations.calibration import ScoredCases
from bayesdec_gui.model.calibrations.methods import METHODS
from bayesdec_gui.model.calibrations.score_scale import Scale
from bayesdec_gui.model.likelihoods.coverage import Coverage
from bayesdec_gui.model.likelihoods.scores import Method, Scores
from bayesdec_gui.util.arrays import Counts, Floats, log_sum
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Progress, ignore_progress, part_of, with_progress
from bayesdec_gui.util.ranking import SortedValues, Tally

_FOLDS, _MOST_ROWS_TRIED = 5, 20_000
TAKEN_AS_THEY_ARE = "The scores are taken as they are, because"
"""The opening of the remark by which a refit knows that the user did not ask for that."""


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
    kind, scored = METHODS[method], dataset.with_values(complete_only=True)
    rows = scored.labelled
    if not kind.is_fitted:
        return feature.uncalibrated
    if not rows.counts.all():
        raise ScenarioError(f"there is no case of “{rows.classes[rows.counts.argmin()]}” to calibrate on")
    kind.check_class_count(len(rows.classes))
    feature = covering(_assuming_shares_of(feature, rows.counts), dataset)
    cases = ScoredCases(feature.to_calibrate(rows.columns), rows.labels, rows.weights)
    if len(rows.classes) == 2:
        cases = cases._replace(
            ranking=ranking_of(feature, rows, feature.names), unlabelled=_unlabelled(feature, scored)
        )
    return msgspec.structs.replace(feature, calibration=kind.fit(cases, feature.score_scale, progress, strict))


def covering(feature: Scores, dataset: Dataset) -> Scores:
    """Return the scores with a record of the rows that have no score or no label, if there are any."""
    labelled, coverage = dataset.labelled, None
    calibrated = dataset.with_values(complete_only=True).labelled
    if len(calibrated) < len(dataset):
        missing = labelled.take(~labelled.has_values(complete_only=True))
        # A class that has no cases at all gets one, which changes nothing while its prior is 0.
        cases, seen = (np.where(calibrated.counts > 0, each.counts, 1.0) for each in (dataset, calibrated))
        coverage = Coverage(
            cases=tuple(map(float, cases)),
            calibrated=tuple(map(float, seen)),
            missing=tuple(map(float, missing.counts)),
            missing_cases=float(missing.independent_sizes.sum()),
        )
    return msgspec.structs.replace(feature, coverage=coverage)


def _unlabelled(feature: Scores, scored: Dataset) -> SortedValues | None:
    copies = scored.take(~scored.is_labelled) if scored.label_shares is not None else None
    return SortedValues.of(feature.sign * feature.score(copies.columns), copies.weights) if copies else None


def calibrate_if_it_helps(feature: Scores, dataset: Dataset, progress: Progress) -> tuple[Scores, str]:
    """Return several classes' scores with a temperature and biases, unless cross-validation favours them as they are.

    It also returns a sentence that says which was chosen, and why.
    """
    try:
        calibrated = calibrate(feature, "temperature", dataset, part_of(progress, 0, 0.5))
        rows, as_given = (
            dataset.with_values(complete_only=True).labelled,
            msgspec.structs.replace(feature, coverage=None),
        )
        before, after = _held_out_log_losses(as_given, rows, part_of(progress, 0.5, 1))
    except ScenarioError as error:
        return feature, f"{TAKEN_AS_THEY_ARE} {str(error).partition(';')[0]}."
    losses = f"the cross-validated log loss from {before:.3g} to {after:.3g}"
    if after < before:
        return calibrated, f"The scores are calibrated by a temperature and biases, which takes {losses}."
    return feature, f"{TAKEN_AS_THEY_ARE} calibrating them would take {losses}."


def _held_out_log_losses(feature: Scores, dataset: Dataset, progress: Progress) -> Floats:
    """Return the mean log loss of the scores as they are, and under a temperature that is fitted to other folds."""
    rows = DistinctRows.of(dataset).thinned(_MOST_ROWS_TRIED)
    held_out = rows.held_out(_FOLDS)
    if not held_out.any():
        raise ScenarioError("each class has only one case")
    columns, labels = dict(zip(dataset.columns, rows.values, strict=True)), rows.labels.astype(np.int16)
    totals = np.zeros(2)
    for tested in with_progress([each for each in held_out if each.any()], progress):
        # Rounding can leave a trace of a row that is held out whole.
        kept = ~np.isclose(tested, rows.weights, atol=0)
        training = Dataset(columns=columns, labels=labels, classes=dataset.classes, weights=rows.weights - tested)
        fitted, test = calibrate(feature, "temperature", training.take(kept), strict=False), training.take(tested > 0)
        for j, each in enumerate((feature, fitted)):
            logs = each.log_likelihood(test.columns) + np.log(rows.counts / rows.counts.sum())[:, None]
            totals[j] += tested[tested > 0] @ (log_sum(logs) - logs[test.labels, np.arange(len(test))])
    return totals / held_out.sum()


def calibrate_on_tally(feature: Scores, tally: Tally) -> Scores:
    """Return two classes' scores calibrated again by their present method, on counts in groups of nearby scores."""
    feature = _assuming_shares_of(feature, tally.counts[feature.order].sum(axis=1))
    return msgspec.structs.replace(feature, calibration=feature.calibration.fit_to_tally(tally, feature.score_scale))


def _assuming_shares_of(feature: Scores, counts: Counts) -> Scores:
    """Return the scores with these classes' shares as the priors that they assume."""
    return msgspec.structs.replace(feature, priors=tuple((counts / counts.sum()).tolist()))
