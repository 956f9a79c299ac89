"""Results as JSON and CSV. They are always in terms of loss."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.cases import Case
from bayesdec_gui.core.line import Line, Outcomes
from bayesdec_gui.core.odds import OddsCut, passings
from bayesdec_gui.core.overall.performance import Performance
from bayesdec_gui.core.policy import IMPOSSIBLE
from bayesdec_gui.core.quadratic import GaussianPair
from bayesdec_gui.words.boundary import equation
from bayesdec_gui.words.rule import why_unchosen

Json = dict[str, Any]


def results(analysis: Analysis) -> Json:
    """The keys that apply to the scenario. Strict JSON has no infinity, so None stands for it."""
    found: Json = {}
    actions = analysis.policy.actions
    if analysis.scenario.observation:
        found["observation"] = _observation(analysis.case)
    if isinstance(analysis.rule, Line):
        found |= _line(analysis, analysis.rule)
    if isinstance(analysis.rule, Outcomes):
        found["outcomes"] = _outcomes(analysis, analysis.rule)
    if analysis.odds_cuts:
        found["posterior_cuts"] = [
            {"below": actions[cut.below], "above": actions[cut.above], **_cut(analysis, cut)}
            for cut in analysis.odds_cuts
        ]
    if analysis.performance is not None:
        found["performance"] = _performance(analysis, analysis.performance)
    if analysis.gaussian_pair is not None and analysis.least_error is not None:
        found |= _gaussian_pair(analysis, analysis.gaussian_pair, analysis.least_error)
    if (trial := analysis.trial) is not None:
        scores = {"least_error": trial.least_error.error, "least_risk": trial.least_risk.risk}
        found["trial"] = {"at": trial.at, "error_rate": trial.score.error, "risk": trial.score.risk, **scores}
    if analysis.unchosen:
        found["never_chosen"] = {actions[each.action]: why_unchosen(analysis, each) for each in analysis.unchosen}
    return found


def finite(value: float) -> float | None:
    return float(value) + 0.0 if math.isfinite(value) else None


def _named(names: Sequence[str], values: Iterable[float]) -> Json:
    # Under the confidence rule, `reject` is the last name and has no risk.
    return {name: finite(value) for name, value in zip(names, values, strict=False)}


def _observation(case: Case) -> Json:
    if case.impossible:
        return {"at": dict(case.observed), "evidence": 0.0, "action": None}
    with np.errstate(over="ignore"):
        evidence = np.exp(case.log_evidence)
    return {
        "at": dict(case.observed),
        "evidence": finite(evidence),
        "log_evidence": finite(case.log_evidence),
        "posteriors": _named(case.scenario.classes, case.posteriors),
        "risks": _named(case.policy.actions, case.risks),
        "action": case.policy.actions[case.action],
    }


def _cut(analysis: Analysis, cut: OddsCut | None) -> Json:
    if cut is None:
        return {}
    return {
        "posteriors": _named(analysis.scenario.classes, cut.posteriors),
        "likelihood_ratio": finite(cut.likelihood_ratio(analysis.log_priors)),
    }


def _line(analysis: Analysis, line: Line) -> Json:
    actions = analysis.policy.actions
    regions = [
        {
            **_named(("from", "to"), line.ends(region)),
            "action": actions[region.action],
            "probability": region.probability,
        }
        for region in line.regions
    ]
    thresholds = [
        {"at": each.at, "below": actions[each.below], "above": actions[each.above]} for each in line.thresholds
    ]
    if len(analysis.scenario.classes) == 2:
        for entry, (cut, jumps) in zip(thresholds, passings(line, analysis.odds_cuts), strict=True):
            entry |= {**_cut(analysis, cut), "jumps": jumps}
    return {"regions": regions, "thresholds": thresholds}


def _outcomes(analysis: Analysis, rule: Outcomes) -> list[Json]:
    posteriors = rule.belief.posteriors
    risks = rule.policy.risks(posteriors)
    rows = []
    for i, (outcome, action) in enumerate(zip(rule.feature.outcomes, rule.actions, strict=True)):
        row: Json = {"outcome": outcome, "evidence": float(rule.joint[:, i].sum()), "action": None}
        if action != IMPOSSIBLE:
            row["action"] = rule.policy.actions[action]
            row["posteriors"] = _named(analysis.scenario.classes, posteriors[:, i])
            row["risks"] = _named(rule.policy.actions, risks[:, i])
        rows.append(row)
    return rows


def _performance(analysis: Analysis, performance: Performance) -> Json:
    rows = zip(analysis.scenario.classes, performance.confusion, strict=True)
    errors = {} if performance.error_rate is None else {"error_rate": performance.error_rate}
    return {
        "risk": performance.risk + 0.0,
        **errors,
        "reject_rate": performance.reject_rate,
        "method": performance.estimate.method,
        "probability_error": performance.estimate.error,
        "risk_error": performance.estimate.risk_error,
        "confusion": {name: _named(analysis.policy.actions, row) for name, row in rows},
    }


def _gaussian_pair(analysis: Analysis, pair: GaussianPair, least: Performance) -> Json:
    boundaries = [
        {
            "positive": analysis.policy.actions[cut.above],
            "negative": analysis.policy.actions[cut.below],
            "kind": boundary.kind,
            "equation": equation(boundary, pair),
            "quadratic": {n: _named(pair.names, row) for n, row in zip(pair.names, boundary.quadratic, strict=True)},
            "linear": _named(pair.names, boundary.linear),
            "constant": boundary.constant,
        }
        for cut in analysis.odds_cuts
        if (boundary := pair.boundary(cut.log_odds)).kind != "none"
    ]
    separation = {
        "mahalanobis_distance": pair.mahalanobis,
        "least_error": least.risk,
        "chernoff_bound": pair.chernoff_bound,
        "bhattacharyya_bound": pair.bhattacharyya_bound,
    }
    return {"boundaries": boundaries, "separation": separation}


def json_text(document: Json) -> str:
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def results_csv(document: Json) -> bytes:
    """One value a row, under the same keys as in the JSON."""
    return csv_bytes([("section", "item", "quantity", "name", "action", "value"), *_rows(document)])


def _rows(document: Json) -> Iterator[list[object]]:
    for section, content in document.items():
        for item, entry in enumerate(content, start=1) if isinstance(content, list) else [("", content)]:
            for keys, value in _leaves(entry):
                if value is None and keys[0] in ("from", "to"):
                    value = -math.inf if keys[0] == "from" else math.inf
                yield [section, item, *keys, *[""] * (3 - len(keys)), value]


def _leaves(value: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _leaves(child, (*keys, key))
    else:
        yield keys, value


def as_text_cell(text: str) -> str:
    """The text, with an apostrophe first if a spreadsheet would otherwise run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    def cell(value: object) -> object:
        if isinstance(value, float) and not math.isfinite(value):
            return "" if math.isnan(value) else "−∞" if value < 0 else "∞"
        return as_text_cell(value) if isinstance(value, str) else value

    text = io.StringIO()
    csv.writer(text).writerows([cell(value) for value in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8
