"""Puts priors, losses and limits that a user states into a scenario that has just been fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from bayesdec_gui.editing.edits.cuts import with_cuts_at
from bayesdec_gui.editing.edits.losses import default_reject_cost
from bayesdec_gui.editing.edits.names import all_names, renamed, typical_value, undefined_names
from bayesdec_gui.editing.edits.shares import with_shares
from bayesdec_gui.model.converting import converted
from bayesdec_gui.model.fixed_cuts import FixedCuts
from bayesdec_gui.model.formulas import Entries, Entry
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.model.prior_origin import TYPED
from bayesdec_gui.model.rule_options import REJECT, ConfidenceRule, CostRule, Limit, group_columns
from bayesdec_gui.model.scenario import Scenario, held_rows, only_scores
from bayesdec_gui.util.cells import find_label
from bayesdec_gui.util.checks import Row, ScenarioError


@dataclass(frozen=True)
class DecisionInputs:
    """Holds the arguments of `fit` and `scores` that state the decision, as they were given. None keeps the default."""

    priors: Any = None
    actions: Sequence[str] | None = None
    loss: Any = None
    utility: Any = None
    reject: Any = None
    constants: Mapping[str, Any] | None = None
    limits: Sequence[Any] | None = None
    cuts: Any = None


def with_decision_inputs(scenario: Scenario, given: DecisionInputs) -> Scenario:
    """Return a fitted scenario with these inputs. Any name in a formula must be a constant or a column."""
    if all(value is None for value in vars(given).values()):
        return scenario
    if given.loss is not None and given.utility is not None:
        raise ScenarioError("give either the loss (loss=) or the utility (utility=), and not both")
    key, stated = ("loss", given.loss) if given.utility is None else ("utility", given.utility)
    table: Entries = scenario.loss or ()
    if stated is not None:
        table = converted(_rows_by_class(scenario, stated, key), Entries, key)
    actions = scenario.actions if given.actions is None else tuple(given.actions)
    if given.cuts is not None and given.actions is not None and stated is None:
        table = _losses_along(scenario, len(actions))
    if table and len(table[0]) != len(actions) and (stated is None or given.actions is None):
        raise ScenarioError(
            f"there are {len(actions)} actions, but {len(table[0])} entries in a row of the {key}; "
            f"name every action (actions=), and give an entry for each ({key}=)"
        )
    reject = _reject_rule(scenario, given.reject)
    scenario = replace(scenario, constants=given.constants or {})
    columns = () if (rows := held_rows(scenario)) is None else rows.typical_values
    if given.priors is not None:
        scenario = with_stated_priors(scenario, given.priors)
    entries = _entries(table, reject)
    changes: dict[str, Any] = {"loss": None, key: table}
    limits = _limits(given)
    offered = actions if reject is None else (*actions, reject.name)
    for each in limits:
        if each.on == "action" and each.of not in offered:
            cure = ". To have the reject option, give its cost (reject=)" if each.of == REJECT else ""
            raise ScenarioError(f"“{each.of}” is not an action (limits=); there are {_listing(offered)}{cure}")
    scenario = replace(
        scenario,
        actions=actions,
        per_case={name: _typical_value(scenario, name) for name in undefined_names(scenario, entries, columns)},
        reject=reject,
        limits=tuple(_with_class_found(scenario, each) for each in limits),
        **changes,
    )
    scenario = _spelled_as_columns(scenario)
    return scenario if given.cuts is None else _with_cuts(scenario, given)


def _scores_to_cut(scenario: Scenario) -> Scores:
    if (scores := only_scores(scenario)) is None or len(scenario.classes) != 2:
        raise ScenarioError("cuts (cuts=) lie on one score for two classes, with no covariates")
    return scores


def _losses_along(scenario: Scenario, count: int) -> Entries:
    """Return zero-one loss for actions that run from the negative class's own to the positive one's."""
    between = (default_reject_cost(scenario),) * (count - 2)
    rows = (0.0, *between, 1.0), (1.0, *between, 0.0)
    return tuple(rows[k] for k in _scores_to_cut(scenario).order)


def _with_cuts(scenario: Scenario, given: DecisionInputs) -> Scenario:
    """Return the scenario with the given cuts as its rule. Named actions run from the negative end of the score."""
    scores = _scores_to_cut(scenario)
    at = tuple(sorted(converted([given.cuts] if isinstance(given.cuts, Real) else given.cuts, Row, "cuts")))
    if given.actions is None or not at:
        return with_cuts_at(scenario, at)
    names = list(scenario.actions)
    if scenario.reject is not None and len(names) == len(at) == 2:
        names.insert(1, scenario.reject.name)
    return replace(scenario, fixed_cuts=FixedCuts(at, tuple(names[:: int(scores.sign)])))


def columns_needed(scenario: Scenario, given: DecisionInputs) -> tuple[list[str], tuple[str, ...]]:
    """Return the names of the columns that the stated losses read, and of those in whose groups a limit holds."""
    table = () if given.loss is None else converted(_rows_by_class(scenario, given.loss, "loss"), Entries, "loss")
    entries = _entries(table, _reject_rule(scenario, given.reject))
    return undefined_names(scenario, entries), group_columns(_limits(given))


def _reject_rule(scenario: Scenario, stated: Any) -> CostRule | ConfidenceRule | None:
    """Return the reject option. A number or a formula alone is what rejecting costs, whatever the class."""
    if isinstance(stated, Real | str):
        stated = {"rule": "cost", "costs": [stated] * len(scenario.classes)}
    return converted(stated, CostRule | ConfidenceRule | None, "reject")


def _entries(table: Entries, reject: CostRule | ConfidenceRule | None) -> list[Entry]:
    return [entry for row in (*table, () if reject is None else reject.costs or ()) for entry in row]


def _limits(given: DecisionInputs) -> tuple[Limit, ...]:
    return converted(list(map(_with_text_label, given.limits or ())), tuple[Limit, ...], "limits")


def _with_text_label(limit: Any) -> Any:
    """Return a limit as it was given, but with a label such as 1 or True as text."""
    if isinstance(limit, Mapping) and limit.get("of") is not None:
        return {**limit, "of": str(limit["of"])}
    return limit


def _spelled_as_columns(scenario: Scenario) -> Scenario:
    """Return the scenario with each per-case name in the letter case of its column."""
    rows = held_rows(scenario)
    assert rows is not None
    columns = {name.casefold(): name for name in rows.typical_values}
    others = {name: columns[name.casefold()] for name in scenario.per_case if name not in rows.typical_values}
    names = [others.get(name, name) for name in all_names(scenario)]
    return renamed(scenario, names) if others and len(set(names)) == len(names) else scenario


def _position(scenario: Scenario, label: object, key: str) -> int:
    """Return the position of the class with this label, in any spelling, or raise ScenarioError."""
    if (position := find_label(str(label), scenario.classes)) is None:
        raise ScenarioError(f"“{label}” is not a class ({key}=); the data have {_listing(scenario.classes)}")
    return position


def _listing(names: Sequence[str]) -> str:
    return ", ".join(f"“{name}”" for name in names[:12])


def _rows_by_class(scenario: Scenario, stated: Any, key: str) -> Any:
    """Return a table's rows in the order of the classes. It is a row for each label, or is in that order already."""
    if not isinstance(stated, Mapping):
        return stated
    rows = {_position(scenario, label, key): row for label, row in stated.items()}
    if missing := [name for k, name in enumerate(scenario.classes) if k not in rows]:
        raise ScenarioError(f"the {key} has no row for {_listing(missing)}; give one for each class ({key}=)")
    return [rows[k] for k in range(len(scenario.classes))]


def with_stated_priors(scenario: Scenario, stated: Any) -> Scenario:
    """Return the scenario with the priors that the user gives, by label or in order, in place of counted ones."""
    return replace(scenario, priors=_priors(scenario, stated), prior_cases=None, prior_origin=TYPED)


def _priors(scenario: Scenario, stated: Any) -> Any:
    """Return the priors. If only some classes have one, the others share the rest in their present proportions."""
    if not isinstance(stated, Mapping):
        return stated
    shares = {_position(scenario, label, "priors"): converted(p, float, "priors") for label, p in stated.items()}
    if len(shares) == len(scenario.classes):
        return [shares[k] for k in range(len(shares))]
    return with_shares(scenario.priors, shares, "a prior")


def _typical_value(scenario: Scenario, name: str) -> float:
    rows = held_rows(scenario)
    assert rows is not None
    if (value := typical_value(name, rows.typical_values)) is None:
        raise ScenarioError(
            f"“{name}” in a formula is not a column of numbers in the data, which have "
            f"{_listing(list(rows.typical_values))}; correct it, or give it a value (constants=)"
        )
    return value


def _with_class_found(scenario: Scenario, limit: Limit) -> Limit:
    if limit.on == "action" or limit.of is None:
        return limit
    return limit.changed(of=scenario.classes[_position(scenario, limit.of, "limits")])
