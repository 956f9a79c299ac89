"""Finds how a rule does in each group of some rows, such as each region."""

from collections.abc import Mapping, Sequence

import numpy as np

from bayesdec_gui.evaluation.outcomes import Outcomes
from bayesdec_gui.evaluation.performance.result import Basis, Performance
from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.rules.adjustment import NamedGroup
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.group_codes import group_code, group_key


def groups_among(columns: Columns, column: str, names: Mapping[str, Sequence[str]]) -> list[NamedGroup]:
    """List the groups of a column that some of these cases are in, in the order of their `names`."""
    codes = set(np.unique(columns[group_key(column)]).tolist())
    return [NamedGroup(column, name) for name in names[column] if group_code(name) in codes]


def in_group(
    outcomes: Outcomes, group: NamedGroup, priors: Floats | None, basis: Basis
) -> tuple[Outcomes, Performance]:
    """Return one group's rows and their figures. Each row weighs what it does when all are weighted to the `priors`."""
    own = outcomes.take(np.flatnonzero(group.holds(outcomes.columns)))
    if priors is None:
        return own, own.performance(None, basis)
    masses = priors * own.sizes / np.where(outcomes.sizes > 0, outcomes.sizes, 1)
    return own, own.take(own.rows_with_an_action).performance(masses / (masses.sum() or 1), basis)
