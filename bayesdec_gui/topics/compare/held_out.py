"""Decides a rule's own training rows as it would decide new cases, so that a comparison does not flatter it."""

from dataclasses import replace

import numpy as np

from bayesdec_gui.data.labelled_rows import LabelledRows
from bayesdec_gui.evaluation.resampling import is_a_fit
from bayesdec_gui.model.aligned_data import aligned_cases
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.rules.queues import Places
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving.cross_validation import held_out_actions
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.progress import Progress

_POSITION = ""  # no column has this name


def decided_in_folds(rule: Rule, table_rows: LabelledRows, rows: Ints, progress: Progress) -> tuple[Ints, Floats]:
    """Return every row's action and log-likelihoods under a fit to the other folds. Only `rows` take part.

    Raises ScenarioError if a fold cannot be fitted, or cannot meet the limits.
    """
    table = rule.saved.table
    assert table is not None
    labels, own = table_rows.labels, table_rows.take(rows)
    data = aligned_cases(rule.model, table.fit, rule.own_columns, own.columns, own, own.group_names)
    ordered, positions = data.dataset.in_content_order, rows[data.dataset.content_order]
    data = replace(data, dataset=replace(ordered, extras={**ordered.extras, _POSITION: positions.astype(float)}))
    chosen, held_out = held_out_actions(rule, rule.limits, data, progress, is_a_fit(table, rule.model))
    # A weighted row lies in several folds, and takes the action that it gets in one of them.
    at = held_out.extras[_POSITION].astype(np.intp)
    actions, logs = np.full(len(labels), IMPOSSIBLE), np.zeros((len(rule.model.classes), len(labels)))
    actions[at], logs[:, at] = chosen.of_whole_rows if isinstance(chosen, Places) else chosen, held_out.log_likelihoods
    return actions, logs
