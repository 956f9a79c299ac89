"""Reads a table's labelled rows into a Dataset."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.util.arrays import Bools
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Progress
from bayesdec_gui.io.readers.labels import (
    MOST_CLASSES,
    LabelReader,
    missing_class_texts,
    missing_label_texts,
    natural_order,
)
from bayesdec_gui.io.readers.numbers import NumberReader
from bayesdec_gui.io.readers.table import Table


def read_dataset(
    table: Table,
    label: int,
    columns: Sequence[int],
    categories: Collection[int],
    progress: Progress,
    scores: bool = False,
    classes: Sequence[str] = (),
) -> Dataset:
    """Read the label and the chosen columns of a table, with NaN for each missing value.

    Rows without a label are left out and counted.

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
    """
    if label in columns:
        raise ScenarioError(f"“{table.names[label]}” is the label, and cannot also be evidence (features=)")
    label_reader = LabelReader(table, label, MOST_CLASSES)
    readers: dict[int, LabelReader | NumberReader] = {label: label_reader}
    readers |= {
        j: LabelReader(table, j) if j in categories else NumberReader(table, j, is_measurement=not scores)
        for j in columns
    }
    parts: dict[int, list[np.ndarray]] = {j: [] for j in readers}
    if len(table.head):  # reading the head raises an error if there are no rows
        for batch in table.batches(progress):
            for j, reader in readers.items():
                parts[j].append(reader(batch))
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
    return Dataset(
        columns=values,
        labels=labels,
        classes=names,
        outcomes=outcomes,
        left_out=left_out,
        remarks=tuple(remarks),
        first_rows=dict(zip(label_reader.texts, label_reader.first_rows, strict=True)),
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
