"""Estimates the priors of unlabelled cases by maximum likelihood, assuming that nothing else has changed."""

from typing import NamedTuple

import numpy as np

from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.training import at_most
from bayesdec_gui.fitting.class_mix import Mixture
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.rules.case import log_likelihoods
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.backtest import reference
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Progress, ignore_progress
from bayesdec_gui.util.records import Record
from bayesdec_gui.util.wilson import Z_95


class Summary(Record, frozen=True):
    """Holds the priors that make some unlabelled cases likeliest, by class."""

    rows: int
    """How many rows had evidence that the model allows."""
    priors: dict[str, float]
    priors_interval: dict[str, Interval]
    fit_p_value: float
    """The chance of cases this unlike every mix of the known classes. It is NaN if there is nothing to test against."""


class EstimatedPriors(NamedTuple):
    """Holds the summary of an estimate, with the reasons to doubt it."""

    summary: Summary
    left_out: int
    is_biased: bool
    """Whether the same estimate on the scenario's own data is so far from their true mix that the model must be off."""

    @property
    def is_doubtful(self) -> bool:
        """Whether a change of priors alone cannot explain the cases."""
        return self.summary.fit_p_value < reference.SIGNIFICANCE


def estimate_priors(
    rule: Rule, data: AlignedData | None, columns: Columns, weights: Floats | None, progress: Progress
) -> EstimatedPriors:
    """Return the priors of greatest likelihood. Raises ScenarioError if the cases cannot tell the classes apart.

    `data` holds the rule's own labelled rows, if they are at hand to check the method on.
    """
    model, size = rule.model, len(next(iter(columns.values())))
    logs = log_likelihoods(model.features, len(model.classes), columns, size)
    weights = np.ones(size) if weights is None else weights
    is_observed = model.has_evidence({name: ~np.isnan(values) for name, values in columns.items()})
    if model.has_met_gaps:  # a gap is then evidence too
        is_observed = np.ones(size, bool)
    rows = np.flatnonzero(is_observed & (logs.max(axis=0) > -np.inf) & (weights > 0))
    likelihoods = np.exp(logs[:, rows] - logs[:, rows].max(axis=0))
    if not (mixture := Mixture(likelihoods, weights[rows])).tells_classes_apart:
        raise ScenarioError("these cases cannot tell the classes apart, so many priors fit them equally well")
    priors = mixture.estimate(progress)
    intervals = [Interval(*each) for each in mixture.intervals(priors, reference.fitted_sizes(rule))[0]]
    measured = reference.measure(model, columns, weights, rows)
    summary = Summary(
        rows=len(rows),
        priors=dict(zip(model.classes, priors.tolist(), strict=True)),
        priors_interval=dict(zip(model.classes, intervals, strict=True)),
        fit_p_value=reference.p_value(measured, reference.known_histograms(rule), priors),
    )
    return EstimatedPriors(summary, size - len(rows), data is not None and _is_biased(data, intervals))


def _is_biased(data: AlignedData, intervals: list[Interval]) -> bool:
    """Return whether the estimate for the scenario's labelled rows misses their mix by over half an interval's width.

    Maximum likelihood needs calibrated posteriors, and this shows when a classifier's are not.
    """
    dataset, rows = data.dataset, at_most(np.arange(len(data.dataset)))
    logs = log_likelihoods(
        data.model.features, len(intervals), {n: x[rows] for n, x in data.columns.items()}, len(rows)
    )
    logs[:, logs.max(axis=0) == -np.inf] = 0.0
    weights = np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows]
    estimate = Mixture(np.exp(logs - logs.max(axis=0)), weights).estimate(ignore_progress)
    mix = np.bincount(dataset.labels[rows], weights, len(intervals)) / weights.sum()
    allowed = np.maximum(np.ptp(intervals, axis=1) / 2, Z_95 * np.sqrt(mix * (1 - mix) / weights.sum()))
    return bool((np.abs(estimate - mix) > allowed).any())
