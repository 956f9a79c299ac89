"""Edits the numbers of cases that the priors and the outcome tables were counted from."""

from collections.abc import Mapping
from dataclasses import replace

import msgspec
import numpy as np

from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.checks import Row


def with_priors(scenario: Scenario, priors: Row) -> Scenario:
    """Return the scenario with other priors. If a fit counted the old ones, its number of cases is cleared.

    Counted priors are known by giving a whole number of cases in each class, unless the rows had weights.
    """
    cases = scenario.prior_cases
    if cases is not None and scenario.data is not None and scenario.data.fit is not None:
        counts = cases * np.array(scenario.priors)
        if np.allclose(counts, np.rint(counts), rtol=0, atol=1e-6) or scenario.data.weight is not None:
            cases = None
    return replace(scenario, priors=priors, prior_cases=cases)


def with_case_counts(scenario: Scenario, prior_cases: float | None, table_cases: Mapping[int, Row]) -> Scenario:
    """Return the scenario with these numbers of cases. `table_cases` is keyed by each table's position."""
    features = tuple(
        msgspec.structs.replace(each, cases=table_cases[j]) if j in table_cases else each
        for j, each in enumerate(scenario.features)
    )
    return replace(scenario, prior_cases=prior_cases, features=features)
