"""Deciding a table of new cases, a batch at a time, so that memory does not grow with the file."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec
import numpy as np
import polars as pl

from bayesdec_gui.core.decision.batch import Decisions, decide_columns, joined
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
from bayesdec_gui.io.readers.cells import Numbers, cleaned, no_category
from bayesdec_gui.io.readers.table import ROW, Table, about, open_table

IMPOSSIBLE_TEXT = "(impossible)"
_FORMULA = r"^\s*[=+\-@]"
_SIGNED_NUMBER = r"^\s*[+-]([\d.,\s]*([eE][-+]?\d+)?%?|(?i:inf))\s*$"


@dataclass
class DecisionCounts:
    actions: Counter[str] = field(default_factory=Counter)
    incomplete: int = 0
    first_impossible: str = ""
    rows: range = range(0)
    """From the first row of the file that was decided to the last."""


def wanted_names(scenario: Scenario) -> list[str]:
    return [*(each.name for each in variables(scenario)), *(scenario.data.columns if scenario.data else ())]


def like_the_data(scenario: Scenario, table_spec: TableSpec) -> TableSpec:
    """A code such as −999 that meant "missing" in the scenario's own data means that in new cases too."""
    if table_spec.missing is None and scenario.data is not None:
        return msgspec.structs.replace(table_spec, missing=scenario.data.missing)
    return table_spec


class Decider:
    def __init__(self, scenario: Scenario, table: Table) -> None:
        self.scenario, self._table, self.tally = scenario, table, DecisionCounts()
        self._positions, self._head = self._matched(), table.head
        self.absent = [each.name for each in variables(scenario) if each not in self._positions]
        for name in self.absent:
            if isinstance(feature := feature_of(scenario, name), Scores) and feature.names[1:]:
                raise ScenarioError(f"the scores need a column for each class, and none is called “{name}”")
        self._numbers = {
            each: Numbers(table, j, finite=False) for each, j in self._positions.items() if not each.outcomes
        }
        self._rule = rule_for(scenario)
        policy = self._rule.policy
        self.added = [
            *(f"P({name})" for name in scenario.classes),
            *(f"risk({name})" for name in policy.actions[: policy.priced_losses.shape[1]]),
            "action",
        ]

    def _matched(self) -> dict[Variable, int]:
        """By name, or by the name that the column had when the scenario was fitted."""
        table, wanted = self._table, variables(self.scenario)
        earlier = self.scenario.data.column_of if self.scenario.data else {}
        found = {}
        for each in wanted:
            places = (table.find(name) for name in (each.name, earlier.get(each.name, each.name)))
            if (position := next((j for j in places if j is not None), None)) is not None:
                found[each] = position
        if not found and not table.header and len(table.names) == len(wanted):
            return {each: j for j, each in enumerate(wanted)}
        if not found:
            has = ", ".join(f"“{name}”" for name in table.names[:12]) if table.header else "no header"
            raise ScenarioError(
                f"no column is called {' or '.join(f'“{each.name}”' for each in wanted[:12])}; it has {has}"
            )
        return found

    def _codes(self, variable: Variable, batch: pl.DataFrame) -> Floats:
        """An outcome that the scenario lacks gets the position after the last."""
        cells, blanks = batch[str(self._positions[variable])], ("", *no_category(self._table))
        known = {cleaned(name).casefold(): float(i) for i, name in enumerate(variable.outcomes)}
        known |= {name: float(i) for i, name in enumerate(variable.outcomes)}
        values = cells.drop_nulls().unique()
        codes = [
            known.get(text, known.get(text.casefold(), np.nan if text.casefold() in blanks else len(variable.outcomes)))
            for text in map(cleaned, values)
        ]
        if not codes:
            return np.full(len(cells), np.nan)
        return cells.replace_strict(values, np.array(codes, float), default=np.nan, return_dtype=pl.Float64).to_numpy()

    def decided(self, batch: pl.DataFrame) -> Decisions:
        columns = {
            each.name: self._numbers[each](batch) if each in self._numbers else self._codes(each, batch)
            for each in self._positions
        }
        decisions = decide_columns(self._rule, columns, len(batch))
        self.tally.rows = range(self.tally.rows.start or batch[ROW][0], batch[ROW][-1] + 1)
        self.tally.incomplete += int(np.logical_or.reduce(list(map(np.isnan, columns.values()))).sum())
        impossible = np.flatnonzero(np.isnan(decisions.posteriors[:, 0]))
        if len(impossible) and not self.tally.first_impossible:
            row = int(impossible[0])
            strange = [
                each for each in self._positions if each.outcomes and columns[each.name][row] == len(each.outcomes)
            ]
            why = [f", where “{batch[str(self._positions[e])][row]}” is not an outcome of “{e.name}”" for e in strange]
            self.tally.first_impossible = f"row {batch[ROW][row]}{''.join(why[:1])}"
        return decisions

    def everything(self) -> Decisions:
        parts = [self.decided(batch) for batch in self._table.batches() if len(batch)]
        return joined(parts)

    def with_decisions(self, batch: pl.DataFrame) -> pl.DataFrame:
        decisions = self.decided(batch)
        actions = pl.Series("action", [*self._rule.policy.actions, IMPOSSIBLE_TEXT]).gather(decisions._chosen)
        self.tally.actions.update(dict(actions.value_counts().iter_rows()))
        numbers = [*decisions.posteriors.T, *(decisions.risks.T + 0.0)]
        added = [pl.Series(f"added {i}", values, nan_to_null=True) for i, values in enumerate(numbers)]
        return batch.drop(ROW).with_columns(*added, actions)

    def csv(self, progress: Progress) -> Iterator[bytes]:
        names = [*self._table.names, *self.added]
        texts = [*names, *self.scenario.actions, self._head.write_csv()]
        header = csv_bytes([names])
        # Excel needs the mark to read UTF-8, but other programs take it for part of the first name.
        yield header if not all(map(str.isascii, texts)) else header.decode("utf-8-sig").encode()
        for batch in self._table.batches(progress):
            if len(batch):
                text = pl.col(pl.String)
                risky = text.str.contains(_FORMULA) & ~text.str.contains(_SIGNED_NUMBER)
                frame = self.with_decisions(batch).with_columns(
                    pl.when(risky).then("'" + text).otherwise(text).name.keep()
                )
                yield frame.write_csv(include_header=False, line_terminator="\r\n").encode()

    @property
    def lack(self) -> str:
        return f"Marginalised, for lack of a column: {', '.join(f'“{name}”' for name in self.absent)}."

    def summary(self) -> list[str]:
        tally = self.tally
        counts = ", ".join(f"{name} {tally.actions[name]:,}" for name in self._rule.policy.actions)
        lines = [f"Decided {tally.actions.total():,} rows: {counts}."]
        if self.absent:
            lines.append(self.lack)
        if empty := len(tally.rows) - tally.actions.total():
            lines.append(f"Empty rows among them, which are left out: {empty:,}.")
        if tally.incomplete:
            whole = any(isinstance(each, Classifier) and each.names[1:] for each in self.scenario.features)
            fate = "decided without the classifier" if whole else "which is marginalised"
            lines.append(f"Rows with a missing value, {fate}: {tally.incomplete:,}.")
        if count := tally.actions[IMPOSSIBLE_TEXT]:
            lines.append(f"Rows marked {IMPOSSIBLE_TEXT}: {count:,}. The first is {tally.first_impossible}.")
        return lines


def decide_into(scenario: Scenario, table_spec: TableSpec, output: StrPath) -> list[str]:
    """Gives a summary."""
    with about(table_spec):
        decider = Decider(scenario, open_table(like_the_data(scenario, table_spec), wanted_names(scenario)))
        write_atomically(output, decider.csv(ignore_progress))
    return decider.summary()
