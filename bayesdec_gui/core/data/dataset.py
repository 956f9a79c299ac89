"""Labelled cases, as read from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bayesdec_gui.core.util.arrays import Bools, Floats, Ints
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Cache


@dataclass(frozen=True, eq=False)
class Dataset:
    """No value is missing. A column of categories holds positions among its `outcomes`."""

    classes: tuple[str, ...]
    labels: NDArray[np.int16]
    columns: Mapping[str, Floats]
    outcomes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many rows of the file are not here, by the reason."""
    remarks: tuple[str, ...] = ()
    first_rows: Mapping[str, int] = field(default_factory=dict)
    """Where each label first stands in the file."""
    cache: Cache = field(default_factory=Cache)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def counts(self) -> Ints:
        return np.array([np.count_nonzero(self.labels == k) for k in range(len(self.classes))])

    @property
    def rows_by_class(self) -> list[Ints]:
        return [np.flatnonzero(self.labels == k) for k in range(len(self.classes))]

    def by_class(self, values: Floats) -> list[Floats]:
        """Cases run along the last axis."""
        return [values.compress(self.labels == k, axis=-1) for k in range(len(self.classes))]

    def rows(self, which: Bools | Ints) -> "Dataset":
        columns = {name: values[which] for name, values in self.columns.items()}
        return Dataset(self.classes, self.labels[which], columns, self.outcomes)

    def without(self, labels: Sequence[str]) -> "Dataset":
        """Less the rows that have these labels, which are counted as left out."""
        gone = [k for k, name in enumerate(self.classes) if name.casefold() in map(str.casefold, labels)]
        if not gone:
            return self
        kept, rest = self.rows(~np.isin(self.labels, gone)), np.delete(np.arange(len(self.classes)), gone)
        return replace(
            self,
            classes=tuple(self.classes[k] for k in rest),
            labels=np.searchsorted(rest, kept.labels).astype(np.int16),
            columns=kept.columns,
            left_out={
                **self.left_out,
                **{f"the label “{self.classes[k]}”": int(self.counts[k]) for k in gone if self.counts[k]},
            },
            cache=Cache(),
        )

    def in_order(self, classes: Sequence[str]) -> "Dataset":
        """With these classes, matched whatever their letter case."""
        if tuple(classes) == self.classes:
            return self
        known = {name.casefold(): k for k, name in enumerate(classes)}
        for name in self.classes:
            if name.casefold() not in known:
                names = ", ".join(f"“{each}”" for each in classes[:12])
                raise ScenarioError(f"row {self.first_rows[name]} has the label “{name}”, which is not one of {names}")
        positions = np.array([known[name.casefold()] for name in self.classes], np.int16)
        return replace(self, classes=tuple(classes), labels=positions.take(self.labels), cache=Cache())
