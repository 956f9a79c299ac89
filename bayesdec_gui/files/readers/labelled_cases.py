"""Reads a table of new cases whole, with their true classes and weights, for a backtest or a comparison."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bayesdec_gui.data.labelled_rows import NO_LABEL_YET, UNUSABLE, LabelledRows
from bayesdec_gui.data.weights import are_sampling_weights
from bayesdec_gui.files.readers.case_column import NO_CASE_COLUMN, CaseReader, candidates
from bayesdec_gui.files.readers.datasets import WeightReader, look_like_cases
from bayesdec_gui.files.readers.inputs import InputReader
from bayesdec_gui.files.readers.label_column import label_position
from bayesdec_gui.files.readers.label_matching import LabelMatcher
from bayesdec_gui.files.readers.labels import MOST_CLASSES, LabelReader, missing_label_texts
from bayesdec_gui.files.readers.table import Table
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.cells import NO_LABEL, find_label, label_key
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Progress


def read_whole(
    table: Table,
    inputs: InputReader,
    others: Sequence[Callable[[pl.DataFrame], np.ndarray]],
    progress: Progress,
    watch: Callable[[pl.DataFrame], None] = lambda _: None,
) -> tuple[dict[str, Floats], list[np.ndarray]]:
    """Return every row's inputs, and the column that each of the other readers gives. `watch` sees each batch."""
    _ = table.head  # raises an error if there are no rows
    parts = []
    for batch in filter(len, table.batches(progress)):
        parts.append((inputs(batch), [read(batch) for read in others]))
        watch(batch)
    columns = {name: np.concatenate([own[name] for own, _ in parts]) for name in parts[0][0]}
    return columns, [np.concatenate([rest[j] for _, rest in parts]) for j in range(len(others))]


def weight_readers(rule: Rule, table: Table, weight: str | None) -> list[WeightReader]:
    """Return a reader for the column `weight`, or else for one named as in the training table, or else none."""
    if weight is not None:
        return [WeightReader(table, table.position(weight), is_measurement=True)]
    if rule.saved.table is None or rule.saved.table.weight is None:
        return []
    if (position := table.find(rule.saved.table.weight)) is None:
        table.add_remark(f"There is no column “{rule.saved.table.weight}”, so each row counts as one case.")
        return []
    return [WeightReader(table, position, is_measurement=True)]


def read_labelled_rows(
    rule: Rule, table: Table, label: str | None, weight: str | None, matcher: LabelMatcher, progress: Progress
) -> LabelledRows:
    """Read the rule's inputs and any true classes. Raises ScenarioError if a label is not one of its classes."""
    inputs = InputReader(rule, table)
    position, readers_of_weights = label_position(rule, table, matcher, label), weight_readers(rule, table, weight)
    readers = [] if position is None else [LabelReader.of_classes(table, position)]
    case_reader = CaseReader(table, _case_columns(rule, table, {position, *inputs.positions.values()}))
    columns, weights = read_whole(table, inputs, [*readers_of_weights, *readers], progress, case_reader.add)
    if position is None:
        labels, no_class = np.full(len(next(iter(columns.values()))), NO_LABEL_YET, np.int16), "no values"
    else:
        labels = _classes_of(matcher, table, position, readers[0]).take(weights.pop())
        no_class = f"no class in “{readers[0].name}”"
    case_column, cases = case_reader.found()
    has_values = np.logical_or.reduce([~np.isnan(columns[each.name]) for each in inputs.positions])
    labels[(labels == NO_LABEL_YET) & ~look_like_cases(labels == NO_LABEL_YET, has_values)] = UNUSABLE
    faults, known = {no_class: labels == UNUSABLE}, rule.saved.table
    if case_column is not None and case_column != (known and known.case):
        table.add_remark(f"“{case_column}” repeats, so the rows that share it count as one case.")
    sampled = False
    if weights:
        faults["no weight above 0"] = (labels != UNUSABLE) & ~(weights[0] > 0)
        labels[faults["no weight above 0"]] = UNUSABLE
        name, are_whole = weight or (known and known.weight) or "", not np.any(weights[0] % 1 > 0)
        if known is not None and known.weight == name and (known.sampled or are_whole):
            sampled = known.sampled
        elif sampled := are_sampling_weights(weights[0], labels, name):
            table.add_remark(f"The weights in “{name}” look like those of a sample, so they narrow no interval.")
    return LabelledRows(
        sampled=sampled,
        cases=cases,
        columns=columns,
        group_names={name: each.names for name, each in inputs.groups.items()},
        labels=labels,
        weights=weights[0] if weights else None,
        left_out={reason: int(rows.sum()) for reason, rows in faults.items() if rows.any()},
        remarks=(*inputs.warnings(), *table.remarks, *(remark for each in readers for remark in each.remarks)),
    )


def _case_columns(rule: Rule, table: Table, taken: Collection[int | None]) -> list[int]:
    """Return the column of cases that is named as in the training table, or else any that look like one."""
    known = rule.saved.table
    if known is not None and known.case and (position := table.find(known.case)) is not None:
        return [position]
    return [] if known is not None and known.case == NO_CASE_COLUMN else candidates(table, taken)


def texts_without_class(matcher: LabelMatcher, table: Table, position: int) -> set[str]:
    """Return the keys of the labels that need no class: those that mean "missing", and those of removed classes."""
    ignored = () if matcher.table is None else matcher.table.ignored
    return {*missing_label_texts(table, position), *NO_LABEL, *map(label_key, ignored)}


def _classes_of(matcher: LabelMatcher, table: Table, position: int, reader: LabelReader) -> NDArray[np.int16]:
    """Return the class for each of the reader's codes, and last for the code −1 of an empty cell."""
    blanks, code_of = texts_without_class(matcher, table, position), table.value_labels.get(position, {})
    classes = []
    for text, row in zip(reader.texts, reader.first_rows, strict=True):
        if (k := matcher.class_of(text, code_of.get(text))) is None and label_key(text) not in blanks:
            texts = [each for each in reader.texts if label_key(each) not in blanks]
            raise matcher.refusal(f"row {row} has “{text}” in “{reader.name}”", texts)
        if k is None and matcher.table is not None and find_label(text, matcher.table.ignored) is not None:
            classes.append(UNUSABLE)
        else:
            classes.append(NO_LABEL_YET if k is None else k)
    return np.array([*classes, NO_LABEL_YET], np.int16)


def matches_in(
    matcher: LabelMatcher, table: Table, position: int, needed: Sequence[int], progress: Progress
) -> tuple[tuple[str, str], ...]:
    """Return the `matches` under which a column holds the training table's own labels.

    Raises ScenarioError if one of its labels is no class, or if one of the `needed` classes has no row.
    """
    _ = table.head  # raises an error if there are no rows
    reader = LabelReader(table, position, MOST_CLASSES)
    for batch in filter(len, table.batches(progress)):
        reader(batch)
    classes = _classes_of(matcher, table, position, reader).tolist()[:-1]
    if absent := [f"“{matcher.classes[k]}”" for k in needed if k not in classes]:
        raise ScenarioError(f"no row is labelled {' or '.join(absent)} in “{reader.name}”, and every class needs some")
    pairs = zip(reader.texts, classes, strict=True)
    meant = ((text, matcher.labels[k] if k >= 0 else "") for text, k in pairs if k != UNUSABLE)
    return tuple(sorted((text, label) for text, label in meant if text != label))
