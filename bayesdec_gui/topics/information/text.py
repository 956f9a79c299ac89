"""Sentences and tables about the value of information."""

from msgspec import UNSET

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, Grid, Paragraph, footnote
from bayesdec_gui.display.formats import entered_text, number
from bayesdec_gui.display.rule_words import typical_text
from bayesdec_gui.display.variant_words import ignored_rule_notes
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.model.likelihoods.features import Classifier
from bayesdec_gui.model.scenario import Scenario, observable_groups
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.information.result import Information, InformationValue, feature_prices, information


def by_heading(found: Information) -> dict[str, InformationValue]:
    """Return the values from the priors and any given the observation, under their headings in a table or a key."""
    given = {"given the observation": found.given_observation} if found.given_observation else {}
    return {"with nothing seen": found, **given}


@when_ready()
def information_blocks(analysis: Analysis) -> list[Block]:
    """Tabulate the value of each feature and of perfect information."""
    scenario, found = analysis.scenario, information(analysis)
    current, table = found.current, _table(found, scenario)
    notes = [f"Each value is how much the {terms(scenario).risk} improves if you see that before you act."]
    if len(current.features) > 1:
        notes.append("Each feature is valued alone, so two together may be worth more.")
    if any(isinstance(each, Classifier) for each in scenario.features):
        notes.append("A classifier's value is counted on the data.")
    if analysis.losses.per_case:
        notes.append(f"These values are for a case with {typical_text(scenario)}.")
    if any("unknown" in row[1:] for row in table.rows):
        notes.append("A value is unknown if the model does not say how often each outcome occurs.")
    worth = f"Knowing the true class would be worth {number(current.perfect)} a case"
    if current.features:
        best = max(current.features, key=current.features.__getitem__)
        worth += f", and observing {best} is worth {number(current.features[best])} of that"
    return [Paragraph(f"{worth}."), table, *footnote(*notes, *ignored_rule_notes(analysis.rule))]


def _table(found: Information, scenario: Scenario) -> Grid:
    stages, prices, net = by_heading(found), feature_prices(scenario), found.net_of_price
    header = ("Value per case", *stages)
    rows = [("Perfect information", *(number(each.perfect) for each in stages.values()))]
    if net is not UNSET:
        header += ("price", "net")
        rows[0] += ("", "")
    for name, names in observable_groups(scenario).items():
        placeholder = "observed" if set(names) <= scenario.observation.keys() else "unknown"
        cells = [number(each.features[name]) if name in each.features else placeholder for each in stages.values()]
        if name not in found.features:  # the first column takes nothing as observed
            cells[0] = "unknown"
        if net is not UNSET:
            cells += [entered_text(prices[name]), number(net[name]) if name in net else ""]
        rows.append((name, *cells))
    return Grid(rows, header)
