"""Turns the adjustment that a file holds back into one that can decide."""

import math
from dataclasses import replace

import numpy as np

from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.model.saved_rule import SavedActions, SavedAdjustment, SavedCuts, SavedGroupPrices, SavedPrices
from bayesdec_gui.rules.adjustment import (
    Adjustment,
    Cuts,
    Group,
    GroupPrices,
    ListedActions,
    NamedGroup,
    Prices,
    only_number,
)
from bayesdec_gui.rules.in_groups import CutsInGroups, OwnCuts, OwnPrices, PricesInGroups


def restored_adjustment(saved: SavedAdjustment | None, model: ProbabilityModel) -> Adjustment | None:
    """Return the adjustment that a file holds, for the model that it was solved with."""
    match saved:
        case SavedPrices():
            return _prices(saved, model)
        case SavedCuts():
            return _cuts(saved, model)
        case SavedActions(rows, actions, binding):
            logs = np.array([[-np.inf if x is None else x for x in row] for row in rows])
            return ListedActions(logs.reshape(-1, len(model.classes)).T, np.array(actions, np.intp), binding)
    return None


def _prices(saved: SavedPrices, model: ProbabilityModel) -> Prices:
    shared = np.array(saved.by_limit), np.array(saved.table), tuple(_group(each, model) for each in saved.groups)
    own = (OwnPrices(NamedGroup(each.column, each.name), _prices(each.own, model)) for each in saved.in_groups)
    return replace(PricesInGroups(*shared, tuple(own)) if saved.in_groups else Prices(*shared), counts=saved.counts)


def _cuts(saved: SavedCuts, model: ProbabilityModel) -> Cuts:
    shared = only_number(model), np.array(saved.at), np.array(saved.actions, np.intp), saved.if_missing
    own = (OwnCuts(NamedGroup(each.column, each.name), _cuts(each.own, model)) for each in saved.in_groups)
    return replace(CutsInGroups(*shared, tuple(own)) if saved.in_groups else Cuts(*shared), binding=saved.binding)


def _group(saved: SavedGroupPrices, model: ProbabilityModel) -> GroupPrices:
    low, high = -math.inf if saved.low is None else saved.low, math.inf if saved.high is None else saved.high
    return GroupPrices(Group(model.variables[saved.variable].name, low, high), np.array(saved.table))
