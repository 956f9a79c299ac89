"""Which actions are guesses at the class, such as "say cancer" for the class "cancer"."""

from dataclasses import dataclass

from bayesdec_gui.model.scenario import Scenario, payoffs
from bayesdec_gui.util.remembering import remembered


@dataclass(frozen=True)
class ActionClassMap:
    """Says which class each action guesses, and how a guess is worded: prefix + class name + suffix."""

    prefix: str
    suffix: str
    class_of: tuple[int | None, ...]
    """For each action, the position of the class that it guesses, or None if it is not a guess."""

    def action_for(self, class_name: str) -> str:
        """Return the name that a guess of this class would have."""
        return self.prefix + class_name + self.suffix

    @property
    def complete(self) -> bool:
        """Whether every action names a class, so that an error rate means something."""
        return None not in self.class_of


def action_class_map(scenario: Scenario) -> ActionClassMap:
    """Find which of the scenario's actions are guesses at the class, from their wording and their losses."""
    class_map = _by_wording(scenario.classes, scenario.actions)
    rows = payoffs(scenario)
    worst = max if scenario.utility is None else min
    right_guesses = [(rows[k], rows[k][action]) for action, k in enumerate(class_map.class_of) if k is not None]
    # "rule out flu" has the wording of a guess, but the losses show that it means the opposite.
    if all(value == worst(row) and min(row) < max(row) for row, value in right_guesses):
        return ActionClassMap("say ", "", (None,) * len(scenario.actions))
    return class_map


@remembered(64)
def _by_wording(classes: tuple[str, ...], actions: tuple[str, ...]) -> ActionClassMap:
    """Return the map for the prefix and suffix that turn class names into the most action names."""
    best = ActionClassMap("say ", "", (None,) * len(actions))
    matches_to_beat = min(len(classes), 2) - 1  # one match among several classes shows no pattern
    wordings = (action.partition(name) for action in actions for name in classes if name in action)
    for prefix, suffix in dict.fromkeys((prefix, suffix) for prefix, _, suffix in wordings):
        position = {(prefix + name + suffix).casefold(): k for k, name in enumerate(classes)}
        position |= {prefix + name + suffix: k for k, name in enumerate(classes)}  # an exact spelling wins
        class_of = tuple(position.get(action, position.get(action.casefold())) for action in actions)
        matches = len(actions) - class_of.count(None)
        if matches > matches_to_beat:
            best, matches_to_beat = ActionClassMap(prefix, suffix, class_of), matches
    return best
