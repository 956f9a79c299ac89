"""Reads a row's values in SQL as `decide` reads them in a file, in the quoting and the functions of one database."""

import string
from typing import Any

from sqlglot import exp

from bayesdec_gui.files.code.spellings import Spellings
from bayesdec_gui.model.likelihoods.features import Variable
from bayesdec_gui.util.numerals import exact_text

Node = Any  # a part of sqlglot's syntax tree, whose base class has changed between its versions

COMPARISONS = {"<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE}
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class ColumnReader:
    """Builds the tests of a row's values. A `dialect` of None is for PostgreSQL, SQLite and DuckDB alike."""

    def __init__(self, spellings: Spellings, dialect: str | None) -> None:
        self._spellings, self._dialect = spellings, dialect

    def sql(self, node: Node) -> str:
        """Return a part of a syntax tree as text."""
        return str(node.sql(self._dialect or "postgres"))

    def string(self, text: str) -> Node:
        """Return a string literal."""
        if self._dialect == "tsql":  # without the N, SQL Server drops what its code page lacks
            return exp.Var(this="N" + self.sql(exp.Literal.string(text)))
        return exp.Literal.string(text)

    def _column(self, feature: Variable) -> Node:
        column = exp.Column(this=exp.Identifier(this=feature.name, quoted=True))
        # SQLite reads an unknown name in double quotes as a string, but refuses one in backticks.
        return exp.Var(this=column.sql("mysql")) if self._dialect == "sqlite" else column

    def text(self, feature: Variable, lower: bool = True) -> Node:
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

    def number(self, feature: Variable) -> Node:
        """Return the feature's value as a double."""
        value = self._column(feature)
        if self._dialect == "postgres":  # it refuses to cast a Boolean to a double, and its text keeps every digit
            value = exp.Cast(this=value, to=exp.DataType.build("TEXT"))
        return exp.Cast(this=value, to=exp.DataType.build("DOUBLE"))

    def missing_tests(self, feature: Variable) -> list[Node]:
        """Return the tests for a missing value. The texts go first, because one such as NA is no number."""
        if feature.new_is_missing:
            return [exp.not_(exp.or_(*(self.is_outcome(feature, each) for each in feature.outcomes)))]
        tests = [self.text(feature).isin(*map(self.string, self._spellings.missing(feature)))]
        if not feature.outcomes and (codes := self._spellings.missing_numbers):
            tests.append(self.number(feature).isin(*map(double, codes)))
        return tests

    def is_outcome(self, feature: Variable, outcome: str) -> Node:
        """Return the test for one outcome, in any of its spellings."""
        texts = self._spellings.of_outcomes(feature)[outcome]
        if not texts:
            return self.text(feature, lower=False).eq(self.string(outcome))
        # Databases lower the case of ASCII letters alike, but not of the others.
        cased = outcome.strip(), outcome.strip().upper(), outcome.strip().capitalize()
        texts += [outcome.strip().lower(), *(each.translate(_ASCII_LOWER) for each in cased)]
        return self.text(feature).isin(*map(self.string, dict.fromkeys(texts)))

    def in_order_of_testing(self, feature: Variable) -> list[str]:
        """Return the outcomes, with any that must match exactly before the one that takes its other spellings."""
        spellings = self._spellings.of_outcomes(feature)
        return sorted(feature.outcomes, key=lambda outcome: bool(spellings[outcome]))

    def word_tests(self, feature: Variable) -> list[Node]:
        """Return the test for a word among numbers, for a database that would cast it to one and not raise an error."""
        text = self.text(feature)
        if self._dialect == "mysql":  # sqlglot would write REGEXP_LIKE, which MariaDB lacks
            return [exp.Var(this=f"{self.sql(text)} NOT REGEXP '^[-+.0-9e]+$'")]
        if self._dialect in ("sqlite", None):
            rest = exp.Anonymous(this="LTRIM", expressions=[text, self.string("-+.0123456789e")])
            return [exp.not_(rest.isin(*map(self.string, ("", "inf", "infinity"))))]
        return []


def double(value: float) -> Node:
    """Return a literal with an exponent, since one without is a decimal, and may round to a neighbouring double."""
    text = exact_text(value)
    return exp.Var(this=text if "e" in text else f"{text}e0")
