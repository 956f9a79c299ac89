"""Solves a small zero-sum game without SciPy's linear programs, which take far longer to import than to run."""

import numpy as np

from bayesdec_gui.util.arrays import Floats

_MOST_PIVOTS = 100
_TINY = 1e-12


def bounds_on_value(table: Floats) -> tuple[float, float]:
    """Return bounds on the least, over all mixes of the rows, of the mix's greatest entry. Entries lie within ±1.

    The simplex method gives a mix for each player. Any mixes give true bounds, so rounding can only widen them.
    """
    rows, columns = table.shape
    # With every entry above 0, the best mix is in proportion to the x of greatest sum for which x @ entries ≤ 1.
    tableau = np.block([[table.T + 2, np.eye(columns), np.ones((columns, 1))], [-np.ones(rows), np.zeros(columns + 1)]])
    basis = np.arange(rows, rows + columns)
    for _ in range(_MOST_PIVOTS):
        entering = tableau[-1, :-1].argmin()
        column = tableau[:, entering].copy()
        if column[-1] > -_TINY or column.max() <= _TINY:
            break
        leaving = np.where(column[:-1] > _TINY, tableau[:-1, -1] / column[:-1].clip(_TINY), np.inf).argmin()
        pivot = tableau[leaving] / column[leaving]
        tableau -= np.outer(column, pivot)
        tableau[leaving], basis[leaving] = pivot, entering
    ours = np.bincount(basis, tableau[:-1, -1], rows + columns)[:rows].clip(1e-300)
    theirs = tableau[-1, rows:-1].clip(1e-300)
    return float((table @ theirs).min() / theirs.sum()), float((ours @ table).max() / ours.sum())
