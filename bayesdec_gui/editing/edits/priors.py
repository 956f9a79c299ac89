"""Sets the priors with a record of where they came from, and tells later whether the user typed them."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from bayesdec_gui.model.likelihoods.features import Classifier
from bayesdec_gui.model.prior_origin import ESTIMATE_NOTE, TYPED, Origin, PriorOrigin
from bayesdec_gui.model.scenario import Scenario, held_rows, table_of_rule, training_of
from bayesdec_gui.util.checks import Row, ScenarioError
from bayesdec_gui.util.numerals import round_significant

_MOST_TYPED_DIGITS = 6
_ROUNDING = 1e-9


def with_priors(scenario: Scenario, priors: Row) -> Scenario:
    """Return the scenario with priors that the user states. If a fit counted the old ones, their cases are cleared."""
    table = table_of_rule(scenario)
    if table is None:
        return replace(scenario, priors=priors)
    cases = None if table.fit is not None and origin_of_priors(scenario) == "counted" else scenario.prior_cases
    return replace(scenario, priors=priors, prior_cases=cases, prior_origin=TYPED)


def with_priors_from_data(scenario: Scenario, priors: Row, kind: Origin, cases: float | None = None) -> Scenario:
    """Return the scenario with priors that were counted or estimated, and with no note on an earlier estimate."""
    notes = "\n".join(line for line in scenario.notes.splitlines() if not line.startswith(ESTIMATE_NOTE))
    return replace(scenario, priors=priors, prior_cases=cases, prior_origin=PriorOrigin(kind, priors), notes=notes)


def origin_of_priors(scenario: Scenario) -> Origin:
    """Return where the priors came from: as is recorded, or else as the rest of the scenario shows."""
    if (record := scenario.prior_origin) is not None:
        return record.kind if are_alike(record.priors, scenario.priors) else "typed"
    if (table := table_of_rule(scenario)) is None:
        return "typed"
    mixes = fitted_mixes(scenario)
    if any(are_alike(mix, scenario.priors) for mix in mixes):
        return "counted"
    look_typed = len(set(scenario.priors)) == 1 or any(
        0 < prior == round_significant(prior, _MOST_TYPED_DIGITS) for prior in scenario.priors
    )
    if ESTIMATE_NOTE in scenario.notes and not look_typed:
        return "estimated"
    if mixes and table.fingerprint is not None:
        return "typed"
    if scenario.prior_cases is not None:  # release 2 counted these, and cleared them when a prior was typed
        counts = scenario.prior_cases * np.array(scenario.priors)
        if table.weight is not None or np.allclose(counts, np.rint(counts), rtol=0, atol=1e-6):
            return "counted"
    # Release 1 kept no trace of its rows, but nobody types sixteen digits.
    return "typed" if look_typed or table.fingerprint is not None else "counted"


def fitted_mixes(scenario: Scenario) -> list[Row]:
    """Return the mix of classes in the rows that the scenario was fitted to, by each trace that is left of them."""
    return [*counted_mixes(scenario), *(each.priors for each in scenario.features if isinstance(each, Classifier))]


def counted_mixes(scenario: Scenario) -> list[Row]:
    """Return the mix of classes in the rows that the scenario was fitted to, if it holds them or their counts."""
    table, training, rows = table_of_rule(scenario), training_of(scenario), held_rows(scenario)
    counts = []
    if table is not None and rows is not None and table.fingerprint in (None, rows.fingerprint):
        with suppress(ScenarioError):
            usable = table.usable_rows(rows)
            counts += [usable.counts, usable.with_values(table.fits_complete_rows).labelled.counts]
    if table is not None and training is not None and set(table.labels) <= set(training.labels):
        counts.append(np.array([training.counts[training.labels.index(label)] for label in table.labels]))
    return [tuple((each / each.sum()).tolist()) for each in counts if each.any()]


def are_alike(one: Row, other: Row, tolerance: float = _ROUNDING) -> bool:
    """Return whether two mixes have the same classes, and each share agrees to this relative tolerance."""
    return len(one) == len(other) and all(abs(a - b) <= tolerance * b for a, b in zip(one, other, strict=True))
