"""Reads a table's labelled rows into a Dataset."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bayesdec_gui.data.dataset import Dataset, RowLayout
from bayesdec_gui.files.readers.labels import (
    MOST_CLASSES,
    LabelReader,
    missing_class_texts,
    missing_label_texts,
    natural_order,
)
from bayesdec_gui.files.readers.numbers import NumberReader, holds_numbers
from bayesdec_gui.files.readers.table import ROW, Table
from bayesdec_gui.util.arrays import Bools, Floats
from bayesdec_gui.util.checks import LARGEST, ScenarioError
from bayesdec_gui.util.numerals import round_significant
from bayesdec_gui.util.progress import Progress

_MOST_COLUMNS_OFFERED = 100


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


def read_dataset(
    table: Table,
    label: int,
    columns: Sequence[int],
    categories: Collection[int],
    progress: Progress,
    scores: bool = False,
    classes: Sequence[str] = (),
    weight: int | None = None,
    extras: Sequence[str] = (),
) -> Dataset:
    """Read the label and the chosen columns of a table, with NaN for each missing value.

    Rows without a label, or without a weight above 0, are left out and counted.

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
    weight : int, optional
        The index of the column that says how many cases each row stands for.
    extras : sequence of str
        The names of columns for losses to depend on. One that the table lacks is skipped.
    """
    if weight in (label, *columns):
        raise ScenarioError(f"“{table.names[weight]}” is the weight (weight=), and cannot be the label or evidence too")
    if label in columns:
        raise ScenarioError(f"“{table.names[label]}” is the label, and cannot also be evidence (features=)")
    label_reader = LabelReader(table, label, MOST_CLASSES)
    readers: dict[int, LabelReader | NumberReader] = {label: label_reader}
    readers |= {
        j: LabelReader(table, j) if j in categories else NumberReader(table, j, is_measurement=not scores)
        for j in columns
    }
    typical = typical_values(table, {label, *categories})
    if table.table_spec.is_in_memory:  # it cannot be read again when a formula comes to need another column
        extras = list(typical)
    found = {name: table.find(name) for name in extras}
    extra_columns = {name: j for name, j in found.items() if j is not None and j not in (label, *categories)}
    readers = {j: NumberReader(table, j, is_measurement=False) for j in extra_columns.values()} | readers
    if weight is not None:
        readers[weight] = WeightReader(table, weight, is_measurement=True)
    parts: dict[int, list[np.ndarray]] = {j: [] for j in readers}
    if len(table.head):  # reading the head raises an error if there are no rows
        for batch in table.batches(progress):
            for j, reader in list(readers.items()):
                try:
                    parts[j].append(reader(batch))
                except ScenarioError:
                    if j in (label, weight, *columns) or not table.table_spec.is_in_memory:
                        raise
                    del readers[j]  # nobody has asked for this column yet
    arrays = {j: np.concatenate(parts.pop(j)) for j in readers}

    blanks, left_out = missing_label_texts(table, label), {}
    if classes:
        blank_labels: Collection[str] = set(blanks) - {name.casefold() for name in classes}
    else:
        blank_labels = missing_class_texts(table, label, label_reader.texts, scores and len(columns) <= 1)
    has_no_label = _is_blank(arrays[label], label_reader.texts, blank_labels)
    if has_no_label.any():
        left_out[f"no “{table.names[label]}”"] = int(np.count_nonzero(has_no_label))
        arrays = {j: values[~has_no_label] for j, values in arrays.items()}
    if weight is not None and not (has_weight := arrays[weight] > 0).all():
        if not has_weight.any():
            raise ScenarioError(f"no row has a weight above 0 in “{table.names[weight]}” (weight=)")
        reasons = {f"no “{table.names[weight]}”": np.isnan(arrays[weight]), "a weight of 0": arrays[weight] == 0}
        left_out |= {reason: int(rows.sum()) for reason, rows in reasons.items() if rows.any()}
        arrays = {j: values[has_weight] for j, values in arrays.items()}
    labels, names = _recode_in_order(arrays[label], label_reader.texts)
    values, outcomes, remarks = {}, {}, [*table.remarks, *label_reader.remarks]
    for j in columns:
        name, reader = table.names[j], readers[j]
        if isinstance(reader, LabelReader):
            present = ~_is_blank(arrays[j], reader.texts, missing_label_texts(table, j))
            values[name] = np.full(len(labels), np.nan)
            values[name][present], outcomes[name] = _recode_in_order(arrays[j][present], reader.texts)
            remarks += reader.remarks
        else:
            values[name] = arrays[j].astype(float, copy=False)
    remarks += [
        f"“{name}” is taken as a class; list it as a missing value to leave its rows out."
        for name in names
        if name.casefold() in blanks
    ]
    places = {table.names[j]: j for j in (label, *columns)}
    return Dataset(
        columns=values,
        labels=labels,
        classes=names,
        outcomes=outcomes,
        weights=None if weight is None else arrays[weight].astype(float, copy=False),
        extras={name: arrays[j].astype(float, copy=False) for name, j in extra_columns.items() if j in arrays},
        typical_values=typical,
        left_out=left_out,
        remarks=tuple(remarks),
        first_rows=dict(zip(label_reader.texts, label_reader.first_rows, strict=True)),
        layout=None
        if table.table_spec.is_in_memory
        else RowLayout(len(table.names), bool(table.header), places, table.file_version),
    )


def _is_blank(codes: NDArray[np.int16], texts: Sequence[str], blanks: Collection[str]) -> Bools:
    """Mark the cells that are empty, which have the code −1, or whose text is one of `blanks`."""
    is_blank_text = [text.casefold() in blanks for text in texts]
    return np.array([*is_blank_text, True])[codes] if any(is_blank_text) else codes < 0


def _recode_in_order(codes: NDArray[np.int16], texts: Sequence[str]) -> tuple[NDArray[np.int16], tuple[str, ...]]:
    """Drop the labels that no code refers to, and sort the rest naturally. Return the new codes and those labels."""
    # For a few labels, a pass for each is faster than bincount.
    present = [bool((codes == k).any()) for k in range(len(texts))] if len(texts) < 8 else np.bincount(codes) > 0
    names = natural_order([text for text, is_present in zip(texts, present, strict=False) if is_present])
    if names == list(texts):
        return codes, tuple(names)
    new_codes = np.array([names.index(text) if text in names else -1 for text in texts], np.int16)
    return new_codes.take(codes), tuple(names)
