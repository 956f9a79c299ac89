"""Lists every number that the user states in a scenario, so that each can be varied."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Any, Literal, NamedTuple

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.editing.edits.structure import fresh_name
from bayesdec_gui.editing.sheets.decision import LossSheet, PriorSheet, RejectSheet
from bayesdec_gui.editing.sheets.likelihood import likelihood_sheet
from bayesdec_gui.editing.sheets.limits import LimitSheet
from bayesdec_gui.editing.sheets.names import NameSheet
from bayesdec_gui.editing.sheets.sheet import Cell, Sheet, Span
from bayesdec_gui.model.scenario import Scenario, stated_observation, stated_positive
from bayesdec_gui.util.checks import ScenarioError


class Place(NamedTuple):
    """Says in which table, and in which cell of it, an input is."""

    table: Literal["priors", "likelihood", "loss", "reject", "names", "limits"]
    feature: int
    """The position of the feature for a likelihood table, and otherwise 0."""
    cell: Cell


@dataclass(frozen=True, eq=False)
class ScenarioInput:
    """Holds one number in one of a scenario's tables, and gives the scenario with that number changed."""

    name: str
    key: str
    """What commands and JSON call it. It has no quotation marks, and is unlike that of any other input."""
    place: Place
    sheet: Sheet

    @property
    def value(self) -> float:
        return self.sheet.number(*self.place.cell)

    @cached_property
    def span(self) -> Span:
        """The range of the input's slider, and the kind of number that it is."""
        return self.sheet.span(*self.place.cell)

    @property
    def scale(self) -> float:
        """The amount that counts as a change of 100%: the span's unit, or else the value, or else the span's width."""
        return self.span.unit or abs(self.value) or self.span.high - self.span.low

    @property
    def sweep_range(self) -> tuple[float, float]:
        """The range to plot on a linear axis. A logarithmic span is narrowed to the values near the present one."""
        low, high = self.span.low, self.span.high
        return (max(low, self.value / 4), min(high, self.value * 3)) if self.span.logarithmic else (low, high)

    @property
    def is_redundant(self) -> bool:
        """Whether it is the larger of two probabilities that sum to 1, so that varying the other says it all."""
        peers = self.sheet.cells_summing_to_one(*self.place.cell)
        return len(peers) == 2 and self.place.cell != min(peers, key=lambda cell: self.sheet.number(*cell))

    def with_value(self, value: float) -> Scenario:
        """Return the scenario with this input set to `value`. Raises ScenarioError if that is outside its domain."""
        return self.sheet.with_entries({self.place.cell: self.rounded_if_whole(value)})

    def with_value_for_the_case(self, value: float) -> Scenario:
        """Do the work of `with_value`, but refuse a value at which what was observed no longer means the same.

        That happens if only a sample's statistic was given, and another statistic becomes sufficient.
        """
        scenario = self.with_value(value)
        if stated_observation(scenario).keys() != stated_observation(self.sheet.scenario).keys():
            raise ScenarioError(f"what was observed is not enough to decide the case at another {self.name}")
        return scenario

    def rounded_if_whole(self, value: float) -> float:
        """Return `value`, rounded if this input must be a whole number."""
        return float(round(value) if self.span.whole else value)

    def in_scenario(self, scenario: Scenario) -> "ScenarioInput":
        """Return the input at the same place in another scenario, such as one in which another input was changed."""
        if isinstance(self.sheet, RejectSheet):
            return replace(self, sheet=RejectSheet(scenario, self.sheet.per_class))
        return replace(self, sheet=dict(input_sheets(scenario))[self.place[:2]]())


def input_sheets(scenario: Scenario) -> list[tuple[tuple[Any, int], Callable[[], Sheet]]]:
    """List the scenario's tables in the window's order, each as its (table, feature) and a function that builds it."""
    tables: list[tuple[tuple[Any, int], Callable[[], Sheet]]] = [
        (("priors", 0), partial(PriorSheet, scenario)),
        *((("likelihood", i), partial(likelihood_sheet, scenario, i)) for i in range(len(scenario.features))),
        (("loss", 0), partial(LossSheet, scenario)),
    ]
    if scenario.reject is not None:
        tables.append((("reject", 0), partial(RejectSheet, scenario, False)))
    if scenario.constants or scenario.per_case:
        tables.append((("names", 0), partial(NameSheet, scenario)))
    if scenario.limits:
        tables.append((("limits", 0), partial(LimitSheet, scenario)))
    return tables


def scenario_inputs(analysis: Analysis) -> dict[str, ScenarioInput]:
    """Return every input that can be varied, by its key."""

    def gather() -> dict[str, ScenarioInput]:
        inputs: dict[str, ScenarioInput] = {}
        names = set[str]()
        for (table, position), make in input_sheets(analysis.scenario):
            sheet, features = make(), analysis.scenario.features
            suffix = f" ({features[position].label})" if table == "likelihood" and len(features) > 1 else ""
            for cell in product(range(len(sheet.rows)), range(len(sheet.columns))):
                if isinstance(sheet.contents[cell[0]][cell[1]], float) and not sheet.is_fixed(*cell):
                    name, key = sheet.name(*cell) + suffix, _without_quotes(sheet.key(*cell) + suffix)
                    key = fresh_name(key, inputs) if key in inputs else key
                    names.add(name := fresh_name(name, names) if name in names else name)
                    inputs[key] = ScenarioInput(name, key, Place(table, position, cell), sheet)
        return inputs

    return analysis.cache.computed("scenario inputs", gather)


def _without_quotes(name: str) -> str:
    return name.replace("“", "").replace("”", "")


def swept_inputs(analysis: Analysis, x_name: str | None, y_name: str | None) -> tuple[str, str]:
    """Return the names of two different inputs to sweep, along x and along y.

    A name that is missing or unknown is replaced: for x by the positive class's prior, and for y by the largest loss.
    """
    inputs = scenario_inputs(analysis)
    if x_name is None or x_name not in inputs:
        x_name = list(inputs)[stated_positive(analysis.scenario) or 0]  # the priors come first
    others = [name for name in inputs if name != x_name]
    if y_name is None or y_name not in others:
        is_a_loss = {name: inputs[name].place.table in ("loss", "names") for name in others}
        sizes = {name: abs(inputs[name].value) if is_a_loss[name] else 0.0 for name in others}
        # If every loss is 0 or a formula, another prior is the worst choice: it may be only what the first one leaves.
        y_name = max(others, key=lambda name: (sizes[name], inputs[name].place.table != "priors"))
    return x_name, y_name
