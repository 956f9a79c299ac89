"""Adding, removing and renaming classes and actions, with every table following."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count
from string import ascii_uppercase

import msgspec

from bayesdec_gui.core.edits.losses import with_payoffs
from bayesdec_gui.core.edits.shares import with_new_share, without, without_share
from bayesdec_gui.core.model.action_class_map import action_class_map
from bayesdec_gui.core.model.scenario import ConfidenceRule, CostRule, Scenario, payoffs
from bayesdec_gui.core.util.checks import ScenarioError


def blank() -> Scenario:
    classes = ("A", "B")
    normals = [{"family": "normal", "mean": mean, "sd": 1} for mean in (0, 2)]
    return Scenario(
        classes=classes,
        priors=(0.5, 0.5),
        features=({"kind": "distribution", "name": "x", "per_class": normals},),  # type: ignore[arg-type]
        actions=tuple(f"say {name}" for name in classes),
        loss=((0, 1), (1, 0)),
    )


def fresh_name(stem: str, taken: Collection[str], separator: str = " ") -> str:
    return next(name for n in count(len(taken) + 1) if (name := f"{stem}{separator}{n}") not in taken)


def _reject_for(scenario: Scenario, rows: Sequence[int]) -> CostRule | ConfidenceRule | None:
    rule = scenario.reject
    if rule is None or rule.costs is None:
        return rule
    return msgspec.structs.replace(rule, costs=tuple(rule.costs[k] for k in rows))


def add_class(scenario: Scenario) -> Scenario:
    """One more class. If each class has an action that names it, so does the new one."""
    named, matrix, actions, data = action_class_map(scenario), payoffs(scenario), scenario.actions, scenario.data
    known = range(len(scenario.classes))
    is_lettered = scenario.classes == tuple(ascii_uppercase[:-1][: len(known)])
    name = ascii_uppercase[len(known)] if is_lettered else fresh_name("class", scenario.classes)
    best, worst = (min, max) if scenario.utility is None else (max, min)
    if set(known) <= set(named.class_of) and named.action_for(name) not in actions:
        wrong = best(map(worst, matrix))
        row = tuple(matrix[-1][a] if k is None else wrong for a, k in enumerate(named.class_of))
        matrix = (*((*old, worst(old)) for old in matrix), (*row, best(matrix[-1])))
        actions = (*actions, named.action_for(name))
    else:
        matrix = (*matrix, matrix[-1])
    return with_payoffs(
        scenario,
        matrix,
        classes=(*scenario.classes, name),
        priors=with_new_share(scenario.priors),
        features=tuple(feature.with_new_class() for feature in scenario.features),
        actions=actions,
        reject=_reject_for(scenario, [*known, -1]),
        positive=None,
        data=data and data.for_labels((*data.labels, fresh_name("class", data.labels + data.ignored))),
    )


def remove_class(scenario: Scenario, position: int) -> Scenario:
    """One class fewer, and without the action that names it."""
    if len(scenario.classes) <= 2:
        raise ScenarioError("a decision needs at least two classes")
    named = action_class_map(scenario).class_of
    if position in named and len(named) > 1:
        scenario = remove_action(scenario, named.index(position))
    return with_payoffs(
        scenario,
        without(payoffs(scenario), position),
        classes=without(scenario.classes, position),
        priors=without_share(scenario.priors, position),
        features=tuple(feature.without_class(position) for feature in scenario.features),
        reject=_reject_for(scenario, without(tuple(range(len(scenario.classes))), position)),
        positive=None,
        learning=scenario.learning and scenario.learning.without_class(scenario.classes[position]),
        data=scenario.data and scenario.data.for_labels(without(scenario.data.labels, position)),
    )


def name_classes(scenario: Scenario, names: tuple[str, ...]) -> Scenario:
    named = action_class_map(scenario)
    actions = tuple(
        action if k is None or names[k] == scenario.classes[k] else named.action_for(names[k])
        for action, k in zip(scenario.actions, named.class_of, strict=True)
    )
    positive = scenario.positive and names[scenario.classes.index(scenario.positive)]
    learning = scenario.learning and scenario.learning.with_classes_named(
        dict(zip(scenario.classes, names, strict=True))
    )
    cap = scenario.cap and scenario.cap.renamed(scenario.classes, names, actions=False)
    return name_actions(replace(scenario, classes=names, positive=positive, learning=learning, cap=cap), actions)


def add_action(scenario: Scenario) -> Scenario:
    """One more action, halfway between the best and the worst for each class."""
    matrix = tuple((*row, (min(row) + max(row)) / 2) for row in payoffs(scenario))
    return with_payoffs(scenario, matrix, actions=(*scenario.actions, fresh_name("action", scenario.actions)))


def remove_action(scenario: Scenario, position: int) -> Scenario:
    if len(scenario.actions) == 1:
        raise ScenarioError("a decision needs at least one action")
    matrix = tuple(without(row, position) for row in payoffs(scenario))
    return with_payoffs(scenario, matrix, actions=without(scenario.actions, position))


def name_actions(scenario: Scenario, names: tuple[str, ...]) -> Scenario:
    cap = scenario.cap and scenario.cap.renamed(scenario.actions, names, actions=True)
    return replace(scenario, actions=names, cap=cap)
