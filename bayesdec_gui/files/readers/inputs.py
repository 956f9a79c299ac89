"""Reads the columns of a table of new cases as a rule's inputs."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl

from bayesdec_gui.files.readers.group_column import GroupReader
from bayesdec_gui.files.readers.labels import missing_label_texts
from bayesdec_gui.files.readers.matching import match_columns, match_group_columns
from bayesdec_gui.files.readers.numbers import NumberReader, censoring_remarks
from bayesdec_gui.files.readers.table import Table
from bayesdec_gui.model.coding import Coding
from bayesdec_gui.model.likelihoods.features import Variable
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.rules.batch import check_has_loss_columns
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.cells import clean_label, label_key, label_positions
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.group_codes import group_key

_MOST_LISTED = 4


class InputReader:
    """Reads each batch as a column of numbers for each input. `column_names` takes the place of any header."""

    def __init__(self, rule: Rule, table: Table, column_names: Sequence[str] | None = None) -> None:
        self._table, self._known_groups = table, rule.group_variables
        self.positions = match_columns(rule, table, column_names)
        """The index of each input's column, for those that have one."""
        check_has_loss_columns(rule, [each.name for each in self.positions])
        self.absent = [each.name for each in rule.model.variables if each not in self.positions]
        """The variables that have no column, and so are marginalised."""
        for name in self.absent:
            if isinstance(feature := rule.model.feature_of(name), Scores) and len(feature.names) > 1:
                raise ScenarioError(f"the scores need a column for each class, and none is called “{name}”")
        known = rule.saved.table
        column_of = {} if known is None else known.column_of
        codings = {
            each: Coding() if known is None else known.coding(column_of.get(each.name, each.name))
            for each in self.positions
            if not each.outcomes
        }
        self._number_readers = {
            each: NumberReader(table, self.positions[each], is_measurement=False, coding=coding)
            for each, coding in codings.items()
        }
        self._never_censored = [self.positions[each] for each, coding in codings.items() if not coding.censored]
        self.groups = {
            name: GroupReader(table, j) for name, j in match_group_columns(rule, table, column_names).items()
        }
        """The reader of each column in whose groups a limit holds."""
        self._new_outcomes: dict[Variable, Counter[str]] = defaultdict(Counter)

    def __call__(self, batch: pl.DataFrame) -> dict[str, Floats]:
        return {
            each.name: self._outcome_codes(each, batch) if each.outcomes else self._number_readers[each](batch)
            for each in self.positions
        } | {group_key(name): read(batch) for name, read in self.groups.items()}

    def _outcome_codes(self, variable: Variable, batch: pl.DataFrame) -> Floats:
        """Return the index of each cell's outcome: NaN if it is missing, and one past the last if it is impossible."""
        position = self.positions[variable]
        cells, blanks = batch[str(position)], ("", *missing_label_texts(self._table, position))
        by_name = {name: i for i, name in enumerate(variable.outcomes)}
        by_key, number_of = label_positions(variable.outcomes), self._table.value_labels.get(position, {})
        codes = {}
        for value, count in cells.drop_nulls().value_counts(name="rows").iter_rows():
            text = clean_label(value)
            # A model that was fitted to numeric codes knows a labelled value by its number.
            matches = (
                by_name.get(value),
                by_name.get(text),
                by_key.get(label_key(text)),
                by_key.get(label_key(number_of.get(text, ""))),
                by_name.get(f"'{text}'"),  # reading drops the quotation marks that a typed outcome may have
            )
            code = next((each for each in matches if each is not None), None)
            if code is None and label_key(text) not in blanks:
                code = None if variable.new_is_missing else len(variable.outcomes)
                self._new_outcomes[variable][text] += count
            if code is not None:
                codes[value] = float(code)
        if not codes:
            return np.full(len(cells), np.nan)
        return cells.replace_strict(codes, default=np.nan, return_dtype=pl.Float64).to_numpy()

    def warnings(self, mention_absent: bool = True) -> list[str]:
        """Return a sentence on the variables that have no column, and on each that has shown a new outcome."""
        lines = []
        if self.absent and mention_absent:
            lines.append(f"Marginalised, for lack of a column: {', '.join(f'“{name}”' for name in self.absent)}.")
        lines += censoring_remarks(self._table, self._never_censored)
        for variable, counts in self._new_outcomes.items():
            commonest = sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:_MOST_LISTED]
            listing = ", ".join(f"“{text[:40]}” ({count:,})" for text, count in commonest)
            more = "…" if len(counts) > _MOST_LISTED else "."
            fate = "are decided without it" if variable.allows_new else "get no action"
            lines.append(
                f"Rows with a new outcome of “{variable.name}” {fate}: {counts.total():,}, with {listing}{more}"
            )
        for each in self._known_groups:
            count, names = self.groups[each.name].rows_outside(each.outcomes)
            listing = ", ".join(f"“{name[:40]}”" for name in names[:_MOST_LISTED]) + "…" * (len(names) > _MOST_LISTED)
            if count:
                lines.append(
                    f"Rows whose “{each.name}” is new or blank get the rule that meets the limits on all the training "
                    f"rows together: {count:,}{f', including those in {listing}' if names else ''}."
                )
        return lines
