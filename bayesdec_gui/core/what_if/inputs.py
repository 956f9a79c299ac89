"""Every number that the user states, as something to turn."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Any, Literal, NamedTuple

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.edits.structure import fresh_name
from bayesdec_gui.core.model.scenario import Scenario, stated_positive
from bayesdec_gui.core.tables.decision import LossSheet, PriorSheet, RejectSheet
from bayesdec_gui.core.tables.likelihood import likelihood_sheet
from bayesdec_gui.core.tables.sheet import Cell, Sheet, Span


class Place(NamedTuple):
    table: Literal["priors", "likelihood", "loss", "reject"]
    feature: int
    cell: Cell


@dataclass(frozen=True, eq=False)
class ScenarioInput:
    name: str
    place: Place
    sheet: Sheet

    @property
    def value(self) -> float:
        return self.sheet.number(*self.place.cell)

    @cached_property
    def span(self) -> Span:
        return self.sheet.span(*self.place.cell)

    @property
    def size(self) -> float:
        """What a change is measured against."""
        return self.span.unit or abs(self.value) or self.span.high - self.span.low

    @property
    def reach(self) -> tuple[float, float]:
        """The stretch to sweep along a plain axis."""
        low, high = self.span.low, self.span.high
        return (max(low, self.value / 4), min(high, self.value * 3)) if self.span.logarithmic else (low, high)

    @property
    def is_a_mirror(self) -> bool:
        """Whether it is the larger of two shares, which only repeats what the smaller one says."""
        peers = self.sheet.peers(*self.place.cell)
        return len(peers) == 2 and self.place.cell != min(peers, key=lambda cell: self.sheet.number(*cell))

    def turned(self, value: float) -> Scenario:
        """Raises ScenarioError outside the number's domain."""
        return self.sheet.edited({self.place.cell: self.allowed(value)})

    def allowed(self, value: float) -> float:
        return float(round(value) if self.span.whole else value)

    def within(self, scenario: Scenario) -> "ScenarioInput":
        """The same number of a scenario in which another was turned."""
        if isinstance(self.sheet, RejectSheet):
            return replace(self, sheet=RejectSheet(scenario, self.sheet.per_class))
        return replace(self, sheet=dict(sheets(scenario))[self.place[:2]]())


def sheets(scenario: Scenario) -> list[tuple[tuple[Any, int], Callable[[], Sheet]]]:
    """By table and feature, in the window's order."""
    return [
        (("priors", 0), partial(PriorSheet, scenario)),
        *((("likelihood", i), partial(likelihood_sheet, scenario, i)) for i in range(len(scenario.features))),
        (("loss", 0), partial(LossSheet, scenario)),
        *[(("reject", 0), partial(RejectSheet, scenario, False))] * (scenario.reject is not None),
    ]


def scenario_inputs(analysis: Analysis) -> dict[str, ScenarioInput]:
    """By a name without quotation marks, which can be typed on a command line."""

    def gather() -> dict[str, ScenarioInput]:
        found: dict[str, ScenarioInput] = {}
        for (table, position), make in sheets(analysis.scenario):
            sheet, features = make(), analysis.scenario.features
            owner = f" ({features[position].label})" if table == "likelihood" and features[1:] else ""
            for cell in product(range(len(sheet.rows)), range(len(sheet.columns))):
                if isinstance(sheet.contents[cell[0]][cell[1]], float) and not sheet.is_fixed(*cell):
                    scenario_input = ScenarioInput(sheet.name(*cell) + owner, Place(table, position, cell), sheet)
                    key = unquoted(scenario_input.name)
                    found[fresh_name(key, found) if key in found else key] = scenario_input
        return found

    return analysis.cache.computed("knobs", gather)


def unquoted(name: str) -> str:
    return name.replace("“", "").replace("”", "")


def swept(analysis: Analysis, across: str | None, up: str | None) -> tuple[str, str]:
    """Two different inputs: those named, or else a prior and the weightiest loss."""
    found = scenario_inputs(analysis)
    across = across if across is not None and across in found else list(found)[stated_positive(analysis.scenario) or 0]
    others = [name for name in found if name != across]
    if up is None or up not in others:
        up = max(others, key=lambda name: abs(found[name].value) * (found[name].place.table == "loss"))
    return across, up


def positive_first(scenario: Scenario) -> list[str]:
    """The classes, with the positive one of two in front, since that is the prior which people speak of."""
    return sorted(scenario.classes, key=lambda name: name != scenario.classes[stated_positive(scenario) or 0])
