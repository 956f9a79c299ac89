"""Says which scenarios are about one test. The window asks at every edit, so the rest of the topic loads later."""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.model.likelihoods.features import Table
from bayesdec_gui.model.terms import is_published_test


def has_one_test(analysis: Analysis) -> bool:
    """Return whether there are two classes, and the only evidence is one table of outcomes."""
    scenario = analysis.scenario
    return len(scenario.classes) == 2 and len(scenario.features) == 1 and isinstance(scenario.features[0], Table)


def leads_with_test(analysis: Analysis) -> bool:
    """Return whether the post-test probabilities are the answer: the test was typed, and names the class it finds."""
    return is_published_test(analysis.scenario)


def is_before_test(analysis: Analysis) -> bool:
    """Return whether such a test has no result yet. No action is then announced, since the best step may be to test."""
    return leads_with_test(analysis) and not analysis.scenario.observation and analysis.pending_rule is None
