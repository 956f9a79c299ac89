"""Finds how well a rule's evidence ranks a backtest's cases and how well its posteriors hold, beside the derivation."""

from typing import NamedTuple

import numpy as np

from bayesdec_gui.evaluation.derivation import for_the_other_class
from bayesdec_gui.evaluation.outcomes import Outcomes
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.validity import Estimate, StatedOdds, brier_score
from bayesdec_gui.model.saved_rule import Derivation, SavedEstimate
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.arrays import Floats, log
from bayesdec_gui.util.checks import LARGEST
from bayesdec_gui.util.ranking import Ranking


class Validity(NamedTuple):
    """Holds the figures of a validation that need no cut. One that the cases cannot give is None."""

    auc: Estimate | None = None
    calibration_slope: Estimate | None = None
    calibration_intercept: Estimate | None = None
    brier_score: Estimate | None = None

    @property
    def fields(self) -> dict[str, float | Interval]:
        """Each figure and each interval that there is, under its published key."""
        known = {name: each for name, each in self._asdict().items() if each is not None}
        intervals = {f"{name}_interval": each.interval for name, each in known.items() if each.interval}
        return {name: each.value for name, each in known.items()} | intervals


class Validation(NamedTuple):
    """Holds the figures of some cases, with what their curves and tests are made from."""

    figures: Validity = Validity()
    ranking: Ranking | None = None
    odds: StatedOdds | None = None


def validation(
    rule: Rule, cases: Outcomes, posteriors: Floats, positive: int | None, mix: Floats, mix_is_sampled: bool
) -> Validation:
    """Measure some cases that all got an action, as a sample of a population that has this mix of classes."""
    if not (cases.labelled.sizes.any() and mix.any()):  # a group may hold only a class whose prior is 0
        return Validation()
    brier = brier_score(cases, posteriors, mix, cases.discount, mix_is_sampled)
    if positive is None or not cases.labelled.sizes.all():
        return Validation(Validity(brier_score=brier))
    ranking = _ranking(rule, cases, posteriors, positive)
    odds = StatedOdds.of(cases, posteriors, positive, mix, mix_is_sampled)
    auc = (
        None
        if ranking is None
        else Estimate(ranking.auc.value, ranking.auc.interval and Interval(*ranking.auc.interval))
    )
    return Validation(Validity(auc, odds.slope, odds.intercept, brier), ranking, odds)


def _ranking(rule: Rule, cases: Outcomes, posteriors: Floats, positive: int) -> Ranking | None:
    """Sort the cases that have the rule's one number by that, or else all of them by their posteriors."""
    if (line := rule.line) is None:
        scores = (log(posteriors[positive]) - log(posteriors[1 - positive])).clip(-LARGEST / 10, LARGEST / 10)
    else:
        scores = line.positions_of(cases.columns) * (-1 if line.left_to_right[0] == positive else 1)
    classes, counts = [1 - positive, positive], ~np.isnan(scores) & (cases.weights is None or cases.weights > 0)
    by_class = [counts & (cases.labels == k) for k in classes]
    if not all(map(np.any, by_class)):
        return None
    weights = [None if cases.weights is None else cases.weights[rows] for rows in by_class]
    discount = None if cases.discount is None else cases.discount.labelled[classes]
    return Ranking.of([scores[rows] for rows in by_class], weights, discount)


def derived_validity(rule: Rule, positive: int | None) -> Validity:
    """Return the figures that were saved with a rule, of the rows that it was made from."""

    def restored(saved: SavedEstimate | None, sign: float = 1.0) -> Estimate | None:
        if saved is None:
            return None
        return Estimate(sign * saved.value, saved.interval and Interval(*sorted(sign * end for end in saved.interval)))

    saved = rule.saved.derivation or Derivation()
    intercept = restored(saved.calibration_intercept, 1.0 if positive else -1.0)
    return Validity(restored(saved.auc), restored(saved.calibration_slope), intercept, restored(saved.brier_score))


def derived_roc(rule: Rule, positive: int) -> Floats | None:
    """Return the ROC curve that was saved with a rule, if one was."""
    if (saved := rule.saved.derivation) is None or not saved.roc:
        return None
    return np.array(saved.roc) if positive else for_the_other_class(np.array(saved.roc))
