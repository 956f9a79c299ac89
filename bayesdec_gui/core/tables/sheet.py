"""What a table shows of a scenario, and the scenario that an entry makes of it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bayesdec_gui.core.edits import structure
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.tables.inks import Ink
from bayesdec_gui.core.util.numerals import exact_text, rounded, tidy

Cell = tuple[int, int]
Content = float | str | None
"""A number, one of some choices, or nothing."""


class Header(NamedTuple):
    text: str
    ink: Ink | None = None
    item: int | None = None
    """Its position on the axis, if it is something that the user names."""


class Command(NamedTuple):
    name: str
    make: Callable[[], Scenario]


@dataclass(frozen=True)
class Axis:
    """Rows or columns that the user can name, add and remove."""

    noun: str
    names: tuple[str, ...]
    name_all: Callable[[Scenario, tuple[str, ...]], Scenario]
    add: Callable[[Scenario], Scenario]
    remove: Callable[[Scenario, int], Scenario]

    def adding(self, scenario: Scenario) -> Command:
        return Command(f"Add {self.noun}", lambda: self.add(scenario))

    def removing(self, scenario: Scenario, item: int) -> Command:
        return Command(f"Remove {self.noun} “{self.names[item]}”", lambda: self.remove(scenario, item))


@dataclass(frozen=True)
class Span:
    """The values that a slider sweeps."""

    low: float
    high: float
    logarithmic: bool = False
    whole: bool = False
    probability: bool = False
    unit: float = 0.0
    """A change that counts as large, for a number whose own size says nothing of that."""

    def value_at(self, share: float) -> float:
        if self.logarithmic:
            value = tidy(self.low * (self.high / self.low) ** share, 3)
        else:
            value = rounded(self.low + share * (self.high - self.low), (self.high - self.low) / 200)
        return float(round(value)) if self.whole else value

    def share_of(self, value: float) -> float:
        if self.logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    @classmethod
    def of_probability(cls, value: float) -> "Span":
        """0 to 1, or a magnified end of that for a value too near the end to steer."""
        distance = min(value, 1 - value)
        reach = 10.0 ** math.ceil(math.log10(4 * distance)) if 1e-12 < distance < 0.02 else 1.0
        low, high = (0, reach) if value < 0.5 else (1 - reach, 1)
        return cls(low, high, probability=True, unit=distance or 1.0)

    @classmethod
    def around(cls, value: float, unit: float) -> "Span":
        return cls(value - 5 * unit, value + 5 * unit, unit=unit)

    @classmethod
    def among(cls, values: Sequence[float]) -> "Span":
        """From zero to twice the largest of these, on whichever sides they lie."""
        low, high = 2 * min(0.0, *values), 2 * max(0.0, *values)
        return cls(low, high if high > low else 1.0)


class Sheet:
    """Rows are classes unless a subclass says otherwise."""

    columns: Sequence[Header]
    contents: Sequence[Sequence[Content]]
    column_axis: Axis | None = None

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.rows: Sequence[Header] = [Header(name, k, k) for k, name in enumerate(scenario.classes)]
        self.row_axis: Axis | None = Axis(
            "class", scenario.classes, structure.name_classes, structure.add_class, structure.remove_class
        )

    def name(self, row: int, column: int) -> str:
        """What the cell is, in a few words."""
        raise NotImplementedError

    def edited(self, entries: Mapping[Cell, float]) -> Scenario:
        raise NotImplementedError

    def span(self, row: int, column: int) -> Span:
        raise NotImplementedError

    def meaning(self, row: int, column: int) -> str:
        """The cell as a sentence, with its value in full."""
        return f"The {self.name(row, column)} is {exact_text(self.number(row, column))}."

    def is_fixed(self, row: int, column: int) -> bool:
        """Whether the number is a fact of the data, which nobody can sweep."""
        return False

    def prefix(self, row: int, column: int) -> str:
        """A word to show in the cell, where the column's header cannot name it."""
        return ""

    def choices(self, row: int, column: int) -> Sequence[str]:
        return ()

    def chosen(self, row: int, column: int, choice: str) -> Scenario:
        raise NotImplementedError

    def resizers(self, row: int, column: int) -> tuple[Command | None, Command | None]:
        """What the add and remove buttons do while this cell is current."""
        axis, item = (self.column_axis, column) if self.column_axis else (self.row_axis, row)
        return (axis.adding(self.scenario), axis.removing(self.scenario, item)) if axis else (None, None)

    def peers(self, row: int, column: int) -> list[Cell]:
        """The cells that sum to 1 with this one, itself included."""
        return []

    def extras(self, row: int) -> list[Command]:
        """Further changes that this kind of table offers."""
        return []

    def number(self, row: int, column: int) -> float:
        content = self.contents[row][column]
        assert isinstance(content, float)
        return content


class EmptySheet(Sheet):
    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self.rows, self.columns, self.contents = [], [], []
