"""Supplies the labelled cases and the rival rules of a backtest or a comparison, and reads each of them only once."""

import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.check_setup import Rival
from bayesdec_gui.analysis.figures import positive_class
from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.data.labelled_rows import NO_LABEL_YET, Grouping, Groups, LabelledRows
from bayesdec_gui.data.unlabelled import as_in_the_table
from bayesdec_gui.files.readers.deciding import with_known_missing_codes
from bayesdec_gui.files.readers.formats import naming_file_in_errors, open_table
from bayesdec_gui.files.readers.groups import MOST_GROUPS, groupings_by_date, holds_dates, read_groups
from bayesdec_gui.files.readers.importing import RowOptions, score_table
from bayesdec_gui.files.readers.inputs import InputReader
from bayesdec_gui.files.readers.label_column import NO_LABEL_COLUMN
from bayesdec_gui.files.readers.label_matching import LabelMatcher
from bayesdec_gui.files.readers.labelled_cases import read_labelled_rows, read_whole
from bayesdec_gui.files.readers.matching import wanted_names
from bayesdec_gui.files.readers.memory import table_of
from bayesdec_gui.files.readers.numbers import holds_numbers
from bayesdec_gui.files.readers.table import Table
from bayesdec_gui.files.rule_store import rule_of
from bayesdec_gui.fitting.refitting import with_new_fit
from bayesdec_gui.fitting.scenarios import ScoreOptions
from bayesdec_gui.model.data_spec import DataSpec, TableSpec
from bayesdec_gui.model.prior_origin import TYPED
from bayesdec_gui.model.scenario import Scenario, held_rows, inputs_of, only_scores, table_of_rule
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.backtest.result import requested_backtest
from bayesdec_gui.topics.compare.result import requested_comparison
from bayesdec_gui.topics.inputs.text import backwards_warning, source_name
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.atomic import file_version
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Cache, Deferred
from bayesdec_gui.util.group_codes import group_codes, group_key
from bayesdec_gui.util.progress import Progress

T = TypeVar("T")
_READINGS_KEPT = 12
_MOST_COLUMNS_OFFERED = 100


@dataclass(frozen=True, eq=False)
class TableSource:
    """Reads labelled cases from a file, from columns in memory, or by default from a scenario's own data."""

    table_spec: TableSpec | None = None
    in_memory: Any = None
    """The columns, if the spec has neither a path nor a text."""
    label: str | None = None
    weight: str | None = None
    labels: Mapping[Any, Any] | str | None = None
    """The class that each of the table's labels means, where the user has matched them."""
    _caches: Callable[[Hashable], Cache] = field(
        default_factory=lambda: functools.lru_cache(_READINGS_KEPT)(lambda _: Cache())
    )
    """Gives each reading a cache of its own, and forgets all but the last few."""

    @property
    def is_own_data(self) -> bool:
        return self.table_spec is None

    def name(self, owner: Scenario) -> str:
        spec = self._spec(owner)
        return source_name(spec) if self.is_own_data else name_with_sheet(spec)

    def matched_labels(self, owner: Scenario) -> Mapping[str, str]:
        given = LabelMatcher.of(owner, self.labels).given
        return {label: owner.classes[k] for label, k in given.items() if k != NO_LABEL_YET}

    def as_data_of(self, owner: Scenario) -> DataSpec:
        """Return the owner's data spec, pointed at this table and its labels."""
        assert owner.data is not None and self.table_spec is not None
        if self.label == NO_LABEL_COLUMN:
            raise ScenarioError("a scenario's own data need labels; test the rule on this file in Evaluate")
        given = LabelMatcher.of(owner, self.labels).given
        matches = tuple((text, "" if k == NO_LABEL_YET else owner.data.labels[k]) for text, k in given.items())
        table_spec = msgspec.structs.replace(self.table_spec, matches=matches)
        return owner.data.changed(**msgspec.structs.asdict(table_spec), label=self.label or owner.data.label)

    def _spec(self, owner: Scenario) -> TableSpec:
        if self.table_spec is not None:
            return with_known_missing_codes(table_of_rule(owner), self.table_spec)
        if owner.data is None:
            raise ScenarioError("the scenario has no data of its own; name some labelled cases (data=)")
        return owner.data.table_spec

    def version(self, owner: Scenario) -> Hashable:
        spec = self.table_spec or owner.data
        return file_version(spec.path) if spec is not None and spec.path else held_rows(owner)

    def open(self, owner: Scenario) -> Table:
        """Open the table, with the owner's codes for a missing value."""
        spec = self._spec(owner)
        if self.is_own_data and spec.path and file_version(spec.path) is None:
            raise ScenarioError("the scenario's own data are not at hand; name some other labelled cases (data=)")
        wanted = expected_names(owner, self.label)
        if spec.is_in_memory:
            return table_of(_held_columns(owner) if self.table_spec is None else self.in_memory, spec, wanted)
        table = open_table(spec, wanted)
        if not self.is_own_data and spec.sheet is None and len(table.sheets) > 1 and is_own_sheet(owner, table):
            table.add_remark(f"“{table.sheet}” is the sheet of the scenario's own data; name another (sheet=).")
        return table

    def _read(self, owner: Scenario, key: Hashable, read: Callable[[Table], T]) -> T:
        """Return what `read` makes of the table. It is read again only for another key, or if its file has changed."""
        spec = self._spec(owner)
        with naming_file_in_errors(spec):
            return self._caches((key, spec, self.version(owner))).computed("result", lambda: read(self.open(owner)))

    def rows(self, owner: Scenario, rule: Rule, progress: Progress) -> LabelledRows:
        matcher = LabelMatcher.of(owner, self.labels)
        key = "rows", rule.inputs, rule.model.classes, rule.saved.table, matcher.labels
        return self._read(
            owner, key, lambda table: read_labelled_rows(rule, table, self.label, self.weight, matcher, progress)
        )

    def columns(self, owner: Scenario, other: Rule, progress: Progress) -> Mapping[str, Floats]:
        def read(table: Table) -> Mapping[str, Floats]:
            if (inputs := InputReader(other, table)).absent:
                raise ScenarioError(f"no column is called “{inputs.absent[0]}”; name data that have it (data=)")
            return read_whole(table, inputs, [], progress)[0]

        return self._read(owner, ("columns", other.inputs, other.saved.table), read)

    def groups(self, owner: Scenario, grouping: Grouping, progress: Progress) -> Groups:
        return self._read(owner, ("groups", grouping), lambda table: read_groups(table, grouping, progress))

    def groupings(self, owner: Analysis) -> Deferred[list[Grouping]]:
        """List the ways in which the table's first rows could be parted, or none if it cannot be read."""

        def read(table: Table) -> list[Grouping]:
            found = []
            for j, name in enumerate(table.names[:_MOST_COLUMNS_OFFERED]):
                if holds_dates(table, j):
                    found += groupings_by_date(table, j)
                elif holds_numbers(table, j) or table.head[str(j)].n_unique() <= min(MOST_GROUPS, len(table.head) / 2):
                    found.append(Grouping(name))
            return found

        def work(_: Progress) -> list[Grouping]:
            try:
                return self._read(owner.scenario, "groupings", read)
            except ScenarioError:  # the backtest says why
                return []

        return owner.model_cache.deferred(("groupings", self), work)

    @staticmethod
    def rival_columns(owner: Analysis) -> list[str]:
        """Return the columns of numbers in a two-class scenario's own data that could serve as another score."""
        data_spec = owner.scenario.data
        if data_spec is None or not isinstance(owner.rows, Dataset) or len(owner.scenario.classes) != 2:
            return []
        taken = data_spec.weight, data_spec.case, *(data_spec.columns if len(data_spec.columns) == 1 else ())
        return [name for name in owner.rows.typical_values if name not in taken]

    def rival_on_column(self, owner: Analysis, column: str, progress: Progress) -> Rival:
        """Return the owner's decision problem with this column as its score, calibrated on the scenario's own data.

        The rival follows later changes to the data, the priors, the losses and the limits.
        """
        if (positive := positive_class(owner)) is None:
            raise ScenarioError("a column can be compared only in a scenario that has two classes")

        def solve(present: Scenario, progress: Progress) -> Rule:
            fitted = self._scored_on(present, column, positive, progress)
            return rule_of(with_new_fit(replace(present, observation={}, prior_origin=TYPED), fitted), progress)

        scores = only_scores(self._scored_on(owner.scenario, column, positive, progress))
        return Rival(f"{column}, reversed" if scores is not None and scores.lower else column, solve, column)

    def _scored_on(self, owner: Scenario, column: str, positive: int, progress: Progress) -> Scenario:
        """Return a scenario with this column as its score, running in whichever direction suits the positive class."""
        if (data_spec := owner.data) is None or len(owner.classes) != 2:
            raise ScenarioError("a column can be compared only in a scenario that has data and two classes")
        scores = only_scores(owner)
        method = None if scores is None else scores.calibration.method_for_any_score()

        def fit(table: Table, lower: bool = False) -> Scenario:
            choices = (
                data_spec.label,
                [column],
                data_spec.labels[positive],
                ScoreOptions(calibration=method, lower=lower),
            )
            fitted = score_table(table, *choices, progress, RowOptions.of(data_spec))
            return fit(table, lower=True) if backwards_warning(Analysis(fitted)) and not lower else fitted

        return self._read(owner, ("rival", column, method, positive, data_spec), fit)


def name_with_sheet(table_spec: TableSpec) -> str:
    """Return what to call a table, with its sheet if the user chose one."""
    name = source_name(table_spec)
    return name if table_spec.sheet is None else f"{name} ({table_spec.sheet})"


def expected_names(owner: Scenario, label: str | None = None) -> list[str]:
    """Return the column names that help to find the sheet and the header of a scenario's labelled cases."""
    known = table_of_rule(owner)
    label = known.label if label is None and known is not None else label
    return [*wanted_names(inputs_of(owner), known), *filter(None, [label])]


def is_own_sheet(owner: Scenario, table: Table) -> bool:
    """Return whether a table is the very sheet of a workbook that holds the scenario's own data."""
    own = owner.data
    return (
        own is not None
        and own.sheet == table.sheet
        and Path(own.path).resolve() == Path(table.table_spec.path).resolve()
    )


def _held_columns(scenario: Scenario) -> dict[str, Any]:
    """Return the rows that a scenario was given in memory as columns again, with its other columns of numbers."""
    assert scenario.data is not None
    if (rows := held_rows(scenario)) is None:
        raise ScenarioError("the scenario's rows were given in memory, and are gone; name some labelled cases (data=)")
    rows = as_in_the_table(rows)
    labels = np.where(rows.is_labelled, np.array(rows.classes)[rows.labels], "")
    columns: dict[str, Any] = {**rows.extras, **rows.columns, scenario.data.label: labels}
    if scenario.data.case is not None and rows.cases is not None:
        columns[scenario.data.case] = rows.cases
    for name, groups in rows.group_names.items():
        name_of = dict(zip(group_codes(groups).tolist(), groups, strict=True))
        columns[name] = [name_of.get(code) for code in columns.pop(group_key(name)).tolist()]
    for name, outcomes in rows.outcomes.items():
        columns[name] = np.array([*outcomes, ""])[np.nan_to_num(rows.columns[name], nan=-1).astype(np.intp)]
    return columns if scenario.data.weight is None else columns | {scenario.data.weight: rows.weights}


def check_results_exist(analysis: Analysis) -> None:
    """Raise ScenarioError if the backtest or the comparison that the analysis's checks ask for cannot be made."""
    if analysis.checks.rivals:
        requested_comparison(analysis).get()
    if analysis.checks.is_backtest:
        requested_backtest(analysis).get()


def fixed_rival(name: str, scenario: Scenario) -> Rival:
    """Return a rival whose rule is this scenario's, whatever it is compared with."""
    rule = Deferred(functools.partial(rule_of, scenario))
    return Rival(name, lambda _, progress: rule.get(progress))


def distinct_names(scenarios: Sequence[Scenario], paths: Sequence[str | None]) -> list[str]:
    """Name each scenario by its file, or else its title or its evidence. If any name repeats, all are numbered."""
    names = []
    for scenario, path in zip(scenarios, paths, strict=True):
        evidence = [each.name for each in inputs_of(scenario)]
        names.append(
            Path(path).stem if path else scenario.title or (evidence[0] if len(evidence) == 1 else "several features")
        )
    if len(set(names)) == len(names):
        return names
    return [f"{name} (rule {number})" for number, name in enumerate(names, start=1)]
