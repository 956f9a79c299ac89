"""Says how sure the decision is under its uncertain inputs, and which of them are worth measuring."""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.scope import why_no_chances
from bayesdec_gui.display.document import Block, ColouredName, Grid, Paragraph
from bayesdec_gui.display.formats import abbreviate, as_sentence, interval_text, number, to_step, with_error
from bayesdec_gui.display.rule_words import coloured_actions, edge_texts
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.likelihoods.features import Table
from bayesdec_gui.model.scenario import Scenario, has_uncertain_inputs
from bayesdec_gui.model.terms import shown_actions, terms
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.uncertainty import result as results
from bayesdec_gui.topics.uncertainty.draws import PRIORS, UncertainCase
from bayesdec_gui.topics.uncertainty.values import ValuesOfKnowing, Worth
from bayesdec_gui.util.deferred import Pending, Unavailable
from bayesdec_gui.util.words import join_words

_MOST_INPUTS = 12


def chance_text(chance: float) -> str:
    """Format a sampled probability in whole per cent, without claiming that it is 0 or 1."""
    if chance >= 0.995:
        return "over 99%"
    return "under 1%" if chance < 0.005 else f"{100 * chance:.0f}%"


def _input_label(name: str, scenario: Scenario) -> str:
    """Return what to call an uncertain input in a sentence."""
    if name in scenario.constants:
        return f"“{name}”"
    return f"the {terms(scenario).priors}" if name == PRIORS else f"the table of “{name}”"


def _uncertain_labels(scenario: Scenario) -> list[str]:
    """Name the uncertain inputs that bear on the observed case."""
    return [_input_label(name, scenario) for name in UncertainCase(scenario, scenario.observation).input_names]


def sureness_text(analysis: Analysis) -> str:
    """Return the sentence on how sure it is that the chosen action is the best, or "" if that does not apply."""
    if analysis.case.impossible or why_no_chances(analysis) or not (labels := _uncertain_labels(analysis.scenario)):
        return ""
    try:
        found = analysis.need(results.chances(analysis))
    except Pending:
        return "Working out how sure that is…"
    except Unavailable as error:
        return as_sentence(f"how sure that is cannot be said: {error.reason}")
    chance = chance_text(found.probabilities[analysis.case.action])
    inputs = join_words(labels) if len(labels) < 3 else f"{len(labels)} inputs"
    text = f"It is {chance} sure to be the best, given doubt about {inputs}"
    model, observed = analysis.rule.model, analysis.scenario.observation
    has_fitted_numbers = analysis.scenario.data is not None and any(
        not model.variable(name).outcomes for name in observed
    )
    text += " alone." if has_fitted_numbers else "."
    return f"{text} {_better_action_text(analysis)}".strip()


def band_blocks(analysis: Analysis) -> list[Block]:
    """Return the table of each threshold's credible interval, or nothing if the rule has no such thresholds."""
    if not (bands := results.rule_bands(analysis)):
        return []
    assert analysis.line is not None
    texts, spread = edge_texts(analysis.line), analysis.line.spread
    return [Grid([(texts[each.at], _band_text(each, spread)) for each in bands], ("Threshold", "95% credible band"))]


def _band_text(band: results.CredibleBand, spread: float) -> str:
    step = min(band.high - band.low, spread) / 10 or spread
    return interval_text(Interval(band.low, band.high), lambda end: to_step(end, step))


@when_ready()
def uncertainty_blocks(analysis: Analysis) -> list[Block]:
    """Advise which input to measure, and tabulate each action's chance of being best and each input's worth."""
    if not has_uncertain_inputs(analysis.scenario):
        text = (
            "Nothing is uncertain yet. Say how many cases a table on the left was counted from, or type a word such "
            "as “fee” in a cell of the loss table, and then give it a range such as 20 to 80."
        )
        return [Paragraph(text)]
    if analysis.case.impossible or not _uncertain_labels(analysis.scenario):
        return [Paragraph("No uncertain input bears on this observation. Observe a table's outcome.")]
    scenario, found, values = analysis.scenario, results.uncertainty(analysis), analysis.need(results.values(analysis))
    actions: list[tuple[str | ColouredName, ...]] = [
        (name, chance_text(chance))
        for name, chance in zip(coloured_actions(analysis), found.probability_best.values(), strict=False)
    ]
    worths = [(_input_label(name, scenario), _worth_text(worth)) for name, worth in values.ranked[:_MOST_INPUTS]]
    if rest := values.ranked[_MOST_INPUTS:]:
        worths.append((f"the best of {len(rest):,} more", _worth_text(rest[0][1])))
    if len(values.each) > 1:
        worths.append(("all of them", _worth_text(values.everything)))
    advice = _advice(values, scenario)
    if better := _better_action_text(analysis):
        advice = f"{better} The values are measured from the better one. {advice}"
    return [
        Paragraph(advice),
        Grid(worths, ("Knowing exactly", "is worth, for this case")),
        Grid(actions, ("Action", "chance that it is the best")),
        Paragraph(_notes(found.probability_error, analysis.rule), quiet=True),
    ]


def _better_action_text(analysis: Analysis) -> str:
    """Say so if another action than the one shown has the best mean over the draws, and otherwise return ""."""
    if (better := results.better_action(analysis)) is None:
        return ""
    actions = shown_actions(analysis.scenario, analysis.policy.actions)
    return f"Averaged over the uncertainty, “{actions[better]}” does better than “{actions[analysis.case.action]}”."


def _worth_text(worth: Worth) -> str:
    return with_error(worth.value, worth.error) if worth.is_above_zero else "about 0"


def _advice(values: ValuesOfKnowing, scenario: Scenario) -> str:
    if (name := values.foremost) is not None:
        label, gain = _input_label(name, scenario), number(values.each[name].value, 2)
        return (
            f"Of the uncertain inputs, what matters most is {label}: exact knowledge would save {gain} for this case."
        )
    if values.everything.is_above_zero:
        return "No one input is worth measuring alone, but several together could change the action."
    return "No measurement is likely to change which action is best on average."


def _notes(error: float, rule: Rule) -> str:
    notes = [f"These chances are simulated, and each is right to {100 * error:.2g} percentage points."]
    notes.append("± marks a 99% interval.")
    features = rule.model.features
    if certain := [f"“{each.label}”" for each in features if not (isinstance(each, Table) and each.cases)]:
        notes.append(f"The likelihoods of {join_words(abbreviate(certain))} are taken as certain.")
    return " ".join(notes)
