"""Draws rows of data as points whose mix of classes is that of the priors, however the data were sampled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.display.charts.marks import Scatter
from bayesdec_gui.rules.adjustment import NamedGroup
from bayesdec_gui.util.arrays import SEED, Bools, Floats, Ints
from bayesdec_gui.util.checks import Row

_POINTS = 1500
_ENOUGH = 20  # a class with fewer dots gets rings too, to show where it lies
_FEW_ROWS = 200  # of so few, none is left out
_NEARLY_ALL = 0.95  # a class that would keep this share of its rows keeps them all, as when the priors were rounded


def are_in_groups(dataset: Dataset, groups: Mapping[str, str | None]) -> Bools:
    """Mark the rows that are in these groups, given by their columns. Any row can stand for a new group, or None."""
    own = (NamedGroup(column, name) for column, name in groups.items() if name is not None)
    return np.logical_and.reduce(
        [np.ones(len(dataset), bool), *(each.holds(dataset.extras) for each in own if each.key in dataset.extras)]
    )


@dataclass(frozen=True)
class Candidates:
    """Holds the rows that a plot may draw. They do not depend on the priors, so the same ones stay on show."""

    by_class: list[Ints]
    """The positions of each class's rows in a seeded order, any start of which is a sample by the rows' weights."""
    coverage: Floats
    """The share of each class that they stand for. The rest have no label, or no place on the plot."""
    row_count: int
    """How many rows they were taken from."""

    @classmethod
    def of(cls, dataset: Dataset, has_place: Bools, row_count: int) -> Self:
        """Shuffle the labelled rows that have a place on the plot."""
        random, can_be_drawn, by_class = np.random.default_rng(SEED), has_place & dataset.is_labelled, []
        for rows in (each[can_be_drawn[each]] for each in dataset.rows_by_class):
            keys = random.exponential(size=len(rows)) / (1.0 if dataset.weights is None else dataset.weights[rows])
            first = np.argpartition(keys, _POINTS)[:_POINTS] if len(rows) > _POINTS else np.arange(len(rows))
            by_class.append(rows[first[np.argsort(keys[first])]])
        return cls(by_class, dataset.class_means(can_be_drawn), row_count)

    def points(self, priors: Row) -> "Points":
        """Return as many of the rows as can be drawn with the classes in the proportions of the priors."""
        sizes, shares = np.array([len(rows) for rows in self.by_class]), np.array(priors) * self.coverage
        shares /= shares.sum() or 1
        wanted = shares * np.min(sizes[shares > 0] / shares[shares > 0], initial=_POINTS)
        counts = np.where((wanted >= _NEARLY_ALL * sizes) & (sizes < _POINTS), sizes, np.round(wanted)).astype(int)
        enough = _FEW_ROWS if sizes.sum() <= _FEW_ROWS else _ENOUGH
        pairs = list(zip(self.by_class, counts.tolist(), strict=True))
        return Points([rows[:n] for rows, n in pairs], [rows[n:enough] for rows, n in pairs], self.row_count)


@dataclass(frozen=True)
class Points:
    """Holds the positions of the rows to draw, for each class."""

    dots: list[Ints]
    """These are as many in each class as the priors say."""
    rings: list[Ints]
    """Further rows of any class that has few dots."""
    row_count: int

    def marks(self, x: Floats, y: Floats, keys: Sequence[str] = ()) -> list[Scatter]:
        """Return the marks, given every row's position and any names for the legend. The rarest class is on top."""
        marks = [
            Scatter(x[rows], y[rows], is_faint=True, colour_id=k) for k, rows in enumerate(self.rings) if len(rows)
        ]
        for k in sorted(range(len(self.dots)), key=lambda k: -len(self.dots[k])):
            marks.append(Scatter(x[self.dots[k]], y[self.dots[k]], colour_id=k, key=keys[k] if keys else ""))
        return marks

    def caption(self, classes: Sequence[str], rows: str = "rows") -> str:
        """Say how many of the `rows` are drawn, and how they were chosen."""
        if (drawn := sum(map(len, self.dots))) == self.row_count:
            return f"Points are the {drawn:,} {rows}."
        text = f"Points are {drawn:,} of the {self.row_count:,} {rows}, at your prevalence"
        if not (ringed := [k for k, each in enumerate(self.rings) if len(each)]):
            return f"{text}."
        whose = f" of “{classes[ringed[0]]}”" if len(ringed) == 1 else ""
        rings = sum(map(len, self.rings))
        return f"{text}; the ring is one more{whose}." if rings == 1 else f"{text}; rings are {rings:,} more{whose}."
