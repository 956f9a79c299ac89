"""Which actions are guesses at the class, such as "say cancer" for the class "cancer"."""

import functools
from dataclasses import dataclass

from bayesdec_gui.core.model.scenario import Scenario, payoffs


@dataclass(frozen=True)
class ActionClassMap:
    """The wording that the guesses share, and the class that each action names, if any."""

    prefix: str
    suffix: str
    class_of: tuple[int | None, ...]

    def action_for(self, class_name: str) -> str:
        return self.prefix + class_name + self.suffix

    @property
    def complete(self) -> bool:
        """Whether every action names a class, so that an error rate means something."""
        return None not in self.class_of


def action_class_map(scenario: Scenario) -> ActionClassMap:
    """Find which of the scenario's actions are guesses at the class, from their wording and their losses."""
    found = _by_wording(scenario.classes, scenario.actions)
    rows = payoffs(scenario)
    worst = max if scenario.utility is None else min
    named = [(rows[k], rows[k][a]) for a, k in enumerate(found.class_of) if k is not None]
    # "rule out flu" has the wording of a guess, but the losses show that it means the opposite.
    if all(value == worst(row) and min(row) < max(row) for row, value in named):
        return ActionClassMap("say ", "", (None,) * len(scenario.actions))
    return found


@functools.lru_cache(maxsize=64)
def _by_wording(classes: tuple[str, ...], actions: tuple[str, ...]) -> ActionClassMap:
    best = ActionClassMap("say ", "", (None,) * len(actions))
    most = min(len(classes), 2) - 1  # one match among several classes shows no pattern
    wordings = (action.partition(name) for action in actions for name in classes if name in action)
    for prefix, suffix in dict.fromkeys((prefix, suffix) for prefix, _, suffix in wordings):
        position = {(prefix + name + suffix).casefold(): k for k, name in enumerate(classes)}
        position |= {prefix + name + suffix: k for k, name in enumerate(classes)}
        class_of = tuple(position.get(action, position.get(action.casefold())) for action in actions)
        if (matches := len(actions) - class_of.count(None)) > most:
            best, most = ActionClassMap(prefix, suffix, class_of), matches
    return best
