"""Reads a table's labelled rows into a Dataset."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bayesdec_gui.data.dataset import Dataset, RowLayout
from bayesdec_gui.data.unlabelled import with_copies_of
from bayesdec_gui.data.weights import are_sampling_weights
from bayesdec_gui.files.readers.case_column import CaseReader
from bayesdec_gui.files.readers.group_column import GroupReader, possible_group_columns
from bayesdec_gui.files.readers.labels import (
    LabelReader,
    missing_class_texts,
    missing_label_texts,
    natural_order,
)
from bayesdec_gui.files.readers.numbers import NumberReader, holds_numbers
from bayesdec_gui.files.readers.table import ROW, Table
from bayesdec_gui.util.arrays import Bools, Floats
from bayesdec_gui.util.checks import LARGEST, ScenarioError
from bayesdec_gui.util.group_codes import group_key
from bayesdec_gui.util.numerals import round_significant
from bayesdec_gui.util.progress import Progress

_MOST_COLUMNS_OFFERED = 100
_MOST_STRAY_CASES = 3  # with no label. So few are slips, which show no pattern and are not worth fractional counts.
_CASES = -1  # the key of each row's case, among the columns that were read


class WeightReader(NumberReader):
    """Reads a column of weights, and refuses a negative one."""

    def __call__(self, batch: pl.DataFrame) -> Floats:
        weights = super().__call__(batch)
        if len(negative := np.flatnonzero(weights < 0)):
            raise ScenarioError(
                f"row {batch[ROW][int(negative[0])]} has {weights[negative[0]]:g} in “{self._name}”, but a weight "
                "counts cases and cannot be negative; correct it, or choose another column (weight=)"
            )
        return weights


def typical_values(table: Table, skipped: Collection[int]) -> dict[str, float]:
    """Return the median of the first rows of each column of numbers, rounded, except at the `skipped` positions."""
    medians = {}
    for j, name in enumerate(table.names[:_MOST_COLUMNS_OFFERED]):
        if j in skipped or not holds_numbers(table, j):
            continue
        try:
            values = NumberReader(table, j, is_measurement=True)(table.head)
        except ScenarioError:  # the column is still offered, so that a formula which uses it is told of the bad cell
            values = table.head[str(j)].cast(pl.Float64, strict=False).to_numpy()
        if len(values := values[np.abs(values) < LARGEST]):
            medians[name] = round_significant(float(np.median(values)), 3)
    return medians


class RowColumns(NamedTuple):
    """Says which columns weigh the rows and name their cases, and what becomes of a row with no label."""

    weight: int | None = None
    sampled: bool | None = None
    """Whether the weights only undo a sampling scheme, or None to guess that."""
    cases: Sequence[int] = ()
    """The columns that may name each row's case. The first that repeats does."""
    keeps_unlabelled: bool = False


def read_dataset(
    table: Table,
    label: int,
    columns: Sequence[int],
    categories: Collection[int],
    progress: Progress,
    scores: bool = False,
    classes: Sequence[str] = (),
    how: RowColumns = RowColumns(),  # noqa: B008
    extras: Sequence[str] = (),
    has_covariates: bool = False,
    groups: Sequence[str] = (),
) -> Dataset:
    """Read the label and the chosen columns of a table, with NaN for each missing value.

    Rows without a weight above 0 are left out and counted. Any that are kept without a label are parted equally among
    the classes, until their labels are estimated.

    Parameters
    ----------
    table : Table
        The table to read.
    label : int
        The index of the column of true classes.
    columns : sequence of int
        The indices of the columns of evidence.
    categories : collection of int
        Those of `columns` that hold categories and not numbers.
    progress : callable
        Is told the share of the work that is done.
    scores : bool
        Whether the numbers are a classifier's scores, which may be infinite.
    classes : sequence of str
        The classes, if they are already known. A label such as NA then means "missing" unless it is one of them.
    how : RowColumns
        The columns of weights and of cases.
    extras : sequence of str
        The names of columns for losses to depend on. One that the table lacks is skipped.
    has_covariates : bool
        Whether only the first column is a score.
    groups : sequence of str
        The same for the columns in whose groups a limit holds.
    """
    weight, case_reader = how.weight, CaseReader(table, how.cases)
    if used := set(how.cases) & {label, weight, *columns}:
        raise ScenarioError(
            f"“{table.names[min(used)]}” names each row's case (case=), and cannot have another use too"
        )
    if weight in (label, *columns):
        raise ScenarioError(f"“{table.names[weight]}” is the weight (weight=), and cannot be the label or evidence too")
    if label in columns:
        raise ScenarioError(f"“{table.names[label]}” is the label, and cannot also be evidence (features=)")
    label_reader = LabelReader.of_classes(table, label)
    score_columns = set(columns[:1] if has_covariates else columns) if scores else set()
    readers: dict[int, LabelReader | NumberReader] = {label: label_reader}
    readers |= {
        j: LabelReader(table, j) if j in categories else NumberReader(table, j, is_measurement=j not in score_columns)
        for j in columns
    }
    typical = typical_values(table, {label, *categories})
    possible_groups = [table.names[j] for j in possible_group_columns(table, {label, weight})]
    if table.table_spec.is_in_memory:  # it cannot be read again when a formula or a limit comes to need another column
        extras, groups = list(typical), [name for name in possible_groups if name not in typical]
    group_readers = {name: GroupReader(table, j) for name in groups if (j := table.find(name)) is not None}
    group_parts: dict[str, list[Floats]] = {name: [] for name in group_readers}
    found = {name: table.find(name) for name in extras}
    extra_columns = {name: j for name, j in found.items() if j is not None and j not in (label, *categories)}
    readers = {j: NumberReader(table, j, is_measurement=False) for j in extra_columns.values()} | readers
    if weight is not None:
        readers[weight] = WeightReader(table, weight, is_measurement=True)
    parts: dict[int, list[np.ndarray]] = {j: [] for j in readers}
    if len(table.head):  # reading the head raises an error if there are no rows
        for batch in table.batches(progress):
            case_reader.add(batch)
            for name, group_reader in group_readers.items():
                group_parts[name].append(group_reader(batch))
            for j, reader in list(readers.items()):
                try:
                    parts[j].append(reader(batch))
                except ScenarioError:
                    if j in (label, weight, *columns) or not table.table_spec.is_in_memory:
                        raise
                    del readers[j]  # nobody has asked for this column yet
    arrays: dict[int | str, np.ndarray] = {j: np.concatenate(parts.pop(j)) for j in readers}
    arrays |= {name: np.concatenate(each) for name, each in group_parts.items()}

    case_column, cases = case_reader.found()
    if cases is not None:
        arrays[_CASES] = cases

    blanks, left_out = missing_label_texts(table, label), {}
    if classes:
        blank_labels: Collection[str] = set(blanks) - {name.casefold() for name in classes}
    else:
        blank_labels = missing_class_texts(table, label, label_reader.texts, scores and len(score_columns) <= 1)
    has_no_label = _is_blank(arrays[label], label_reader.texts, blank_labels)
    if has_no_label.any():
        arrays[label], is_dropped = np.where(has_no_label, np.int16(-1), arrays[label]), has_no_label
        stray = np.count_nonzero(has_no_label) if weight is None else np.fmax(arrays[weight][has_no_label], 1).sum()
        if how.keeps_unlabelled and stray > _MOST_STRAY_CASES and not has_no_label.all():
            is_there = [arrays[j] >= 0 if j in categories else ~np.isnan(arrays[j]) for j in columns]
            is_dropped = has_no_label & ~look_like_cases(has_no_label, np.logical_or.reduce(is_there))
        if is_dropped.any():
            left_out[f"no “{table.names[label]}”"] = int(np.count_nonzero(is_dropped))
            arrays = {j: values[~is_dropped] for j, values in arrays.items()}
    if weight is not None and not (has_weight := arrays[weight] > 0).all():
        if not has_weight.any():
            raise ScenarioError(f"no row has a weight above 0 in “{table.names[weight]}” (weight=)")
        reasons = {f"no “{table.names[weight]}”": np.isnan(arrays[weight]), "a weight of 0": arrays[weight] == 0}
        left_out |= {reason: int(rows.sum()) for reason, rows in reasons.items() if rows.any()}
        arrays = {j: values[has_weight] for j, values in arrays.items()}
    is_labelled = arrays[label] >= 0
    labels, names = _recode_in_order(arrays[label], label_reader.texts, is_labelled)
    values, outcomes, remarks = {}, {}, [*table.remarks, *label_reader.remarks]
    for j in columns:
        name, reader = table.names[j], readers[j]
        if isinstance(reader, LabelReader):
            present = ~_is_blank(arrays[j], reader.texts, missing_label_texts(table, j))
            codes, outcomes[name] = _recode_in_order(arrays[j], reader.texts, present & is_labelled)
            values[name] = np.where(codes >= 0, codes, np.nan)
            remarks += reader.remarks
        else:
            values[name] = arrays[j].astype(float, copy=False)
    remarks += [
        f"“{name}” is taken as a class; list it as a missing value to leave its rows out."
        for name in names
        if name.casefold() in blanks
    ]
    places = {table.names[j]: j for j in (label, *columns)}
    weights, sampled = None if weight is None else arrays[weight].astype(float, copy=False), False
    if weight is not None and weights is not None:
        sampled = are_sampling_weights(weights, labels, table.names[weight]) if how.sampled is None else how.sampled
        if sampled and how.sampled is None:
            remarks.append(
                f"The weights in “{table.names[weight]}” look like those of a sample, so they narrow no interval. "
                "If they count cases, say that they are counts."
            )
    rows = Dataset(
        columns=values,
        labels=labels,
        classes=names,
        outcomes=outcomes,
        weights=weights,
        sampled=sampled,
        cases=arrays.get(_CASES),
        case_column=case_column,
        extras={name: arrays[j].astype(float, copy=False) for name, j in extra_columns.items() if j in arrays}
        | {group_key(name): arrays[name] for name in group_readers},
        group_names={name: each.names for name, each in group_readers.items()},
        possible_groups=tuple(possible_groups),
        typical_values=typical,
        left_out=left_out,
        remarks=tuple(remarks),
        first_rows=dict(zip(label_reader.texts, label_reader.first_rows, strict=True)),
        layout=None
        if table.table_spec.is_in_memory
        else RowLayout(len(table.names), bool(table.header), places, table.file_version),
    )
    return rows if is_labelled.all() else with_copies_of(rows, ~is_labelled)


def look_like_cases(has_no_label: Bools, has_values: Bools) -> Bools:
    """Mark the rows that have some evidence, or every row if some of those that have a label have none.

    A row with neither is more often a note than a case, unless the table shows that cases do come without evidence.
    """
    return has_values | (~has_values & ~has_no_label).any()


def _is_blank(codes: NDArray[np.int16], texts: Sequence[str], blanks: Collection[str]) -> Bools:
    """Mark the cells that are empty, which have the code −1, or whose text is one of `blanks`."""
    is_blank_text = [text.casefold() in blanks for text in texts]
    return np.array([*is_blank_text, True])[codes] if any(is_blank_text) else codes < 0


def _recode_in_order(
    codes: NDArray[np.int16], texts: Sequence[str], rows: Bools
) -> tuple[NDArray[np.int16], tuple[str, ...]]:
    """Keep the labels that some of these `rows` have, sorted naturally. Return the new codes, or −1, and those."""
    shown = codes if rows.all() else codes[rows]
    # For a few labels, a pass for each is faster than bincount.
    present = [bool((shown == k).any()) for k in range(len(texts))] if len(texts) < 8 else np.bincount(shown) > 0
    names = natural_order([text for text, is_present in zip(texts, present, strict=False) if is_present])
    if names == list(texts):
        return codes, tuple(names)
    new_codes = np.array([*(names.index(text) if text in names else -1 for text in texts), -1], np.int16)
    return new_codes.take(codes), tuple(names)
