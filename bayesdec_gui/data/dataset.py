"""Labelled rows of data, which never change once they are read."""

import hashlib
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesdec_gui.data.fingerprints import fingerprint_of, row_hashes
from bayesdec_gui.data.independence import Discount, discount_of
from bayesdec_gui.util.arrays import Bools, Counts, Floats, Ints, as_counts
from bayesdec_gui.util.cells import find_label, label_key
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Cache
from bayesdec_gui.util.group_codes import group_key, groups_of_numbers

_MOST_NAMES_LISTED = 12  # in an error message
_ROWS_AT_ONCE = 1 << 15


class RowLayout(NamedTuple):
    """Says how wide a file's table is, whether it has a header, and where the label and the evidence stand in it."""

    width: int
    has_header: bool
    places: dict[str, int]
    file_version: Hashable
    """A value that changes when the file is written again."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Holds rows with their true classes. Two datasets are equal if their contents are.

    A row that has no label is held once in each class, with its weight parted among them by its posteriors.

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
    """How many cases each row stands for, which is above 0, or None if each stands for one."""
    sampled: bool = False
    """Whether the weights only undo a sampling scheme, so that each row is still one observation."""
    cases: Ints | None = None
    """A code from 0 up for each row's patient or customer, or None if every row has its own."""
    label_shares: Floats | None = None
    """The posterior of its class for each copy of an unlabelled row, and NaN for any other. None if there is none."""
    unlabelled_rows: int = 0
    """How many of the table's rows those copies stand for."""
    case_column: str | None = None
    """The name of the column that the `cases` were read from."""
    extras: Mapping[str, Floats] = field(default_factory=dict)
    """Columns that a loss may depend on, such as an amount, and the codes of any groups. NaN is a missing value."""
    group_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The groups of each column whose codes are among the `extras`, under its `group_key`."""
    possible_groups: tuple[str, ...] = ()
    """The names of the table's columns that part its rows into a few groups, whether or not they were read."""
    typical_values: Mapping[str, float] = field(default_factory=dict)
    """The median of the first rows of each of the table's columns of numbers, whether or not it was read."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many rows of the file are not here, by the reason."""
    remarks: tuple[str, ...] = ()
    """Sentences on what the reader assumed, for the user to check."""
    first_rows: Mapping[str, int] = field(default_factory=dict)
    """The row of the file in which each label first appears, for error messages."""
    layout: RowLayout | None = None
    """None if the rows were given in memory."""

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
        others = [each for each in (self.weights, self.cases, self.label_shares) if each is not None]
        return [self.labels, *self.columns.values(), *others, *self.extras.values()]

    @property
    def _fitted_arrays(self) -> list[Floats]:
        weights, cases = self.weights, None
        if self.cases is not None:
            # A case is known by its rows, since its code can depend on their order. These sums are exact.
            hashes = np.concatenate(list(row_hashes(self.labels, list(self.columns.values())))) >> np.uint64(44)
            cases = np.bincount(self.cases, hashes.astype(float))[self.cases].astype(float)
        if weights is not None and self.label_shares is not None:  # estimates differ a little between machines
            weights = np.where(self.is_labelled, weights, 0.0)
        return [*self.columns.values(), *(each for each in (weights, cases) if each is not None)]

    @cached_property
    def digest(self) -> str:
        """A hash of everything here that a result can depend on."""
        names = self.classes, list(self.columns), list(self.extras), dict(self.outcomes), dict(self.left_out)
        digest = hashlib.sha256(repr((len(self), self.sampled, names)).encode())
        for values in self._arrays:
            digest.update(np.ascontiguousarray(values).data)
        return digest.hexdigest()

    @cached_property
    def fingerprint(self) -> str:
        """Sixteen hexadecimal digits that tell whether a fit would change. The rows' order does not count."""
        return fingerprint_of(self.labels, *self._fitted_arrays)

    def fingerprint_with(self, extra: str) -> str | None:
        """Return a fingerprint that also covers one of the `extras`, or None if that column was not read."""
        if (values := self.with_extras_spelled([extra]).extras.get(extra)) is None:
            return None
        return self.cache.computed(
            ("fingerprint", extra), lambda: fingerprint_of(self.labels, *self._fitted_arrays, values)
        )

    @cached_property
    def content_order(self) -> Ints:
        """The rows' positions, in an order that sorting the file would not change."""
        # The rest only part equal rows, so that a weighted row sorts as its repeats would, whatever the losses read.
        keys = [list(self.columns.values()), list(self.extras.values()), self._fitted_arrays[len(self.columns) :]]
        return np.lexsort([np.concatenate(list(row_hashes(self.labels, each))) for each in reversed(keys)])

    @cached_property
    def in_content_order(self) -> "Dataset":
        """The same rows in their `content_order`."""
        order = self.content_order
        return self if (np.diff(order) > 0).all() else self.take(order)

    @cached_property
    def cache(self) -> Cache:
        """The cache for results that depend on these rows alone, such as their sorted scores."""
        return Cache()

    @cached_property
    def counts(self) -> Counts:
        """The number of cases in each class, which is the sum of its rows' weights if they have any."""
        if self.weights is None:
            return np.array([np.count_nonzero(self.labels == k) for k in range(len(self.classes))])
        return as_counts(np.bincount(self.labels, self.weights, len(self.classes)))

    @cached_property
    def discount(self) -> Discount | None:
        """What the counted cases are worth as independent ones, or None if that is what they are."""
        return discount_of(self, len(self.classes))

    @property
    def independent_sizes(self) -> Counts:
        """The number of independent, labelled cases that each class's rows are worth."""
        return self.counts if self.discount is None else self.counts * self.discount.labelled

    def discount_in(self, classes: Sequence[int]) -> Floats | None:
        """Return what turns these classes' counts into their `independent_sizes`, or None if they are the same."""
        return None if self.discount is None else self.discount.labelled[list(classes)]

    @cached_property
    def discounted(self) -> "Dataset":
        """The same rows with weights that add up to the `independent_sizes`, for weighing them against a prior."""
        if self.discount is None:
            return self
        return replace(
            self, weights=(1.0 if self.weights is None else self.weights) * self.discount.labelled[self.labels]
        )

    @property
    def is_labelled(self) -> Bools:
        """Marks the rows whose label is known, and not estimated."""
        return np.ones(len(self), bool) if self.label_shares is None else np.isnan(self.label_shares)

    @cached_property
    def row_count(self) -> int:
        """The number of the table's rows that are here. One with no label counts once, and not once for each class."""
        return int(np.count_nonzero(self.is_labelled)) + self.unlabelled_rows

    @cached_property
    def case_count(self) -> int | None:
        """The number of different patients or customers, or None if every row has its own."""
        return None if self.cases is None else int(np.count_nonzero(np.bincount(self.cases)))

    @property
    def labelled(self) -> "Dataset":
        """Only the rows whose label is known."""
        if self.label_shares is None:
            return self

        def select() -> Dataset:
            rows = self.take(self.is_labelled)
            is_weighted = rows.weights is not None and (rows.weights != 1).any()
            return replace(rows, label_shares=None, unlabelled_rows=0, weights=rows.weights if is_weighted else None)

        return self.cache.computed("labelled", select)

    @property
    def class_shares(self) -> Floats:
        """The share of the cases that is in each class."""
        return self.counts / self.counts.sum()

    def class_means(self, values: Floats | Bools) -> Floats:
        """Return each class's mean of a value that every row has, or 0 for a class with no rows."""
        totals = np.bincount(self.labels, values if self.weights is None else values * self.weights, len(self.classes))
        return totals / np.where(self.counts > 0, self.counts, 1)

    def weights_of(self, rows: Bools | Ints) -> Floats | None:
        """Return the weights of these rows, or None if every row stands for one case."""
        return None if self.weights is None else self.weights[rows]

    def weights_to_fit(self, name: str) -> list[Floats | None]:
        """Return the weights that go with `values_to_fit`, each of which is None if the rows have none."""
        if self.weights is None:
            return [None] * len(self.classes)
        weights = np.where(np.isnan(self.columns[name]), np.nan, self.weights)
        return list(replace(self, columns={name: weights}).values_to_fit(name))

    @cached_property
    def rows_by_class(self) -> list[Ints]:
        """The positions of each class's rows."""
        return [np.flatnonzero(self.labels == k) for k in range(len(self.classes))]

    def by_class(self, values: Floats) -> list[Floats]:
        """Split an array whose last axis runs over the rows into a new array for each class."""
        parts = []
        for k in range(len(self.classes)):
            is_own, filled = self.labels == k, 0
            parts.append(np.empty((*values.shape[:-1], np.count_nonzero(is_own)), values.dtype))
            for start in range(0, len(self), _ROWS_AT_ONCE):  # or NumPy would list every row's position first
                piece = values[..., start : start + _ROWS_AT_ONCE].compress(is_own[start : start + _ROWS_AT_ONCE], -1)
                parts[k][..., filled : filled + piece.shape[-1]] = piece
                filled += piece.shape[-1]
        return parts

    def values_by_class(self, name: str) -> list[Floats]:
        """Return one column's values in each class, without the missing ones."""
        by_class = self.by_class(self.columns[name])
        return [values[~np.isnan(values)] for values in by_class] if self.has_gaps else by_class

    def cases_with(self, name: str) -> tuple[float, ...]:
        """Return how many independent cases of each class have a value in this column."""
        bare = replace(self, columns={}, extras={})
        return tuple(bare.take(~np.isnan(self.columns[name])).independent_sizes.astype(float).tolist())

    def values_to_fit(self, name: str) -> list[Floats]:
        """Return one column's values in each class. A class that has none gets everyone's, which favour no class."""
        by_class = self.values_by_class(name)
        if all(map(len, by_class)):
            return by_class
        if not len(everyone := np.concatenate(by_class)):
            raise ScenarioError(f"“{name}” has no values")
        return [values if len(values) else everyone for values in by_class]

    def take(self, rows: Bools | Ints) -> "Dataset":
        """Return only these rows, given as a mask or as positions that may repeat."""
        shares, unlabelled = self.label_shares, self.unlabelled_rows
        if shares is not None and unlabelled:
            unlabelled = round(unlabelled * float(np.nansum(shares[rows]) / np.nansum(shares)))
        return replace(
            self,
            labels=self.labels[rows],
            columns={name: values[rows] for name, values in self.columns.items()},
            weights=self.weights_of(rows),
            cases=None if self.cases is None else self.cases[rows],
            label_shares=None if shares is None else shares[rows],
            unlabelled_rows=unlabelled,
            extras={name: values[rows] for name, values in self.extras.items()},
        )

    def only(self, kept: Bools, reason: str) -> "Dataset":
        """Return the rows that are marked as `kept`, with the others counted in `left_out` under `reason`."""
        if kept.all():
            return self

        def drop() -> Dataset:
            rows = self.take(kept)
            return replace(rows, left_out={**self.left_out, reason: self.row_count - rows.row_count})

        return self.cache.computed(("only", reason, np.packbits(kept).tobytes()), drop)

    def without_columns(self, names: Collection[str]) -> "Dataset":
        """Return the same rows without these columns."""
        if not names:
            return self
        return replace(
            self,
            columns={name: values for name, values in self.columns.items() if name not in names},
            outcomes={name: outcomes for name, outcomes in self.outcomes.items() if name not in names},
        )

    def with_extras_spelled(self, names: Sequence[str]) -> "Dataset":
        """Return the same rows with each of these names among the `extras`, if it is there in another letter case."""
        by_key = {name.casefold(): values for name, values in self.extras.items()}
        added = {
            name: by_key[name.casefold()] for name in names if name not in self.extras and name.casefold() in by_key
        }
        if not added:
            return self
        return self.cache.computed(("extras", *added), lambda: replace(self, extras={**self.extras, **added}))

    def with_groups(self, names: Sequence[str]) -> "Dataset":
        """Return the same rows with the codes of each of these columns, if it was read as groups or as numbers."""
        names = [name for name in names if group_key(name) not in self.extras]
        if not names:
            return self

        def add() -> Dataset:
            extras, group_names = dict(self.extras), dict(self.group_names)
            numbers = {name: x for name, x in (extras | dict(self.columns)).items() if name not in self.outcomes}
            for name in names:
                if (k := find_label(name, read := list(self.group_names))) is not None:
                    extras[group_key(name)], group_names[name] = extras[group_key(read[k])], group_names[read[k]]
                elif (k := find_label(name, read := list(numbers))) is not None:
                    extras[group_key(name)], group_names[name] = groups_of_numbers(numbers[read[k]])
            return replace(self, extras=extras, group_names=group_names)

        return self.cache.computed(("groups", *names), add)

    @cached_property
    def has_gaps(self) -> bool:
        """Whether any value is missing."""
        return any(np.isnan(values).any() for values in self.columns.values())

    def has_values(self, complete_only: bool) -> Bools:
        """Mark the rows that have some value, or with `complete_only` every value."""
        is_there = [~np.isnan(values) for values in self.columns.values()]
        return (np.logical_and if complete_only else np.logical_or).reduce(is_there)

    def with_values(self, complete_only: bool) -> "Dataset":
        """Return the rows that `has_values` marks, with the same classes and categories."""
        if not self.has_gaps:
            return self

        def select() -> Dataset | None:
            return None if (kept := self.has_values(complete_only)).all() else self.take(kept)

        return self if (rows := self.cache.computed(("with values", complete_only), select)) is None else rows

    def without_classes(self, names: Sequence[str]) -> "Dataset":
        """Return the rows of the other classes, with the dropped rows counted in `left_out`. Letter case is ignored."""
        unwanted = set(map(label_key, names))
        dropped = [k for k, name in enumerate(self.classes) if label_key(name) in unwanted]
        if not dropped:
            return self

        def drop() -> Dataset:
            kept = self.take(~np.isin(self.labels, dropped))
            others = np.delete(np.arange(len(self.classes)), dropped)
            sizes = np.bincount(self.labelled.labels, minlength=len(self.classes))
            reasons = {f"the label “{self.classes[k]}”": int(sizes[k]) for k in dropped if sizes[k]}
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
        position_of = {name: find_label(name, classes) for name in self.classes}
        for name, position in position_of.items():
            if position is None:
                names = ", ".join(f"“{each}”" for each in classes[:_MOST_NAMES_LISTED])
                raise ScenarioError(f"row {self.first_rows[name]} has the label “{name}”, which is not one of {names}")
        positions = np.array(list(position_of.values()), np.int16)
        return self.cache.computed(
            ("with classes", *classes),
            lambda: replace(self, classes=tuple(classes), labels=positions.take(self.labels)),
        )
