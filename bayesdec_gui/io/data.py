"""Reads the rows of data that a scenario refers to, with a cache so that an unchanged file is read only once."""

import weakref
from collections import deque
from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.decision.rule import DecisionRule, unlimited_rule
from bayesdec_gui.core.model.scenario import Scenario, held_rows, per_case_names
from bayesdec_gui.core.util.cells import NO_CATEGORY
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Deferred, Unavailable
from bayesdec_gui.core.util.progress import Progress, part_of, report_progress
from bayesdec_gui.io.atomic import FileVersion, file_version
from bayesdec_gui.text.cures import without_options
from bayesdec_gui.text.data import backwards_warning

if TYPE_CHECKING:
    from bayesdec_gui.core.decision.new_cases import NewCases

# Rows stay findable for as long as a scenario or an analysis holds them, and the latest few for longer.
_row_cache: weakref.WeakValueDictionary[Hashable, Dataset] = weakref.WeakValueDictionary()
_recent_rows: deque[Dataset] = deque(maxlen=2)


def reading_key(scenario: Scenario) -> Hashable:
    """Return a value that is equal for two scenarios with data if reading the same file for them gives the same rows.

    Only what is applied after reading is taken out, so a field that is added to the spec counts by default.
    """
    data_spec = scenario.data
    assert data_spec is not None
    markers = NO_CATEGORY if data_spec.missing is None else [text.casefold() for text in data_spec.missing]
    # A label such as "NA" is read as missing unless it is one of the classes.
    classes_like_markers = {name.casefold() for name in data_spec.labels + data_spec.ignored}.intersection(markers)
    fields = msgspec.structs.asdict(data_spec)
    for name in ("labels", "ignored", "names", "fit", "fitted_to", "remarks"):
        del fields[name]
    extras = frozenset(per_case_names(scenario))
    return *fields.values(), data_spec.fit is None, frozenset(classes_like_markers), extras


def remember_rows(scenario: Scenario, version: FileVersion | None) -> None:
    """Cache the rows that a scenario was just fitted to, which were read from this version of its file."""
    if scenario.data is not None and not scenario.data.is_in_memory and (rows := held_rows(scenario)) is not None:
        _row_cache[reading_key(scenario), version] = rows


def deferred_rows(scenario: Scenario) -> Deferred[Dataset | Unavailable | None]:
    """Prepare to read the scenario's rows. The result is ready at once if nothing has to be read.

    The rows are those that the file holds now, so equal scenarios get equal rows. Only if the file is gone does a
    scenario that was fitted in this process fall back on the rows that it was fitted to.

    Returns
    -------
    Deferred
        Gives the rows, or why they cannot be read, or None if the scenario has no data.
    """
    data_spec, held = scenario.data, held_rows(scenario)
    if data_spec is None or data_spec.is_in_memory:
        return Deferred(lambda _: held, quick=True)
    version = file_version(data_spec.path) if data_spec.path else None
    key = reading_key(scenario), version
    file_is_gone = bool(data_spec.path) and version is None
    known = held if held is not None and file_is_gone else _row_cache.get(key)
    if known is not None:
        return Deferred(lambda _: known, quick=True)

    def read(progress: Progress) -> Dataset | Unavailable:
        from bayesdec_gui.io.readers.importing import read_data_spec  # polars loads only when a table is read

        try:
            rows = read_data_spec(data_spec, per_case_names(scenario), progress)
        except ScenarioError as error:
            return Unavailable(without_options(str(error)))
        backwards_warning(
            Analysis(replace(scenario, limits=()), rows)
        )  # sorts any scores here, and not on the window's thread
        _row_cache[key] = rows
        _recent_rows.append(rows)
        return rows

    return Deferred(read)


def analysis_with_data(scenario: Scenario) -> Analysis:
    """Return the analysis of a scenario with its rows, reading them if need be."""
    return Analysis(scenario, deferred_rows(scenario).get())


def rule_to_apply(scenario: Scenario, progress: Progress = report_progress) -> DecisionRule:
    """Return the rule for new cases. The scenario's own rows are read only if it has limits to solve on them.

    Raises ScenarioError if the limits cannot all be met, or the rows that they need cannot be read.
    """
    if not scenario.limits:
        return unlimited_rule(scenario)
    from bayesdec_gui.text.limits import why_unmet

    analysis = Analysis(
        scenario, deferred_rows(scenario).get(part_of(progress, 0, 0.3)), progress=part_of(progress, 0.3, 1)
    )
    if reason := why_unmet(analysis):
        raise ScenarioError(reason)
    return analysis.rule


def new_cases_for(scenario: Scenario, if_unobserved: str | None, progress: Progress = report_progress) -> "NewCases":
    """Prepare to decide new cases by a scenario's rule. Raises ScenarioError if its limits cannot be met."""
    from bayesdec_gui.core.decision.new_cases import NewCases  # the window's start does not need it

    return NewCases(
        rule_to_apply(scenario, progress), if_unobserved, lambda: analysis_with_data(replace(scenario, limits=())).data
    )
