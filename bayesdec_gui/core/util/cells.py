"""Splitting pasted or loaded text into cells, and the texts that stand for a missing value."""

import csv
import io
from collections.abc import Iterator

from bayesdec_gui.core.util.checks import ScenarioError

NO_CATEGORY = ("na", "n/a", "nan", "#n/a", "null", "?")
"""The texts, in lower case, that mean a missing value in any column."""
NO_NUMBER = (*NO_CATEGORY, "none", "missing", "-", "–", "—", ".", "--", "#div/0!")
"""The texts that mean a missing value in a column of numbers. The extra ones could be a category's name."""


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
