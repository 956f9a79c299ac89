"""Tells whether a scenario's saved rule is the solution of its present keys, by a digest of both."""

import hashlib
import json
from typing import Any

from bayesdec_gui.model.converting import as_builtins
from bayesdec_gui.model.saved_rule import SavedRule
from bayesdec_gui.model.scenario import Scenario, all_actions, table_of_rule
from bayesdec_gui.util.checks import ScenarioError

_DIGITS = 16


def decision_keys(scenario: Scenario) -> dict[str, Any]:
    """Return the keys that state the decision, apart from the features, as JSON values."""
    names = ("classes", "priors", "actions", "constants", "loss", "utility", "reject", "limits", "fixed_cuts")
    values = {name: getattr(scenario, name) for name in names} | {"constants": dict(scenario.constants)}
    return as_builtins({name: value for name, value in values.items() if value})


def digest_of(scenario: Scenario, saved: SavedRule) -> str:
    """Return a hash of all that settles an action: the scenario's keys, and what solving its limits found.

    Saved files hold this hash, so a change to what goes into it needs a migration.
    """
    table = table_of_rule(scenario)
    content = decision_keys(scenario) | {
        "features": scenario.features,
        # Each row has its own values, so the typical ones count only for limits that were solved without rows.
        "per_case": dict(scenario.per_case) if saved.solved_on == "model" else sorted(scenario.per_case),
        "missing": None if table is None else table.missing,
        "adjustment": saved.adjustment,
    }
    if table is not None and table.codings:
        content["codings"] = table.codings
    # 1, 1.0 and −0.0 + 1 are one number to a file, and an editor may write any of them.
    plain = json.loads(json.dumps(as_builtins(content)), parse_int=_number, parse_float=_number)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:_DIGITS]


def _number(text: str) -> float:
    return float(text) + 0.0


def signed(scenario: Scenario, saved: SavedRule) -> SavedRule:
    """Return a saved rule with the digest that marks it as the solution of this scenario."""
    return saved.changed(digest=digest_of(scenario, saved))


def current_rule(scenario: Scenario) -> SavedRule | None:
    """Return the scenario's saved rule, or None if it has none or was edited after it was solved.

    Raises ScenarioError if the parts that the digest does not cover have been spoilt by hand.
    """
    saved = scenario.rule
    if saved is None or not saved.digest or saved.digest != digest_of(scenario, saved):
        return None
    if not _fits(saved, len(scenario.classes), len(all_actions(scenario)), len(scenario.limits)):
        raise ScenarioError("rule: its sizes do not fit the scenario; delete the key “rule” to have it solved again")
    return saved


def _fits(saved: SavedRule, classes: int, actions: int, limits: int) -> bool:
    by_class: list[tuple[object, ...]] = [each.counts for each in saved.posteriors]
    if saved.own_actions:
        by_class.append(saved.own_actions)
    all_figures = list(filter(None, [saved.figures, saved.on_new_cases]))
    for figures in all_figures:
        by_class += [figures.priors, figures.counts, figures.conditional, figures.class_risks]
        by_class += [*(figures.discount or ()), *(figures.estimated or ())[:1]]
    return (
        all(len(each) == classes for each in by_class)
        and all(len(row) == actions for figures in all_figures for row in figures.conditional)
        and all(0 <= each < actions for each in saved.own_actions)
        and all(0 <= each.limit < limits for each in saved.groups)
        and {len(saved.allowed), len(saved.confidences)} <= {0, limits}
    )
