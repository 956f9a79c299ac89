"""Splits text into cells, and says which texts spell the same label or a missing value."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence

from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import exact_text

SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
NO_LABEL = ("nan", "<na>", "?", ".", *SPREADSHEET_ERRORS)
"""The texts, in lower case, that mean a missing value even in the column of true classes."""
NO_CATEGORY = (*NO_LABEL, "na", "n/a", "null")
"""The texts that mean a missing value in a column of categories. The extra ones could be a class's name."""
NO_NUMBER = (*NO_CATEGORY, "none", "missing", "-", "–", "—", "--")
"""The texts that mean a missing value in a column of numbers. The extra ones could be a category's name."""
BOOLEANS = {"true": "1", "false": "0"}

_WHOLE_NUMBER_AS_FLOAT = re.compile(r"(?!-?[1-9][0-9]{0,2}[.,]000$)-?(0|[1-9][0-9]*)[.,]0+")


def clean_label(value: object) -> str:
    """Return a cell's value as a label: in Unicode's NFC form, with single spaces and no control characters.

    NaN gives an empty text. A whole number loses its decimals, so 1.0 is the label 1. But 01 stays as it is, and so
    does 1.000, which may be a thousand.
    """
    if isinstance(value, float):
        return "" if value != value else exact_text(value)
    text = unicodedata.normalize("NFC", str(value))
    text = " ".join("".join(" " if unicodedata.category(c) == "Cc" else c for c in text).split())
    return re.split("[.,]", text)[0] if _WHOLE_NUMBER_AS_FLOAT.fullmatch(text) else text


def label_key(value: object) -> str:
    """Return a text that is the same for every spelling of one label, such as "Ill" and "ill ", or 1 and "1.0"."""
    return clean_label(value).casefold()


def label_positions(labels: Sequence[str]) -> dict[str, int]:
    """Return the position of each label by its `label_key`.

    Programs write a Boolean as true or as 1, so each stands for the other unless both are among the labels.
    """
    positions = {label_key(label): k for k, label in reversed(list(enumerate(labels)))}
    for word, digit in BOOLEANS.items():
        for spelling, other in ((word, digit), (digit, word)):
            if spelling in positions:
                positions.setdefault(other, positions[spelling])
    return positions


def find_label(value: object, labels: Sequence[str]) -> int | None:
    """Return the position of the label that a value spells, or None. An exact match comes before a loose one."""
    return labels.index(value) if value in labels else label_positions(labels).get(label_key(value))


def split_cells(text: str, separator: str) -> Iterator[list[str]]:
    """Yield each row of the text as its cells, without the spaces around them.

    A cell in quotation marks may hold the separator or a line break, as in CSV. Raises ScenarioError if a cell is
    absurdly long, which means that a quotation mark was never closed.
    """
    try:
        for row in csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True):
            yield [cell.strip() for cell in row]
    except csv.Error as error:
        raise ScenarioError(f"the text is not a table: {error}") from None
