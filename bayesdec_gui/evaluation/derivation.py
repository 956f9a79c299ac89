"""Measures on a rule's own rows what a validation is later set beside, in the form that is saved with the rule."""

import math
from contextlib import suppress

import numpy as np

from bayesdec_gui.evaluation.cases import DataCases
from bayesdec_gui.evaluation.curves import Roc, rank_by_odds
from bayesdec_gui.evaluation.evaluator import Evaluator
from bayesdec_gui.evaluation.validity import Estimate, StatedOdds, brier_score
from bayesdec_gui.model.saved_rule import Derivation, SavedEstimate
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.util.arrays import Floats, log
from bayesdec_gui.util.deferred import Unavailable
from bayesdec_gui.util.progress import Progress, ignore_progress

_MOST_CORNERS = 60


def derivation(evaluator: Evaluator, cross_validate: bool, progress: Progress) -> Derivation:
    """Return the figures of the evaluator's rows at the priors, held out if that is asked for and possible."""
    held_out = None
    if cross_validate and evaluator.was_fitted:
        with suppress(Unavailable):
            held_out = evaluator.held_out_rows(progress)
    assert isinstance(evaluator.cases, DataCases)
    cases = held_out or evaluator.cases.row_population(evaluator.rule, progress)
    rows, priors = cases.rows, evaluator.priors
    assert rows is not None
    posteriors = np.nan_to_num(bayes_update(log(priors)[:, None], cases.log_likelihoods).posteriors)
    mix_is_sampled = bool(np.allclose(priors, rows.class_shares, rtol=0.01))
    found = Derivation(
        held_out is not None, brier_score=_saved(brier_score(rows, posteriors, priors, rows.discount, mix_is_sampled))
    )
    if not evaluator.has_curves:
        return found
    odds = StatedOdds.of(rows, posteriors, 1, priors, mix_is_sampled)
    if evaluator.line is None:
        roc = Roc.of(rank_by_odds(cases, 1), 1.0, None)
        curve = roc.curve
    else:  # the number's own curve needs no fit
        roc = evaluator.roc.get(ignore_progress)
        curve = roc.curve if evaluator.positive else for_the_other_class(roc.curve)
    return found.changed(
        auc=SavedEstimate(roc.auc.value, roc.auc.interval),
        calibration_slope=_saved(odds.slope),
        calibration_intercept=_saved(odds.intercept),
        roc=tuple(map(tuple, _corners(curve).round(3).tolist())),
    )


def for_the_other_class(curve: Floats) -> Floats:
    """Return the ROC curve that the same cuts have if the negative class is taken as the positive one."""
    return 1 - curve[::-1, ::-1]


def _saved(estimate: Estimate | None) -> SavedEstimate | None:
    if estimate is None or not math.isfinite(estimate.value):
        return None
    value, interval = estimate
    return SavedEstimate(value, interval and (interval.low, interval.high))


def _corners(curve: Floats) -> Floats:
    """Return the points at which a curve turns or, if they are many, some that are evenly spread along it."""
    run, rise = np.diff(curve)
    curve = curve[:, np.concatenate([[True], np.abs(run[1:] * rise[:-1] - run[:-1] * rise[1:]) > 1e-15, [True]])]
    if curve.shape[1] <= _MOST_CORNERS:
        return curve
    return np.array([np.interp(np.linspace(0, 2, _MOST_CORNERS), curve.sum(axis=0), each) for each in curve])
