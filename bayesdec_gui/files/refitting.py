"""Makes a scenario's rule again on new rows, with the choices that it was made with. The old rows are not needed."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.fixing import own_data, with_fixed_rule
from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.display.cures import without_options
from bayesdec_gui.editing.edits.decision_inputs import with_stated_priors
from bayesdec_gui.editing.edits.priors import (
    are_alike,
    counted_mixes,
    origin_of_priors,
    with_priors_from_data,
)
from bayesdec_gui.files.data import analysis_with_data, deferred_rows, file_news
from bayesdec_gui.files.readers.formats import naming_file_in_errors
from bayesdec_gui.files.readers.importing import RowOptions, fit_table, read_data_spec, score_table
from bayesdec_gui.files.readers.label_column import label_position
from bayesdec_gui.files.readers.label_matching import LabelMatcher
from bayesdec_gui.files.readers.labelled_cases import matches_in
from bayesdec_gui.files.readers.matching import match_columns, match_group_columns
from bayesdec_gui.files.readers.table import Table
from bayesdec_gui.files.rule_store import rule_of
from bayesdec_gui.files.sources import TableSource
from bayesdec_gui.fitting.calibration import TAKEN_AS_THEY_ARE
from bayesdec_gui.fitting.refitting import with_new_fit, with_priors_for
from bayesdec_gui.fitting.scenarios import ScoreOptions
from bayesdec_gui.model.data_spec import READING_OPTIONS, DataSpec
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.model.prior_origin import PriorOrigin
from bayesdec_gui.model.rule_options import group_columns
from bayesdec_gui.model.saved_rule import SavedRule
from bayesdec_gui.model.scenario import (
    Scenario,
    holding_rows,
    only_scores,
    per_case_names,
    stated_positive,
    table_of_rule,
    variables,
)
from bayesdec_gui.rules.rule import Rule, restored_rule
from bayesdec_gui.topics.refit.result import Refit, refit_report, was_made_from
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Unavailable
from bayesdec_gui.util.progress import Progress, part_of
from bayesdec_gui.util.words import join_words

COUNTED = "counted"
"""Stands in place of priors, to have them counted in the new rows whatever they were."""

_MOST_NAMED = 12
_OPTIONS = "label", "labels", "weight", *READING_OPTIONS  # the fit's other choices are not open to change


def refitted(old: Scenario, source: TableSource, priors: Any, progress: Progress) -> Scenario:
    """Return the scenario fitted to the source's rows, which it holds, with its limits solved on them.

    `priors` is None for the usual course, COUNTED, or the priors as `fit` takes them. Raises ScenarioError if the
    table lacks a column or a class, or if the limits cannot be met.
    """
    if table_of_rule(old) is None:
        raise ScenarioError("this scenario was not made from data, so there is no fit to repeat; use fit or scores")
    old = _with_origin_settled(old, priors, part_of(progress, 0, 0.05))
    table = source.open(old)
    try:
        with naming_file_in_errors(table.table_spec):
            old = _pointed_at(old, table, source, part_of(progress, 0.05, 0.1))
            new = _fitted_again(old, table, part_of(progress, 0.1, 0.3))
    except ScenarioError as error:
        raise ScenarioError(without_options(str(error), but=_OPTIONS)) from None
    return solved_on_its_rows(new, part_of(progress, 0.3, 1))


def solved_on_its_rows(scenario: Scenario, progress: Progress) -> Scenario:
    """Return a newly fitted scenario with its rows and its rule. Raises ScenarioError if it can have none."""
    analysis = analysis_with_data(scenario, part_of(progress, 0, 0.4))
    if analysis.data_problem is not None:
        raise ScenarioError(analysis.data_problem.reason)
    if analysis.limits is not None:
        analysis.limits.check_are_met(part_of(progress, 0.4, 0.5))
    assert isinstance(analysis.rows, Dataset)
    return holding_rows(with_fixed_rule(analysis, part_of(progress, 0.5, 1)), analysis.rows)


def has_new_rows(earlier: Analysis, new: Scenario) -> bool:
    """Return whether a new fit to a scenario's own file has the same classes, but other rows than its rule had."""
    old, rows = earlier.scenario, earlier.rows
    if old.data is None or old.classes != new.classes or old.actions != new.actions or not isinstance(rows, Dataset):
        return False
    return bool(file_news(old.data.path, rows)) or (earlier.data is not None and own_data(earlier) is None)


def with_known_origin(scenario: Scenario, progress: Progress) -> Scenario:
    """Return the scenario with a record of its priors' origin. A file that has none needs its rows to tell, if any."""
    if scenario.prior_origin is not None:
        return scenario
    is_open = not counted_mixes(scenario) and origin_of_priors(scenario) != "counted"
    if is_open and isinstance(rows := deferred_rows(scenario).get(progress), Dataset):
        scenario = holding_rows(scenario, rows)
    return replace(scenario, prior_origin=PriorOrigin(origin_of_priors(scenario), scenario.priors))


def _with_origin_settled(old: Scenario, priors: Any, progress: Progress) -> Scenario:
    if priors is None:
        return with_known_origin(old, progress)
    if not isinstance(priors, str):
        return with_stated_priors(old, priors)
    if priors != COUNTED:
        raise ScenarioError(f"the priors are a share for each class, or “{COUNTED}”, and not “{priors}” (priors=)")
    return with_priors_from_data(old, old.priors, "counted")


def _pointed_at(old: Scenario, table: Table, source: TableSource, progress: Progress) -> Scenario:
    """Return the scenario with its roles and codings on the table's columns, and have the table read by those.

    Raises ScenarioError if the table lacks a column, or has other classes.
    """
    known, rule = table_of_rule(old), restored_rule(old, old.rule or SavedRule())
    assert known is not None
    labels = dict(known.matches) if source.is_own_data else source.labels
    column_of, matcher = _columns_in(table, rule), LabelMatcher.of(old, labels)
    if (label := label_position(rule, table, matcher, source.label)) is None:
        raise ScenarioError("a refit needs the true classes of some rows; name their column (label=)")
    weight = source.weight or known.weight
    for name, role in ((weight, "weighs the rows"), (known.case, "names each row's case")):
        if name and not name.isdecimal() and table.find(name) is None:
            raise ScenarioError(f"no column is called “{name}”, which {role}")
    renamed = {column: column_of[name] for name, column in known.column_of.items() if name in column_of}
    table.table_spec = msgspec.structs.replace(
        table.table_spec,
        order=known.order if known.codings else None,
        codings=tuple(msgspec.structs.replace(x, column=renamed.get(x.column, x.column)) for x in known.codings),
        matches=matches_in(matcher, table, label, np.flatnonzero(old.priors).tolist(), progress),
    )
    names = [each.name for each in sorted(variables(old), key=lambda each: _place(each.name, known))]
    logged = tuple(column_of[name] for name in names if known.fit and known.column_of.get(name) in known.fit.log)
    return replace(
        old,
        data=known.changed(
            fit=known.fit and msgspec.structs.replace(known.fit, log=logged),
            label=table.names[label],
            weight=weight,
            columns=tuple(column_of[name] for name in names),
            names=tuple(names),
            categories=tuple(column_of[each.name] for each in variables(old) if _is_category(each.name, old, known)),
        ),
    )


def _place(name: str, known: DataSpec) -> int:
    """Return a variable's position among the fitted columns, or one after them all if it was added by hand."""
    names = list(known.column_of)
    return names.index(name) if name in names else len(names)


def _is_category(name: str, scenario: Scenario, known: DataSpec) -> bool:
    has_outcomes = any(each.name == name and each.outcomes for each in variables(scenario))
    return has_outcomes or known.column_of.get(name) in known.categories


def _columns_in(table: Table, rule: Rule) -> dict[str, str]:
    """Return the table's column for each of the rule's inputs, or raise ScenarioError if one has none."""
    is_by_name = table.header and not any(table.find(each.name) is not None for each in rule.inputs)
    try:
        positions = match_columns(rule, table, None)
    except ScenarioError:
        if not is_by_name:
            raise
        positions = {}
    if absent := [f"“{each.name}”" for each in rule.inputs if each not in positions]:
        present = ", ".join(f"“{name}”" for name in table.names[:_MOST_NAMED])
        raise ScenarioError(
            f"the rule needs {join_words(absent[:_MOST_NAMED])}, but the columns are {present}{table.encoding_advice}"
        )
    match_group_columns(rule, table, None)
    return {each.name: table.names[j] for each, j in positions.items()}


def _fitted_again(old: Scenario, table: Table, progress: Progress) -> Scenario:
    """Return the scenario with its fit or its calibration repeated on the table, and with no rule yet."""
    assert old.data is not None
    known, scores = old.data, only_scores(old)
    options = RowOptions(known.ignored, known.weight, known.sampled if known.weight else None, known.case)
    k = stated_positive(old) if scores is None else scores.positive
    positive = known.labels[k] if k is not None and len(known.labels) == 2 else None
    if known.fit is not None:
        choices = known.columns, known.categories, known.fit, positive
        fit = fit_table(table, known.label, *choices, progress, guess=False, options=options)
    elif scores is not None and not _has_typed_assumptions(old, scores):
        method = None if TAKEN_AS_THEY_ARE in known.remarks and not scores.calibration.is_fitted else scores.method
        how = ScoreOptions(scores.scale, method, scores.lower, complete_rows=known.rows == "complete")
        columns = [known.column_of[name] for name in scores.names]
        fit = score_table(table, known.label, columns, positive, how, progress, options)
    else:
        return _with_likelihoods_kept(old, table, progress)
    assert fit.data is not None
    for name in (name for name in known.columns if name not in fit.data.columns):
        raise ScenarioError(f"“{name}” is empty or the same in every row, so it cannot be fitted")
    for name in (name for name in known.labels if name not in fit.data.labels):
        raise ScenarioError(f"no row of “{name}” has the values that a fit needs")
    return replace(with_new_fit(old, fit), positive=old.positive)


def _has_typed_assumptions(scenario: Scenario, scores: Scores) -> bool:
    """Return whether uncalibrated scores assume other priors than their rows' mix, which only the user can know."""
    if scores.calibration.is_fitted or scores.coverage is not None:
        return False
    counted = counted_mixes(scenario)
    return bool(counted) and all(map(all, counted)) and not any(are_alike(scores.priors, x, 0.01) for x in counted)


def _with_likelihoods_kept(old: Scenario, table: Table, progress: Progress) -> Scenario:
    """Return the scenario on the table's rows, but with the likelihoods that the user typed."""
    assert old.data is not None
    place = msgspec.structs.asdict(table.table_spec) | {"sheet": table.sheet or None}
    place["path"] = place["path"] and str(Path(place["path"]).resolve())
    data_spec = old.data.changed(**place, fitted_to="")
    rows = read_data_spec(data_spec, per_case_names(old), progress, group_columns(old.limits), table)
    scenario = with_priors_for(old, tuple(data_spec.usable_rows(rows).class_shares.tolist()), None)
    return holding_rows(replace(scenario, data=data_spec, rule=None), rows)


def changes_since(old: Scenario, new: Scenario, progress: Progress) -> Refit:
    """Set an earlier scenario's rule beside a later one's, on the later one's rows."""
    analysis = analysis_with_data(new, part_of(progress, 0, 0.1))
    before: Rule | Unavailable
    try:
        before = rule_of(old, part_of(progress, 0.1, 0.3), with_figures=False)
        if was_made_from(before, analysis):  # only then does it need cross-validating too
            before = rule_of(old, part_of(progress, 0.3, 0.5))
    except ScenarioError:
        before = Unavailable("its limits have no saved solution, and cannot be solved on its own data")
    old = with_known_origin(old, part_of(progress, 0.5, 0.6))
    return refit_report(old, before, analysis, part_of(progress, 0.6, 1))
