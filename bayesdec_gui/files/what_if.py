"""The answers of What if, as JSON."""

from dataclasses import replace

from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.figures import Figures
from bayesdec_gui.core.line import Line
from bayesdec_gui.core.scenario import Scenario
from bayesdec_gui.core.what_if.caps import capped
from bayesdec_gui.core.what_if.flips import Flip, firmness
from bayesdec_gui.core.what_if.implied import implied_ratios
from bayesdec_gui.core.what_if.judge import Judge, by_risk_alone
from bayesdec_gui.core.what_if.knobs import Knob, knobs
from bayesdec_gui.core.what_if.minimax import minimax
from bayesdec_gui.files.encoding import Json, named, threshold_entries
from bayesdec_gui.words.what_if.information import worths


def information_results(analysis: Analysis) -> Json:
    stages = list((worths(analysis) or {}).values())
    if not stages:
        return {}
    first, *later = ({"perfect": each.perfect, "features": each.features} for each in stages)
    found = first | ({"given_observation": later[0]} if later else {})
    if analysis.scenario.prices:
        found["net_of_price"] = stages[-1].net(analysis.scenario)
    return {"value_of_information": found | {"observe_next": stages[-1].best(analysis.scenario)}}


def what_if_results(analysis: Analysis, everything: bool) -> Json:
    """Of the cut and the cap if the scenario has them; and with `everything`, also the searches that take longer."""
    found = _cut(analysis) | _cap(analysis)
    return found | _flips(analysis) | _minimax(analysis) if everything else found


def _method(analysis: Analysis, judge: Judge) -> Json:
    figures = Figures.of(analysis)
    on_data = "training data" if figures is None else figures.basis
    return {"basis": on_data if judge.counted else "model", "sampled": judge.sampled}


def _cut(analysis: Analysis) -> Json:
    figures = Figures.of(analysis) if analysis.scenario.trial_threshold is not None else None
    if figures is None or figures.tried is None or figures.operation is None:
        return {}
    ratios, risk = implied_ratios(figures), figures.tried.risk
    found = {"at": figures.tried.at, "risk": risk, "excess_risk": risk - figures.operation.risk}
    return {"cut_in_use": {**found, "implied_cost_ratio": ratios and named(("low", "high"), ratios)}}


def _cap(analysis: Analysis) -> Json:
    if (cap := analysis.scenario.cap) is None or (found := analysis.ask(capped(analysis, cap))) is None:
        return {}
    about: Json = {"on": cap.on, "of": cap.of, "rate": cap.rate}
    if isinstance(found, str):
        return {"cap": about | {"met": False, "unavailable": found}}
    about |= {"met": found.best is not None, "present_rate": found.today.rate, **_method(analysis, found.judge)}
    if (best := found.best) is None:
        return {"cap": about}
    about |= {"jumps": found.over is not None, "reached_rate": best.rate, "risk": best.risk, "price": found.price}
    return {"cap": about | {"extra_risk": best.risk - found.today.risk, **_thresholds(best.scenario)}}


def _thresholds(scenario: Scenario) -> Json:
    line = Analysis(scenario).rule
    return {"thresholds": threshold_entries(line)} if isinstance(line, Line) else {}


def _place(knob: Knob) -> Json:
    table, feature, (row, column) = knob.place
    # The rows and columns of a likelihood table are the window's business.
    return {"table": table, **({"feature": feature} if table == "likelihood" else {"row": row, "column": column})}


def _flips(analysis: Analysis) -> Json:
    if analysis.case.impossible:
        return {}

    def side(flip: Flip | None) -> Json | None:
        return flip and {"at": flip.at, "action": analysis.policy.actions[flip.action], "inclusive": flip.reached}

    names = {knob.place: name for name, knob in knobs(analysis).items()}
    return {
        "flips": [
            {
                "input": names[e.knob.place],
                **_place(e.knob),
                "value": e.knob.value,
                "below": side(e.below),
                "above": side(e.above),
            }
            for e in analysis.ask(firmness(analysis)) or ()
        ]
    }


def _minimax(analysis: Analysis) -> Json:
    if not analysis.has_performance or (found := analysis.ask(minimax(analysis))) is None:
        return {}
    if isinstance(found, str):
        return {"minimax": {"unavailable": found}}
    about = {
        "priors": named(analysis.scenario.classes, found.priors),
        "risk": found.risk,
        "needs_lottery": found.needs_a_lottery,
        "single_rule_risk": found.worst,
        "present_class_risks": named(analysis.scenario.classes, found.today),
    }
    if not isinstance(found.rule, int):
        about |= _thresholds(replace(by_risk_alone(analysis.scenario), priors=found.rule))
    return {"minimax": about | _method(analysis, found.judge)}
