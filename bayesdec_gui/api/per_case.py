"""Reads the columns that the estimator is given beside its cases: those that losses use, and the groups of limits."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from bayesdec_gui.files.readers.datasets import typical_values
from bayesdec_gui.files.readers.group_column import GroupReader
from bayesdec_gui.files.readers.memory import table_of
from bayesdec_gui.files.readers.numbers import NumberReader
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.group_codes import group_key
from bayesdec_gui.util.progress import ignore_progress
from bayesdec_gui.util.words import join_words


class PerCase(NamedTuple):
    """Holds each case's own numbers and groups. `Dataset` says what each field means."""

    extras: dict[str, Floats]
    group_names: dict[str, tuple[str, ...]]
    typical_values: dict[str, float]


def read_per_case(given: Any, rows: int, numbers: Sequence[str], groups: Sequence[str]) -> PerCase:
    """Read these columns of `per_case`. Raises ScenarioError unless it has them all, with a row for each case."""
    if not (names := [*numbers, *groups]):
        return PerCase({}, {}, {})
    if given is None:
        raise ScenarioError(
            f"each case needs its {_listing(names)}; pass per_case=frame[{list(dict.fromkeys(names))}]. Inside a "
            "pipeline, a search or a cross-validation, that takes sklearn.set_config(enable_metadata_routing=True)"
        )
    table = table_of(given, TableSpec(), names)
    if absent := [name for name in names if not table.header or table.find(name) is None]:
        present = f"it has {_listing(table.names)}" if table.header else "give a DataFrame, so that they have names"
        raise ScenarioError(f"per_case has no column {_listing(absent)}; {present}")
    group_readers = {name: GroupReader(table, table.position(name)) for name in groups}
    readers: dict[str, GroupReader | NumberReader] = {
        **{name: NumberReader(table, table.position(name), is_measurement=False) for name in numbers},
        **{group_key(name): reader for name, reader in group_readers.items()},
    }
    batches = list(table.batches(ignore_progress))
    if (size := sum(map(len, batches))) != rows:
        raise ScenarioError(
            f"per_case has {size:,} rows for {rows:,} cases; in a search or a cross-validation it must be a DataFrame, "
            "which is split with the cases"
        )
    typical = typical_values(table, set(range(len(table.names))) - set(map(table.position, numbers)))
    return PerCase(
        {key: np.concatenate([read(batch) for batch in batches]) for key, read in readers.items()},
        {name: reader.names for name, reader in group_readers.items()},
        {name: typical[own] for name in numbers if (own := table.names[table.position(name)]) in typical},
    )


def _listing(names: Collection[str]) -> str:
    return join_words([f"“{name}”" for name in dict.fromkeys(names)][:12])
