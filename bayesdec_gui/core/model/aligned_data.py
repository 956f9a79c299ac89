"""A scenario's labelled cases, lined up with its variables."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.data.ranking import Ranking
from bayesdec_gui.core.model.data_spec import DataSpec
from bayesdec_gui.core.model.likelihoods.features import Columns
from bayesdec_gui.core.model.likelihoods.scores import Scores
from bayesdec_gui.core.model.scenario import Scenario, variables
from bayesdec_gui.core.util.arrays import SEED, Floats
from bayesdec_gui.core.util.checks import ScenarioError


@dataclass(frozen=True, eq=False)
class AlignedData:
    scenario: Scenario
    data_spec: DataSpec
    dataset: Dataset

    @classmethod
    def of(cls, scenario: Scenario) -> Self | None:
        """None if the data are not at hand. Raises ScenarioError if the tables have outgrown them."""
        if (data_spec := scenario.data) is None or (dataset := data_spec.dataset) is None:
            return None
        for each in variables(scenario):
            column = data_spec.column_of.get(each.name, "")
            if column not in dataset.columns or (column in dataset.outcomes) != bool(each.outcomes):
                kind = "categories" if each.outcomes else "numbers"
                raise ScenarioError(f"the data have no column of {kind} for “{each.name}”")
            if strangers := [name for name in dataset.outcomes.get(column, ()) if name not in each.outcomes]:
                raise ScenarioError(f"the data hold “{strangers[0]}”, which is not an outcome of “{each.name}”")
        return cls(scenario, data_spec, dataset)

    @property
    def covers_priors(self) -> bool:
        """Whether every class that can occur has a case to stand for it."""
        return all(count or not prior for count, prior in zip(self.dataset.counts, self.scenario.priors, strict=True))

    @cached_property
    def columns(self) -> Columns:
        found = {}
        for each in variables(self.scenario):
            column = self.data_spec.column_of[each.name]
            found[each.name] = values = self.dataset.columns[column]
            if (outcomes := self.dataset.outcomes.get(column, ())) != each.outcomes:
                found[each.name] = np.array(list(map(each.code, outcomes)))[values.astype(np.intp)]
        return found

    def ranking(self, feature: Scores) -> Ranking:
        return ranking_of(feature, self.dataset, tuple(self.data_spec.column_of[name] for name in feature.names))

    def sorted_values(self, name: str) -> list[Floats]:
        """Of a number, in each class."""
        column, dataset = self.data_spec.column_of[name], self.dataset
        return dataset.cache.now(
            ("sorted", column), lambda: list(map(np.sort, dataset.by_class(dataset.columns[column])))
        )

    def some(self, most: int) -> Dataset:
        """All the cases, or a seeded draw with up to `most` of each class."""

        def draw() -> Dataset:
            random, rows = np.random.default_rng(SEED), self.dataset.rows_by_class
            kept = [random.choice(each, most, replace=False) if len(each) > most else each for each in rows]
            return self.dataset.rows(np.concatenate(kept))

        return self.dataset.cache.now(("some", most), draw)


def ranking_of(feature: Scores, dataset: Dataset, columns: tuple[str, ...]) -> Ranking:
    """Of two classes' cases by their score, which is negated if it runs downwards."""

    def rank() -> Ranking:
        score = feature.named(columns).score(dataset.columns)
        by_class = dataset.by_class(-score if feature.lower else score)
        return Ranking.of(*(by_class[k] for k in feature.order))

    scale = feature.scale if columns[1:] else None
    return dataset.cache.now(("ranking", columns, scale, feature.positive, feature.lower), rank)
