"""A scenario's labelled rows, matched to the classes and variables of its model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.data.independence import WeightedRows
from bayesdec_gui.model.data_spec import DataSpec, FitOptions
from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.util.arrays import SEED
from bayesdec_gui.util.cells import find_label
from bayesdec_gui.util.checks import Row, ScenarioError
from bayesdec_gui.util.group_codes import group_code, group_key
from bayesdec_gui.util.ranking import Ranking, SortedValues


@dataclass(frozen=True, eq=False)
class AlignedData:
    """Holds labelled rows, whose classes are in the model's order, and gives their values by variable."""

    model: ProbabilityModel
    data_spec: DataSpec
    dataset: Dataset
    """The rows that count. They may lack values, or have estimated labels."""
    rows_as_read: Dataset

    @property
    def rows_to_fit(self) -> Dataset:
        """The rows that a fit is given. Unlike `dataset`, they include any whose losses are unknown."""
        return self.data_spec.usable_rows(self.rows_as_read)

    @classmethod
    def of(cls, model: ProbabilityModel, data_spec: DataSpec, rows: Dataset) -> Self:
        """Match rows as they were read to a model, keeping the usable rows of the model's classes.

        Raises ScenarioError if the rows lack one of the model's variables, or have a label or an outcome that it lacks.
        """
        dataset = data_spec.usable_rows(rows)
        column_of = data_spec.column_of
        for each in model.variables:
            column = column_of.get(each.name, "")
            if column not in dataset.columns or (column in dataset.outcomes) != bool(each.outcomes):
                kind = "categories" if each.outcomes else "numbers"
                raise ScenarioError(f"the data have no column of {kind} for “{each.name}”")
            unknown = [name for name in dataset.outcomes.get(column, ()) if find_label(name, each.outcomes) is None]
            if unknown and not each.allows_new:
                raise ScenarioError(f"the data hold “{unknown[0]}”, which is not an outcome of “{each.name}”")
        return cls(model, data_spec, dataset, rows)

    @property
    def is_training_data(self) -> bool:
        """Whether these are the rows that the model was fitted to: by their fingerprint, or else by the file's name."""
        if self.data_spec.fingerprint is None:
            return self.data_spec.names_the_fitted_file
        return self.data_spec.fingerprint == self.rows_as_read.fingerprint

    def covers(self, priors: Row) -> bool:
        """Return whether every class with a prior above 0 has at least one row to stand for it."""
        return all(count or not prior for count, prior in zip(self.dataset.counts, priors, strict=True))

    @cached_property
    def columns(self) -> Columns:
        """The values of each variable, by its name. An outcome is coded by its position in the model's list."""
        by_variable = {}
        for each in self.model.variables:
            column = self.data_spec.column_of[each.name]
            values, outcomes = self.dataset.columns[column], self.dataset.outcomes.get(column, ())
            if outcomes != each.outcomes:
                model_codes = np.array([*(find_label(outcome, each.outcomes) for outcome in outcomes), None], float)
                if each.new_is_average:
                    model_codes[:-1] = np.nan_to_num(model_codes[:-1], nan=len(each.outcomes))
                values = model_codes[np.nan_to_num(values, nan=-1).astype(np.intp)]
            by_variable[each.name] = values
        return by_variable

    def ranking(self, feature: Scores) -> Ranking:
        """Return the sorted scores of the negative and the positive class, for a two-class classifier."""
        return ranking_of(feature, self.dataset, tuple(self.data_spec.column_of[name] for name in feature.names))

    def sorted_values(self, name: str) -> list[SortedValues]:
        """Return, for each class, the values of a numeric variable in rising order."""
        column, dataset = self.data_spec.column_of[name], self.dataset
        return dataset.cache.computed(
            ("sorted", column),
            lambda: list(map(SortedValues.of, dataset.values_by_class(column), dataset.weights_to_fit(column))),
        )

    @property
    def incomplete_shares(self) -> Row:
        """The share of each class's cases that lack some value."""
        counts = self.dataset.counts
        return tuple(((counts - self.dataset.with_values(True).counts) / np.where(counts > 0, counts, 1)).tolist())

    @property
    def complete(self) -> Self:
        """The same data with only the rows that have every value."""
        return replace(self, dataset=self.dataset.with_values(complete_only=True))

    def in_groups(self, names: Mapping[str, str]) -> Self:
        """Return the rows in these groups, given by their columns, or all of them unless those have every class."""
        rows = self.dataset
        if not (codes := {key: group_code(x) for name, x in names.items() if (key := group_key(name)) in rows.extras}):
            return self
        own = rows.cache.computed(
            ("in groups", *codes.items()),
            lambda: rows.take(np.logical_and.reduce([rows.extras[key] == code for key, code in codes.items()])),
        )
        return replace(self, dataset=own) if own.counts.all() else self

    def subsample(self, max_per_class: int) -> Dataset:
        """Return the labelled rows grouped by class, with any class that is too large cut down to a seeded sample."""
        labelled = self.dataset.labelled

        def draw() -> Dataset:
            random, rows = np.random.default_rng(SEED), labelled.rows_by_class
            kept = [
                random.choice(each, max_per_class, replace=False) if len(each) > max_per_class else each
                for each in rows
            ]
            return labelled.take(np.concatenate(kept))

        return self.dataset.cache.computed(("some", max_per_class), draw)


def ranking_of(feature: Scores, dataset: Dataset, columns: tuple[str, ...]) -> Ranking:
    """Return the sorted scores of the negative and the positive class, read from these columns of the dataset.

    The scores are negated if a lower one favours the positive class, so that higher always means more positive. A row
    with no score has no rank.
    """
    dataset = dataset.with_values(complete_only=True)

    def rank() -> Ranking:
        score = feature.named(columns).score(dataset.columns)
        by_class = dataset.by_class(-score if feature.lower else score)
        weights = [None, None] if dataset.weights is None else dataset.by_class(dataset.weights)
        order = feature.order
        return Ranking.of([by_class[k] for k in order], [weights[k] for k in order], dataset.discount_in(order))

    scale = feature.scale if len(columns) > 1 else None  # a single column ranks the same on every scale
    return dataset.cache.computed(("ranking", columns, scale, feature.positive, feature.lower), rank)


def aligned_cases(
    model: ProbabilityModel,
    fit: FitOptions | None,
    per_case: tuple[str, ...],
    columns: Columns,
    rows: WeightedRows,
    group_names: Mapping[str, tuple[str, ...]],
) -> AlignedData:
    """Return cases that are coded as the model codes them, as rows that it can be fitted to again.

    `per_case` names the columns that the losses and the limits read, which may be variables too.
    """
    names = [each.name for each in model.variables]
    dataset = Dataset(
        columns={name: columns[name] for name in names},
        labels=rows.labels,
        classes=model.classes,
        outcomes={each.name: each.outcomes for each in model.variables if each.outcomes},
        weights=rows.weights,
        sampled=rows.sampled,
        cases=rows.cases,
        label_shares=rows.label_shares,
        extras={name: columns[name] for name in per_case},
        group_names=group_names,
    )
    table = DataSpec(label="class", labels=dataset.classes, columns=tuple(names), fit=fit)
    return AlignedData(model, table.fitted_on(dataset), dataset, dataset)
