"""Builds a scenario from a table of measurements or scores, and reads a saved scenario's rows again."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.data.gaps import rows_despite_gaps
from bayesdec_gui.files.readers import roles
from bayesdec_gui.files.readers.case_column import NO_CASE_COLUMN, candidates
from bayesdec_gui.files.readers.codings import read_and_find_codings, stated_order
from bayesdec_gui.files.readers.datasets import RowColumns, read_dataset
from bayesdec_gui.files.readers.formats import naming_file_in_errors, open_table
from bayesdec_gui.files.readers.identifiers import holds_codes
from bayesdec_gui.files.readers.numbers import holds_numbers
from bayesdec_gui.files.readers.score_columns import classes_of, find_score_columns
from bayesdec_gui.files.readers.table import Table
from bayesdec_gui.fitting.cautions import left_out_remarks
from bayesdec_gui.fitting.class_models import check_size
from bayesdec_gui.fitting.missing_labels import with_estimated_labels
from bayesdec_gui.fitting.scenarios import ScoreOptions, from_measurements, from_scores
from bayesdec_gui.model.data_spec import DataSpec, FitOptions, TableSpec
from bayesdec_gui.model.scenario import Scenario, held_rows, holding_rows
from bayesdec_gui.util.cells import clean_label, find_label
from bayesdec_gui.util.checks import ScenarioError, check_limit
from bayesdec_gui.util.progress import Progress, part_of, staying_at


def _resolved_spec(table: Table) -> TableSpec:
    """Return the table's spec with an absolute path and the chosen sheet, so that it always reads the same cells."""
    path = str(Path(table.table_spec.path).resolve()) if table.table_spec.path else ""
    return msgspec.structs.replace(table.table_spec, path=path, sheet=table.sheet or None)


class RowOptions(NamedTuple):
    """Holds the user's choices on what the rows of a table stand for. Columns are given by name or by number."""

    ignored: tuple[str, ...] = ()
    """The labels whose rows are left out."""
    weight: str | None = None
    sampled: bool | None = None
    """Whether the weights only undo a sampling scheme, or None to guess that."""
    case: str | None = None
    """The column that names each row's case, NO_CASE_COLUMN, or None for an identifier that repeats."""

    @classmethod
    def of(cls, data_spec: DataSpec) -> Self:
        """Return the choices that a scenario's rows were read with."""
        return cls(data_spec.ignored, data_spec.weight, data_spec.sampled, data_spec.case or NO_CASE_COLUMN)

    def columns_in(self, table: Table, taken: Collection[int], keeps_unlabelled: bool) -> RowColumns:
        """Find the columns in a table, of which those `taken` have another use."""
        weight = None if self.weight is None else table.position(self.weight)
        if self.case is None:
            cases = candidates(table, {weight, *taken})
        else:
            is_declined = self.case == NO_CASE_COLUMN or (self.case == "none" and "none" not in table.names)
            cases = [] if is_declined else [table.position(self.case)]
        return RowColumns(weight, self.sampled, cases, keeps_unlabelled)


def _with_case_remark(rows: Dataset, options: RowOptions) -> Dataset:
    """Return the rows with a remark on their column of cases, if that was a guess."""
    if rows.cases is None or options.case is not None:
        return rows
    remark = (
        f"“{rows.case_column}” repeats, so the rows that share it count as one case. "
        f"If they are independent, choose “none” as the case column."
    )
    return replace(rows, remarks=(*rows.remarks, remark))


def _finished(scenario: Scenario, table: Table, how: RowColumns, options: RowOptions) -> Scenario:
    """Record in a new scenario its column of weights, and any column of cases that the user chose."""
    assert scenario.data is not None
    data_spec = scenario.data.changed(weight=None if how.weight is None else table.names[how.weight])
    if options.case is not None:
        data_spec = data_spec.changed(case=table.names[how.cases[0]] if how.cases else NO_CASE_COLUMN)
    return holding_rows(replace(scenario, data=data_spec), held_rows(scenario))


def _class_named(name: str, dataset: Dataset, table: Table, label: int) -> str | None:
    """Return the class that has this name in any spelling, or whose value label stands for this number."""
    label_of = {clean_label(code): text for text, code in table.value_labels.get(label, {}).items()}
    for spelling in (name, label_of.get(clean_label(name), name)):
        if (k := find_label(spelling, dataset.classes)) is not None:
            return dataset.classes[k]
    return None


def _find_class(name: str, dataset: Dataset, table: Table, label: int) -> str:
    """Return the positive class that has this name, or raise ScenarioError. `label` is the index of their column."""
    if (found := _class_named(name, dataset, table, label)) is None:
        holds = f"“{table.names[label]}” holds {_describe_classes(dataset)}"
        raise ScenarioError(f"no case has the label “{name}” (positive=); {holds}{table.encoding_advice}")
    return found


def _describe_classes(dataset: Dataset) -> str:
    """List the commonest classes with their counts and first rows, for an error message."""
    counts = sorted(zip(dataset.counts.tolist(), dataset.classes, strict=True), reverse=True)
    listing = [f"“{name}” ({count:,}, first in row {dataset.first_rows[name]})" for count, name in counts[:6] if count]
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
    options: RowOptions = RowOptions(),  # noqa: B008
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
    options : RowOptions
        Which rows are left out, and the columns that weigh them and name their cases.
    """
    position = table.position(label)
    stated_categories, ignored = [table.position(name) for name in categories], options.ignored
    logged = list(dict.fromkeys(map(table.position, fit_options.log)))
    fit_options = msgspec.structs.replace(fit_options, log=tuple(table.names[j] for j in logged))
    stated = [*stated_categories, *logged]
    named = {position, *stated, *map(table.position, features or ())}
    how = options.columns_in(table, named, keeps_unlabelled=not fit_options.complete_rows)
    weight_column = how.weight
    if features is None:
        columns = sorted({*roles.evidence_columns(table, position, weight_column), *stated} - {*how.cases})
    else:
        check_limit(len(set(features)), "features")
        columns = list(dict.fromkeys([*map(table.position, features), *stated]))
    remarks = (
        _remarks_on_unused(table, {position, weight_column, *columns}, how.cases)
        if features is None or not guess
        else []
    )
    if not columns:
        advice = f". {' '.join(remarks)} To fit a column all the same, name it (features=)" if remarks else ""
        raise ScenarioError(f"there is no column besides “{table.names[position]}” to fit{advice}")
    open_to_guess = columns[fit_options.has_covariates :] if guess else []  # a score is never a category
    open_to_guess = [j for j in open_to_guess if j not in logged]
    category_columns = [
        j for j in columns if j in stated_categories or (j in open_to_guess and _holds_categories(table, j))
    ]
    check_size(len(columns) - len(category_columns), len(category_columns), fit_options)
    read = partial(read_dataset, table, position, columns, category_columns, part_of(progress, 0, 0.7), how=how)
    if fit_options.has_covariates:
        read = partial(read, scores=True, has_covariates=True)
    rows = read_and_find_codings(table, columns, category_columns, read)
    rows = _with_case_remark(replace(rows, remarks=(*remarks, *rows.remarks)), options)
    dataset = rows_despite_gaps(rows, fit_options.needs_complete_rows).without_classes(ignored)
    label = table.names[position]
    if fit_options.has_covariates and len(dataset.classes) > 2:
        _negative_and_positive(dataset, table, position, positive)  # refuses them
    if positive:
        positive = _find_class(positive, dataset, table, position)
    if positive is None and len(dataset.classes) == 2:
        positive = roles.likely_positive(dict(zip(dataset.classes, dataset.counts.tolist(), strict=True)))
    fitted = from_measurements(
        _resolved_spec(table), label, rows, ignored, fit_options, positive, part_of(progress, 0.8, 1)
    )
    return _finished(fitted, table, how, options)


def _holds_categories(table: Table, position: int) -> bool:
    return not stated_order(table, position) and (
        holds_numbers(table, position) is False or holds_codes(table, position)
    )


def _remarks_on_unused(table: Table, used: set[int | None], case_columns: Collection[int]) -> list[str]:
    """Return sentences on the columns that were left out for a reason. A blank column with no name needs none."""
    unused = [
        j
        for j, name in enumerate(table.original_names)
        if j not in used and (name or holds_numbers(table, j) is not None)
    ]
    reasons = {j: roles.why_left_out(table, j) or "it names each row's case" * (j in case_columns) for j in unused}
    return left_out_remarks({table.names[j]: reason for j, reason in reasons.items() if reason})


def score_table(
    table: Table,
    label: str,
    scores: Sequence[str],
    positive: str | None,
    scoring: ScoreOptions,
    progress: Progress,
    options: RowOptions = RowOptions(),  # noqa: B008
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
    options : RowOptions
        Which rows are left out, and the columns that weigh them and name their cases.
    """
    position = table.position(label)
    label, columns = table.names[position], list(dict.fromkeys(map(table.position, scores)))
    remarks, ignored = [], options.ignored
    if not columns:
        labels = roles.count_labels(table, position, is_one_score=True, progress=progress)
        found = find_score_columns(table, position, list(labels))
        columns = list(found.classes)
        if found.doubtful:
            names = ", ".join(f"“{table.names[j]}”" for j in found.doubtful[:12])
            remarks.append(f"Not used, though they could score a class that has no cases: {names}.")
    if not columns:
        raise ScenarioError(
            f"no one set of columns is named after the classes in “{label}”; name the column of scores (score=)"
        )
    if scoring.covariates or scoring.categories:
        return _score_with_covariates(table, position, columns, positive, scoring, progress, options)
    how = options.columns_in(table, {position, *columns}, keeps_unlabelled=not scoring.complete_rows)
    read = partial(read_dataset, table, position, columns, (), part_of(progress, 0, 0.7), scores=True, how=how)
    rows = _with_case_remark(read_and_find_codings(table, columns, (), read, codes=len(columns) == 1), options)
    if remarks:
        rows = replace(rows, remarks=(*remarks, *rows.remarks))
    dataset = rows_despite_gaps(rows, complete_only=True).without_classes(ignored)
    positive_index = 1
    if len(columns) > 1:
        dataset = dataset.with_classes(classes_of([table.names[j] for j in columns], dataset.classes))
        if positive is not None:
            positive = _find_class(positive, dataset, table, position)  # an error with any number of classes
            if len(columns) == 2:
                positive_index = dataset.classes.index(positive)
    else:
        dataset = dataset.with_classes(_negative_and_positive(dataset, table, position, positive))
    rows = with_estimated_labels(rows, dataset.classes, part_of(progress, 0.7, 0.8))
    dataset = (
        rows_despite_gaps(rows, True, scoring.rows == "all").without_classes(ignored).with_classes(dataset.classes)
    )
    scenario = from_scores(
        _resolved_spec(table), label, rows, dataset, ignored, positive_index, scoring, part_of(progress, 0.8, 1)
    )
    return _finished(scenario, table, how, options)


def _score_with_covariates(
    table: Table,
    label: int,
    columns: Sequence[int],
    positive: str | None,
    scoring: ScoreOptions,
    progress: Progress,
    options: RowOptions,
) -> Scenario:
    """Build a scenario from the score in `columns`, calibrated together with its covariates."""
    names = [table.names[j] for j in columns]
    if len(names) > 1:
        raise ScenarioError("covariates go with a single column of scores, for two classes; name it (score=)")
    if scoring.calibration not in (None, "smooth"):
        raise ScenarioError("a score with covariates has the smooth calibration; leave that to it (calibration=)")
    for j in map(table.position, (*scoring.covariates, *scoring.categories)):
        if j in (label, *columns):
            role = "label" if j == label else "score"
            raise ScenarioError(f"“{table.names[j]}” is the {role}, and cannot be a covariate too (covariates=)")
    if positive is None:
        raise ScenarioError("name the positive class (positive=), which the score speaks for")
    fit_options = FitOptions("covariates", complete_rows=scoring.complete_rows)
    choices = [*names, *scoring.covariates], scoring.categories, fit_options, positive
    return fit_table(table, table.names[label], *choices, progress, options=options)


def _negative_and_positive(dataset: Dataset, table: Table, position: int, positive: str | None) -> list[str]:
    """Return the two classes for a single score, negative first. If the data have only one, the other is added."""
    label = table.names[position]
    if len(dataset.classes) > 2:
        raise ScenarioError(
            f"one score serves two classes, but “{label}” holds {_describe_classes(dataset)}; "
            "list any that means no class as a missing value (missing=)"
        )
    if positive is None:
        raise ScenarioError(
            f"name the positive class (positive=), which a higher score speaks for; "
            f"“{label}” holds {_describe_classes(dataset)}"
        )
    if len(dataset.classes) == 1 and _class_named(positive, dataset, table, position) is None:
        return [dataset.classes[0], clean_label(positive)]
    positive = _find_class(positive, dataset, table, position)
    return [next((name for name in dataset.classes if name != positive), f"not {positive}"), positive]


def read_data_spec(
    data_spec: DataSpec,
    extras: Sequence[str],
    progress: Progress,
    groups: Sequence[str] = (),
    table: Table | None = None,
) -> Dataset:
    """Read the rows that a scenario's spec refers to, with each column under the name that the spec gives it.

    `extras` names the columns that its losses depend on, and `groups` those in whose groups a limit holds.
    `table` is the spec's table, if that is open already.
    """
    with naming_file_in_errors(data_spec):
        table = table or open_table(data_spec, [data_spec.label, *data_spec.columns])
        columns = [table.position(name) for name in data_spec.columns]
        categories = [table.position(name) for name in data_spec.categories]
        dataset = read_dataset(
            table,
            table.position(data_spec.label),
            columns,
            categories,
            progress,
            scores=data_spec.holds_scores,
            classes=data_spec.labels + data_spec.ignored,
            how=RowOptions.of(data_spec).columns_in(table, (), keeps_unlabelled=data_spec.rows == "all"),
            extras=extras,
            has_covariates=data_spec.has_covariates,
            groups=groups,
        )
        name_in_spec = dict(zip((table.names[j] for j in columns), data_spec.columns, strict=True))
        rows = replace(
            dataset,
            columns={name_in_spec[name]: values for name, values in dataset.columns.items()},
            outcomes={name_in_spec[name]: outcomes for name, outcomes in dataset.outcomes.items()},
        )
        # Rows that can never be used are refused here, where the error gets the file's name.
        data_spec.usable_rows(rows)
        scored_classes = data_spec.labels if data_spec.holds_scores else None
        return with_estimated_labels(rows, scored_classes, staying_at(progress, 1), data_spec.has_covariates)
