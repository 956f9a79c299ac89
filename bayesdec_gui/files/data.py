"""Reads the rows of data that a scenario refers to, with a cache so that an unchanged file is read only once."""

import weakref
from collections import deque
from collections.abc import Hashable
from contextlib import suppress

import msgspec

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.check_setup import NO_CHECKS, Checks
from bayesdec_gui.analysis.preparing import aligned_data
from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.display.cures import without_options
from bayesdec_gui.model.data_spec import DataSpec
from bayesdec_gui.model.rule_options import group_columns
from bayesdec_gui.model.scenario import Scenario, held_rows, only_scores, per_case_names
from bayesdec_gui.util.atomic import file_version
from bayesdec_gui.util.cells import NO_CATEGORY
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Deferred, Unavailable
from bayesdec_gui.util.progress import Progress, part_of, report_progress

# Rows stay findable for as long as a scenario or an analysis holds them, and the latest few for longer.
_row_cache: weakref.WeakValueDictionary[Hashable, Dataset] = weakref.WeakValueDictionary()
_recent_rows: deque[Dataset] = deque(maxlen=2)


def reading_key(scenario: Scenario) -> Hashable:
    """Return a value that is equal for two scenarios with data if reading their file gives them the same rows."""
    assert scenario.data is not None
    return _table_key(scenario.data), frozenset(per_case_names(scenario)), frozenset(group_columns(scenario.limits))


def _table_key(data_spec: DataSpec) -> Hashable:
    """Return what the labels and the evidence that are read depend on.

    Only what is applied after reading is taken out, so a field that is added to the spec counts by default.
    """
    markers = NO_CATEGORY if data_spec.missing is None else [text.casefold() for text in data_spec.missing]
    # A label such as "NA" is read as missing unless it is one of the classes.
    classes_like_markers = {name.casefold() for name in data_spec.labels + data_spec.ignored}.intersection(markers)
    fields = msgspec.structs.asdict(data_spec)
    for name in ("labels", "ignored", "names", "fit", "fitted_to", "remarks"):
        del fields[name]
    return *fields.values(), data_spec.fit is None, data_spec.has_covariates, frozenset(classes_like_markers)


def holds_its_rows(scenario: Scenario) -> bool:
    """Return whether the scenario holds rows that have all that it needs, so that no file has to be read."""
    held, data_spec = scenario._rows, scenario.data
    if held is None or data_spec is None:
        return False
    if data_spec.is_in_memory:
        return True
    names = per_case_names(scenario)
    has_columns = set(names) <= set(held.dataset.with_extras_spelled(names).extras)
    has_columns &= set(group_columns(scenario.limits)) <= set(held.dataset.group_names)
    return has_columns and (held.table is data_spec or _table_key(held.table) == _table_key(data_spec))


def deferred_rows(scenario: Scenario) -> Deferred[Dataset | Unavailable | None]:
    """Prepare to read the scenario's rows. The result is ready at once if nothing has to be read.

    A scenario that holds its rows, as after a fit, keeps those whatever becomes of its file.

    Returns
    -------
    Deferred
        Gives the rows, or why they cannot be read, or None if the scenario has no data.
    """
    data_spec, held = scenario.data, held_rows(scenario)
    if data_spec is None or data_spec.is_in_memory or holds_its_rows(scenario):
        return Deferred(lambda _: held, quick=True)
    version = file_version(data_spec.path) if data_spec.path else None
    key = reading_key(scenario), version
    file_is_gone = bool(data_spec.path) and version is None
    known = held if held is not None and file_is_gone else _row_cache.get(key)
    if known is not None:
        return Deferred(lambda _: known, quick=True)

    def read(progress: Progress) -> Dataset | Unavailable:
        from bayesdec_gui.files.readers.importing import read_data_spec  # polars loads only when a table is read

        try:
            rows = read_data_spec(data_spec, per_case_names(scenario), progress, group_columns(scenario.limits))
        except ScenarioError as error:
            return Unavailable(without_options(str(error)))
        if (scores := only_scores(scenario)) is not None and len(scenario.classes) == 2:
            with suppress(ScenarioError):
                aligned_data(scenario, rows).ranking(scores)  # sorted here, and not on the window's thread
        _row_cache[key] = rows
        _recent_rows.append(rows)
        return rows

    return Deferred(read)


def file_news(path: str, rows: Dataset) -> str:
    """Return a sentence on what has become of a file since these rows were read from it, or "" if nothing has."""
    if rows.layout is None or (version := file_version(path)) == rows.layout.file_version:
        return ""
    if version is None:
        return "The file is gone. The rule and its figures stay as they are."
    return "The file has been written again or replaced. The rule and its figures are still those of the earlier rows."


def analysis_with_data(
    scenario: Scenario, progress: Progress = report_progress, checks: Checks = NO_CHECKS
) -> Analysis:
    """Return the analysis of a scenario with its rows, reading them if need be."""
    rows = deferred_rows(scenario).get(part_of(progress, 0, 0.3))
    return Analysis(scenario, rows, progress=part_of(progress, 0.3, 1), checks=checks)
