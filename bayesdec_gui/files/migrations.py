"""Brings the keys of a file from an earlier release up to the present version, so that it decides as it did."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from bayesdec_gui.model.converting import as_builtins, converted
from bayesdec_gui.model.formulas import Entry
from bayesdec_gui.model.rate_names import rate_name
from bayesdec_gui.model.rule_digest import signed
from bayesdec_gui.model.rule_options import CostRule, Limit
from bayesdec_gui.model.saved_rule import SavedRule
from bayesdec_gui.model.scenario import Scenario, all_actions, model_of, stated_payoffs
from bayesdec_gui.rules.adjustment import Prices
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.rule import unlimited_rule
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.deferred import Cache
from bayesdec_gui.util.numerals import percent_text

VERSION = 3
"""The version in which every file is saved."""

Keys = dict[str, Any]


class _Cap(msgspec.Struct, forbid_unknown_fields=True):
    """Holds the one limit of version 1, which changed no decision unless it had a price."""

    on: Literal["misses", "false_positives", "action"]
    of: str
    rate: Annotated[float, msgspec.Meta(ge=0, le=1)]
    price: Annotated[float, msgspec.Meta(ge=0)] | None = None


def migrated(keys: Keys, version: int, build: Callable[[Keys], Scenario]) -> Keys:
    """Return a file's keys as the present version has them. `build` checks keys, and makes their scenario."""
    if version == VERSION:
        return keys
    keys = dict(keys)  # version 2 only added to version 1, so one step serves both
    if isinstance(limits := keys.get("limits"), list):
        keys["limits"] = list(map(_met_on_the_rows_at_hand, limits))
    if isinstance(data := keys.get("data"), dict):
        keys["data"] = {"rows": "fitted"} | data  # the others took no part in solving the limits
    if isinstance(data := keys.get("data"), dict) and _has_quoted_text([data, keys.get("features")]):
        keys["data"] = data | {"keeps_quotes": True}
    if (cap := keys.pop("cap", None)) is not None:
        keys |= _in_place_of(converted(cap, _Cap, "cap"), build(keys))
    if keys.get("limits") and keys.get("per_case") and not keys.get("data") and not keys.get("rule"):
        keys |= _solved_at_the_example(build(keys))
    return keys


def _has_quoted_text(value: Any) -> bool:
    """Return whether any name in some keys is in single quotation marks, which version 2 read as part of it."""
    if isinstance(value, dict | list):
        return any(map(_has_quoted_text, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and len(value) > 1 and value[0] == value[-1] == "'"


def _solved_at_the_example(scenario: Scenario) -> Keys:
    """Return the rule that version 2 found for per-case losses with no data, which is now refused, as a saved one."""
    from bayesdec_gui.evaluation.cases import CalibrationCounts, ModelCases
    from bayesdec_gui.solving.solving import LimitSolver  # few files need it

    rule = unlimited_rule(scenario)
    cases = ModelCases(Cache()) if rule.model.is_generative else CalibrationCounts.of(rule, Cache())
    if not rule.per_case or cases is None:
        return {}
    if (solution := LimitSolver(rule, cases).solve(scenario.limits)).obstacle is not None:
        return {}
    adjustment = None if solution.adjustment is None else solution.adjustment.saved(rule.model)
    saved = SavedRule(solved_on="model", adjustment=adjustment)
    return as_builtins({"rule": signed(scenario, saved)})


def _met_on_the_rows_at_hand(limit: Any) -> Any:
    """Return a limit with the confidence "none" if it has no other, since that is what leaving it out meant."""
    return limit | {"confidence": "none"} if isinstance(limit, dict) and limit.get("confidence") is None else limit


def _in_place_of(cap: _Cap, scenario: Scenario) -> Keys:
    """Return the keys that do a cap's work in a scenario, and a note of what became of it."""
    limit = Limit(on=cap.on, of=cap.of, stated_rate=cap.rate, stated_confidence="none")
    keys, price = Keys(), f"{cap.price or 0:.15g}"
    if not cap.price or not limit.applies_to(scenario.classes, all_actions(scenario)):
        fate = "It changed no decision. Add it as a limit to make it hold."
    else:
        prices = np.where(Losses.of(scenario).limited_cells(limit, scenario.classes), cap.price, 0.0)
        if scenario.limits:  # these were solved on top of the price, so it has to stay wherever they move
            keys, fate = _with_prices_in_losses(scenario, prices), f"Its price of {price} is now part of the losses."
        else:
            keys, fate = _as_solved_limit(scenario, limit, cap.price, prices), f"It is now a limit, priced at {price}."
    note = f"This scenario had a cap of {percent_text(cap.rate)} on {rate_name(limit)}. {fate}"
    return keys | {"notes": "\n".join(filter(None, [scenario.notes, note]))}


def _as_solved_limit(scenario: Scenario, limit: Limit, price: float, prices: Floats) -> Keys:
    saved = SavedRule(
        solved_on="model" if scenario.data is None else "data",
        adjustment=Prices(np.array([price]), prices).saved(model_of(scenario)),
    )
    return as_builtins({"limits": [limit], "rule": signed(replace(scenario, limits=(limit,)), saved)})


def _with_prices_in_losses(scenario: Scenario, prices: Floats) -> Keys:
    def raised(entry: Entry, by: float) -> Entry:
        if not isinstance(entry, str):
            return entry + by
        return f"({entry}) + {by!r}" if by else entry

    key, sign = ("loss", 1) if scenario.utility is None else ("utility", -1)
    rows = zip(stated_payoffs(scenario), (sign * prices).tolist(), strict=True)
    keys: Keys = {key: [list(map(raised, *each)) for each in rows]}
    if isinstance(reject := scenario.reject, CostRule):
        keys["reject"] = as_builtins(reject) | {"costs": list(map(raised, reject.costs, prices[:, -1].tolist()))}
    return keys
