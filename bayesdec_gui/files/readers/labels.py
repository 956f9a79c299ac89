"""Reads a column's cells as labels: the names of classes or of categories."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bayesdec_gui.files.readers.table import ROW, Table
from bayesdec_gui.util.cells import NO_CATEGORY, NO_LABEL, clean_label, label_key
from bayesdec_gui.util.checks import SIZE_LIMITS, ScenarioError

_FEW_LABELS = 4  # up to this many, comparing with each in turn is faster than grouping
MOST_CLASSES, MOST_LABELS = SIZE_LIMITS["classes"], SIZE_LIMITS["outcomes"]


class LabelReader:
    """Reads one column of each batch as integer codes, with −1 for an empty cell.

    Labels that differ only in letter case share a code. More than `most` distinct labels are an error.
    """

    def __init__(self, table: Table, position: int, most: int = MOST_LABELS) -> None:
        self._key, self.name, self._most = str(position), table.names[position], most
        self._codes: dict[str, int] = {}
        self._meant: dict[str, str] = {}
        self._spellings: list[Counter[str]] = []
        self.first_rows: list[int] = []
        """For each code, the number of the first row that has it."""

    @classmethod
    def of_classes(cls, table: Table, position: int) -> Self:
        """Return a reader of the true classes, which reads each matched text as the label that it stands for."""
        reader = cls(table, position, MOST_CLASSES)
        reader._meant = {text.casefold(): label for text, label in table.table_spec.matches}
        return reader

    def __call__(self, batch: pl.DataFrame) -> NDArray[np.int16]:
        cells = batch[self._key]
        early_values = cells.head(1000).drop_nulls().unique().sort()
        if len(early_values) <= _FEW_LABELS:
            masks = [cells.eq_missing(value).to_numpy() for value in early_values]
            counts = list(map(np.count_nonzero, masks))
            if sum(counts) + cells.null_count() == len(cells):  # no other value turns up later
                cell_codes = np.full(len(cells), -1, np.int16)
                for value, mask, count in zip(early_values, masks, counts, strict=True):
                    code = self._code(clean_label(value), int(count), batch[ROW][int(mask.argmax())])
                    cell_codes += mask * np.int16(1 + code)  # faster than assigning through the mask
                return cell_codes
        groups = pl.DataFrame({"cell": cells, ROW: batch[ROW]}).group_by("cell").agg(pl.len(), pl.first(ROW))
        groups = groups.drop_nulls("cell").sort(ROW)
        codes = [self._code(clean_label(value), count, row) for value, count, row in groups.iter_rows()]
        if not codes:
            return np.full(len(cells), -1, np.int16)
        return cells.replace_strict(groups["cell"], codes, default=-1, return_dtype=pl.Int16).to_numpy()

    def _code(self, text: str, count: int, row: int) -> int:
        """Return a label's code, making one if it is new, and count `count` more uses of this spelling."""
        if not (text := self._meant.get(text.casefold(), text)):
            return -1
        code = self._codes.setdefault(text.casefold(), len(self._codes))
        if code == len(self._spellings):
            if code >= self._most:
                cure = "choose another column (label=)" if self._most == MOST_CLASSES else "leave it out (features=)"
                raise ScenarioError(
                    f"“{self.name}” has more than {self._most} different values, too many for labels; {cure}"
                )
            self._spellings.append(Counter())
            self.first_rows.append(row)
        self._spellings[code][text] += count
        return code

    @property
    def texts(self) -> list[str]:
        """The label of each code so far, in its commonest spelling."""
        return [max(sorted(spellings), key=spellings.__getitem__) for spellings in self._spellings]

    @property
    def remarks(self) -> list[str]:
        """A sentence for the user on the spellings that were merged, or an empty list if none were."""
        merged = [" and ".join(f"“{text}”" for text in sorted(each)[:3]) for each in self._spellings if len(each) > 1]
        return [f"In “{self.name}”, these count as one: {'; '.join(merged[:4])}."] if merged else []


def missing_label_texts(table: Table, position: int) -> Collection[str]:
    """Return the keys of the texts that mean a missing category: those that the user lists, or else the usual ones."""
    if table.table_spec.missing is None:
        places = ["na"] if table.table_spec.coding(table.names[position]).na_is_a_category else []
        return set(NO_CATEGORY).difference(table.stated_values.get(position, ()), places)
    keys = set(map(label_key, table.table_spec.missing))
    return keys | {
        label_key(text) for text, code in table.value_labels.get(position, {}).items() if label_key(code) in keys
    }


def missing_class_texts(table: Table, position: int, labels: Collection[str], is_one_score: bool) -> Collection[str]:
    """Return the keys of the texts that mean a missing value in a column of true classes that holds these `labels`.

    A label such as NA is a class like any other, unless the user lists it, or it would be a third class for one score.
    """
    classes = [label for label in labels if label_key(label) not in NO_LABEL]
    if table.table_spec.missing is not None or (is_one_score and len(classes) > 2):
        return missing_label_texts(table, position)
    return set(NO_LABEL).difference(table.stated_values.get(position, ()))


def natural_order(texts: Sequence[str]) -> list[str]:
    """Sort texts with whole numbers first, by their value, and then the rest alphabetically."""
    return sorted(texts, key=lambda t: (0, int(t), t) if t.removeprefix("-").isdecimal() else (1, 0, t.casefold()))
