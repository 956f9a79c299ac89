"""Adds, removes and renames classes and actions, and keeps every table of the scenario in step."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from string import ascii_uppercase

import msgspec

from bayesdec_gui.editing.edits.losses import with_payoffs
from bayesdec_gui.editing.edits.priors import origin_of_priors
from bayesdec_gui.editing.edits.saved_rule import keeping_rule, table_changes
from bayesdec_gui.editing.edits.shares import with_new_share, without, without_share
from bayesdec_gui.model.action_class_map import action_class_map
from bayesdec_gui.model.data_spec import DataSpec
from bayesdec_gui.model.prior_origin import PriorOrigin
from bayesdec_gui.model.rule_options import ConfidenceRule, CostRule
from bayesdec_gui.model.scenario import Scenario, payoffs, pinned_scenario, stated_payoffs, table_of_rule
from bayesdec_gui.util.checks import ScenarioError


def blank() -> Scenario:
    """Return the scenario that a new document starts from: two equally likely normal classes, with zero-one loss."""
    classes = ("A", "B")
    normals = [{"family": "normal", "mean": mean, "sd": 1} for mean in (0, 2)]
    return Scenario(
        classes=classes,
        priors=(0.5, 0.5),
        features=({"kind": "distribution", "name": "feature 1", "per_class": normals},),  # type: ignore[arg-type]
        actions=tuple(f"say {name}" for name in classes),
        loss=((0, 1), (1, 0)),
    )


def fresh_name(stem: str, taken: Collection[str], separator: str = " ") -> str:
    """Return a numbered name that is not taken, such as "class 3" when two names are."""
    candidates = (f"{stem}{separator}{number}" for number in count(len(taken) + 1))
    return next(name for name in candidates if name not in taken)


def _reject_rule_for(scenario: Scenario, rows: Sequence[int]) -> CostRule | ConfidenceRule | None:
    """Return the scenario's reject rule with just the costs of the classes at these positions, in this order."""
    rule = scenario.reject
    if rule is None or rule.costs is None:
        return rule
    return msgspec.structs.replace(rule, costs=tuple(rule.costs[k] for k in rows))


def add_class(scenario: Scenario) -> Scenario:
    """Return the scenario with one more class. If each class has an action that guesses it, so does the new one."""
    class_map, matrix, actions = action_class_map(scenario), stated_payoffs(scenario), scenario.actions
    values = payoffs(scenario)
    size = len(scenario.classes)
    is_lettered = size < len(ascii_uppercase) and scenario.classes == tuple(ascii_uppercase[:size])
    name = ascii_uppercase[size] if is_lettered else fresh_name("class", scenario.classes)
    best, worst = (min, max) if scenario.utility is None else (max, min)
    if set(range(size)) <= set(class_map.class_of) and class_map.action_for(name) not in actions:
        # Guessing the new class is as bad for an old class as its worst action. Missing the new class is as bad as
        # the mildest of those, and its other entries are copied from the last class.
        old_rows = tuple((*row, row[each.index(worst(each))]) for row, each in zip(matrix, values, strict=True))
        miss = best(map(worst, values))
        new_row = tuple(matrix[-1][action] if k is None else miss for action, k in enumerate(class_map.class_of))
        matrix = (*old_rows, (*new_row, best(values[-1])))
        actions = (*actions, class_map.action_for(name))
    else:
        matrix = (*matrix, matrix[-1])

    def with_new_label(table: DataSpec) -> DataSpec:
        return table.for_labels((*table.labels, fresh_name("class", table.labels + table.ignored)))

    return with_payoffs(
        scenario,
        matrix,
        classes=(*scenario.classes, name),
        priors=with_new_share(scenario.priors),
        features=tuple(feature.with_new_class() for feature in scenario.features),
        actions=actions,
        reject=_reject_rule_for(scenario, [*range(size), -1]),
        positive=None,
        **table_changes(scenario, with_new_label),
    )


def remove_class(scenario: Scenario, position: int) -> Scenario:
    """Return the scenario without a class, and without the action that guesses it unless that is the only action."""
    if len(scenario.classes) <= 2:
        raise ScenarioError("a decision needs at least two classes")
    class_of = action_class_map(scenario).class_of
    if position in class_of and len(scenario.actions) > 1:
        scenario = remove_action(scenario, class_of.index(position))
    priors, origin = without_share(scenario.priors, position), origin_of_priors(scenario)
    return with_payoffs(
        scenario,
        without(stated_payoffs(scenario), position),
        classes=without(scenario.classes, position),
        priors=priors,
        prior_origin=scenario.prior_origin if origin == "typed" else PriorOrigin(origin, priors),
        features=tuple(feature.without_class(position) for feature in scenario.features),
        reject=_reject_rule_for(scenario, without(tuple(range(len(scenario.classes))), position)),
        positive=None,
        learning=scenario.learning and scenario.learning.without_class(scenario.classes[position]),
        **table_changes(scenario, lambda table: table.for_labels(without(table.labels, position))),
    )


def name_classes(scenario: Scenario, names: tuple[str, ...]) -> Scenario:
    """Return the scenario with these class names, which carry through to the actions that guess the classes.

    The positive class, the limits, the cases to learn from, the sections and the pin follow too.
    """
    class_map = action_class_map(scenario)
    actions = tuple(
        action if k is None or names[k] == scenario.classes[k] else class_map.action_for(names[k])
        for action, k in zip(scenario.actions, class_map.class_of, strict=True)
    )
    positive = scenario.positive and names[scenario.classes.index(scenario.positive)]
    learning = scenario.learning
    if learning is not None:
        learning = learning.with_classes_named(dict(zip(scenario.classes, names, strict=True)))
    limits = tuple(each.renamed(scenario.classes, names, actions=False) for each in scenario.limits)
    renamed = replace(scenario, classes=names, positive=positive, learning=learning, limits=limits)
    if table_of_rule(scenario) is None:  # otherwise the training table's labels say which class is which
        renamed = _with_page_renamed(renamed, scenario.classes)
    return keeping_rule(scenario, name_actions(renamed, actions))


def _with_page_renamed(scenario: Scenario, old: tuple[str, ...]) -> Scenario:
    """Return the scenario with its classes, which were called `old`, so named in its sections' matches and its pin."""
    name_of, pin = dict(zip(old, scenario.classes, strict=True)), scenario.pin
    sections = tuple(
        each.changed(labels=tuple((label, name_of.get(name, name)) for label, name in each.labels))
        for each in scenario.sections
    )
    if (pinned := pinned_scenario(scenario)) is not None and pinned.classes == old:
        with suppress(ScenarioError):  # a guess's new name may be that of another of the pin's actions
            pin = name_classes(pinned, scenario.classes).to_dict()
    return replace(scenario, sections=sections, pin=pin)


def add_action(scenario: Scenario) -> Scenario:
    """Return the scenario with one more action, whose loss is halfway between each class's best and worst."""
    rows = zip(stated_payoffs(scenario), payoffs(scenario), strict=True)
    matrix = tuple((*row, (min(values) + max(values)) / 2) for row, values in rows)
    return with_payoffs(scenario, matrix, actions=(*scenario.actions, fresh_name("action", scenario.actions)))


def remove_action(scenario: Scenario, position: int) -> Scenario:
    """Return the scenario without the action at this position, or its column of losses."""
    if len(scenario.actions) == 1:
        raise ScenarioError("a decision needs at least one action")
    matrix = tuple(without(row, position) for row in stated_payoffs(scenario))
    return with_payoffs(scenario, matrix, actions=without(scenario.actions, position))


def name_actions(scenario: Scenario, names: tuple[str, ...]) -> Scenario:
    """Return the scenario with these action names. Limits and fixed cuts follow them."""
    limits = tuple(each.renamed(scenario.actions, names, actions=True) for each in scenario.limits)
    cuts = scenario.fixed_cuts and scenario.fixed_cuts.renamed(scenario.actions, names)
    return keeping_rule(scenario, replace(scenario, actions=names, limits=limits, fixed_cuts=cuts))
