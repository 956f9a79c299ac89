"""Reading a table's labelled cases."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from bayesdec_gui.core.data.dataset import Dataset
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
    """Rows that lack any of these columns are left out and counted.

    A label such as NA is a class like any other, unless there are known `classes` that do not include it.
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

    kept, left_out, blanks = np.ones(len(found[label]), bool), {}, no_category(table)
    unlabelled = _unlabelled(
        labeller.texts, blanks, table.table_spec.missing is not None, classes, scores and not columns[1:]
    )
    for j, reader in readers.items():
        if isinstance(reader, Labels):
            blank = [text.casefold() in (unlabelled if j == label else blanks) for text in reader.texts]
            lacks = np.array([*blank, True])[found[j]] if any(blank) else found[j] < 0
        else:
            lacks = np.isnan(found[j])
        if count := int(np.count_nonzero(lacks & kept)):
            left_out[f"no “{table.names[j]}”"], kept = count, kept & ~lacks
    if not kept.any():
        raise ScenarioError(f"no row is complete: {', '.join(f'{n:,} have {what}' for what, n in left_out.items())}")
    if left_out:
        found = {j: values[kept] for j, values in found.items()}

    outcomes, remarks = {}, []
    for j, reader in readers.items():
        if isinstance(reader, Labels):
            found[j], outcomes[table.names[j]] = _in_order(found[j], reader.texts)
            remarks += reader.remarks
    names = outcomes.pop(table.names[label])
    remarks += [
        f"“{name}” is taken as a class; list it as a missing value to leave its rows out."
        for name in names
        if name.casefold() in blanks
    ]
    values = {table.names[j]: found[j].astype(float, copy=False) for j in columns}
    first_rows = dict(zip(labeller.texts, labeller.first_rows, strict=True))
    return Dataset(names, found[label], values, outcomes, left_out, tuple(remarks), first_rows)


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
