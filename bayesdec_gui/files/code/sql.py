"""Writes a list of conditions as an SQL expression.

Each feature is tested for a missing value first, because PostgreSQL and DuckDB hold NaN to be above every number.
"""

from collections.abc import Sequence
from itertools import groupby

from sqlglot import exp

from bayesdec_gui.files.code.clauses import Between, Clause, Condition
from bayesdec_gui.files.code.spellings import Spellings
from bayesdec_gui.files.code.sql_columns import COMPARISONS, ColumnReader, Node, double
from bayesdec_gui.model.likelihoods.features import Variable
from bayesdec_gui.util.cells import BOOLEANS

Groups = dict[Condition, list[Clause]]


def sql_expression(features: Sequence[Variable], rule: list[Clause], spellings: Spellings, dialect: str | None) -> str:
    """Return a CASE expression that gives each row's action, with a level for each feature.

    With no `dialect` it runs on PostgreSQL, SQLite and DuckDB. Its casts make MySQL refuse it, which would otherwise
    read each quoted name as a string and give every row one action.
    """
    # The clauses come grouped by each outcome in turn, and last by the number.
    order = sorted(range(len(features)), key=lambda j: not features[j].outcomes)
    return "\n".join(_Writer(features, spellings, dialect).lines(rule, order)) + "\n"


class _Writer:
    """Builds the tests of a rule's features for one database."""

    def __init__(self, features: Sequence[Variable], spellings: Spellings, dialect: str | None) -> None:
        self._features, self._read, self._dialect = features, ColumnReader(spellings, dialect), dialect

    def lines(self, clauses: Sequence[Clause], positions: Sequence[int]) -> list[str]:
        """Return the lines that choose among these clauses, by the features at these positions in turn."""
        if not positions:
            return [self._read.sql(self._read.string(clauses[0].action))] if clauses else ["NULL"]
        feature, lines = self._features[positions[0]], ["CASE"]
        groups = {key: list(group) for key, group in groupby(clauses, lambda each: each.conditions[positions[0]])}
        branches = [(test, groups.get(None, [])) for test in self._read.missing_tests(feature)]
        if not feature.outcomes:
            branches[1:1] = self._branches_for_words(feature, groups)
        outcomes = [each for each in self._read.in_order_of_testing(feature) if each in groups]
        for condition in outcomes or filter(None, groups):
            test = (
                self._read.is_outcome(feature, condition)
                if isinstance(condition, str)
                else self._is_in(feature, condition)
            )
            branches.append((test, groups[condition]))
        for test, group in branches:
            first, *rest = self.lines(group, positions[1:] if group else ())
            lines += [f"  WHEN {self._read.sql(test)} THEN {first}", *(f"  {line}" for line in rest)]
        return [*lines, "  ELSE NULL", "END"]

    def _branches_for_words(self, feature: Variable, groups: Groups) -> list[tuple[Node, list[Clause]]]:
        """Return the tests that decide true and false as 1 and 0, and give any other word NULL, with their clauses."""
        text, branches = self._read.text(feature), []
        for word, digit in BOOLEANS.items():
            matching = (group for each, group in groups.items() if isinstance(each, Between) and each.holds(int(digit)))
            branches.append((text.eq(self._read.string(word)), next(matching, [])))
        return branches + [(test, []) for test in self._read.word_tests(feature)]

    def _is_in(self, feature: Variable, interval: Between) -> Node:
        tests = [
            COMPARISONS[operator](this=self._read.number(feature), expression=double(end))
            for operator, end in interval.bounds_in_code.items()
        ]
        if feature.counts:  # not every SQLite has FLOOR, and SQL Server's ROUND needs its second argument
            digits = exp.Literal.number(0) if self._dialect == "tsql" else None
            tests.append(self._read.number(feature).eq(exp.Round(this=self._read.number(feature), decimals=digits)))
        return exp.and_(*tests) if tests else exp.Literal.number(1).eq(1)
