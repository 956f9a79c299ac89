"""Says what each of Learn's three estimates would decide, and what adopting one would change."""

import math
from collections.abc import Sequence

from msgspec import UNSET

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, ColouredName, Grid, Paragraph
from bayesdec_gui.display.formats import abbreviate, entered_text, percent
from bayesdec_gui.display.rule_words import edge_texts
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.editing.sheets.colours import HIGHLIGHT
from bayesdec_gui.model.learning_setup import Estimator
from bayesdec_gui.topics.decide.text.rule import interval_text
from bayesdec_gui.topics.learn.adopting import Adoption
from bayesdec_gui.topics.learn.candidates import (
    Candidate,
    Candidates,
)
from bayesdec_gui.topics.learn.decisions import Decision, Decisions, decisions_in
from bayesdec_gui.util.words import join_words

ESTIMATES: dict[Estimator, ColouredName] = {
    "ml": ColouredName("ML", 7),
    "map": ColouredName("MAP", HIGHLIGHT),
    "predictive": ColouredName("Bayes", 2),
}
"""The name and colour of each estimate."""
MOST_CLASSES = 12
"""The most classes that Learn's text lists."""
_MOST_HELD_VALUES = 8


def _thresholds_text(candidate: Candidate) -> str:
    """List a candidate's thresholds. Those far out in the tails are only mentioned."""
    if (line := candidate.line) is None:
        return ""
    texts = edge_texts(line)
    items = [texts[at] for at in candidate.thresholds]
    if n_distant := len(line.thresholds) - len(items):
        items.append(f"{n_distant} where hardly any case falls")
    return join_words(items) or "none"


@when_ready()
def decision_blocks(analysis: Analysis) -> list[Block]:
    """Tabulate the action and the thresholds under each estimate, and say what adopting one would change."""
    decisions = decisions_in(analysis)
    adoption, candidates = decisions.candidates.adoption, list(decisions.candidates.ready.values())
    has_thresholds = any(each.line is not None for each in candidates)
    observed = candidates[0].scenario.observation if candidates else {}
    where = join_words([f"{name} = {entered_text(value)}" for name, value in observed.items()])
    header = ["Decision by", "action"]
    if has_thresholds:
        header.append(f"thresholds on {adoption.variables[0]}")
    rows = [_decision_row(decisions, row, has_thresholds) for row in decisions.rows]
    blocks: list[Block] = [
        Paragraph(_agreement_text(decisions.candidates, where), strong=True),
        Grid(rows, (*header, "chance it is best"), text_columns=2),
    ]
    if has_thresholds and (held := candidates[0].slicer.held):
        values = join_words([f"{name} = {entered_text(value)}" for name, value in held.items()][:_MOST_HELD_VALUES])
        ellipsis = "…" if len(held) > _MOST_HELD_VALUES else ""
        blocks.append(Paragraph(f"These thresholds hold where {values}{ellipsis}.", quiet=True))
    return [
        *blocks,
        *_band_blocks(decisions),
        Paragraph(_adoption_text(adoption, decisions.standard_error), quiet=True),
    ]


def _agreement_text(candidates: Candidates, where: str) -> str:
    """Say in one sentence which action each estimate leads to."""
    by_action: dict[str, list[str]] = {}
    for how, each in candidates.ready.items():
        best = [] if each.case.impossible else [each.case.action, *each.case.tied_actions]
        action = join_words([f"“{each.policy.actions[a]}”" for a in best], "or") or "nothing"
        if len(best) > 1:
            action += " (a tie)"
        by_action.setdefault(action, []).append(ESTIMATES[how].text)
    clauses = [f"{join_words(who)} {'chooses' if len(who) == 1 else 'choose'} {a}" for a, who in by_action.items()]
    opening = f"At {where}" if where else "With nothing observed"
    return f"{opening}, {', but '.join(clauses) or 'no estimate can decide yet'}."


def _decision_row(decisions: Decisions, row: Decision, has_thresholds: bool) -> Sequence[str | ColouredName]:
    """Return an estimate's name, its action, its thresholds if they have a column, and P(that action is best)."""
    how, name = row.estimate, ESTIMATES[row.estimate]
    if row.action is UNSET:
        status = "…" if how in decisions.candidates.waiting else "no estimate"
        return (name, status, "", "") if has_thresholds else (name, status, "")
    if how in decisions.in_use:
        name = ColouredName(f"{name.text}, in the tables", name.colour_id)
    thresholds = [_thresholds_text(decisions.candidates.ready[how])] if has_thresholds else []
    chance = "" if row.probability_best is UNSET else _chance_text(row.probability_best)
    return name, row.action or "impossible", *thresholds, chance


def _chance_text(share: float) -> str:
    if share > 0.99:
        return "> 99%"
    if share < 0.01:
        return "< 1%"
    return f"≈ {round(100 * share)}%"


def _band_blocks(decisions: Decisions) -> list[Block]:
    """Tabulate the 95% credible band of each threshold of the Bayesian rule."""
    bayes, bands = decisions.candidates.ready.get("predictive"), decisions.bands
    if bayes is None or (line := bayes.line) is None or bands == {}:
        return []
    texts, intervals = edge_texts(line), bands or {}
    rows = [(texts[at], f"≈ {interval_text(line, intervals[at])}" if intervals else "…") for at in bayes.thresholds]
    note = f"The band holds the threshold in 95% of {decisions.band_draws:,} posterior draws."
    if any(math.isinf(end) for each in intervals.values() for end in each):
        note += " ∞ means that some have no such threshold."
    return [Grid(rows, ("Bayes threshold", "95% credible band")), Paragraph(note, quiet=True)]


def _adoption_text(adoption: Adoption, standard_error: float | None) -> str:
    """Say what adopting an estimate would change in the scenario, and explain the column "chance it is best"."""
    if adoption.starts_afresh:
        classes = join_words(abbreviate([f"“{name}”" for name in adoption.classes]))
        change = (
            f"The cases are not of the scenario's classes, so using an estimate makes a new scenario, with {classes}."
        )
    else:
        parts = ["the priors"] if adoption.learns_priors else []
        parts += abbreviate([f"the likelihood of {name}" for name in adoption.variables])
        if adoption.stores_cases_as_data and adoption.scenario.data is not None:
            parts.append("the pasted rows")
        change = f"Using an estimate sets {join_words(parts)}."
        if adoption.variables and adoption.kept_features:
            change += " Any other feature stays, independent of it."
    if adoption.lesson.setup.model == "linear":
        change += " ML and MAP take one slope as certain."
    if standard_error is None:
        return change
    return (
        f"{change} The chance that an action is best is the probability that you would take it if you knew the true "
        f"parameters. It is sampled, to within about {percent(round(2 * standard_error, 3))}."
    )
