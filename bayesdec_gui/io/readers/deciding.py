"""Decides a table of new cases a batch at a time, so that memory does not grow with the file."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec
import numpy as np
import polars as pl

from bayesdec_gui.core.decision.batch import Decisions, concatenate_decisions, decide_columns
from bayesdec_gui.core.decision.rule import rule_for
from bayesdec_gui.core.model.data_spec import TableSpec
from bayesdec_gui.core.model.likelihoods.features import Classifier, Variable
from bayesdec_gui.core.model.likelihoods.scores import Scores
from bayesdec_gui.core.model.scenario import Scenario, feature_of, variables
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Progress, ignore_progress
from bayesdec_gui.io.atomic import StrPath, write_atomically
from bayesdec_gui.io.encoding import csv_bytes
from bayesdec_gui.io.readers.cells import NumberReader, clean_label, missing_label_texts
from bayesdec_gui.io.readers.formats import naming_file_in_errors, open_table
from bayesdec_gui.io.readers.table import ROW, Table

IMPOSSIBLE_TEXT = "(impossible)"
_FORMULA = r"^\s*[=+\-@]"
_SIGNED_NUMBER = r"^\s*[+-]([\d.,\s]*([eE][-+]?\d+)?%?|(?i:inf))\s*$"


@dataclass
class DecisionCounts:
    """Holds running totals of the rows that have been decided."""

    actions: Counter[str] = field(default_factory=Counter)
    """How many rows got each action."""
    incomplete: int = 0
    """How many rows had a missing value."""
    first_impossible: str = ""
    """Names the first row that the model rules out, and why if that is known. Empty if there is none."""
    rows: range = range(0)
    """The row numbers from the first that was decided to the last, including any empty rows between."""


def wanted_names(scenario: Scenario) -> list[str]:
    """Return the column names to look for in new cases: the features', and those in the scenario's own data."""
    return [*(each.name for each in variables(scenario)), *(scenario.data.columns if scenario.data else ())]


def with_scenario_missing_codes(scenario: Scenario, table_spec: TableSpec) -> TableSpec:
    """Return the spec with the missing-value codes of the scenario's own data, such as −999, unless it has its own."""
    if table_spec.missing is None and scenario.data is not None:
        return msgspec.structs.replace(table_spec, missing=scenario.data.missing)
    return table_spec


class Decider:
    """Applies a scenario's rule to the rows of a table, and counts the outcomes for a summary.

    Attributes
    ----------
    absent : list of str
        The variables that have no column in the table, and so are marginalised.
    added : list of str
        The names of the columns that deciding adds: the posteriors, the risks and the action.
    """

    def __init__(self, scenario: Scenario, table: Table) -> None:
        self.scenario, self._table, self.tally = scenario, table, DecisionCounts()
        self._positions = self._match_columns()
        self._head = table.head
        self.absent = [each.name for each in variables(scenario) if each not in self._positions]
        for name in self.absent:
            if isinstance(feature := feature_of(scenario, name), Scores) and len(feature.names) > 1:
                raise ScenarioError(f"the scores need a column for each class, and none is called “{name}”")
        self._number_readers = {
            each: NumberReader(table, j, finite=False) for each, j in self._positions.items() if not each.outcomes
        }
        self._rule = rule_for(scenario)
        policy = self._rule.policy
        self.added = [
            *(f"P({name})" for name in scenario.classes),
            *(f"risk({name})" for name in policy.actions[: policy.priced_losses.shape[1]]),
            "action",
        ]

    def _match_columns(self) -> dict[Variable, int]:
        """Return the index of each variable's column, found by its name or the name it had in the fitted data.

        A table with no header and one column for each variable is taken in order.
        """
        table, wanted = self._table, variables(self.scenario)
        fitted_names = self.scenario.data.column_of if self.scenario.data else {}
        positions = {}
        for each in wanted:
            position = table.find(each.name)
            if position is None:
                position = table.find(fitted_names.get(each.name, each.name))
            if position is not None:
                positions[each] = position
        if positions:
            return positions
        if not table.header and len(table.names) == len(wanted):
            return {each: j for j, each in enumerate(wanted)}
        needed = " or ".join(f"“{each.name}”" for each in wanted[:12])
        present = ", ".join(f"“{name}”" for name in table.names[:12]) if table.header else "no header"
        raise ScenarioError(f"no column is called {needed}; it has {present}")

    def _outcome_codes(self, variable: Variable, batch: pl.DataFrame) -> Floats:
        """Return the index of each cell's outcome: NaN if it is missing, and one past the last if it is unknown."""
        cells, blanks = batch[str(self._positions[variable])], ("", *missing_label_texts(self._table))
        known = {clean_label(name).casefold(): float(i) for i, name in enumerate(variable.outcomes)}
        known |= {name: float(i) for i, name in enumerate(variable.outcomes)}

        def code(text: str) -> float:
            for spelling in (text, text.casefold()):
                if spelling in known:
                    return known[spelling]
            return np.nan if text.casefold() in blanks else len(variable.outcomes)

        values = cells.drop_nulls().unique()
        codes = [code(clean_label(value)) for value in values]
        if not codes:
            return np.full(len(cells), np.nan)
        return cells.replace_strict(values, np.array(codes, float), default=np.nan, return_dtype=pl.Float64).to_numpy()

    def _decide_batch(self, batch: pl.DataFrame) -> Decisions:
        """Decide a batch of rows, and record its row numbers and its incomplete and impossible rows."""
        columns = {
            each.name: self._number_readers[each](batch)
            if each in self._number_readers
            else self._outcome_codes(each, batch)
            for each in self._positions
        }
        decisions = decide_columns(self._rule, columns, len(batch))
        self.tally.rows = range(self.tally.rows.start or batch[ROW][0], batch[ROW][-1] + 1)
        self.tally.incomplete += int(np.logical_or.reduce(list(map(np.isnan, columns.values()))).sum())
        impossible = np.flatnonzero(np.isnan(decisions.posteriors[:, 0]))
        if len(impossible) and not self.tally.first_impossible:
            row = int(impossible[0])
            description = f"row {batch[ROW][row]}"
            for each, position in self._positions.items():
                if each.outcomes and columns[each.name][row] == len(each.outcomes):
                    description += f", where “{batch[str(position)][row]}” is not an outcome of “{each.name}”"
                    break
            self.tally.first_impossible = description
        return decisions

    def decide_all(self) -> Decisions:
        """Decide every row of the table, and return the decisions together."""
        parts = [self._decide_batch(batch) for batch in self._table.batches() if len(batch)]
        return concatenate_decisions(parts)

    def with_decisions(self, batch: pl.DataFrame) -> pl.DataFrame:
        """Return a batch's own columns followed by its posteriors, risks and action, and count the actions."""
        decisions = self._decide_batch(batch)
        actions = pl.Series("action", [*self._rule.policy.actions, IMPOSSIBLE_TEXT]).gather(decisions._chosen)
        self.tally.actions.update(dict(actions.value_counts().iter_rows()))
        numbers = [*decisions.posteriors.T, *(decisions.risks.T + 0.0)]
        added = [pl.Series(f"added {i}", values, nan_to_null=True) for i, values in enumerate(numbers)]
        return batch.drop(ROW).with_columns(*added, actions)

    def csv(self, progress: Progress) -> Iterator[bytes]:
        """Yield the whole table with its decisions as CSV: the header, and then a chunk for each batch.

        Text that a spreadsheet would run as a formula gets a leading apostrophe.
        """
        names = [*self._table.names, *self.added]
        texts = [*names, *self.scenario.actions, self._head.write_csv()]
        header = csv_bytes([names])
        # Excel needs the byte order mark to read UTF-8, but other programs take it for part of the first name.
        # So it is dropped if the names and the first rows are plain ASCII.
        yield header if not all(map(str.isascii, texts)) else header.decode("utf-8-sig").encode()
        for batch in self._table.batches(progress):
            if len(batch):
                text = pl.col(pl.String)
                is_formula = text.str.contains(_FORMULA) & ~text.str.contains(_SIGNED_NUMBER)
                frame = self.with_decisions(batch).with_columns(
                    pl.when(is_formula).then("'" + text).otherwise(text).name.keep()
                )
                yield frame.write_csv(include_header=False, line_terminator="\r\n").encode()

    @property
    def absent_warning(self) -> str:
        """A sentence that names the variables that have no column in the table."""
        return f"Marginalised, for lack of a column: {', '.join(f'“{name}”' for name in self.absent)}."

    def summary(self) -> list[str]:
        """Return sentences that count the actions so far, and any empty, incomplete or impossible rows."""
        tally = self.tally
        counts = ", ".join(f"{name} {tally.actions[name]:,}" for name in self._rule.policy.actions)
        lines = [f"Decided {tally.actions.total():,} rows: {counts}."]
        if self.absent:
            lines.append(self.absent_warning)
        if empty := len(tally.rows) - tally.actions.total():
            lines.append(f"Empty rows among them, which are left out: {empty:,}.")
        if tally.incomplete:
            needs_all = any(isinstance(each, Classifier) and len(each.names) > 1 for each in self.scenario.features)
            treatment = "decided without the classifier" if needs_all else "which is marginalised"
            lines.append(f"Rows with a missing value, {treatment}: {tally.incomplete:,}.")
        if count := tally.actions[IMPOSSIBLE_TEXT]:
            lines.append(f"Rows marked {IMPOSSIBLE_TEXT}: {count:,}. The first is {tally.first_impossible}.")
        return lines


def decide_into(scenario: Scenario, table_spec: TableSpec, output: StrPath) -> list[str]:
    """Decide each row of a table and write the result to `output` as CSV. Return the sentences of a summary."""
    with naming_file_in_errors(table_spec):
        decider = Decider(
            scenario, open_table(with_scenario_missing_codes(scenario, table_spec), wanted_names(scenario))
        )
        write_atomically(output, decider.csv(ignore_progress))
    return decider.summary()
