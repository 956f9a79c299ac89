"""Decides labelled rows by an unchanged rule, and adds up what came of it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.data.labelled_rows import LabelledRows
from bayesdec_gui.core.decision.batch import Decisions
from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.decision.new_cases import NewCases
from bayesdec_gui.core.decision.odds import odds_at_thresholds
from bayesdec_gui.core.decision.policy import IMPOSSIBLE, UNKNOWN_LOSS
from bayesdec_gui.core.evaluation.performance.result import LossDistribution, Performance
from bayesdec_gui.core.evaluation.resampling import was_fitted
from bayesdec_gui.core.evaluation.rule_metrics import OperatingPoint, RuleMetrics
from bayesdec_gui.core.model.likelihoods.features import Columns
from bayesdec_gui.core.util.arrays import Bools, Counts, Floats, Ints, as_counts
from bayesdec_gui.core.util.checks import ScenarioError


def decide_rows(analysis: Analysis, columns: Columns) -> tuple[Decisions, NewCases]:
    """Decide some rows exactly as `decide` would. Raises ScenarioError if the rule's limits cannot be met."""
    if analysis.limits is not None and analysis.limits.solution.get().obstacle is not None:
        raise ScenarioError("the limits cannot all be met, so there is no rule to test")
    cases = NewCases(analysis.rule, None, lambda: analysis.data)
    return cases.decide(columns), cases


def reasons_for_no_action(actions: np.ndarray) -> dict[str, Bools]:
    """Mark the rows that got no action, by the reason."""
    return {
        "values that the model rules out": actions == IMPOSSIBLE,
        "no value for their losses": actions == UNKNOWN_LOSS,
    }


def usable_rows(rows: LabelledRows, unusable: Mapping[str, Bools]) -> tuple[Ints | slice, dict[str, int]]:
    """Return the rows that have a label and none of these faults, and how many others there are, by the reason.

    Raises ScenarioError if none is left.
    """
    is_usable, left_out = rows.labels >= 0, dict(rows.left_out)
    for reason, is_unusable in unusable.items():
        if count := int(np.count_nonzero(is_usable & is_unusable)):
            left_out[reason] = count
            is_usable &= ~is_unusable
    if not is_usable.any():
        raise ScenarioError("no row can be used: " + ", ".join(f"{n:,} have {what}" for what, n in left_out.items()))
    return (slice(None) if is_usable.all() else np.flatnonzero(is_usable)), left_out


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Holds the true class of some cases, and the action that each got."""

    labels: np.ndarray
    actions: np.ndarray
    weights: Floats | None
    columns: Columns
    """The cases' own values, which include any that the losses depend on."""
    losses: Losses

    def take(self, rows: Ints | slice) -> "Outcomes":
        """Return only these cases."""
        return Outcomes(
            self.labels[rows],
            self.actions[rows],
            None if self.weights is None else self.weights[rows],
            {name: values[rows] for name, values in self.columns.items()},
            self.losses,
        )

    @cached_property
    def counts(self) -> Counts:
        """The number of cases of each true class (rows) that got each action (columns)."""
        classes, actions = shape = self.losses.matrix.shape
        cells = self.labels.astype(np.intp) * actions + self.actions
        return as_counts(np.bincount(cells, self.weights, classes * actions).reshape(shape).astype(float))

    @property
    def sizes(self) -> Counts:
        """The number of cases in each class."""
        return self.counts.sum(axis=1)

    @property
    def mix(self) -> Floats:
        """The share of the cases that is in each class."""
        return self.sizes / self.sizes.sum()

    @cached_property
    def incurred(self) -> Floats:
        """The loss of each case."""
        return self.losses.incurred(self.labels, self.actions, self.columns)

    def class_means(self, values: Floats) -> Floats:
        """Return each class's mean of a value that every case has, or 0 for a class with no cases."""
        totals = np.bincount(self.labels, values if self.weights is None else values * self.weights, len(self.sizes))
        return totals / np.where(self.sizes > 0, self.sizes, 1)

    def distributions(self, values: Floats) -> tuple[LossDistribution, ...]:
        """Return how a value that every case has is distributed in each class."""
        weights = np.ones(len(values)) if self.weights is None else self.weights
        by_class = (np.flatnonzero(self.labels == k) for k in range(len(self.sizes)))
        return tuple(LossDistribution.of(values[rows], weights[rows]) for rows in by_class)

    @cached_property
    def averaged_losses(self) -> Losses:
        """The losses, with the mean of each that differs from case to case."""
        means = self.losses.matrix.copy()
        for k, action, values in self.losses.cells_of(self.columns):
            if self.sizes[k]:
                means[k, action] = self.class_means(values)[k]
        return replace(self.losses, mean_over_rows=means)

    def rates(self, priors: Floats) -> Performance:
        """Return how often each class gets each action, weighted to `priors`. Its risk is that of the typical case."""
        conditional = self.counts / np.where(self.sizes > 0, self.sizes, 1)[:, None]
        class_risks = (conditional * self.losses.matrix).sum(axis=1)
        return replace(Performance.of_classes(conditional, class_risks, priors, self.losses), counts=self.sizes)

    def performance(self, priors: Floats) -> Performance:
        """Return the figures of these cases, each at its own losses, with the classes weighted to `priors`."""
        rates = self.rates(priors)
        if not self.losses.per_case:
            return rates
        own = Performance.of_classes(rates.conditional, self.class_means(self.incurred), priors, self.averaged_losses)
        return replace(own, counts=self.sizes, loss_distributions=self.distributions(self.incurred))


def shares_of_classes(outcomes: Outcomes, analysis: Analysis) -> Floats:
    """Return the cases' own mix of classes, or the priors if the checks ask for those.

    Raises ScenarioError if a class that the priors need has no cases.
    """
    if not analysis.checks.at_priors:
        return outcomes.mix
    for name, prior, size in zip(analysis.scenario.classes, analysis.scenario.priors, outcomes.sizes, strict=True):
        if prior and not size:
            raise ScenarioError(
                f"there is no case of “{name}” to weigh to its prior; count the cases at their own mix instead"
            )
    return np.array(analysis.scenario.priors)


def was_fitted_to(analysis: Analysis, columns: Columns, rows: LabelledRows) -> bool:
    """Return whether a rule was fitted to these very rows, judging by each class's size and sums."""
    if (data := analysis.data) is None or not was_fitted(data) or not set(data.columns) <= set(columns):
        return False

    def totals(values: list[Floats], labels: np.ndarray, weights: Floats | None) -> Floats:
        kept = (labels >= 0) & ~np.isnan(values).any(axis=0)
        own = np.ones(len(labels))[kept] if weights is None else weights[kept]
        terms = [own, *(own * x[kept] for x in values)]
        sums = [np.bincount(labels[kept], each, len(data.dataset.classes)) for each in terms]
        return np.sort(sums)  # two scenarios may list their classes in another order

    old = replace(data, dataset=data.rows_to_fit)
    if len(rows) < len(old.dataset):
        return False
    fitted = totals(list(old.columns.values()), old.dataset.labels, old.dataset.weights)
    return np.allclose(fitted, totals([columns[name] for name in old.columns], rows.labels, rows.weights), 1e-9, 0)


def cache_key(analysis: Analysis) -> Hashable:
    """Return what a result on the checks' cases depends on, besides the rule and its losses."""
    checks, scenario = analysis.checks, analysis.scenario
    assert checks.source is not None
    return checks.source, checks.source.version(scenario), checks.at_priors, scenario.positive, scenario.cap


def operating_points(analysis: Analysis, metrics: RuleMetrics, positive: int) -> list[OperatingPoint]:
    """Return the rule's cuts between two classes with their rates on some cases, or nothing unless both occur."""
    if not metrics.priors.all():
        return []
    line, cuts = analysis.rule.line, analysis.odds_cuts
    return metrics.points(cuts if line is None or analysis.policy.follows_risks else odds_at_thresholds(line), positive)
