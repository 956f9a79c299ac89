"""Says which scenarios are only a lesson. It is asked at every edit, so it loads nothing of Learn."""

from bayesdec_gui.editing.edits.structure import blank
from bayesdec_gui.model.scenario import Scenario


def is_only_a_lesson(scenario: Scenario) -> bool:
    """Return whether a scenario's point is an estimate, so that its priors, losses and rule are not worth showing.

    That is so if it learns from cases that have no classes, such as a coin's tosses, and its tables pose no problem.
    """
    setup = scenario.learning
    return setup is not None and not setup.has_classes and not _poses_a_problem(scenario)


def _poses_a_problem(scenario: Scenario) -> bool:
    """Return whether the tables hold more than those that a file must have: some classes, and a loss of 0 or 1."""
    if scenario.data or scenario.observation or scenario.reject or scenario.limits:
        return True
    count = len(scenario.classes)
    if scenario.loss != tuple(tuple(float(i != j) for j in range(count)) for i in range(count)):
        return True
    return bool(scenario.features) and (scenario.features, scenario.priors) != ((new := blank()).features, new.priors)
