"""Estimates the classes of rows that have no label, from the rows that have one.

Labels may be missing more often at some values of the evidence than at others, as when only the cases that were let
through get one. The posteriors that the labelled rows give are still right, and so they stand in for the labels.
"""

from collections.abc import Sequence
from contextlib import suppress

import msgspec
import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.data.unlabelled import with_label_shares
from bayesdec_gui.fitting.calibration import calibrate, guess_scale
from bayesdec_gui.fitting.choosing import choose_and_fit
from bayesdec_gui.fitting.covariates import fit_score_and_covariates
from bayesdec_gui.model.aligned_data import ranking_of
from bayesdec_gui.model.likelihoods.features import Feature
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.case import log_likelihoods
from bayesdec_gui.util.arrays import Floats, log
from bayesdec_gui.util.cells import find_label
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Progress


def with_estimated_labels(
    rows: Dataset, scored_classes: Sequence[str] | None, progress: Progress, has_covariates: bool = False
) -> Dataset:
    """Return the rows with each unlabelled one parted among the classes by its posteriors.

    The columns are measurements, or else scores of the `scored_classes`, in that order, or one score and its
    covariates. The posteriors come from the default calibration or fit, so they depend on the rows alone, and on
    nothing that the user edits.
    """
    if rows.label_shares is None:
        return rows
    classes = rows.classes if scored_classes is None else scored_classes
    others = [name for name in rows.classes if find_label(name, classes) is None]
    known, copies = rows.without_classes(others).with_classes(classes), rows.take(~rows.is_labelled)
    mix, logs = known.labelled.class_shares, np.zeros((len(classes), len(copies)))
    with suppress(ScenarioError):  # where nothing can be fitted, the labelled rows' mix is all that is known
        fit = _with_covariates if has_covariates else _measured if scored_classes is None else _scored
        features, mix = fit(known, progress)
        logs = log_likelihoods(features, len(classes), copies.columns, len(copies))
        logs[:, logs.max(axis=0) == -np.inf] = 0.0
    # The last row is for the copies in any other class.
    posteriors = np.vstack([bayes_update(log(mix)[:, None], logs).posteriors, np.zeros(len(copies))])
    positions = np.array([len(classes) if name in others else find_label(name, classes) for name in rows.classes])
    return with_label_shares(rows, np.nan_to_num(posteriors[positions[copies.labels], np.arange(len(copies))]))


def _measured(rows: Dataset, progress: Progress) -> tuple[Sequence[Feature], Floats]:
    """Return the default fit to the labelled rows, and the priors that go with it."""
    labelled = rows.labelled.with_values(complete_only=False)
    if len(labelled.classes) < 2 or not labelled.counts.all():
        raise ScenarioError("a class has no labelled rows")
    return choose_and_fit(labelled, progress).features, labelled.class_shares


def _with_covariates(rows: Dataset, progress: Progress) -> tuple[Sequence[Feature], Floats]:
    """Return the score calibrated together with its covariates, and the priors that go with it."""
    return [fit_score_and_covariates(rows, progress)], rows.class_shares


def _scored(rows: Dataset, progress: Progress) -> tuple[Sequence[Feature], Floats]:
    """Return the scores under their default calibration, and the priors that go with it."""
    scored, classes = rows.with_values(complete_only=True), len(rows.classes)
    if not len(scored.labelled):
        raise ScenarioError("no labelled row has a score")
    names, scale = tuple(rows.columns), guess_scale(np.array(list(scored.columns.values())))
    feature = Scores(names, (1 / classes,) * classes, scale)
    if len(names) == 1 and ranking_of(feature, scored.labelled, names).runs_backwards:
        feature = msgspec.structs.replace(feature, scale="any", lower=True)
    method = "smooth" if classes == 2 else "temperature"
    return [calibrate(feature, method, rows, progress, strict=False)], rows.class_shares
