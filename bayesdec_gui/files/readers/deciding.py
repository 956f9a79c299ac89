"""Decides a table of new cases a batch at a time, and writes it out again with the decisions."""

import codecs
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from bayesdec_gui.display.counts import use_sentences
from bayesdec_gui.display.formats import abbreviate
from bayesdec_gui.display.new_cases import new_case_warnings
from bayesdec_gui.display.overruling import overruled_rows_text
from bayesdec_gui.files.readers.inputs import InputReader
from bayesdec_gui.files.readers.numbers import decimal_mark
from bayesdec_gui.files.readers.table import ROW, Table
from bayesdec_gui.model.data_spec import DataSpec, TableSpec
from bayesdec_gui.rules.batch import Decisions, added_column_names, claims_of, concatenate_decisions
from bayesdec_gui.rules.new_cases import NewCases
from bayesdec_gui.rules.policy import UNKNOWN_LOSS
from bayesdec_gui.rules.queues import Claims, queue_keys, queues_of
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.atomic import StrPath, write_atomically
from bayesdec_gui.util.encoding import csv_bytes
from bayesdec_gui.util.progress import Progress, ignore_progress, part_of, report_progress

IMPOSSIBLE_TEXT = "(impossible)"
UNKNOWN_LOSS_TEXT = "(loss unknown)"
_FORMULA = r"^\s*[=+\-@]"
_SIGNED_NUMBER = r"^\s*[+-]([\d.,\s]*([eE][-+]?\d+)?%?|(?i:inf))\s*$"


def with_known_missing_codes(training_table: DataSpec | None, table_spec: TableSpec) -> TableSpec:
    """Return the spec with the training table's missing-value codes, such as −999, unless it has its own."""
    if training_table is None:
        return table_spec
    missing = training_table.missing if table_spec.missing is None else table_spec.missing
    return msgspec.structs.replace(table_spec, missing=missing, keeps_quotes=training_table.keeps_quotes)


class Decider:
    """Applies a rule to the rows of a table, and counts the outcomes for a summary.

    Parameters
    ----------
    rule : Rule
        The rule to apply.
    table : Table
        The new cases.
    if_unobserved : str, optional
        The action for a row with nothing observed. By default the priors decide it.
    column_names : sequence of str, optional
        A name for each of the table's columns, in place of any header.

    Attributes
    ----------
    absent : list of str
        The variables that have no column in the table, and so are marginalised.
    names, added : list of str
        The names of the table's own columns, and of those that deciding adds.
    """

    def __init__(
        self,
        rule: Rule,
        table: Table,
        if_unobserved: str | None = None,
        column_names: Sequence[str] | None = None,
    ) -> None:
        if rule.policy.has_fixed_cuts:  # its limits move nothing, so a case needs no column for their groups
            rule = replace(rule, limits=())
        self._table, self._head = table, table.head
        self._inputs = InputReader(rule, table, column_names)
        self._positions, self.absent = self._inputs.positions, self._inputs.absent
        self._is_matched_by_place = not table.header and column_names is None
        self.names = list(column_names or table.names)
        self._cases = NewCases(rule, if_unobserved)
        self._actions = rule.policy.actions
        self.added = added_column_names(rule.model.classes, rule.policy, rule.overruling, rule.queued_actions)
        self._action_counts, self._overruled_counts = Counter[str](), Counter[str]()
        self._first_impossible, self._first_unknown_loss = "", 0
        self._first_row, self._last_row = 0, -1
        self._column_names, self._if_unobserved = column_names, if_unobserved
        self._placed: Ints | None = None
        self._use: list[Floats] = []

    def _fill_places(self, progress: Progress = ignore_progress) -> None:
        """Find every row's action under the rule's counts, in a pass of its own, since a group may lie in any batch."""
        rule = self._cases.rule
        if not rule.policy.counts or self._placed is not None:
            return
        # These keep tallies, which the second pass would double.
        inputs, cases = InputReader(rule, self._table, self._column_names), NewCases(rule, self._if_unobserved)
        claims, kept = [], []
        for columns in map(inputs, filter(len, self._table.batches(progress))):
            claims.append(claims_of(cases.decide_with_room(columns)))
            kept.append({name: columns[name] for name in queue_keys(rule) if name in columns})
        if claims:
            keys = {name: np.concatenate([each[name] for each in kept]) for name in kept[0]}
            queues = queues_of(rule, keys, cases.total)
            places = queues.places(Claims.joined(claims))
            self._placed, self._use = places.actions, queues.use(places)

    def _decide_batch(self, batch: pl.DataFrame) -> Decisions:
        """Decide a batch of rows, and record its row numbers and its first impossible row."""
        self._fill_places()
        columns, start = self._inputs(batch), self._cases.total
        decisions = self._cases.decide_with_room(columns)
        if self._placed is not None:
            decisions = replace(decisions, _chosen=self._placed[start : start + len(batch)].astype(np.int32))
        self._first_row, self._last_row = self._first_row or batch[ROW][0], batch[ROW][-1]
        if self._cases.unknown_losses and not self._first_unknown_loss:
            self._first_unknown_loss = batch[ROW][int(np.argmax(decisions._chosen == UNKNOWN_LOSS))]
        impossible = np.flatnonzero(np.isnan(decisions.posteriors[:, 0]))
        if len(impossible) and not self._first_impossible:
            row = int(impossible[0])
            self._first_impossible = f"row {batch[ROW][row]}"
            for each, position in self._positions.items():
                if each.outcomes and columns[each.name][row] == len(each.outcomes):
                    self._first_impossible += (
                        f", where “{batch[str(position)][row]}” is not an outcome of “{each.name}”"
                    )
                    break
        return decisions

    def decide_all(self) -> Decisions:
        """Decide every row of the table, and return the decisions together."""
        parts = [self._decide_batch(batch) for batch in self._table.batches() if len(batch)]
        return concatenate_decisions(parts)

    def with_decisions(self, batch: pl.DataFrame) -> pl.DataFrame:
        """Return a batch's own columns followed by those that deciding adds, and count the actions."""
        decisions = self._decide_batch(batch)
        actions = pl.Series("action", [*self._actions, UNKNOWN_LOSS_TEXT, IMPOSSIBLE_TEXT]).gather(decisions._chosen)
        self._action_counts.update(dict(actions.value_counts().iter_rows()))
        numbers = [*decisions.posteriors.T, *(decisions.risks.T + 0.0)]  # adding 0.0 turns −0.0 into 0.0
        numbers += [each + 0.0 for each in decisions.gains.values()]
        added = [pl.Series(f"added {i}", values, nan_to_null=True) for i, values in enumerate(numbers)]
        return batch.drop(ROW).with_columns(*added, actions, *self._explanation(decisions))

    def _explanation(self, decisions: Decisions) -> list[pl.Series]:
        """Return the columns that say which limits overrule each row and at what price, and count those rows."""
        if self._cases.rule.overruling is None:
            return []
        texts, positions = decisions._reasons
        reasons = pl.Series("overruled_by", texts, pl.String).gather(positions)
        self._overruled_counts.update(dict(reasons.drop_nulls().value_counts().iter_rows()))
        numbers = [decisions.extra_risk, *decisions._overruled.charges]
        return [reasons, *(pl.Series(f"price {i}", x + 0.0, nan_to_null=True) for i, x in enumerate(numbers))]

    def write(self, output: StrPath, progress: Progress = report_progress) -> None:
        """Write the whole table with its decisions, in the separator, decimal mark and byte-order mark that it has."""
        has_decimal_comma = decimal_mark(self._table) == ","
        separator = ";" if has_decimal_comma else ","
        if Path(output).suffix.lower() == ".tsv":
            separator = "\t"
        elif self._table.table_spec.path and self._table.separator not in ("", " ") and len(self.names) > 1:
            separator = self._table.separator
        write_atomically(output, self._chunks(separator, has_decimal_comma, progress))

    def _chunks(self, separator: str, has_decimal_comma: bool, progress: Progress) -> Iterator[bytes]:
        """Yield the header, and then each batch. Text that a spreadsheet would run as a formula gets an apostrophe."""
        names, has_mark = [*self.names, *self.added], self._table.has_byte_order_mark
        if has_mark is None:  # Excel needs the mark to read UTF-8, but other programs take it for part of a name
            has_mark = not all(map(str.isascii, [*names, *self._actions, self._head.write_csv()]))
        header = csv_bytes([names], separator)
        yield header if has_mark else header.removeprefix(codecs.BOM_UTF8)
        text = pl.col(pl.String)
        is_formula = text.str.contains(_FORMULA) & ~text.str.contains(_SIGNED_NUMBER)
        if self._cases.rule.policy.counts:
            self._fill_places(part_of(progress, 0, 0.4))
            progress = part_of(progress, 0.4, 1)
        for batch in self._table.batches(progress):
            if len(batch):
                frame = self.with_decisions(batch)
                frame = frame.with_columns(pl.when(is_formula).then("'" + text).otherwise(text).name.keep())
                if has_decimal_comma:
                    frame = frame.with_columns(pl.col(pl.Float64).cast(pl.String).str.replace(".", ",", literal=True))
                yield frame.write_csv(include_header=False, separator=separator, line_terminator="\r\n").encode()

    def warnings(self, mention_absent: bool = True) -> list[str]:
        """Return a sentence on each thing so far that may make the decisions wrong, such as an unfamiliar value."""
        return [*self._inputs.warnings(mention_absent), *self._table.remarks, *new_case_warnings(self._cases)]

    def empty_rows_note(self) -> list[str]:
        """Return a sentence on any empty rows between the cases, after which the decisions are out of step."""
        empty = self._last_row - self._first_row + 1 - self._cases.total
        return [f"Empty rows among the cases, which are left out: {empty:,}."] if empty > 0 else []

    def summary(self) -> list[str]:
        """Return sentences that count the actions so far, and any empty, incomplete or impossible rows."""
        cases, counts = self._cases, self._action_counts
        # An action such as "say 1" is quoted, so that it does not run into its count.
        tally = (
            f"“{name}” {counts[name]:,}" if name[-1].isdigit() else f"{name} {counts[name]:,}" for name in self._actions
        )
        lines = [f"Decided {cases.total:,} rows: {', '.join(tally)}."]
        if cases.rule.overruling is not None:
            lines += overruled_rows_text(cases.rule.overruling, self._overruled_counts, cases.total)
        lines += use_sentences(cases.rule.policy, self._use)
        if self._is_matched_by_place and len(self.names) > 1:
            places = ", ".join(abbreviate([f"{j + 1} as “{each.name}”" for each, j in self._positions.items()]))
            lines.append(f"There is no header, so the columns are read by their place: {places}.")
        lines += self.empty_rows_note()
        if cases.incomplete > cases.unobserved:
            needs_all = any(each.needs_all and len(each.variables) > 1 for each in cases.rule.model.features)
            treatment = "decided without the classifier" if needs_all else "which is marginalised"
            treatment = "which counts as the data showed" if cases.rule.model.has_met_gaps else treatment
            lines.append(f"Rows with a missing value, {treatment}: {cases.incomplete - cases.unobserved:,}.")
        if cases.unobserved:
            action = self._actions[cases.action_if_unobserved]
            lines.append(
                f"Rows with nothing observed that the rule can use, which get “{action}”: {cases.unobserved:,}."
            )
        if count := counts[UNKNOWN_LOSS_TEXT]:
            lines.append(f"Rows marked {UNKNOWN_LOSS_TEXT}: {count:,}. The first is row {self._first_unknown_loss}.")
        if count := counts[IMPOSSIBLE_TEXT]:
            lines.append(f"Rows marked {IMPOSSIBLE_TEXT}: {count:,}. The first is {self._first_impossible}.")
        return lines
