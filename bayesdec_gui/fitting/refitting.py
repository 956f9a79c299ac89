"""Puts a new fit into a scenario that the user has already worked on, and settles what becomes of its priors."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any, TypeVar

import msgspec

from bayesdec_gui.editing.edits.features import compatible_entries, name_variables, with_feature
from bayesdec_gui.editing.edits.priors import are_alike, fitted_mixes, origin_of_priors, with_priors_from_data
from bayesdec_gui.fitting.calibration import calibrate
from bayesdec_gui.fitting.class_models import rows_for_priors
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.calibrations.methods import METHODS
from bayesdec_gui.model.dependencies import Affects, stage_of
from bayesdec_gui.model.likelihoods.scores import Method, Scores
from bayesdec_gui.model.prior_origin import TYPED, PriorOrigin
from bayesdec_gui.model.scenario import Scenario, held_rows, holding_rows, variables
from bayesdec_gui.util.checks import Row, ScenarioError
from bayesdec_gui.util.progress import Progress

T = TypeVar("T")

_STARTED_AFRESH = "The classes changed, so the priors and losses start afresh."
_SAME_DESIGN = 0.002  # how near two mixes must be, as a share of each class, to have been sampled to one plan


def with_new_fit(old: Scenario, fit: Scenario) -> Scenario:
    """Return the old scenario with the features and the data of a new fit, and all else kept where it still applies.

    The user's names for classes and variables are kept too. If the fit has other classes, the old priors, losses and
    limit mean nothing for them, so those of the fit take their place.
    """
    assert fit.data is not None
    own_notes = old.notes.replace(old.data.remarks if old.data else "", "").strip()
    if old.data is not None and sorted(old.data.labels) == sorted(fit.data.labels):
        mix = tuple(fit.priors[fit.data.labels.index(label)] for label in old.data.labels)
        fit = _with_variables_named(fit, {column: name for name, column in old.data.column_of.items()})
        old = with_priors_for(replace(old, notes=own_notes), mix, fit.prior_cases)
        changes = _in_class_order_of(fit, old)
        notes = [old.notes, fit.notes]
    else:
        stages = Affects.PRIORS, Affects.RULE
        changes = {each.name: getattr(fit, each.name) for each in fields(fit) if stage_of(each) in stages}
        changes |= {"classes": fit.classes, "positive": fit.positive, "prior_cases": fit.prior_cases}
        changes["prior_origin"] = fit.prior_origin
        notes = [_STARTED_AFRESH, own_notes.replace(_STARTED_AFRESH, "").strip(), fit.notes]
    if [each.name for each in variables(fit)] != [each.name for each in variables(old)]:
        changes |= {"trial_threshold": None, "fixed_cuts": None}  # they were values of another variable
    changes |= compatible_entries(fit.features, old.observation, old.prices) | {"rule": None}
    scenario = replace(old, features=fit.features, data=fit.data, notes="\n".join(filter(None, notes)), **changes)
    return holding_rows(scenario, held_rows(fit))


def with_priors_for(scenario: Scenario, mix: Row, cases: float | None) -> Scenario:
    """Return the scenario with the priors that it is to have on new rows, whose classes have these shares.

    Counted priors follow the rows, and typed ones stay. Estimated ones follow too, unless the rows have the very mix
    of the old ones: they are then the same rows, or are sampled by class, and say nothing new of the priors.
    """
    origin = origin_of_priors(scenario)
    if origin == "typed":
        return replace(scenario, prior_origin=TYPED)
    if origin == "estimated" and any(are_alike(mix, each, _SAME_DESIGN) for each in fitted_mixes(scenario)):
        return replace(scenario, prior_origin=PriorOrigin(origin, scenario.priors))
    return with_priors_from_data(scenario, mix, "counted", cases)


def counted_in(data: AlignedData) -> tuple[Row, float | None]:
    """Return the priors that a fit would count in these rows, and the number of cases that it would record."""
    fit_options, rows = data.data_spec.fit, data.rows_to_fit
    if fit_options is None:
        return tuple(rows.class_shares.tolist()), None
    rows = rows_for_priors(rows, fit_options)
    return tuple(rows.class_shares.tolist()), float(rows.independent_sizes.sum())


def with_counted_priors(scenario: Scenario, data: AlignedData) -> Scenario:
    """Return the scenario with the mix of its rows as its priors, which from then on follow new data."""
    mix, cases = counted_in(data)
    return with_priors_from_data(scenario, mix, "counted", cases)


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
    origin = old.prior_origin
    if origin is not None and origin.priors:
        origin = PriorOrigin(origin.kind, reordered(origin.priors))
    return {
        "classes": classes,
        "prior_origin": origin,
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
    scenario = with_priors_for(scenario, *counted_in(data))  # the rows may be others than it was made from
    return replace(with_feature(scenario, position, fresh), data=data_spec, rule=None)
