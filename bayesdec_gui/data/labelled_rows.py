"""Holds new cases whose true classes are known, row for row as their table has them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesdec_gui.util.arrays import Floats, Ints

UNUSABLE, NO_LABEL_YET = -1, -2
"""The labels of a row that counts in no figure, and of one whose class is not known."""

DateOrder = Literal["dmy", "mdy", "ymd"]
Period = Literal["day", "week", "month", "quarter", "year"]


class Grouping(NamedTuple):
    """Says which column parts the rows into groups, and for a column of dates how long a group is."""

    column: str
    period: Period | None = None
    dates: DateOrder | None = None
    """The order of the day, the month and the year, if the dates do not show it."""


class Groups(NamedTuple):
    """Holds the group of each row of a table."""

    title: str
    """What the groups are, such as "region" or "month of date"."""
    names: tuple[str, ...]
    codes: NDArray[np.int16]
    """Each row's position in `names`, the last of which is for the rows that have no group."""
    are_periods: bool = False
    """Whether the groups follow each other in time."""


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelledRows:
    """Holds every row of a table, usable or not, so that other columns of the same table line up with them."""

    columns: Mapping[str, Floats]
    """The values of a scenario's inputs, coded as its model codes them, with NaN where one is missing."""
    labels: NDArray[np.int16]
    """Each row's true class, as a position among the scenario's classes, or else NO_LABEL_YET or UNUSABLE."""
    weights: Floats | None = None
    sampled: bool = False
    """Whether the weights only undo a sampling scheme."""
    cases: Ints | None = None
    """A code from 0 up for each row's patient or customer, or None if every row has its own."""
    group_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The groups of each column that a limit holds in. Its codes are among the `columns`, under its `group_key`."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many rows cannot be used, by the reason."""
    remarks: tuple[str, ...] = ()
    """Sentences on what the reader assumed, for the user to check."""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def label_shares(self) -> None:
        """None, since no row is parted among the classes here."""

    def take(self, rows: Ints) -> "LabelledRows":
        """Return only these rows."""
        return replace(
            self,
            columns={name: values[rows] for name, values in self.columns.items()},
            labels=self.labels[rows],
            weights=None if self.weights is None else self.weights[rows],
            cases=None if self.cases is None else self.cases[rows],
        )
