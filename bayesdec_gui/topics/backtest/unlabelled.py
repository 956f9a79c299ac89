"""Counts a backtest's rows that have no label by the rule's posteriors, unless the rows themselves refute those."""

import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.data.labelled_rows import NO_LABEL_YET, LabelledRows
from bayesdec_gui.data.unlabelled import with_copies_of, with_label_shares
from bayesdec_gui.evaluation.outcomes import Outcomes
from bayesdec_gui.fitting.missing_labels import with_estimated_labels
from bayesdec_gui.rules.policy import UNKNOWN_LOSS
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.backtest.drift import Drift, NewMix, Watch
from bayesdec_gui.topics.backtest.reference import SIGNIFICANCE, allowance_for_training
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.progress import Progress

_LEAST_POSTERIOR = 1e-9  # keeps the logarithms finite where a calibration is certain
_LEAST_SHARE = 1e-12  # keeps every weight above 0


class CountedRows(NamedTuple):
    """Holds the rows that count in a backtest. The labelled ones come first."""

    outcomes: Outcomes
    origins: Ints
    """The position of each in the table."""
    is_recalibrated: bool = False
    """Whether the rule's posteriors were calibrated again on the labelled rows, before they stood in for labels."""
    drift: Drift | None = None
    """None if every row of the table has a label."""
    new_mix: NewMix | None = None
    """The mix that the posteriors were moved to, if they were."""

    def take(self, rows: Ints | slice) -> "CountedRows":
        """Return only these rows."""
        return self._replace(outcomes=self.outcomes.take(rows), origins=self.origins[rows])

    def watched_by(self, watch: Watch, posteriors: Floats, groups: int = 1) -> "CountedRows":
        """Return the rows with their drift, and at a new mix of classes if that explains it and no label refutes it.

        `posteriors` are the rule's, for the whole table. The rows are one of so many `groups` of it.
        """
        outcomes, old = self.outcomes, watch.priors if self.new_mix is None else self.new_mix.shares
        cases, rows = as_in_the_table(outcomes)
        watched = watch.watched(cases)
        drift, found = watch.drift(watched, groups), None
        if not self.is_recalibrated and (drift.changed or self.new_mix is not None):
            found = watch.new_mix(cases, posteriors[:, self.origins[rows]], watched, old)
        if found is not None:
            moved = watch.at_mix(posteriors[:, self.origins], found.shares)
            assert outcomes.label_shares is not None
            tested = np.flatnonzero(np.isnan(outcomes.label_shares) & (outcomes.actions >= 0))
            logs = np.log(np.maximum(moved[:, tested], _LEAST_POSTERIOR))
            if calibration_p_value(watch.rule, outcomes.take(tested), logs) >= SIGNIFICANCE:
                drift = structs.replace(drift, at_new_mix=True)
                return self._replace(outcomes=_parted_by(outcomes, moved), drift=drift, new_mix=found)
        return self._replace(drift=structs.replace(drift, at_new_mix=self.new_mix is not None), new_mix=None)


def as_in_the_table(outcomes: Outcomes) -> tuple[Outcomes, Ints]:
    """Return each row that got an action once, whole and with no class, and the positions of those rows."""
    assert outcomes.label_shares is not None and outcomes.weights is not None
    rows = np.flatnonzero((np.isnan(outcomes.label_shares) | (outcomes.labels == 0)) & (outcomes.actions >= 0))
    weights = (outcomes.weights / np.nan_to_num(outcomes.label_shares, nan=1.0))[rows]
    return replace(outcomes.take(rows), labels=np.zeros(len(rows), np.int16), weights=weights, label_shares=None), rows


def _parted_by(outcomes: Outcomes, posteriors: Floats) -> Outcomes:
    """Return the rows with each unlabelled one parted anew, by posteriors as classes × rows."""
    assert outcomes.label_shares is not None and outcomes.weights is not None
    own = posteriors[outcomes.labels, np.arange(len(outcomes.labels))].clip(_LEAST_SHARE)
    shares = np.where(np.isnan(outcomes.label_shares), np.nan, own)
    weights = outcomes.weights * np.nan_to_num(shares / outcomes.label_shares, nan=1.0)
    return replace(outcomes, weights=weights, label_shares=shares)


def counted_rows(rule: Rule, rows: LabelledRows, chosen: Ints, posteriors: Floats, progress: Progress) -> CountedRows:
    """Return the labelled rows whose losses are known, and a copy in every class of each other row that got an action.

    Labelled rows that the model rules out stay in, since they change how common each class is among the rest.
    """
    table = Outcomes(rows.labels, chosen, rows.weights, rows.columns, rule.policy.losses, rows.sampled, rows.cases)
    is_labelled = (rows.labels >= 0) & (chosen != UNKNOWN_LOSS)
    if is_labelled.all():
        return CountedRows(table, np.arange(len(chosen)))
    origins = np.flatnonzero(is_labelled | ((rows.labels == NO_LABEL_YET) & (chosen >= 0)))
    own = table.take(origins)
    if is_labelled[origins].all():
        return CountedRows(own, origins)
    logs = np.log(np.maximum(posteriors, _LEAST_POSTERIOR))
    # Two classes have one score, which the smooth calibration can bend.
    scores = {"log odds": logs[1] - logs[0]} if len(logs) == 2 else dict(zip(rule.model.classes, logs, strict=True))
    scored = Dataset(
        columns={name: values[origins] for name, values in scores.items()},
        labels=own.labels,
        classes=rule.model.classes,
        weights=own.weights,
        sampled=own.sampled,
        cases=own.cases,
        extras={"origin": origins.astype(float)},
    )
    parted = with_copies_of(scored, ~is_labelled[origins], most=sys.maxsize)
    origins, is_copy = parted.extras["origin"].astype(np.intp), ~parted.is_labelled
    tested = table.take(is_tested := np.flatnonzero(is_labelled & (chosen >= 0)))
    if is_refuted := calibration_p_value(rule, tested, logs[:, is_tested]) < SIGNIFICANCE:
        parted = with_estimated_labels(parted, parted.classes, progress)
    else:
        parted = with_label_shares(parted, posteriors[parted.labels[is_copy], origins[is_copy]])
    outcomes = replace(table.take(origins), labels=parted.labels, weights=parted.weights)
    return CountedRows(replace(outcomes, label_shares=parted.label_shares), origins, is_refuted)


def calibration_p_value(rule: Rule, labelled: Outcomes, log_posteriors: Floats) -> float:
    """Test whether labelled rows call for another temperature or other biases than the rule's, by the score test.

    It needs a case of every class, without which they could not be calibrated again.
    """
    if not labelled.sizes.all():
        return 1.0
    weights, posteriors = labelled.independent_weights, np.exp(log_posteriors)
    classes, rows = np.arange(len(posteriors))[:, None], np.arange(len(weights))
    centred = log_posteriors - (posteriors * log_posteriors).sum(axis=0)
    # The derivatives of the log likelihood by each class's bias, and then by the slope, and their covariance.
    gradient = np.append(
        ((labelled.labels == classes) - posteriors) @ weights, centred[labelled.labels, rows] @ weights
    )
    by_class, mixed = posteriors * weights, (posteriors * centred) @ weights
    of_biases = np.diag(by_class.sum(axis=1)) - by_class @ posteriors.T
    information = np.block([[of_biases, mixed[:, None]], [mixed[None], np.array([[(by_class * centred**2).sum()]])]])
    statistic = gradient @ np.linalg.pinv(information, rcond=1e-10, hermitian=True) @ gradient
    return float(special.chdtrc(len(posteriors), statistic / allowance_for_training(rule, weights.sum())))
