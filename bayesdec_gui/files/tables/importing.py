"""From a table and its columns' roles to a scenario, and from a scenario back to its cases."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from bayesdec_gui.core.checks import ScenarioError
from bayesdec_gui.core.data.building import Scoring, from_measurements, from_scores
from bayesdec_gui.core.data.sample import Sample
from bayesdec_gui.core.data.source import Origin, Recipe, Source
from bayesdec_gui.core.progress import Progress, part_of
from bayesdec_gui.core.scenario import Scenario
from bayesdec_gui.files.tables import roles
from bayesdec_gui.files.tables.cells import cleaned, holds_numbers
from bayesdec_gui.files.tables.samples import read_sample
from bayesdec_gui.files.tables.table import Table, about, open_table


def _settled(table: Table) -> Origin:
    """So that the same cells are read again, wherever the scenario is opened from."""
    path = table.origin.path and str(Path(table.origin.path).resolve())
    return msgspec.structs.replace(table.origin, path=path, sheet=table.sheet or None)


def _class_called(name: str, sample: Sample, label: str) -> str:
    for each in sample.classes:
        if each.casefold() == cleaned(name).casefold():
            return each
    raise ScenarioError(f"no case has the label “{name}”; “{label}” holds {_census(sample)}")


def _census(sample: Sample) -> str:
    counts = sorted(zip(sample.counts.tolist(), sample.classes, strict=True), reverse=True)
    listing = [f"“{name}” ({count:,}, first in row {sample.first_rows[name]})" for count, name in counts[:6]]
    return ", ".join(listing) + "…" * (len(counts) > 6)


def fit_table(
    table: Table,
    label: str,
    features: Sequence[str] | None,
    categories: Sequence[str],
    recipe: Recipe,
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
    sample = read_sample(table, position, columns, texts, part_of(progress, 0, 0.8)).without(ignored)
    sample = replace(sample, remarks=(*remarks, *sample.remarks))
    label = table.names[position]
    positive = positive and _class_called(positive, sample, label)
    if positive is None and len(sample.classes) == 2:
        positive = roles.likely_positive(dict(zip(sample.classes, sample.counts.tolist(), strict=True)))
    fitted = from_measurements(_settled(table), label, sample, recipe, positive, part_of(progress, 0.8, 1))
    return _ignoring(fitted, ignored)


def _ignoring(scenario: Scenario, labels: tuple[str, ...]) -> Scenario:
    return replace(scenario, data=scenario.data.changed(ignored=labels)) if labels and scenario.data else scenario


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
    sample = read_sample(table, position, columns, (), part_of(progress, 0, 0.8), scores=True).without(ignored)
    if columns[1:]:
        sample = sample.in_order(roles.classes_of([table.names[j] for j in columns], sample.classes))
        index = 1 if positive is None else sample.classes.index(_class_called(positive, sample, label))
        index = index if len(columns) == 2 else 1
    else:
        sample, index = sample.in_order(_negative_and_positive(sample, label, positive)), 1
    return _ignoring(from_scores(_settled(table), label, sample, index, how, part_of(progress, 0.8, 1)), ignored)


def _negative_and_positive(sample: Sample, label: str, positive: str | None) -> list[str]:
    if len(sample.classes) > 2:
        raise ScenarioError(f"one score serves two classes, but “{label}” holds {_census(sample)}")
    if positive is None:
        raise ScenarioError(
            f"name the positive class, which a higher score speaks for; “{label}” holds {_census(sample)}"
        )
    if len(sample.classes) == 1 and sample.classes[0].casefold() != cleaned(positive).casefold():
        return [sample.classes[0], cleaned(positive)]
    positive = _class_called(positive, sample, label)
    return [next((name for name in sample.classes if name != positive), f"not {positive}"), positive]


def read_source(source: Source, progress: Progress) -> Sample:
    with about(source):
        table = open_table(source, [source.label, *source.columns])
        columns = [table.position(name) for name in source.columns]
        categories = [table.position(name) for name in source.categories]
        sample = read_sample(
            table,
            table.position(source.label),
            columns,
            categories,
            progress,
            source.fit is None,
            source.labels + source.ignored,
        ).without(source.ignored)
        spelled = dict(zip((table.names[j] for j in columns), source.columns, strict=True))
        return replace(
            sample.in_order(source.labels),
            columns={spelled[name]: values for name, values in sample.columns.items()},
            outcomes={spelled[name]: outcomes for name, outcomes in sample.outcomes.items()},
        )
