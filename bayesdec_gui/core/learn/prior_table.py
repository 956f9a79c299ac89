"""The table of a conjugate prior's parameters, and of any sd that is taken as known."""

from collections.abc import Mapping
from dataclasses import replace

from bayesdec_gui.core.learn.lessons import ConjugateLesson, RegressionLesson, lesson_of
from bayesdec_gui.core.learn.setup_edits import informative, setup_of
from bayesdec_gui.core.model.aligned_data import AlignedData
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.tables.sheet import Cell, Command, EmptySheet, Header, Sheet, Span
from bayesdec_gui.core.util.checks import ScenarioError

_KNOWN = "known sd"
_MEANINGS = {
    "mean's cases": "The prior on the mean weighs as much as so many cases.",
    "sd's cases": "The prior on the sd weighs as much as so many cases.",
    "shape": "It counts as so many events, already seen.",
    "rate": "It counts as so many cases, already seen.",
}


class BeliefSheet(Sheet):
    def __init__(self, scenario: Scenario, lesson: ConjugateLesson | RegressionLesson) -> None:
        super().__init__(scenario)
        self._lesson, self._stated, self.row_axis = lesson, 0, None
        if isinstance(lesson, RegressionLesson):
            self.rows = [Header("noise")] * (lesson.regression.noise is not None)
            self.columns, self.contents = [Header(_KNOWN)], [(lesson.regression.noise,)] * len(self.rows)
            return
        names = [f"weight of {name}" for name in lesson.outcomes] or list(lesson.posteriors[0].hyperparameters)
        if lesson.outcomes or not isinstance(lesson.priors[0], str):
            self._stated = len(names)
        self.columns = [Header(name) for name in [*names[: self._stated], *[_KNOWN] * bool(lesson.sds)]]
        self.rows = [Header(name or "prior") for name in lesson.groups if self.columns]
        rows = informative(lesson)[: len(self.rows)]
        self.contents = [(*row[: self._stated], *lesson.sds[k : k + 1]) for k, row in enumerate(rows)]

    def name(self, row: int, column: int) -> str:
        owner = f" for “{self.rows[row].text}”" * (len(self.rows) > 1)
        return "prior's " * (column < self._stated) + self.columns[column].text + owner

    def meaning(self, row: int, column: int) -> str:
        return f"{super().meaning(row, column)} {_MEANINGS.get(self.columns[column].text, '')}".strip()

    def edited(self, entries: Mapping[Cell, float]) -> Scenario:
        rows = [
            [entries.get((r, c), self.number(r, c)) for c in range(len(self.columns))] for r in range(len(self.rows))
        ]
        setup = self._lesson.setup
        if any(column < self._stated for _, column in entries):
            setup = setup.changed(prior=tuple(tuple(row[: self._stated]) for row in rows))
        if len(self.columns) > self._stated:
            setup = setup.changed(sd=tuple(row[-1] for row in rows))
        lesson_of(setup)  # refuses a number outside its domain
        return replace(self.scenario, learning=setup)

    def span(self, row: int, column: int) -> Span:
        value = self.number(row, column)
        if self.columns[column].text == "mean" and isinstance(self._lesson, ConjugateLesson):
            values = self._lesson.values
            reach = float(values.max() - values.min() if len(values) else 0) or 1.0
            return Span(value - reach, value + reach)
        return Span(value / 20, value * 20, logarithmic=True) if value else Span(0, 10)

    def resizers(self, row: int, column: int) -> tuple[Command | None, Command | None]:
        return None, None


def belief_sheet(scenario: Scenario, data: AlignedData | None) -> Sheet:
    try:
        return BeliefSheet(scenario, lesson_of(setup_of(scenario, data)))
    except ScenarioError:
        return EmptySheet(scenario)
