"""Codes the groups that a limit holds in, such as regions or days, as numbers that are the same in every table.

A code follows from the group's name alone. So batches, folds and next month's file need no shared list of groups.
"""

import hashlib
from collections.abc import Iterable

import numpy as np

from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.cells import BOOLEANS, clean_label, label_key
from bayesdec_gui.util.remembering import remembered

_BYTES = 6  # a float holds so many exactly


def group_key(column: str) -> str:
    """Return the name under which a column's codes stand among some cases' columns, beside any numbers of its own."""
    return f"[in each {column}]"  # no name in a formula has square brackets


@remembered(4096)
def group_code(name: str) -> float:
    """Return a group's code, which is the same for every spelling of its name."""
    key = label_key(name)
    digest = hashlib.blake2b(BOOLEANS.get(key, key).encode(), digest_size=_BYTES).digest()
    return float(int.from_bytes(digest))


def group_codes(names: Iterable[str]) -> Floats:
    """Return the code of each of these groups."""
    return np.array([group_code(name) for name in names], float)


def groups_of_numbers(values: Floats) -> tuple[Floats, tuple[str, ...]]:
    """Return the code of each row and the names of the groups, for a column in which each number is a group."""
    distinct = np.unique(values[~np.isnan(values)])
    names = tuple(map(clean_label, distinct.tolist()))
    return np.append(group_codes(names), np.nan)[np.searchsorted(distinct, values)], names
