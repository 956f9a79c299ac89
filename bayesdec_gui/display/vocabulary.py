"""Chooses between the two readers' words: a clinician's or an analyst's, and the textbook's symbols."""

from bayesdec_gui.model.likelihoods.features import Table
from bayesdec_gui.model.scenario import Scenario


def is_published_test(scenario: Scenario) -> bool:
    """Return whether a scenario is one typed table of a test's results, which names the class that it finds."""
    has_one_table = len(scenario.features) == 1 and isinstance(scenario.features[0], Table)
    return has_one_table and len(scenario.classes) == 2 and scenario.positive is not None and scenario.data is None


def uses_plain_words(scenario: Scenario) -> bool:
    """Return whether to speak of prevalence and expected loss, where a typed model keeps P(C) and R(α|x)."""
    return scenario.data is not None or is_published_test(scenario)
