"""Builds a scenario from a table of measurements or scores, and reads a saved scenario's rows again."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.fitting.scenarios import ScoreOptions, from_measurements, from_scores
from bayesdec_gui.core.model.data_spec import DataSpec, FitOptions, TableSpec
from bayesdec_gui.core.model.scenario import Scenario, holding_rows
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Progress, part_of
from bayesdec_gui.io.data import remember_rows
from bayesdec_gui.io.readers import roles
from bayesdec_gui.io.readers.cells import clean_label, holds_numbers
from bayesdec_gui.io.readers.datasets import read_dataset
from bayesdec_gui.io.readers.formats import naming_file_in_errors, open_table
from bayesdec_gui.io.readers.table import Table


def _resolved_spec(table: Table) -> TableSpec:
    """Return the table's spec with an absolute path and the chosen sheet, so that it always reads the same cells."""
    path = str(Path(table.table_spec.path).resolve()) if table.table_spec.path else ""
    return msgspec.structs.replace(table.table_spec, path=path, sheet=table.sheet or None)


def _find_class(name: str, dataset: Dataset, label: str) -> str:
    """Return the class with this name in any letter case, or raise ScenarioError. `label` names their column."""
    for each in dataset.classes:
        if each.casefold() == clean_label(name).casefold():
            return each
    raise ScenarioError(f"no case has the label “{name}”; “{label}” holds {_describe_classes(dataset)}")


def _describe_classes(dataset: Dataset) -> str:
    """List the commonest classes with their counts and first rows, for an error message."""
    counts = sorted(zip(dataset.counts.tolist(), dataset.classes, strict=True), reverse=True)
    listing = [f"“{name}” ({count:,}, first in row {dataset.first_rows[name]})" for count, name in counts[:6]]
    return ", ".join(listing) + ("…" if len(counts) > 6 else "")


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
    """Fit a model to a table's labelled measurements, and return it as a scenario.

    Parameters
    ----------
    table : Table
        The table. Its columns are given by name, or by number from 1.
    label : str
        The column of true classes.
    features : sequence of str or None
        The columns to fit, or None for every other column that can be evidence.
    categories : sequence of str
        Columns to fit as categories, even if they hold numbers.
    fit_options : FitOptions
        The model and how to estimate it.
    positive : str or None
        The positive one of two classes, or None to guess it.
    progress : callable
        Is told the share of the work that is done.
    guess : bool
        Whether other columns of text are categories too. If not, they are read as numbers.
    ignored : tuple of str
        The labels whose rows are left out.
    """
    position = table.position(label)
    stated_categories = [table.position(name) for name in categories]
    columns, remarks = [], []
    if features is None:
        for j, name in enumerate(table.names):
            if j == position:
                continue
            reason = "" if j in stated_categories else roles.why_unusable(table, j)
            if not reason:
                columns.append(j)
            elif table.original_names[j] or "empty" not in reason:  # a blank column with no name needs no remark
                remarks.append(f"“{name}” is left out, because {reason}.")
        remarks += [
            f"“{table.names[j]}” is fitted, but looks like an identifier." for j in columns if roles.is_an_id(table, j)
        ]
    else:
        columns = list(dict.fromkeys([*map(table.position, features), *stated_categories]))
    if not columns:
        raise ScenarioError(f"there is no column besides “{table.names[position]}” to fit")
    category_columns = [j for j in columns if j in stated_categories or (guess and holds_numbers(table, j) is False)]
    rows = read_dataset(table, position, columns, category_columns, part_of(progress, 0, 0.8))
    rows = replace(rows, remarks=(*remarks, *rows.remarks))
    dataset = rows.complete_rows().without_classes(ignored)
    label = table.names[position]
    if positive:
        positive = _find_class(positive, dataset, label)
    if positive is None and len(dataset.classes) == 2:
        positive = roles.likely_positive(dict(zip(dataset.classes, dataset.counts.tolist(), strict=True)))
    fitted = from_measurements(
        _resolved_spec(table), label, rows, ignored, fit_options, positive, part_of(progress, 0.8, 1)
    )
    remember_rows(fitted, table.file_version)
    return fitted


def score_table(
    table: Table,
    label: str,
    scores: Sequence[str],
    positive: str | None,
    scoring: ScoreOptions,
    progress: Progress,
    ignored: tuple[str, ...] = (),
) -> Scenario:
    """Build a scenario from a table of a classifier's scores and the true classes.

    Parameters
    ----------
    table : Table
        The table. Its columns are given by name, or by number from 1.
    label : str
        The column of true classes.
    scores : sequence of str
        One column of scores for two classes, or one for each class. If empty, the columns named after the classes.
    positive : str or None
        The positive one of two classes. A single column of scores needs it.
    scoring : ScoreOptions
        The scores' scale and direction, and how to calibrate them.
    progress : callable
        Is told the share of the work that is done.
    ignored : tuple of str
        The labels whose rows are left out.
    """
    position = table.position(label)
    label, columns = table.names[position], list(dict.fromkeys(map(table.position, scores)))
    if not columns:
        columns = list(roles.class_columns(table, position, list(roles.count_labels(table, position, progress))))
    if not columns:
        raise ScenarioError(f"no columns are named after the classes in “{label}”; name the column of scores")
    rows = read_dataset(table, position, columns, (), part_of(progress, 0, 0.8), scores=True)
    dataset = rows.complete_rows().without_classes(ignored)
    positive_index = 1
    if len(columns) > 1:
        dataset = dataset.with_classes(roles.classes_of([table.names[j] for j in columns], dataset.classes))
        if positive is not None:
            positive = _find_class(positive, dataset, label)  # an unknown name is an error with any number of classes
            if len(columns) == 2:
                positive_index = dataset.classes.index(positive)
    else:
        dataset = dataset.with_classes(_negative_and_positive(dataset, label, positive))
    scenario = from_scores(
        _resolved_spec(table), label, dataset, ignored, positive_index, scoring, part_of(progress, 0.8, 1)
    )
    scenario = holding_rows(scenario, rows)
    remember_rows(scenario, table.file_version)
    return scenario


def _negative_and_positive(dataset: Dataset, label: str, positive: str | None) -> list[str]:
    """Return the two classes for a single score, negative first. If the data have only one, the other is added."""
    if len(dataset.classes) > 2:
        raise ScenarioError(f"one score serves two classes, but “{label}” holds {_describe_classes(dataset)}")
    if positive is None:
        raise ScenarioError(
            f"name the positive class, which a higher score speaks for; “{label}” holds {_describe_classes(dataset)}"
        )
    if len(dataset.classes) == 1 and dataset.classes[0].casefold() != clean_label(positive).casefold():
        return [dataset.classes[0], clean_label(positive)]
    positive = _find_class(positive, dataset, label)
    return [next((name for name in dataset.classes if name != positive), f"not {positive}"), positive]


def read_data_spec(data_spec: DataSpec, progress: Progress) -> Dataset:
    """Read the rows that a scenario's spec refers to, with each column under the name that the spec gives it."""
    with naming_file_in_errors(data_spec):
        table = open_table(data_spec, [data_spec.label, *data_spec.columns])
        columns = [table.position(name) for name in data_spec.columns]
        categories = [table.position(name) for name in data_spec.categories]
        dataset = read_dataset(
            table,
            table.position(data_spec.label),
            columns,
            categories,
            progress,
            scores=data_spec.fit is None,
            classes=data_spec.labels + data_spec.ignored,
        )
        name_in_spec = dict(zip((table.names[j] for j in columns), data_spec.columns, strict=True))
        rows = replace(
            dataset,
            columns={name_in_spec[name]: values for name, values in dataset.columns.items()},
            outcomes={name_in_spec[name]: outcomes for name, outcomes in dataset.outcomes.items()},
        )
        # Rows that can never be used are refused here, where the error gets the file's name.
        rows.complete_rows().without_classes(data_spec.ignored).with_classes(data_spec.labels)
        return rows
