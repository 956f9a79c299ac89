"""Labelled rows of data, which never change once they are read."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesdec_gui.core.util.arrays import Bools, Floats, Ints
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Cache

_MOST_NAMES_LISTED = 12  # in an error message


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Holds cases whose true class is known. Two datasets are equal if their contents are.

    The arrays are made read-only, so that results can be cached beside them.
    """

    columns: Mapping[str, Floats]
    """The features' values by column name, with NaN where one is missing."""
    labels: NDArray[np.int16]
    """Each row's true class, as a position in `classes`."""
    classes: tuple[str, ...]
    outcomes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The names of the categories, for each column that has them. Such a column holds positions among these."""
    weights: Floats | None = None
    """How many cases each row stands for, or None if each stands for one."""
    extras: Mapping[str, Floats] = field(default_factory=dict)
    """Columns that are not evidence but that a loss may depend on, such as the amount of a payment."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many rows of the file are not here, by the reason."""
    remarks: tuple[str, ...] = ()
    """Sentences on what the reader assumed, for the user to check."""
    first_rows: Mapping[str, int] = field(default_factory=dict)
    """The row of the file in which each label first appears, for error messages."""

    def __post_init__(self) -> None:
        for values in self._arrays:
            values.flags.writeable = False

    def __len__(self) -> int:
        return len(self.labels)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Dataset) and self.digest == other.digest)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __getstate__(self) -> dict[str, Any]:
        # Cached results hold closures, which cannot be pickled, and can be computed again.
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.__post_init__()

    @property
    def _arrays(self) -> list[np.ndarray]:
        weights = [] if self.weights is None else [self.weights]
        return [self.labels, *self.columns.values(), *self.extras.values(), *weights]

    @cached_property
    def digest(self) -> str:
        """A hash of everything here that a result can depend on."""
        names = self.classes, list(self.columns), list(self.extras), dict(self.outcomes), dict(self.left_out)
        digest = hashlib.sha256(repr((len(self), names)).encode())
        for values in self._arrays:
            digest.update(np.ascontiguousarray(values).data)
        return digest.hexdigest()

    @cached_property
    def cache(self) -> Cache:
        """The cache for results that depend on these rows alone, such as their sorted scores."""
        return Cache()

    @cached_property
    def counts(self) -> Ints:
        """The number of rows in each class."""
        return np.array([np.count_nonzero(self.labels == k) for k in range(len(self.classes))])

    @property
    def rows_by_class(self) -> list[Ints]:
        """The positions of each class's rows."""
        return [np.flatnonzero(self.labels == k) for k in range(len(self.classes))]

    def by_class(self, values: Floats) -> list[Floats]:
        """Split an array whose last axis runs over the rows into one array for each class."""
        return [values.compress(self.labels == k, axis=-1) for k in range(len(self.classes))]

    def take(self, rows: Bools | Ints) -> "Dataset":
        """Return only these rows, given as a mask or as positions that may repeat."""
        return replace(
            self,
            labels=self.labels[rows],
            columns={name: values[rows] for name, values in self.columns.items()},
            weights=None if self.weights is None else self.weights[rows],
            extras={name: values[rows] for name, values in self.extras.items()},
        )

    def without_columns(self, names: Collection[str]) -> "Dataset":
        """Return the same rows without these columns."""
        if not names:
            return self
        return replace(
            self,
            columns={name: values for name, values in self.columns.items() if name not in names},
            outcomes={name: outcomes for name, outcomes in self.outcomes.items() if name not in names},
        )

    def complete_rows(self) -> "Dataset":
        """Return the rows that have no missing value, with the others counted in `left_out`.

        A class or a category that none of those rows shows is dropped too. Raises ScenarioError if no row is left.
        """
        if not self._is_empty_or_incomplete:
            return self
        return self.cache.computed("complete rows", self._drop_incomplete_rows)

    @cached_property
    def _is_empty_or_incomplete(self) -> bool:
        return not len(self) or any(np.isnan(values).any() for values in self.columns.values())

    def _drop_incomplete_rows(self) -> "Dataset":
        complete, left_out = np.ones(len(self), bool), dict(self.left_out)
        for name, values in self.columns.items():
            newly_incomplete = np.isnan(values) & complete
            if newly_incomplete.any():
                left_out[f"no “{name}”"] = int(np.count_nonzero(newly_incomplete))
                complete &= ~newly_incomplete
        if not complete.any():
            reasons = ", ".join(f"{count:,} have {reason}" for reason, count in left_out.items())
            raise ScenarioError(f"no row is complete: {reasons}")
        kept = self.take(complete)
        labels, classes = _without_unused_names(kept.labels, self.classes)
        columns, outcomes = dict(kept.columns), dict(self.outcomes)
        for name in outcomes:
            codes, outcomes[name] = _without_unused_names(columns[name].astype(np.int16), outcomes[name])
            columns[name] = codes.astype(float)
        return replace(kept, labels=labels, classes=classes, columns=columns, outcomes=outcomes, left_out=left_out)

    def without_classes(self, names: Sequence[str]) -> "Dataset":
        """Return the rows of the other classes, with the dropped rows counted in `left_out`. Letter case is ignored."""
        unwanted = {name.casefold() for name in names}
        dropped = [k for k, name in enumerate(self.classes) if name.casefold() in unwanted]
        if not dropped:
            return self

        def drop() -> Dataset:
            kept = self.take(~np.isin(self.labels, dropped))
            others = np.delete(np.arange(len(self.classes)), dropped)
            reasons = {f"the label “{self.classes[k]}”": int(self.counts[k]) for k in dropped if self.counts[k]}
            return replace(
                kept,
                classes=tuple(self.classes[k] for k in others),
                labels=np.searchsorted(others, kept.labels).astype(np.int16),
                left_out={**self.left_out, **reasons},
            )

        return self.cache.computed(("without classes", *dropped), drop)

    def with_classes(self, classes: Sequence[str]) -> "Dataset":
        """Return the same rows with the classes in this order and spelling, which may add classes with no rows.

        Letter case is ignored. Raises ScenarioError if a row's label is not among `classes`.
        """
        if tuple(classes) == self.classes:
            return self
        position_of = {name.casefold(): k for k, name in enumerate(classes)}
        for name in self.classes:
            if name.casefold() not in position_of:
                names = ", ".join(f"“{each}”" for each in classes[:_MOST_NAMES_LISTED])
                raise ScenarioError(f"row {self.first_rows[name]} has the label “{name}”, which is not one of {names}")
        positions = np.array([position_of[name.casefold()] for name in self.classes], np.int16)
        return self.cache.computed(
            ("with classes", *classes),
            lambda: replace(self, classes=tuple(classes), labels=positions.take(self.labels)),
        )


def _without_unused_names(codes: NDArray[np.int16], names: Sequence[str]) -> tuple[NDArray[np.int16], tuple[str, ...]]:
    """Drop the names that no code points to, and return the renumbered codes and the remaining names."""
    used = np.bincount(codes, minlength=len(names)) > 0
    new_codes = (np.cumsum(used) - 1).astype(np.int16)
    return new_codes.take(codes), tuple(name for name, is_used in zip(names, used, strict=True) if is_used)
