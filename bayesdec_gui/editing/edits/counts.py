"""Edits the numbers of cases that the priors and the outcome tables were counted from."""

from collections.abc import Mapping
from dataclasses import replace

import msgspec

from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.checks import Row


def with_case_counts(scenario: Scenario, prior_cases: float | None, table_cases: Mapping[int, Row]) -> Scenario:
    """Return the scenario with these numbers of cases. `table_cases` is keyed by each table's position."""
    features = tuple(
        msgspec.structs.replace(each, cases=table_cases[j]) if j in table_cases else each
        for j, each in enumerate(scenario.features)
    )
    return replace(scenario, prior_cases=prior_cases, features=features)
