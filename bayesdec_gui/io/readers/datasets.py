"""Reading a table's labelled cases."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.util.arrays import Bools
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Progress
from bayesdec_gui.io.readers.cells import MOST_CLASSES, Labels, Numbers, natural_order, no_category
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

    Rows without a label are left out and counted. A label such as NA is a class like any other, unless there are known
    `classes` that do not include it.
    """
    if label in columns:
        raise ScenarioError(f"“{table.names[label]}” is the label, and cannot also be evidence")
    labeller = Labels(table, label, MOST_CLASSES)
    readers: dict[int, Labels | Numbers] = {label: labeller}
    readers |= {j: Labels(table, j) if j in categories else Numbers(table, j, finite=not scores) for j in columns}
    parts: dict[int, list[np.ndarray]] = {j: [] for j in readers}
    if len(table.head):
        for batch in table.batches(progress):
            for j, reader in readers.items():
                parts[j].append(reader(batch))
    found = {j: np.concatenate(parts.pop(j)) for j in readers}

    blanks, left_out = no_category(table), {}
    stated = table.table_spec.missing is not None
    has_no_label = _is_blank(
        found[label], labeller.texts, _unlabelled(labeller.texts, blanks, stated, classes, scores and not columns[1:])
    )
    if has_no_label.any():
        left_out[f"no “{table.names[label]}”"] = int(np.count_nonzero(has_no_label))
        found = {j: values[~has_no_label] for j, values in found.items()}
    labels, names = _in_order(found[label], labeller.texts)
    values, outcomes, remarks = {}, {}, list(labeller.remarks)
    for j in columns:
        name, reader = table.names[j], readers[j]
        if isinstance(reader, Labels):
            present = ~_is_blank(found[j], reader.texts, blanks)
            values[name] = np.full(len(labels), np.nan)
            values[name][present], outcomes[name] = _in_order(found[j][present], reader.texts)
            remarks += reader.remarks
        else:
            values[name] = found[j].astype(float, copy=False)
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
        first_rows=dict(zip(labeller.texts, labeller.first_rows, strict=True)),
    )


def _is_blank(codes: NDArray[np.int16], texts: Sequence[str], blanks: Collection[str]) -> Bools:
    """Mark the cells that are empty, which have the code −1, or whose text is one of `blanks`."""
    is_blank_text = [text.casefold() in blanks for text in texts]
    return np.array([*is_blank_text, True])[codes] if any(is_blank_text) else codes < 0


def _unlabelled(
    texts: Sequence[str], blanks: Sequence[str], stated: bool, classes: Sequence[str], two: bool
) -> Collection[str]:
    if classes:
        return set(blanks) - {name.casefold() for name in classes}
    return blanks if stated or (two and len(texts) > 2) else ()


def _in_order(codes: NDArray[np.int16], texts: Sequence[str]) -> tuple[NDArray[np.int16], tuple[str, ...]]:
    present = [bool((codes == k).any()) for k in range(len(texts))] if len(texts) < 8 else np.bincount(codes) > 0
    names = natural_order([text for text, there in zip(texts, present, strict=False) if there])
    if names == list(texts):
        return codes, tuple(names)
    return np.array([names.index(text) if text in names else -1 for text in texts], np.int16).take(codes), tuple(names)
