"""Writes a rule as an SQL expression, in the quoting and the functions of one database.

Each feature is tested for a missing value first, because PostgreSQL and DuckDB hold NaN to be above every number.
"""

import string
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from sqlglot import exp

from bayesdec_gui.core.decision.rule_clauses import Between, Clause, Condition
from bayesdec_gui.core.model.likelihoods.features import Variable
from bayesdec_gui.core.util.cells import BOOLEANS
from bayesdec_gui.core.util.numerals import exact_text
from bayesdec_gui.io.rules.spellings import Spellings

Node = Any  # a part of sqlglot's syntax tree, whose base class has changed between its versions
Groups = dict[Condition, list[Clause]]

_COMPARISONS = {"<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE}
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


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
        self._features, self._spellings, self._dialect = features, spellings, dialect

    def lines(self, clauses: Sequence[Clause], positions: Sequence[int]) -> list[str]:
        """Return the lines that choose among these clauses, by the features at these positions in turn."""
        if not positions:
            return [self._sql(self._string(clauses[0].action))] if clauses else ["NULL"]
        feature, lines = self._features[positions[0]], ["CASE"]
        groups = {key: list(group) for key, group in groupby(clauses, lambda each: each.conditions[positions[0]])}
        branches = [(test, groups.get(None, [])) for test in self._missing_tests(feature)]
        if not feature.outcomes:
            branches[1:1] = self._branches_for_words(feature, groups)
        # An outcome that can only be matched exactly goes before the one that takes its other spellings.
        outcomes = self._spellings.of_outcomes(feature)
        for condition in sorted(filter(None, groups), key=lambda each: bool(outcomes.get(str(each)))):
            test = (
                self._is_outcome(feature, condition) if isinstance(condition, str) else self._is_in(feature, condition)
            )
            branches.append((test, groups[condition]))
        for test, group in branches:
            first, *rest = self.lines(group, positions[1:] if group else ())
            lines += [f"  WHEN {self._sql(test)} THEN {first}", *(f"  {line}" for line in rest)]
        return [*lines, "  ELSE NULL", "END"]

    def _branches_for_words(self, feature: Variable, groups: Groups) -> list[tuple[Node, list[Clause]]]:
        """Return the tests that decide true and false as 1 and 0, and give any other word NULL, with their clauses."""
        text, branches = self._text(feature), []
        for word, digit in BOOLEANS.items():
            matching = (group for each, group in groups.items() if isinstance(each, Between) and each.holds(int(digit)))
            branches.append((text.eq(self._string(word)), next(matching, [])))
        # SQLite and MySQL would cast any text to a number, where the others stop with an error.
        if self._dialect == "mysql":
            # sqlglot would write REGEXP_LIKE, which MariaDB lacks.
            branches.append((exp.Var(this=f"{self._sql(text)} NOT REGEXP '^[-+.0-9e]+$'"), []))
        elif self._dialect in ("sqlite", None):
            rest = exp.Anonymous(this="LTRIM", expressions=[text.copy(), self._string("-+.0123456789e")])
            branches.append((exp.not_(rest.isin(*map(self._string, ("", "inf", "infinity")))), []))
        return branches

    def _sql(self, node: Node) -> str:
        return str(node.sql(self._dialect or "postgres"))

    def _string(self, text: str) -> Node:
        if self._dialect == "tsql":  # without the N, SQL Server drops what its code page lacks
            return exp.Var(this="N" + self._sql(exp.Literal.string(text)))
        return exp.Literal.string(text)

    def _column(self, feature: Variable) -> Node:
        column = exp.Column(this=exp.Identifier(this=feature.name, quoted=True))
        # SQLite reads an unknown name in double quotes as a string, but refuses one in backticks.
        return exp.Var(this=column.sql("mysql")) if self._dialect == "sqlite" else column

    def _text(self, feature: Variable, lower: bool = True) -> Node:
        """Return the feature's value as trimmed text, which is empty for NULL."""
        kind = exp.Var(this="NVARCHAR(MAX)") if self._dialect == "tsql" else exp.DataType.build("TEXT")
        text: Node = exp.Trim(this=exp.Cast(this=self._column(feature), to=kind))
        text = exp.Coalesce(this=exp.Lower(this=text) if lower else text, expressions=[exp.Literal.string("")])
        if not feature.outcomes:
            return text
        # The usual collations of MySQL and SQL Server take "é" for "e".
        if self._dialect == "mysql":
            return exp.Cast(this=text, to=exp.DataType.build("BINARY"))
        return (
            exp.Collate(this=text, expression=exp.Var(this="Latin1_General_BIN2")) if self._dialect == "tsql" else text
        )

    def _number(self, feature: Variable) -> Node:
        """Return the feature's value as a double."""
        value = self._column(feature)
        if self._dialect == "postgres":  # it refuses to cast a Boolean to a double, and its text keeps every digit
            value = exp.Cast(this=value, to=exp.DataType.build("TEXT"))
        return exp.Cast(this=value, to=exp.DataType.build("DOUBLE"))

    def _missing_tests(self, feature: Variable) -> list[Node]:
        """Return the tests for a missing value. The texts go first, because one such as NA is no number."""
        tests = [self._text(feature).isin(*map(self._string, self._spellings.missing(feature)))]
        if not feature.outcomes and (codes := self._spellings.missing_numbers):
            tests.append(self._number(feature).isin(*map(_double, codes)))
        return tests

    def _is_outcome(self, feature: Variable, outcome: str) -> Node:
        texts = self._spellings.of_outcomes(feature)[outcome]
        if not texts:
            return self._text(feature, lower=False).eq(self._string(outcome))
        # Databases lower the case of ASCII letters alike, but not of the others.
        cased = outcome.strip(), outcome.strip().upper(), outcome.strip().capitalize()
        texts += [outcome.strip().lower(), *(each.translate(_ASCII_LOWER) for each in cased)]
        return self._text(feature).isin(*map(self._string, dict.fromkeys(texts)))

    def _is_in(self, feature: Variable, interval: Between) -> Node:
        tests = [
            _COMPARISONS[operator](this=self._number(feature), expression=_double(end))
            for operator, end in interval.bounds.items()
        ]
        if feature.counts:  # not every SQLite has FLOOR, and SQL Server's ROUND needs its second argument
            digits = exp.Literal.number(0) if self._dialect == "tsql" else None
            tests.append(self._number(feature).eq(exp.Round(this=self._number(feature), decimals=digits)))
        return exp.and_(*tests) if tests else exp.Literal.number(1).eq(1)


def _double(value: float) -> Node:
    """Return a literal with an exponent, since one without is a decimal, and may round to a neighbouring double."""
    text = exact_text(value)
    return exp.Var(this=text if "e" in text else f"{text}e0")
