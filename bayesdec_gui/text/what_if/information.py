"""The value of information, in words."""

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.model.likelihoods.features import Classifier
from bayesdec_gui.core.model.scenario import Scenario, observable_groups
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.util.deferred import Pending
from bayesdec_gui.core.what_if.information import InformationValue, information_value
from bayesdec_gui.text.document import Block, Grid, Paragraph
from bayesdec_gui.text.formats import entered, listed, number
from bayesdec_gui.text.what_if.criteria import confidence_note, notes


def information_values(analysis: Analysis) -> dict[str, InformationValue] | Pending:
    """From the priors and, if something possible is observed, from there. The last is what counts now."""
    seen = bool(analysis.case.observed) and not analysis.case.impossible
    stages = {"from the priors": False, **({"given the observation": True} if seen else {})}
    found = {name: analysis.ask(information_value(analysis, given)) for name, given in stages.items()}
    for each in found.values():
        if isinstance(each, Pending):
            return each
    return {name: each for name, each in found.items() if isinstance(each, InformationValue)}


def _advice(scenario: Scenario, now: InformationValue) -> str:
    unseen = [
        name for name, names in observable_groups(scenario).items() if not set(names) <= scenario.observation.keys()
    ]
    if (unknown := [f"“{name}”" for name in unseen if name not in now.features]) and now.best(scenario) is None:
        return f"There is no advice, because the value of {listed(unknown)} is unknown."
    if not now.features:
        return "There is no further feature to observe, so decide now."
    if (best := now.best(scenario)) is not None:
        net = " net of its price" * (now.net(scenario)[best] != now.features[best])
        return f"Observe “{best}” next. It is worth {number(now.net(scenario)[best], 3)} per case{net}."
    if max(now.features.values()) > 1e-9 * now.perfect:
        return "Decide now: no one further feature is worth its price."
    return "Decide now: no one further feature could change the action."


def information_blocks(analysis: Analysis) -> list[Block]:
    if isinstance(found := information_values(analysis), Pending):
        return [Paragraph(found.message, quiet=True)]
    scenario, now, priced = analysis.scenario, list(found.values())[-1], bool(analysis.scenario.prices)
    rows = [("Perfect information", *(number(each.perfect) for each in found.values()), *("", "") * priced)]
    for name, names in observable_groups(scenario).items():
        lack = "observed" if set(names) <= scenario.observation.keys() else "unknown"
        values = [number(each.features[name]) if name in each.features else lack for each in found.values()]
        net = number(now.net(scenario)[name]) if name in now.features else ""
        values[0] = values[0] if name in next(iter(found.values())).features else "unknown"
        rows.append((name, *values, *(entered(scenario.prices.get(names[0], 0.0)), net) * priced))
    counted = any(isinstance(each, Classifier) for each in scenario.features)
    return [
        Paragraph(_advice(scenario, now)),
        Grid(rows, ("Value per case", *found, *("price", "net") * priced)),
        *notes(
            f"A value is what seeing it before acting is expected to gain, in units of {terms(scenario).payoff}.",
            "Each feature is valued alone, so two together may be worth more." * (len(now.features) > 1),
            "A classifier's value is counted on the data." * counted,
            "“Unknown” needs to know how often each case occurs." * any("unknown" in row[1:] for row in rows),
            *confidence_note(analysis),
        ),
    ]
