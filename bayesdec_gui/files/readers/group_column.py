"""Reads the column that says which group each row is in, for a limit that holds in each group."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np
import polars as pl

from bayesdec_gui.files.readers.dates import DATE, MOMENT
from bayesdec_gui.files.readers.labels import missing_label_texts, natural_order
from bayesdec_gui.files.readers.table import Table
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.cells import NO_LABEL, clean_label, label_key
from bayesdec_gui.util.group_codes import group_code

_MOST_GROUPS_OFFERED, _MOST_COLUMNS_OFFERED = 400, 100


class GroupReader:
    """Reads one column of each batch as `group_code`s, with NaN for a row that is in no group.

    A moment is in the group of its calendar day, as it is written.
    """

    def __init__(self, table: Table, position: int) -> None:
        self._key = str(position)
        # NA may be North America, so it is a group like any other unless it is listed as missing.
        is_listed = table.table_spec.missing is not None
        self._blanks = {"", *NO_LABEL, *(missing_label_texts(table, position) if is_listed else ())}
        self._spellings, self._rows = Counter[str](), 0

    def __call__(self, batch: pl.DataFrame) -> Floats:
        cells, codes = batch[self._key], {}
        self._rows += len(cells)
        if cells.dtype == pl.String and cells.str.contains(":", literal=True).any():
            cells = cells.str.extract(MOMENT).fill_null(cells)
        for value, count in cells.drop_nulls().value_counts(name="rows").iter_rows():
            if label_key(name := clean_label(value)) not in self._blanks:
                codes[value] = group_code(name)
                self._spellings[name] += count
        if not codes:
            return np.full(len(cells), np.nan)
        return cells.replace_strict(codes, default=np.nan, return_dtype=pl.Float64).to_numpy()

    def rows_outside(self, known: Collection[str]) -> tuple[int, list[str]]:
        """Return how many rows so far are in none of these groups, and the other groups that they are in."""
        codes = set(map(group_code, known))
        inside = sum(count for name, count in self._spellings.items() if group_code(name) in codes)
        return self._rows - inside, [name for name in self.names if group_code(name) not in codes]

    @property
    def names(self) -> tuple[str, ...]:
        """The groups so far, in order, each in its commonest spelling."""
        rarest_first = sorted(self._spellings, key=lambda name: (self._spellings[name], name))
        return tuple(natural_order(list({group_code(name): name for name in rarest_first}.values())))


def possible_group_columns(table: Table, skipped: Collection[int | None]) -> list[int]:
    """List the columns, but for the `skipped` ones, whose first rows fall into a few groups or hold dates."""
    most = min(max(len(table.head) // 2, 2), _MOST_GROUPS_OFFERED)
    offered = [j for j in range(min(len(table.names), _MOST_COLUMNS_OFFERED)) if j not in skipped]
    heads = {j: table.head[str(j)].drop_nulls() for j in offered}
    return [
        j for j, cells in heads.items() if len(cells) and (cells.n_unique() <= most or re.match(DATE, str(cells[0])))
    ]
