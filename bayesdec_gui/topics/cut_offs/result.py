"""Gathers the rates and the expected loss of every cut-off between two classes."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of, offers_cuts
from bayesdec_gui.evaluation.evaluator import Evaluator
from bayesdec_gui.evaluation.guessing import with_cuts
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.rules.batch import decide_columns
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.util.arrays import Bools, Floats
from bayesdec_gui.util.deferred import Deferred
from bayesdec_gui.util.numerals import round_significant, rounded, shortest_rounding
from bayesdec_gui.util.progress import Progress

_STEPS_ALONG_A_MODEL = 20  # at least so many round values, and at most ten times as many
_FEW_ROWS = 5_000
_LEAST_DIGITS = 4


@dataclass(frozen=True, eq=False)
class CutOffs:
    """Holds, for each cut-off in rising order, the figures of giving each side of it the action of its class."""

    lows: Floats
    highs: Floats
    """Every cut above `lows` and up to `highs` parts the cases alike. For a density, both are the cut itself."""
    specificity: Floats
    sensitivity: Floats
    risks: Floats
    prevalence: float
    is_positive_above: bool

    def __len__(self) -> int:
        return len(self.risks)

    def at(self, row: int) -> float:
        """Return a row's cut-off: midway between two values that occur, to the few digits that keep it between them."""
        low, high = float(self.lows[row]), float(self.highs[row])
        if low == high:
            return low
        return shortest_rounding(
            max(low / 2 + high / 2, np.nextafter(low, high)), lambda x: low < x < high, _LEAST_DIGITS
        )

    def row_of(self, cut: float) -> int | None:
        """Return the row that parts the cases as this cut does, or None if no row does."""
        row = int(np.searchsorted(self.highs, cut))
        return row if row < len(self) and (self.lows[row] < cut or cut == self.highs[row]) else None

    @property
    def are_best(self) -> Bools:
        """Marks the rows of least risk."""
        least = self.risks.min(initial=np.inf)
        return np.asarray(self.risks <= least + 1e-11 * np.abs(self.risks).max(initial=0.0))

    @property
    def predictive_values(self) -> tuple[Floats, Floats]:
        """The PPV and the NPV at the prevalence, or NaN where no case gets that call."""
        hits, rejections = self.prevalence * self.sensitivity, (1 - self.prevalence) * self.specificity
        with np.errstate(invalid="ignore"):
            return (
                hits / (hits + (1 - self.prevalence) * (1 - self.specificity)),
                rejections / (rejections + self.prevalence * (1 - self.sensitivity)),
            )


def cuts_in_use(line: Rule1D) -> list[float]:
    """Return the rule's cuts as they are printed, each such that a value at it goes above."""
    if isinstance(line, ScoreRule):
        printed = ((line.as_printed(each.at), line.goes_above(each.at)) for each in line.thresholds)
        return [at if goes_above else float(np.nextafter(at, np.inf)) for at, goes_above in printed]
    return [each.at if line.policy.has_fixed_cuts else round_significant(each.at, 6) for each in line.thresholds]


def cut_offs(analysis: Analysis) -> Deferred[CutOffs] | None:
    """Return every cut-off on the cases that Evaluate examines, or None unless two classes lie along one number."""
    evaluator, line = evaluator_of(analysis), analysis.line
    if evaluator is None or line is None or not offers_cuts(analysis):
        return None
    if len(set(analysis.losses.action_for_class)) < 2:
        return None
    is_quick = evaluator.data is None or len(evaluator.data.dataset) <= _FEW_ROWS
    return analysis.cache.deferred(
        "cut-offs", partial(_cut_offs, evaluator, line, analysis.scenario.trial_threshold), is_quick
    )


def _cut_offs(evaluator: Evaluator, line: Rule1D, tried: float | None, progress: Progress) -> CutOffs:
    low_class, high_class = line.left_to_right.tolist()
    own = evaluator.rule.policy.losses.action_for_class
    actions = own[low_class], own[high_class]
    if evaluator.data is None:
        lows = highs = _round_cuts(line, [*cuts_in_use(line), *([] if tried is None else [tried])])
        ends = np.ceil(highs) - 0.5 if line.is_discrete else highs
        below = line.joint_mass(np.full(len(ends), -np.inf), ends) / evaluator.priors[:, None]
        above, losses = 1 - below, evaluator.rule.policy.losses.matrix
        risks = evaluator.priors @ (below * losses[:, actions[:1]] + above * losses[:, actions[1:]])
    else:
        values, below, above, risks = _counted(evaluator.rule, line, evaluator.data, actions, progress)
        lows, highs = values[:-1], values[1:]
    right, positive = {low_class: below[low_class], high_class: above[high_class]}, evaluator.positive or 0
    rates = right[1 - positive].clip(0, 1), right[positive].clip(0, 1)
    return CutOffs(lows, highs, *rates, risks, evaluator.prevalence, positive == high_class)


def _round_cuts(line: Rule1D, others: list[float]) -> Floats:
    """Return round values across a model's classes, with these other cuts among them."""
    low, high = line.central_range
    step = 10.0 ** np.floor(np.log10((high - low) / _STEPS_ALONG_A_MODEL))
    step = max(step, 1.0) if line.is_discrete else step
    cuts = np.array([rounded(each, step) for each in step * np.arange(np.ceil(low / step), high / step)])
    return np.union1d(cuts + 0.5 * line.is_discrete, others)


def _counted(
    rule: Rule, line: Rule1D, data: AlignedData, actions: tuple[int, int], progress: Progress
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the values that occur, and for the cuts between them each class's share with either action, and the risk.

    A row counts at its own losses, and one with no value gets the action that any cut would give it.
    """
    dataset, losses = data.dataset, rule.policy.losses
    columns, x, labels = {**dataset.extras, **data.columns}, line.positions_of(data.columns), dataset.labels
    weights, has_value = np.ones(len(x)) if dataset.weights is None else dataset.weights, ~np.isnan(x)
    values, places = np.unique(x[has_value], return_inverse=True)
    progress(0.5)
    if_missing = np.zeros(len(x), np.intp)
    if not has_value.all():
        gaps = {name: each[~has_value] for name, each in columns.items()}
        plain = with_cuts(rule.adjusted(None), [0.0], actions)
        if_missing[~has_value] = decide_columns(plain, gaps, int((~has_value).sum()))._chosen

    def total(if_below: Floats, if_above: Floats) -> Floats:
        """Add up at each cut what each row brings on its side of it."""
        lower, upper = (np.bincount(places, each[has_value], len(values)) for each in (if_below, if_above))
        return np.asarray(lower.cumsum()[:-1] + upper[::-1].cumsum()[::-1][1:] + if_below[~has_value].sum())

    given = [np.where(has_value, action, if_missing) for action in actions]
    below, above = (
        np.array([total(*(weights * ((labels == k) & (each == action)) for each in given)) for k in (0, 1)])
        / dataset.counts[:, None]
        for action in actions
    )
    shares = weights * (np.array(rule.model.priors) / dataset.counts)[labels]
    return values, below, above, total(*(shares * losses.incurred(labels, each, columns) for each in given))
