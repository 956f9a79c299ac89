"""Defines the base of every input table: what it shows of a scenario, and the scenario that an entry makes of it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from bayesdec_gui.editing.edits import structure
from bayesdec_gui.editing.sheets.colours import ColourId
from bayesdec_gui.model.formulas import Entry, typed_number
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import exact_text, round_significant, rounded

Cell = tuple[int, int]
"""A row and a column."""
Content = float | str | None
"""What a cell holds: a number, one of its choices, a formula, or None if it is empty."""


class UnfinishedError(ScenarioError):
    """Reports entries that are not valid as they stand, but that entries in other cells may yet make so."""


class Header(NamedTuple):
    """Holds the label of a row or a column, and its colour if it has one."""

    text: str
    colour_id: ColourId | None = None
    item: int | None = None
    """Its position among the names of the table's `Axis`, or None if the user cannot rename it."""


class Command(NamedTuple):
    """Holds an edit that a button or a menu offers: its label, and a function that returns the edited scenario."""

    name: str
    make: Callable[[], Scenario]


@dataclass(frozen=True)
class Axis:
    """Describes rows or columns that the user can rename, and perhaps add and remove."""

    noun: str
    """What one of them is called, such as "class"."""
    names: tuple[str, ...]
    with_names: Callable[[Scenario, tuple[str, ...]], Scenario]
    add: Callable[[Scenario], Scenario] | None = None
    remove: Callable[[Scenario, int], Scenario] | None = None

    def add_command(self, scenario: Scenario) -> Command | None:
        """Return the command that adds one more, if that can be done."""
        return self.add and Command(f"Add {self.noun}", partial(self.add, scenario))

    def remove_command(self, scenario: Scenario, item: int) -> Command | None:
        """Return the command that removes the one at position `item`, if that can be done."""
        return self.remove and Command(f"Remove {self.noun} “{self.names[item]}”", partial(self.remove, scenario, item))


@dataclass(frozen=True)
class Span:
    """Holds the range of values that a slider covers."""

    low: float
    high: float
    logarithmic: bool = False
    whole: bool = False
    """Whether only whole numbers are allowed."""
    probability: bool = False
    unit: float = 0.0
    """A change that counts as large, or 0 if the number's own size says that."""

    def value_at(self, share: float) -> float:
        """Return the value at this share of the slider's length, rounded to a few digits."""
        if self.logarithmic:
            value = round_significant(self.low * (self.high / self.low) ** share, 3)
        else:
            value = rounded(self.low + share * (self.high - self.low), (self.high - self.low) / 200)
        return float(round(value)) if self.whole else value

    def share_of(self, value: float) -> float:
        """Return the share of the slider's length at which a value lies."""
        if self.logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    @classmethod
    def of_probability(cls, value: float) -> "Span":
        """Return the range from 0 to 1, or only one end of it if the value is too near that end to set by slider."""
        distance = min(value, 1 - value)
        width = 10.0 ** math.ceil(math.log10(4 * distance)) if 1e-12 < distance < 0.02 else 1.0
        low, high = (0, width) if value < 0.5 else (1 - width, 1)
        return cls(low, high, probability=True, unit=distance or 1.0)

    @classmethod
    def around(cls, value: float, unit: float) -> "Span":
        """Return the range of five units on each side of a value."""
        return cls(value - 5 * unit, value + 5 * unit, unit=unit)

    @classmethod
    def among(cls, values: Sequence[float]) -> "Span":
        """Return the range from 0 to twice the most extreme of these values, on each side of 0 that has any."""
        low, high = 2 * min(0.0, *values), 2 * max(0.0, *values)
        return cls(low, high if high > low else 1.0)


class Sheet:
    """Presents part of a scenario as a table, and turns entries in its cells into new scenarios.

    A sheet never changes. Its rows are the classes unless a subclass says otherwise.
    """

    columns: Sequence[Header]
    contents: Sequence[Sequence[Content]]
    """What each cell holds, by row and then by column."""
    column_axis: Axis | None = None

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.rows: Sequence[Header] = [Header(name, k, k) for k, name in enumerate(scenario.classes)]
        self.row_axis: Axis | None = Axis(
            "class", scenario.classes, structure.name_classes, structure.add_class, structure.remove_class
        )

    def name(self, row: int, column: int) -> str:
        """Return a few words that say what the cell is, such as "prior of “cancer”"."""
        raise NotImplementedError

    def key(self, row: int, column: int) -> str:
        """Return what programs call the cell, which does not follow the reader's words as its name may."""
        return self.name(row, column)

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        """Return the scenario with these numbers in these cells. Raises ScenarioError if one is not allowed."""
        raise NotImplementedError

    def read(self, text: str, decimal_comma: bool) -> Entry:
        """Return the entry that a text makes in a cell that is not a choice, or raise ScenarioError."""
        return typed_number(text, decimal_comma)

    def read_in(self, cell: Cell, text: str, decimal_comma: bool) -> Entry:
        """Do the work of `read`, in a table whose cells do not all take the same kind of entry."""
        return self.read(text, decimal_comma)

    def with_typed(self, entries: Mapping[Cell, Entry]) -> Scenario:
        """Return the scenario with these results of `read` in these cells."""
        return self.with_entries({cell: float(entry) for cell, entry in entries.items()})

    def holds_choice(self, row: int, column: int) -> bool:
        """Return whether the cell holds one of its `choices`."""
        return isinstance(self.contents[row][column], str)

    def holds_density(self, row: int, column: int) -> bool:
        """Return whether the cell holds the formula of a density, which may be far longer than a number."""
        return False

    def notes(self) -> list[str]:
        """Return any sentences that belong under the table."""
        return []

    def is_percentage(self, row: int, column: int) -> bool:
        """Return whether the cell's number is shown in per cent."""
        return False

    def span(self, row: int, column: int) -> Span:
        """Return the range of the cell's slider."""
        raise NotImplementedError

    def explanation(self, row: int, column: int) -> str:
        """Return a sentence or two that explain the cell, with its value in full."""
        return f"The {self.name(row, column)} is {exact_text(self.number(row, column))}."

    def is_fixed(self, row: int, column: int) -> bool:
        """Return whether the number is a fact of the data, which cannot be edited or varied."""
        return False

    def prefix(self, row: int, column: int) -> str:
        """Return a word to show before the cell's value if the column's header cannot name it, or else ""."""
        return ""

    def choices(self, row: int, column: int) -> Sequence[str]:
        """Return the options of a cell that holds a choice, or nothing for any other cell."""
        return ()

    def with_choice(self, row: int, column: int, choice: str) -> Scenario:
        """Return the scenario with one of the cell's `choices` selected."""
        raise NotImplementedError

    def add_and_remove_commands(self, row: int, column: int) -> tuple[Command | None, Command | None]:
        """Return the commands of the add and remove buttons while this cell is current. None means no command."""
        axis, item = (self.column_axis, column) if self.column_axis else (self.row_axis, row)
        if axis is None:
            return None, None
        return axis.add_command(self.scenario), axis.remove_command(self.scenario, item)

    def cells_summing_to_one(self, row: int, column: int) -> list[Cell]:
        """Return the cells that must sum to 1 with this one, itself included, or none if there is no such sum."""
        return []

    def extra_commands(self, row: int) -> list[Command]:
        """Return any further commands that this kind of table offers for a row."""
        return []

    def number(self, row: int, column: int) -> float:
        """Return the value of a cell that is known to hold a number."""
        content = self.contents[row][column]
        assert isinstance(content, float)
        return content


class EmptySheet(Sheet):
    """Shows no cells, for when there is nothing to edit."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self.rows, self.columns, self.contents = [], [], []
