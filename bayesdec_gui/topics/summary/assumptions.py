"""Lists what a rule takes for granted: the priors and their source, the data or the model, the losses and limits."""

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import positive_class
from bayesdec_gui.display.document import Block, Grid
from bayesdec_gui.display.formats import abbreviate, count_text, entered_text, number, percent
from bayesdec_gui.editing.edits.losses import states_no_costs
from bayesdec_gui.editing.edits.priors import origin_of_priors
from bayesdec_gui.editing.sheets.decision import LossSheet
from bayesdec_gui.model.likelihoods.features import Table
from bayesdec_gui.model.scenario import table_of_rule, training_of
from bayesdec_gui.model.terms import shown_class, terms, uses_plain_words
from bayesdec_gui.topics.inputs.text import OTHER_ROWS, is_on_other_rows, rows_text, sheet_grid, source_name
from bayesdec_gui.util.words import join_words

_MOST_CLASSES, _MOST_ACTIONS = 5, 5  # in a table of losses that leaves room for the rest


def assumption_blocks(analysis: Analysis, has_inputs: bool) -> list[Block]:
    """Return a row for each assumption, and the losses. `has_inputs` says whether the report has them all in full."""
    scenario, payoff = analysis.scenario, terms(analysis.scenario).payoff
    is_small = len(scenario.classes) <= _MOST_CLASSES and len(scenario.actions) <= _MOST_ACTIONS
    has_table = is_small and not states_no_costs(scenario)
    prices = join_words(abbreviate([f"{entered_text(x)} for {name}" for name, x in scenario.prices.items()]))
    rows = {
        "Prevalence" if uses_plain_words(scenario) else "Priors": _priors_text(analysis),
        "Model" if table_of_rule(scenario) is None else "Data": _evidence_text(analysis),
        "Limits": "" if scenario.limits else "None.",  # each has a line of its own, with how the rule stands
        "Undecided": _reject_text(analysis),
        "Values": _values_text(analysis),
        "Prices": f"{prices}, which the {terms(scenario).risk} here leaves out." if prices else "",
        payoff.capitalize(): "Of each action, by true class:" if has_table else _losses_text(analysis, has_inputs),
    }
    listed = Grid([row for row in rows.items() if row[1]], text_columns=2)
    return [listed, sheet_grid(LossSheet(scenario))] if has_table else [listed]


def _priors_text(analysis: Analysis) -> str:
    scenario, positive = analysis.scenario, positive_class(analysis)
    is_brief = positive is not None and uses_plain_words(scenario)
    shown = [positive or 0] if is_brief else list(range(len(scenario.classes)))
    text = join_words([f"{percent(scenario.priors[k])} “{shown_class(scenario, scenario.classes[k])}”" for k in shown])
    if len(shown) > _MOST_CLASSES:
        low, high = percent(min(scenario.priors)), percent(max(scenario.priors))
        text = f"{low if low == high else f'{low} to {high}'} for each of {len(shown):,} classes"
    match origin_of_priors(scenario):
        case "counted":
            return f"{text}, as counted in the data."
        case "estimated":
            return f"{text}, as estimated from cases with no labels."
    if scenario.prior_cases is not None:
        text += f", from {count_text(scenario.prior_cases)} cases"
    if analysis.data is None:
        return f"{text}, as stated by the author."
    own = f", which have {percent(analysis.data.dataset.class_shares[shown[0]])}" if is_brief else ""
    return f"{text}, as stated by the author and not taken from the data{own}."


def _evidence_text(analysis: Analysis) -> str:
    scenario = analysis.scenario
    if scenario.data is not None:
        text = f"From {source_name(scenario.data)}. {rows_text(analysis)}"
        return f"{text} {OTHER_ROWS}" if is_on_other_rows(analysis) else text
    if table_of_rule(scenario) is not None:
        size = "" if (training := training_of(scenario)) is None else f"{count_text(sum(training.counts))} "
        return f"The rule was made from {size}cases that are no longer attached to it."
    match scenario.features:
        case []:
            return "Nothing can be observed."
        case [Table(cases=cases)] if cases and all(cases):
            return f"The test's results in {count_text(sum(cases))} cases, as stated by the author."
        case [Table()] if uses_plain_words(scenario):
            return "The test's accuracy, as stated by the author."
    together = ", independent given the class" * (len(scenario.features) > 1)
    names = join_words(abbreviate([each.label for each in scenario.features]))
    return f"The likelihoods of {names}{together}, as stated by the author."


def _reject_text(analysis: Analysis) -> str:
    losses, words = analysis.losses, terms(analysis.scenario)
    if not losses.rejects:
        return ""
    level = losses.confidence_level
    taken = "" if level is None else f", taken when no posterior exceeds {entered_text(level)}"
    opening = f"The reject option, “{losses.actions[-1]}”{taken}."
    if any(each.action == len(losses.actions) - 1 for each in losses.per_case):
        return f"{opening} Its {words.payoff} differs from case to case."
    low, high = (number(end(words.sign * losses.matrix[:, -1])) for end in (np.min, np.max))
    return f"{opening} Its {words.payoff} is {low if low == high else f'{low} to {high}, by class'}."


def _values_text(analysis: Analysis) -> str:
    """Say what the names in the losses' formulas stand for."""
    scenario = analysis.scenario
    texts = [
        f"{name} = {entered_text(value)}" if isinstance(value, int | float) else f"{name} is uncertain, and at its mean"
        for name, value in scenario.constants.items()
    ]
    texts += [f"{name} is each case's own" for name in analysis.losses.column_names]
    return f"{'; '.join(abbreviate(texts))}." if texts else ""


def _losses_text(analysis: Analysis, has_inputs: bool) -> str:
    """Describe losses that get no table: there are none, or too many."""
    if states_no_costs(analysis.scenario):
        if analysis.policy.has_fixed_cuts:
            return "None was stated."
        within = " that the limits allow" * bool(analysis.scenario.limits)
        return f"None was stated, so the rule has the most sensitivity plus specificity{within}."
    losses, words = analysis.losses.without_reject(), terms(analysis.scenario)
    if losses.class_map.complete and not losses.per_case:
        is_right = np.arange(len(losses.matrix))[:, None] == np.array(losses.class_map.class_of)
        right, wrong = (np.unique(words.sign * losses.matrix[cells]) for cells in (is_right, ~is_right))
        if len(right) == len(wrong) == 1:
            return f"{number(wrong[0])} for every wrong class, and {number(right[0])} for the right one."
    where = "under “What it rests on”" if has_inputs else "left out of this report"
    return "A table of {} classes by {} actions, which is {}.".format(*losses.matrix.shape, where)
