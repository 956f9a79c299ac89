"""The sets of cases that a rule can be assessed on: those that its model generates, or rows of data."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

from bayesdec_gui.evaluation import folds, population
from bayesdec_gui.evaluation.performance.result import Basis
from bayesdec_gui.evaluation.population import Population
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.deferred import Cache
from bayesdec_gui.util.progress import Progress

_MOST_LISTED_TABLES = 18  # more have too many combinations, even with two outcomes each
_FEW_ENTRIES = 100_000  # classes × rows that one pass can handle on the window's thread


@dataclass(frozen=True, eq=False)
class Cases(ABC):
    """Stands for a set of cases whose true classes are known."""

    cache: Cache
    """Keeps the cases' likelihoods, so it may be shared only where the features and the rows are the same."""

    @property
    @abstractmethod
    def basis(self) -> Basis:
        """What these cases are to the rule."""

    @abstractmethod
    def population(self, rule: Rule, progress: Progress) -> Population:
        """Return the cases one by one, each with its likelihoods and its share of each class."""

    def axis_of(self, rule: Rule) -> AxisRule | None:
        """Return the rule along its only variable, able to count these cases in its regions if that is a score."""
        return rule.axis

    @abstractmethod
    def are_few(self, rule: Rule) -> bool:
        """Return whether a pass over the population is fast enough for the window's thread."""


@dataclass(frozen=True, eq=False)
class ModelCases(Cases):
    """Stands for the cases that the rule's own model generates."""

    @property
    def basis(self) -> Basis:
        return "model"

    def population(self, rule: Rule, progress: Progress) -> Population:
        """Return every combination of discrete values, or fine cells along one number, or else random draws."""

        def gather() -> Population:
            if (variables := _discrete_variables(rule)) is not None:
                return population.of_combinations(variables, len(rule.model.classes))
            if isinstance(rule.axis, DensityRule):
                return population.of_shares(self.cells(rule.axis)[1])
            return population.of_draws(rule.model, progress)

        return self.cache.computed("the model's population", gather)

    def cells(self, line: DensityRule) -> tuple[Floats, Floats]:
        """Return the upper ends of fine cells that cover the line, and each class's share in each cell."""
        return self.cache.computed("cells", lambda: population.line_cells(line))

    def are_sampled(self, rule: Rule) -> bool:
        """Return whether the population is a set of random draws, so that figures from it are approximate."""
        return self.cache.computed("are sampled", lambda: rule.axis is None and _discrete_variables(rule) is None)

    def are_few(self, rule: Rule) -> bool:
        return not self.are_sampled(rule)


@dataclass(frozen=True, eq=False)
class CalibrationCounts(ModelCases):
    """Stands for the training rows as a stepped calibration has counted them, which it can do without the rows."""

    @classmethod
    def of(cls, rule: Rule, cache: Cache) -> Self | None:
        """Return these cases, or None if the rule's calibration keeps no counts."""
        return cls(cache) if rule.line is not None and rule.line.has_masses else None

    @property
    def basis(self) -> Basis:
        return "training data"


def _discrete_variables(rule: Rule) -> list[AxisRule] | None:
    """Return the rule along each variable, or None unless their values have few enough combinations to list."""
    if not all(each.outcomes or each.counts for each in rule.model.variables):
        return None
    if sum(len(each.outcomes) > 1 for each in rule.model.variables) > _MOST_LISTED_TABLES:
        return None
    slicer = rule.holding({})
    variables = [slicer.along(each.name) for each in rule.model.variables]
    return variables if population.can_be_listed(variables) else None


@dataclass(frozen=True, eq=False)
class DataCases(Cases):
    """Stands for labelled rows of data."""

    data: AlignedData
    role: Basis = "training data"

    @property
    def basis(self) -> Basis:
        return self.role

    def axis_of(self, rule: Rule) -> AxisRule | None:
        if isinstance(line := rule.axis, ScoreRule):
            return replace(line, ranking=self.data.ranking(line.feature), unscored=self.data.incomplete_shares)
        return line

    def sorted_by(self, rule: Rule) -> ScoreRule | None:
        """Return the rule along its score if it can count these rows by binary search."""
        if rule.policy.goes_beyond_evidence or self.data.dataset.label_shares is not None:  # it cannot tell rows apart
            return None
        return line if isinstance(line := self.axis_of(rule), ScoreRule) else None

    def grouped_by(self, rule: Rule) -> ScoreRule | None:
        """Return the rule along its score if the population is the steps of its calibration, and not single rows."""
        line = self.sorted_by(rule)
        return line if line is not None and line.is_stepped and not any(line.unscored) else None

    def population(self, rule: Rule, progress: Progress) -> Population:
        if (line := self.grouped_by(rule)) is not None:
            return self.cache.computed("the data's steps", lambda: population.of_steps(line))
        return self.row_population(rule, progress)

    def row_population(self, rule: Rule, progress: Progress) -> Population:
        """Return the population in which each case is a single row."""

        def gather() -> Population:
            logs = population.row_log_likelihoods(rule.model.features, self.data.columns, self.data.dataset, progress)
            return population.of_rows(logs, self.data.dataset)

        return self.cache.computed("the data's rows", gather)

    @property
    def has_few_rows(self) -> bool:
        """Whether a pass over every row is fast enough for the window's thread."""
        return len(self.data.dataset) * len(self.data.dataset.classes) <= _FEW_ENTRIES

    def are_few(self, rule: Rule) -> bool:
        return self.has_few_rows or self.grouped_by(rule) is not None


@dataclass(frozen=True, eq=False)
class HeldOutCases(DataCases):
    """Stands for rows of data under cross-validation: each has the likelihoods of a fit to the other folds."""

    role: Basis = "held-out data"

    def sorted_by(self, rule: Rule) -> None:
        return None

    def row_population(self, rule: Rule, progress: Progress) -> Population:
        """Fit each fold and return the held-out rows. Raises ScenarioError if a fold cannot be fitted."""
        return folds.held_out(self.data, progress)

    def are_few(self, rule: Rule) -> bool:
        return False
