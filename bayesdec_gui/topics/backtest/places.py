"""Decides a backtest's rows, among which a weighted one may find room under a count for only some of its cases."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayesdec_gui.data.labelled_rows import LabelledRows
from bayesdec_gui.rules.batch import claims_of
from bayesdec_gui.rules.new_cases import NewCases
from bayesdec_gui.rules.queues import queues_of
from bayesdec_gui.util.arrays import Floats, Ints


class DecidedRows(NamedTuple):
    """Holds a table's rows, followed by the part that found no room of each row that a count has parted."""

    rows: LabelledRows
    chosen: Ints
    posteriors: Floats
    sources: Ints
    """The position of each in the table."""


def decided_rows(new_cases: NewCases, rows: LabelledRows) -> DecidedRows:
    """Decide the rows as one batch."""
    decisions, every = new_cases.decide_with_room(rows.columns), np.arange(len(rows))
    if not new_cases.rule.policy.counts:
        return DecidedRows(rows, decisions._chosen.astype(np.intp), decisions.posteriors.T, every)
    places = queues_of(new_cases.rule, rows.columns, len(rows), rows.weights).places(claims_of(decisions))
    parted = np.flatnonzero(places.shares < 1)
    sources = np.append(every, parted)
    if rows.weights is not None:
        shares = np.append(places.shares, 1 - places.shares[parted])
        rows = replace(rows.take(sources), weights=shares * rows.weights[sources])
    chosen = np.append(places.actions, places.otherwise[parted])
    return DecidedRows(rows, chosen, decisions.posteriors.T[:, sources], sources)
