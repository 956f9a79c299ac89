"""Puts a new fit into a scenario that the user has already worked on."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any, TypeVar

import msgspec

from bayesdec_gui.editing.edits.features import compatible_entries, name_variables, with_feature
from bayesdec_gui.fitting.calibration import calibrate
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.calibrations.methods import METHODS
from bayesdec_gui.model.dependencies import Affects, stage_of
from bayesdec_gui.model.likelihoods.scores import Method, Scores
from bayesdec_gui.model.scenario import Scenario, held_rows, holding_rows, variables
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Progress

T = TypeVar("T")

_STARTED_AFRESH = "The classes changed, so the priors and losses start afresh."


def with_new_fit(old: Scenario, fit: Scenario) -> Scenario:
    """Return the old scenario with the features and the data of a new fit, and all else kept where it still applies.

    The user's names for classes and variables are kept too. If the fit has other classes, the old priors, losses and
    limit mean nothing for them, so those of the fit take their place.
    """
    assert fit.data is not None
    own_notes = old.notes.replace(old.data.remarks if old.data else "", "").strip()
    if old.data is not None and sorted(old.data.labels) == sorted(fit.data.labels):
        fit = _with_variables_named(fit, {column: name for name, column in old.data.column_of.items()})
        changes = _in_class_order_of(fit, old)
        notes = [own_notes, fit.notes]
    else:
        stages = Affects.PRIORS, Affects.RULE
        changes = {each.name: getattr(fit, each.name) for each in fields(fit) if stage_of(each) in stages}
        changes |= {"classes": fit.classes, "positive": fit.positive, "prior_cases": fit.prior_cases}
        notes = [_STARTED_AFRESH, own_notes.replace(_STARTED_AFRESH, "").strip(), fit.notes]
    if [each.name for each in variables(fit)] != [each.name for each in variables(old)]:
        changes["trial_threshold"] = None  # it was a value of another variable
    changes |= compatible_entries(fit.features, old.observation, old.prices) | {"rule": None}
    scenario = replace(old, features=fit.features, data=fit.data, notes=" ".join(filter(None, notes)), **changes)
    return holding_rows(scenario, held_rows(fit))


def _with_variables_named(fit: Scenario, name_of_column: Mapping[str, str]) -> Scenario:
    """Return the fit with each variable under the name that the user gave its column, where that name is free."""
    for position, feature in enumerate(fit.features):
        names = tuple(name_of_column.get(each.name, each.name) for each in feature.variables)
        with suppress(ScenarioError):  # an old name may now be that of another column
            fit = name_variables(fit, position, names)
    return fit


def _in_class_order_of(fit: Scenario, old: Scenario) -> dict[str, Any]:
    """Return the old scenario's fields that list the classes, rearranged into the order that the fit has them in."""
    assert old.data is not None and fit.data is not None
    old_positions = [old.data.labels.index(label) for label in fit.data.labels]

    def reordered(rows: tuple[T, ...]) -> tuple[T, ...]:
        return tuple(rows[k] for k in old_positions)

    classes, reject = reordered(old.classes), old.reject
    if reject is not None and reject.costs is not None:
        reject = msgspec.structs.replace(reject, costs=reordered(reject.costs))
    return {
        "classes": classes,
        "priors": reordered(old.priors),
        "loss": old.loss and reordered(old.loss),
        "utility": old.utility and reordered(old.utility),
        "reject": reject,
        "positive": fit.positive and classes[fit.classes.index(fit.positive)],
    }


def recalibrated(
    scenario: Scenario, data: AlignedData | None, position: int, method: Method, progress: Progress
) -> Scenario:
    """Return the scenario with its scores, the feature at `position`, calibrated on the data by another method."""
    feature = scenario.features[position]
    assert isinstance(feature, Scores)
    if not METHODS[method].is_fitted:
        return with_feature(scenario, position, feature.uncalibrated)
    if data is None:
        raise ScenarioError("calibrating needs the data; find their file first")
    by_column = feature.named(tuple(data.data_spec.column_of[name] for name in feature.names))
    fresh = calibrate(by_column, method, data.rows_to_fit, progress).named(feature.names)
    data_spec = data.data_spec.fitted_on(data.rows_as_read)
    return replace(with_feature(scenario, position, fresh), data=data_spec, rule=None)
