"""Estimates a scenario's priors from a table of unlabelled cases."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayesdec_gui.analysis.fixing import saved_rule
from bayesdec_gui.editing.edits.losses import zero_one
from bayesdec_gui.editing.edits.priors import with_priors_from_data
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.readers.deciding import with_known_missing_codes
from bayesdec_gui.files.readers.formats import naming_file_in_errors, open_table
from bayesdec_gui.files.readers.inputs import InputReader
from bayesdec_gui.files.readers.labelled_cases import read_whole, weight_readers
from bayesdec_gui.files.readers.matching import wanted_names
from bayesdec_gui.files.readers.table import Table
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.model.rule_digest import digest_of
from bayesdec_gui.model.scenario import Scenario, inputs_of, table_of_rule
from bayesdec_gui.rules.rule import restored_rule
from bayesdec_gui.topics.adapt.result import EstimatedPriors, estimate_priors
from bayesdec_gui.topics.adapt.text import prior_note, prior_warnings
from bayesdec_gui.topics.inputs.text import source_name
from bayesdec_gui.util.progress import Progress, part_of


class Adaptation(NamedTuple):
    """Holds a scenario with new priors, with how they were estimated and any reasons to doubt them."""

    scenario: Scenario
    estimate: EstimatedPriors
    warnings: list[str]


def adapted(scenario: Scenario, table: Table, weight: str | None, progress: Progress) -> Adaptation:
    """Return the scenario with the priors that make the table's cases likeliest. Its notes say so."""
    # The losses play no part, so the table need not have the columns that they use.
    analysis = analysis_with_data(scenario, part_of(progress, 0, 0.2))
    saved = saved_rule(analysis).get(part_of(progress, 0.2, 0.3))
    evidence_only = restored_rule(
        zero_one(replace(scenario, reject=None, limits=(), fixed_cuts=None)), saved.unsolved()
    )
    if saved.digest == digest_of(scenario, saved):
        evidence_only = replace(evidence_only, saved=evidence_only.saved.changed(posteriors=saved.posteriors))
    inputs, readers = InputReader(evidence_only, table), weight_readers(evidence_only, table, weight)
    columns, weights = read_whole(table, inputs, readers, part_of(progress, 0.3, 0.6))
    estimate = estimate_priors(
        evidence_only, analysis.data, columns, np.nan_to_num(weights[0]) if weights else None, part_of(progress, 0.6, 1)
    )
    scenario = with_priors_from_data(scenario, tuple(estimate.summary.priors.values()), "estimated")
    notes = [*scenario.notes.splitlines(), prior_note(estimate.summary, source_name(table.table_spec))]
    return Adaptation(
        replace(scenario, notes="\n".join(notes)),
        estimate,
        [*prior_warnings(estimate), *inputs.warnings(), *table.remarks],
    )


def adapted_to_file(scenario: Scenario, table_spec: TableSpec, progress: Progress) -> Adaptation:
    """Open a file of unlabelled cases, and return the scenario with the priors that make them likeliest."""
    known = table_of_rule(scenario)
    with naming_file_in_errors(table_spec):
        table = open_table(with_known_missing_codes(known, table_spec), wanted_names(inputs_of(scenario), known))
        return adapted(scenario, table, None, progress)
