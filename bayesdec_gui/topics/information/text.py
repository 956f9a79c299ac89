"""Sentences and tables about the value of information."""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, Grid, Paragraph, footnote
from bayesdec_gui.display.formats import entered_text, number
from bayesdec_gui.display.rule_words import typical_text
from bayesdec_gui.model.likelihoods.features import Classifier
from bayesdec_gui.model.scenario import observable_groups
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.information.result import InformationValue, information_value
from bayesdec_gui.topics.minimax.text import ignored_rule_notes
from bayesdec_gui.util.deferred import Pending


def information_values(analysis: Analysis) -> dict[str, InformationValue] | Pending:
    """Return the values of information from the priors and then, if there is a possible observation, given that.

    The keys are headings for a table. The last entry is the one that applies now.
    """
    deferred = {"from the priors": information_value(analysis, given_observation=False)}
    if analysis.case.observed and not analysis.case.impossible:
        deferred["given the observation"] = information_value(analysis, given_observation=True)
    results = {heading: analysis.ask(each) for heading, each in deferred.items()}
    for each in results.values():
        if isinstance(each, Pending):
            return each
    return {heading: each for heading, each in results.items() if isinstance(each, InformationValue)}


def information_blocks(analysis: Analysis) -> list[Block]:
    """Tabulate the value of each feature and of perfect information."""
    if isinstance(values := information_values(analysis), Pending):
        return [Paragraph(values.message, quiet=True)]
    scenario, stages = analysis.scenario, list(values.values())
    current = stages[-1]
    header = ("Value per case", *values)
    rows = [("Perfect information", *(number(each.perfect) for each in stages))]
    if scenario.prices:
        header += ("price", "net")
        rows[0] += ("", "")
    for name, names in observable_groups(scenario).items():
        placeholder = "observed" if set(names) <= scenario.observation.keys() else "unknown"
        cells = [number(each.features[name]) if name in each.features else placeholder for each in stages]
        if name not in stages[0].features:  # the first column takes nothing as observed
            cells[0] = "unknown"
        if scenario.prices:
            cells.append(entered_text(scenario.prices.get(names[0], 0.0)))
            cells.append(number(current.net(scenario)[name]) if name in current.features else "")
        rows.append((name, *cells))
    notes = [f"Each value is how much the {terms(scenario).risk} improves if you see that before you act."]
    if len(current.features) > 1:
        notes.append("Each feature is valued alone, so two together may be worth more.")
    if any(isinstance(each, Classifier) for each in scenario.features):
        notes.append("A classifier's value is counted on the data.")
    if analysis.losses.per_case:
        notes.append(f"These values are for a case with {typical_text(scenario)}.")
    if any("unknown" in row[1:] for row in rows):
        notes.append("A value is unknown if the model does not say how often each outcome occurs.")
    worth = f"Knowing the true class would be worth {number(current.perfect)} a case"
    if current.features:
        best = max(current.features, key=current.features.__getitem__)
        worth += f", and observing {best} is worth {number(current.features[best])} of that"
    return [Paragraph(f"{worth}."), Grid(rows, header), *footnote(*notes, *ignored_rule_notes(analysis))]
