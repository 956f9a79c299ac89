"""Says how sure the decision is under its uncertain inputs, and which of them are worth measuring."""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, ColouredName, Grid, Paragraph
from bayesdec_gui.display.formats import abbreviate, as_sentence, interval_text, number, to_step, with_error
from bayesdec_gui.display.rule_words import coloured_actions, edge_texts
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.likelihoods.features import Table
from bayesdec_gui.model.scenario import has_uncertain_inputs
from bayesdec_gui.topics.uncertainty import result as results
from bayesdec_gui.topics.uncertainty.chances import Chances
from bayesdec_gui.topics.uncertainty.draws import PRIORS, UncertainCase
from bayesdec_gui.topics.uncertainty.values import ValuesOfKnowing, Worth
from bayesdec_gui.util.deferred import Pending, Unavailable
from bayesdec_gui.util.words import join_words

_MOST_INPUTS = 12
_WORTH_NAMING = 0.05  # the share of the value of knowing everything


def chance_text(chance: float) -> str:
    """Format a sampled probability in whole per cent, without claiming that it is 0 or 1."""
    if chance >= 0.995:
        return "over 99%"
    return "under 1%" if chance < 0.005 else f"{100 * chance:.0f}%"


def input_label(name: str, analysis: Analysis) -> str:
    """Return what to call an uncertain input in a sentence."""
    if name in analysis.scenario.constants:
        return f"“{name}”"
    return "the priors" if name == PRIORS else f"the table of “{name}”"


def _uncertain_labels(analysis: Analysis) -> list[str]:
    """Name the uncertain inputs that bear on the observed case."""
    case = UncertainCase(analysis.scenario, analysis.scenario.observation)
    priors = [] if analysis.scenario.prior_cases is None else [PRIORS]
    return [input_label(name, analysis) for name in (*priors, *(each.name for each in case.tables), *case.constants)]


def sureness_text(analysis: Analysis) -> str:
    """Return the sentence on how sure it is that the chosen action is the best, or "" if nothing is uncertain."""
    if analysis.case.impossible or not (labels := _uncertain_labels(analysis)):
        return ""
    if isinstance(found := analysis.ask(results.chances(analysis)), Pending):
        return "Working out how sure that is…"
    if isinstance(found, Unavailable):
        return as_sentence(f"how sure that is cannot be said: {found.reason}")
    chance = chance_text(found.probabilities[analysis.case.action])
    inputs = join_words(labels) if len(labels) < 3 else f"{len(labels)} inputs"
    limits = " without the limits" if analysis.rule.is_limited else ""
    text = f"It is {chance} sure to be the best action{limits}, allowing for the uncertainty in {inputs}"
    model, observed = analysis.rule.model, analysis.scenario.observation
    has_fitted_numbers = analysis.scenario.data is not None and any(
        not model.variable(name).outcomes for name in observed
    )
    text += " but not in the fitted likelihoods." if has_fitted_numbers else "."
    return f"{text} {_better_action_text(analysis, found)}".strip()


def band_blocks(analysis: Analysis) -> list[Block]:
    """Return the table of each threshold's credible interval, or nothing if the rule has no such thresholds."""
    if (line := results.banded_line(analysis)) is None:
        return []
    if not isinstance(bands := analysis.ask(results.credible_bands(analysis, line, {})), list):
        return []
    texts = edge_texts(line)
    rows = [(texts[each.at], _band_text(band, line.spread)) for each, band in zip(line.thresholds, bands, strict=True)]
    return [Grid(rows, ("Threshold", "95% credible band"))]


def _band_text(band: Interval, spread: float) -> str:
    return interval_text(band, lambda end: to_step(end, min(band.high - band.low, spread) / 10 or spread))


def uncertainty_blocks(analysis: Analysis) -> list[Block]:
    """Advise which input to measure, and tabulate each action's chance of being best and each input's worth."""
    if not has_uncertain_inputs(analysis.scenario):
        text = (
            "Nothing is uncertain yet. Say how many cases the priors or a table were counted from, or type a word such "
            "as “fee” in a cell of the loss table, and then give it a range such as 20 to 80."
        )
        return [Paragraph(text)]
    if analysis.case.impossible or not _uncertain_labels(analysis):
        return [Paragraph("No uncertain input bears on this observation. Observe a table's outcome.")]
    chances, values = analysis.ask(results.chances(analysis)), analysis.ask(results.values(analysis))
    if not (isinstance(chances, Chances) and isinstance(values, ValuesOfKnowing)):
        waiting = next(each for each in (chances, values) if isinstance(each, Pending | Unavailable))
        return [Paragraph(waiting.message if isinstance(waiting, Pending) else as_sentence(waiting.reason), quiet=True)]
    ranked = sorted(values.each.items(), key=lambda item: -item[1].value)
    actions: list[tuple[str | ColouredName, ...]] = [
        (name, chance_text(chance))
        for name, chance in zip(coloured_actions(analysis), chances.probabilities, strict=False)
    ]
    worths = [(input_label(name, analysis), _worth_text(worth)) for name, worth in ranked[:_MOST_INPUTS]]
    if len(ranked) > 1:
        worths.append(("all of them", _worth_text(values.everything)))
    advice = _advice(analysis, ranked, values.everything)
    if better := _better_action_text(analysis, chances):
        advice = f"{better} The values are measured from the better one. {advice}"
    return [
        Paragraph(advice),
        Grid(worths, ("Knowing exactly", "is worth, for this case")),
        Grid(actions, ("Action", "chance that it is the best")),
        Paragraph(_notes(analysis, chances), quiet=True),
    ]


def _better_action_text(analysis: Analysis, chances: Chances) -> str:
    """Say so if another action than the one shown has the best mean over the draws, and otherwise return ""."""
    seeks_least_risk = not analysis.rule.is_limited and analysis.policy.confidence_level is None
    if not seeks_least_risk or not chances.best_on_average or analysis.case.action in chances.best_on_average:
        return ""
    best, shown = (analysis.policy.actions[a] for a in (chances.best_on_average[0], analysis.case.action))
    return f"Averaged over the uncertainty, “{best}” does better than “{shown}”."


def _worth_text(worth: Worth) -> str:
    return with_error(worth.value, worth.error) if worth.value > worth.error else "about 0"


def _advice(analysis: Analysis, ranked: list[tuple[str, Worth]], everything: Worth) -> str:
    name, best = ranked[0]
    if best.value > max(best.error, _WORTH_NAMING * everything.value):
        gain = number(best.value, 2)
        label = input_label(name, analysis)
        return f"Of the uncertain inputs, {label} matters most: knowing it exactly would save {gain} for this case."
    if everything.value > everything.error:
        return "No one input is worth measuring alone, but several together could change the action."
    return "No measurement is likely to change which action is best on average."


def _notes(analysis: Analysis, chances: Chances) -> str:
    notes = [f"These chances are simulated, and each is right to {100 * chances.error:.2g} percentage points."]
    notes.append("± marks a 99% interval.")
    features = analysis.scenario.features
    if certain := [f"“{each.label}”" for each in features if not (isinstance(each, Table) and each.cases)]:
        notes.append(f"The likelihoods of {join_words(abbreviate(certain))} are taken as certain.")
    if analysis.rule.is_limited:
        notes.append("The limits are left out.")
    return " ".join(notes)
