"""Shows a narrow part of a table for a paper, while Copy, Export and a fold still give all of it."""

from collections.abc import Sequence
from dataclasses import replace

from bayesdec_gui.display.document import Block, ColouredName, Fold, Grid, standing_alone

Row = Sequence[str | ColouredName]


def abridged(table: Sequence[Block], rows: Sequence[Row], header: Row) -> Grid:
    """Return a table that shows these rows in place of `table`, which is a named grid and then its footnotes."""
    whole = standing_alone(table, 0)
    return replace(whole, rows=rows, header=header, whole=lambda: whole)


def whole_table(blocks: Sequence[Block]) -> Fold:
    """Return a fold of what an abridged table leaves out. The links to copy and export stay with the abridged one."""
    return Fold("The whole table", lambda: [replace(x, name="") if isinstance(x, Grid) else x for x in blocks])
