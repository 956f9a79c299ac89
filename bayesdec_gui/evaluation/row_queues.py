"""Fills a rule's counts from labelled rows, as the cases that those rows stand for would fill them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.evaluation.outcomes import Outcomes
from bayesdec_gui.evaluation.population import Population
from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.model.saved_rule import Count
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.rules.queues import Claims, Places, Queues
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.arrays import SEED, Floats


def row_queues(rule: Rule, counts: Sequence[Count], population: Population) -> Queues:
    """Return the queues of some rows. They stand for as many cases as they hold, in the mix of the rule's priors."""
    rows = population.rows
    assert rows is not None
    names = rule.policy.losses.column_names
    precedence = rows.cache.computed(("precedence", *names), lambda: _precedence(rows, names))
    sizes = population.joint(rule.model.priors).sum(axis=0) * rows.counts.sum()
    return Queues.of(counts, rows.extras, [precedence], sizes)


def _precedence(rows: Dataset, loss_columns: Sequence[str]) -> Floats:
    """Rank the rows as new cases with equal gains are ranked, but the last ties by lot.

    The order of the file would settle those by the label, if it is sorted by that.
    """
    lots = np.random.default_rng(SEED).permutation(len(rows))[np.argsort(rows.content_order)]
    keys = [*list(rows.columns.values())[:1], *(rows.extras[name] for name in loss_columns)]
    return -np.argsort(np.lexsort([lots, *(-each for each in reversed(keys))])).astype(float)


def row_claims(rule: Rule, population: Population, columns: Columns) -> Claims:
    """Return the claims of some rows under a rule that has counts."""
    belief = bayes_update(rule.model.log_priors[:, None], population.log_likelihoods)
    chosen = rule.policy.with_room.choose(belief, columns)
    chosen[population.ruled_out] = IMPOSSIBLE
    return Claims.under(rule.policy, belief.posteriors, columns, chosen)


def outcomes_with_places(outcomes: Outcomes, places: Places) -> Outcomes:
    """Return the rows with their actions. A weighted row that finds room for only some of its cases becomes two."""
    if outcomes.weights is None:  # only other priors make it take more or less than one place
        return replace(outcomes, actions=places.of_whole_rows)
    parted = np.flatnonzero(places.shares < 1)
    both = outcomes.take(np.append(np.arange(len(places.shares)), parted))
    shares = np.append(places.shares, 1 - places.shares[parted])
    return replace(
        both,
        actions=np.append(places.actions, places.otherwise[parted]),
        weights=shares * np.append(outcomes.weights, outcomes.weights[parted]),
        label_shares=None if both.label_shares is None else shares * both.label_shares,
    )
