"""A table's rows as cases to learn from."""

from collections.abc import Collection, Sequence

import numpy as np

from bayesdec_gui.core.learn.setup_edits import CaseRows
from bayesdec_gui.core.model.learning_setup import MOST_CASES
from bayesdec_gui.core.util.arrays import SEED
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Progress
from bayesdec_gui.io.readers.cells import Labels, Numbers, no_category
from bayesdec_gui.io.readers.table import Table


def read_cases(
    table: Table, columns: Sequence[int], texts: Collection[int], progress: Progress
) -> tuple[CaseRows, str]:
    """The complete rows in their order, or a seeded draw if there are too many; and a remark on any left out."""
    readers = [Labels(table, j) if j in texts else Numbers(table, j, finite=True) for j in columns]
    values = np.hstack([np.array([read(batch) for read in readers], float) for batch in table.batches(progress)])
    for reader, codes in zip(readers, values, strict=True):
        if isinstance(reader, Labels):
            blanks = [code for code, text in enumerate(reader.texts) if text.casefold() in no_category(table)]
            codes[np.isin(codes, [-1, *blanks])] = np.nan
    rows, remarks = np.flatnonzero(~np.isnan(values).any(axis=0)), []
    if not len(rows):
        raise ScenarioError("no row has a value in each of these columns")
    if lacking := values.shape[1] - len(rows):
        remarks.append(f"Rows with a missing value are left out: {lacking:,}.")
    if len(rows) > MOST_CASES:
        remarks.append(f"Learning takes a seeded draw of {MOST_CASES:,} of the {len(rows):,} rows.")
        rows = np.sort(np.random.default_rng(SEED).choice(rows, MOST_CASES, replace=False))
    cells = [
        np.array(reader.texts)[each.astype(np.intp)].tolist() if isinstance(reader, Labels) else each.tolist()
        for reader, each in zip(readers, values[:, rows], strict=True)
    ]
    return tuple(zip(*cells, strict=True)), " ".join(remarks)
