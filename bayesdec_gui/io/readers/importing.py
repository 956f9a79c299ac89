"""From a table and its columns' roles to a scenario, and from a scenario back to its cases."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.fitting.scenarios import Scoring, from_measurements, from_scores
from bayesdec_gui.core.model.data_spec import DataSpec, FitOptions, TableSpec
from bayesdec_gui.core.model.scenario import Scenario, holding_rows
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Progress, part_of
from bayesdec_gui.io.data import remember_rows
from bayesdec_gui.io.readers import roles
from bayesdec_gui.io.readers.cells import cleaned, holds_numbers
from bayesdec_gui.io.readers.datasets import read_dataset
from bayesdec_gui.io.readers.table import Table, about, open_table


def _settled(table: Table) -> TableSpec:
    """So that the same cells are read again, wherever the scenario is opened from."""
    path = table.table_spec.path and str(Path(table.table_spec.path).resolve())
    return msgspec.structs.replace(table.table_spec, path=path, sheet=table.sheet or None)


def _class_called(name: str, dataset: Dataset, label: str) -> str:
    for each in dataset.classes:
        if each.casefold() == cleaned(name).casefold():
            return each
    raise ScenarioError(f"no case has the label “{name}”; “{label}” holds {_census(dataset)}")


def _census(dataset: Dataset) -> str:
    counts = sorted(zip(dataset.counts.tolist(), dataset.classes, strict=True), reverse=True)
    listing = [f"“{name}” ({count:,}, first in row {dataset.first_rows[name]})" for count, name in counts[:6]]
    return ", ".join(listing) + "…" * (len(counts) > 6)


def fit_table(
    table: Table,
    label: str,
    features: Sequence[str] | None,
    categories: Sequence[str],
    fit_options: FitOptions,
    positive: str | None,
    progress: Progress,
    guess: bool = True,
    ignored: tuple[str, ...] = (),
) -> Scenario:
    """Without `features`, every other column that holds any evidence. With `guess`, columns of text are categories."""
    position, named, remarks = table.position(label), [table.position(name) for name in categories], []
    if features is None:
        useless = {
            j: why for j in range(len(table.names)) if j not in (position, *named) and (why := roles.useless(table, j))
        }
        remarks = [
            f"“{table.names[j]}” is left out, because {why}."
            for j, why in useless.items()
            if table.given[j] or "empty" not in why
        ]
        columns = [j for j in range(len(table.names)) if j != position and j not in useless]
        remarks += [
            f"“{table.names[j]}” is fitted, but looks like an identifier." for j in columns if roles.is_an_id(table, j)
        ]
    else:
        columns = list(dict.fromkeys([*map(table.position, features), *named]))
    if not columns:
        raise ScenarioError(f"there is no column besides “{table.names[position]}” to fit")
    texts = [j for j in columns if j in named or (guess and holds_numbers(table, j) is False)]
    rows = read_dataset(table, position, columns, texts, part_of(progress, 0, 0.8))
    rows = replace(rows, remarks=(*remarks, *rows.remarks))
    dataset = rows.complete_rows().without_classes(ignored)
    label = table.names[position]
    positive = positive and _class_called(positive, dataset, label)
    if positive is None and len(dataset.classes) == 2:
        positive = roles.likely_positive(dict(zip(dataset.classes, dataset.counts.tolist(), strict=True)))
    fitted = from_measurements(_settled(table), label, rows, ignored, fit_options, positive, part_of(progress, 0.8, 1))
    remember_rows(fitted, table.file_version)
    return fitted


def score_table(
    table: Table,
    label: str,
    scores: Sequence[str],
    positive: str | None,
    how: Scoring,
    progress: Progress,
    ignored: tuple[str, ...] = (),
) -> Scenario:
    """With no `scores`, the columns that are named after the classes."""
    position = table.position(label)
    label, columns = table.names[position], list(dict.fromkeys(map(table.position, scores)))
    if not columns:
        columns = list(roles.class_columns(table, position, list(roles.labels_in(table, position, progress))))
    if not columns:
        raise ScenarioError(f"no columns are named after the classes in “{label}”; name the column of scores")
    rows = read_dataset(table, position, columns, (), part_of(progress, 0, 0.8), scores=True)
    dataset = rows.complete_rows().without_classes(ignored)
    if columns[1:]:
        dataset = dataset.with_classes(roles.classes_of([table.names[j] for j in columns], dataset.classes))
        index = 1 if positive is None else dataset.classes.index(_class_called(positive, dataset, label))
        index = index if len(columns) == 2 else 1
    else:
        dataset, index = dataset.with_classes(_negative_and_positive(dataset, label, positive)), 1
    scenario = from_scores(_settled(table), label, dataset, ignored, index, how, part_of(progress, 0.8, 1))
    scenario = holding_rows(scenario, rows)
    remember_rows(scenario, table.file_version)
    return scenario


def _negative_and_positive(dataset: Dataset, label: str, positive: str | None) -> list[str]:
    if len(dataset.classes) > 2:
        raise ScenarioError(f"one score serves two classes, but “{label}” holds {_census(dataset)}")
    if positive is None:
        raise ScenarioError(
            f"name the positive class, which a higher score speaks for; “{label}” holds {_census(dataset)}"
        )
    if len(dataset.classes) == 1 and dataset.classes[0].casefold() != cleaned(positive).casefold():
        return [dataset.classes[0], cleaned(positive)]
    positive = _class_called(positive, dataset, label)
    return [next((name for name in dataset.classes if name != positive), f"not {positive}"), positive]


def read_data_spec(data_spec: DataSpec, progress: Progress) -> Dataset:
    with about(data_spec):
        table = open_table(data_spec, [data_spec.label, *data_spec.columns])
        columns = [table.position(name) for name in data_spec.columns]
        categories = [table.position(name) for name in data_spec.categories]
        dataset = read_dataset(
            table,
            table.position(data_spec.label),
            columns,
            categories,
            progress,
            data_spec.fit is None,
            data_spec.labels + data_spec.ignored,
        )
        spelled = dict(zip((table.names[j] for j in columns), data_spec.columns, strict=True))
        rows = replace(
            dataset,
            columns={spelled[name]: values for name, values in dataset.columns.items()},
            outcomes={spelled[name]: outcomes for name, outcomes in dataset.outcomes.items()},
        )
        # Rows that can never be used are refused here, where the error gets the file's name.
        rows.complete_rows().without_classes(data_spec.ignored).with_classes(data_spec.labels)
        return rows
