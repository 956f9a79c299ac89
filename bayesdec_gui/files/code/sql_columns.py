"""Reads a row's values in SQL as `decide` reads them in a file, whatever ordinary type each column has."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlglot import exp

from bayesdec_gui.files.code.spellings import Spellings
from bayesdec_gui.files.code.sql_cells import CELLS
from bayesdec_gui.files.code.sql_layers import Layers, Named
from bayesdec_gui.files.code.sql_limits import beyond_limits, unnamed_limits, without_sign
from bayesdec_gui.files.code.sql_names import ASCII_LOWER, column_names
from bayesdec_gui.model.likelihoods.features import Variable
from bayesdec_gui.util.cells import BOOLEANS, label_key
from bayesdec_gui.util.checks import LARGEST
from bayesdec_gui.util.numerals import exact_text

_DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?")  # in its shortest form
_WORDS = {word: float(digit) for word, digit in BOOLEANS.items()}
_WORDS |= {sign + word: float(f"{sign}{LARGEST}") for sign in ("", "+", "-") for word in ("inf", "infinity")}
_SHORT = 100  # a longer branch takes two lines
_DUCKDB_BITS = 32  # the digits of a BIT that was made from an integer


class Number(NamedTuple):
    """Refers to a column that should hold numbers."""

    value: Named
    """The number, which may be a code for a missing one. It is NULL if the cell is no number."""
    is_blank: Named
    """1 if the cell is NULL or a text that means a missing value, and otherwise 0."""


class ColumnReader:
    """Names a row's values in the first layers of an expression."""

    def __init__(self, variables: Sequence[Variable], spellings: Spellings, layers: Layers) -> None:
        self._spellings, self._layers, self._dialect = spellings, layers, layers.dialect
        self._cells = CELLS[self._dialect]
        self._columns = column_names([each.name for each in variables], self._dialect)

    def string(self, text: str) -> str:
        """Return a string literal."""
        literal = str(exp.Literal.string(text).sql(self._dialect or "postgres"))
        return f"N{literal}" if self._dialect == "tsql" else literal  # or SQL Server drops what its code page lacks

    def _is_in(self, text: Named, texts: Iterable[str]) -> str:
        return f"{text.sql} IN ({', '.join(map(self.string, dict.fromkeys(texts)))})"

    def text(self, name: str, variable: Variable, known: Iterable[str], lower: bool = True) -> Named:
        """Name the cell's clean text, which is empty for NULL. It is to be compared with the `known` texts."""
        template = self._cells.single_spaced if any(" " in each for each in known) else self._cells.trimmed
        text = template.format(cell=self._columns[variable.name])
        return self._layers.define(name, f"COALESCE({f'LOWER({text})' if lower else text}, '')", is_text=True)

    def number(self, name: str, variable: Variable) -> Number:
        """Name a variable's number. A result such as <5 is read only if the rule's own rows had one."""
        missing, coding = self._spellings.missing(variable), self._spellings.coding(variable)
        ratings = self._spellings.ratings(variable)
        words = [([key, *_lowered(text)], x) for text, x in coding.ratings if (key := label_key(text)) in ratings]
        words += unnamed_limits(coding)
        has_limits = coding.censored or coding.below is not None or coding.above is not None
        known = [*missing, *(text for texts, _ in words for text in texts), *(["< 5"] if has_limits else [])]
        uses = [text := self.text(f"{name}_text", variable, known)]
        branches = [(self._is_in(text, missing), "NULL")] if has_limits else []
        branches += [(self._is_in(text, texts), double(x)) for texts, x in words]
        if has_limits:
            choice = without_sign(text.sql, self._dialect, self.string)
            unsigned = self._layers.define(f"{name}_unsigned", choice, [text], is_text=True)
            limit = self._layers.define(f"{name}_stated", _case([self._plain(variable, unsigned)], "NULL"), [unsigned])
            branches += beyond_limits(text.sql, limit.sql, self.string)
            branches.append((f"{limit.sql} IS NOT NULL", limit.sql))
            uses.append(limit)
        else:
            branches.append(self._plain(variable, text))
        by_word = " ".join(f"WHEN '{word}' THEN {double(x)}" for word, x in _WORDS.items() if word not in missing)
        is_blank = f"CASE WHEN {self._is_in(text, missing)} THEN 1 ELSE 0 END"
        return Number(
            self._layers.define(name, _case(branches, f"CASE {text.sql} {by_word} END"), uses),
            self._layers.define(f"{name}_is_blank", is_blank, [text]),
        )

    def _plain(self, variable: Variable, text: Named) -> tuple[str, str]:
        """Return the test for a plain number, and its value."""
        parts = {"cell": self._columns[variable.name], "text": text.sql}
        return self._cells.is_number.format(**parts), self._cells.number.format(**parts)

    def outcome(self, name: str, variable: Variable, values: Sequence[str], is_text: bool = False) -> Named:
        """Name one of `values`, which are for each outcome in turn, then for a missing one, and for any other."""
        *values, if_missing, if_new = values
        spellings, missing = self._spellings.of_outcomes(variable), self._spellings.missing(variable)
        known = [*variable.outcomes, *missing]
        uses = [text := self.text(f"{name}_text", variable, known)]
        meanings = list(zip(variable.outcomes, values, strict=True))
        branches = []
        # An outcome that differs from an earlier one only in case must match exactly.
        if exact := [(outcome, value) for outcome, value in meanings if not spellings[outcome]]:
            uses.append(cased := self.text(f"{name}_cased", variable, known, lower=False))
            branches += [(self._is_in(cased, [outcome]), value) for outcome, value in exact]
        keys = [(spellings[outcome], _lowered(outcome), value) for outcome, value in meanings if spellings[outcome]]
        keys += [] if variable.new_is_missing else [(missing, [], if_missing)]
        branches += [(self._is_in(text, [*texts, *more]), value) for texts, more, value in keys]
        for texts, _, value in keys:
            branches += [(test, value) for key in texts for test in self._padded(variable, text, key)]
        choice = _case(branches, if_missing if variable.new_is_missing else if_new)
        if is_text and self._dialect == "tsql":  # its usual collations ignore case
            choice += " COLLATE Latin1_General_BIN2"
        return self._layers.define(name, choice, uses, is_text)

    def _padded(self, variable: Variable, text: Named, key: str) -> list[str]:
        """Return the tests for a number's longer forms, such as 1.00 for 1, if the key is a number."""
        if not _DECIMAL.fullmatch(key):
            return []
        cell = self._columns[variable.name]
        is_decimal = self._cells.is_decimal.format(cell=cell)

        def has_only_zeros_after(start: str) -> str:
            return f"{text.sql} LIKE '{start}0%' AND REPLACE({text.sql}, '0', '') = '{start.replace('0', '')}'"

        if "." in key:
            return [f"{has_only_zeros_after(key)} AND {is_decimal}"]
        tests = [has_only_zeros_after(f"{key}."), has_only_zeros_after(f"{key},")]
        if 0 < abs(int(key)) < 1000:  # as a text, 1.000 may be a thousand
            tests[0] += f" AND ({text.sql} <> '{key}.000' OR {is_decimal})"
            tests[1] += f" AND {text.sql} <> '{key},000'"
        if self._dialect in (None, "duckdb") and key in ("0", "1"):
            tests.append(f"{text.sql} = '{key.zfill(_DUCKDB_BITS)}'")
        return tests


def _lowered(outcome: str) -> list[str]:
    """Return what LOWER may make of an outcome. Databases treat ASCII letters alike, but not the others."""
    forms = [unicodedata.normalize(form, " ".join(outcome.split())) for form in ("NFC", "NFD")]
    cased = [each for form in forms for each in (form.lower(), form, form.upper(), form.capitalize())]
    return [each.translate(ASCII_LOWER) for each in cased]


def _case(branches: Iterable[tuple[str, str]], otherwise: str) -> str:
    lines = [
        f"WHEN {test}" + ("\n      " if len(test + value) > _SHORT else " ") + f"THEN {value}"
        for test, value in branches
    ]
    return "\n    ".join(["CASE", *lines, f"ELSE {otherwise}"]) + "\n  END"


def double(value: float) -> str:
    """Return a literal with an exponent, since one without is a decimal, and may round to a neighbouring double."""
    text = exact_text(value)
    return text if "e" in text else f"{text}e0"
