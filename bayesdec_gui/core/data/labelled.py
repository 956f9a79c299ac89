"""A scenario's labelled cases, lined up with its variables."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bayesdec_gui.core.arrays import SEED, Floats
from bayesdec_gui.core.checks import ScenarioError
from bayesdec_gui.core.data.calibrating import ranking_of
from bayesdec_gui.core.data.ranking import Ranking
from bayesdec_gui.core.data.sample import Sample
from bayesdec_gui.core.data.source import Source
from bayesdec_gui.core.likelihoods.features import Columns
from bayesdec_gui.core.likelihoods.scores import Scores
from bayesdec_gui.core.scenario import Scenario, variables


@dataclass(frozen=True, eq=False)
class Labelled:
    scenario: Scenario
    source: Source
    sample: Sample

    @classmethod
    def of(cls, scenario: Scenario) -> Self | None:
        """None if the data are not at hand. Raises ScenarioError if the tables have outgrown them."""
        if (source := scenario.data) is None or (sample := source.sample) is None:
            return None
        for each in variables(scenario):
            column = source.column_of.get(each.name, "")
            if column not in sample.columns or (column in sample.outcomes) != bool(each.outcomes):
                kind = "categories" if each.outcomes else "numbers"
                raise ScenarioError(f"the data have no column of {kind} for “{each.name}”")
            if strangers := [name for name in sample.outcomes.get(column, ()) if name not in each.outcomes]:
                raise ScenarioError(f"the data hold “{strangers[0]}”, which is not an outcome of “{each.name}”")
        return cls(scenario, source, sample)

    @property
    def covers_priors(self) -> bool:
        """Whether every class that can occur has a case to stand for it."""
        return all(count or not prior for count, prior in zip(self.sample.counts, self.scenario.priors, strict=True))

    @cached_property
    def columns(self) -> Columns:
        found = {}
        for each in variables(self.scenario):
            column = self.source.column_of[each.name]
            found[each.name] = values = self.sample.columns[column]
            if (outcomes := self.sample.outcomes.get(column, ())) != each.outcomes:
                found[each.name] = np.array(list(map(each.code, outcomes)))[values.astype(np.intp)]
        return found

    def ranking(self, feature: Scores) -> Ranking:
        return ranking_of(feature, self.sample, tuple(self.source.column_of[name] for name in feature.names))

    def sorted_values(self, name: str) -> list[Floats]:
        """Of a number, in each class."""
        column, sample = self.source.column_of[name], self.sample
        return sample.memo.now(("sorted", column), lambda: list(map(np.sort, sample.by_class(sample.columns[column]))))

    def some(self, most: int) -> Sample:
        """All the cases, or a seeded draw with up to `most` of each class."""

        def draw() -> Sample:
            random, rows = np.random.default_rng(SEED), self.sample.rows_by_class
            kept = [random.choice(each, most, replace=False) if len(each) > most else each for each in rows]
            return self.sample.rows(np.concatenate(kept))

        return self.sample.memo.now(("some", most), draw)
