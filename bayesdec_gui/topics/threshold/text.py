"""Sets the user's own threshold beside the best rules, and says which costs would justify it."""

import math

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of, trial_figures, trial_of, trial_on_line
from bayesdec_gui.display.document import Block, Grid, Heading, Paragraph, footnote
from bayesdec_gui.display.formats import distinct_texts, number, percent, probability
from bayesdec_gui.display.rule_words import (
    BASES,
    edge_texts,
    free_rejection_notes,
    score_texts,
    trial_label,
    typical_text,
    writes_percentages,
)
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.evaluation.curves import Roc
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.trial import TrialThreshold
from bayesdec_gui.model.terms import shown_action, terms
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.topics.threshold.fixed import cost_of_cuts
from bayesdec_gui.topics.threshold.result import cut_in_use, is_ever_best, stated_ratio


@when_ready("Your threshold")
def trial_blocks(analysis: Analysis) -> list[Block]:
    """Return a table that compares the user's own threshold with the rules of least error and of least risk."""
    if (trial := trial_on_line(analysis)) is None or (line := analysis.line) is None:
        return []
    words, figures = terms(analysis.scenario), analysis.need(trial_figures(analysis, trial))
    below, above = (shown_action(analysis.scenario, trial.losses.actions[k]) for k in trial.classes)
    if trial.is_counted:  # on the data, the calibrated rules need not be the best, so they are not called that
        error_name, risk_name = "Likeliest class", f"By {words.payoff}"
    else:
        error_name, risk_name = "Least error", f"{words.best.capitalize()} {words.payoff}"
    scores = {"Yours": figures.own, error_name: figures.least_error, risk_name: figures.least_risk}
    rows = [
        (
            name,
            _thresholds_text(each.thresholds, line),
            percent(each.error) if writes_percentages(analysis.scenario) else probability(each.error, 4),
            number(words.shown(each.risk), words.digits),
        )
        for name, each in scores.items()
        if each is not None
    ]
    note = f"“{below}” below x̂, then “{above}”."
    if len(analysis.policy.actions) > 2:
        note += " All three use these two actions alone."
    if analysis.losses.per_case:
        note += f" The cut for {words.risk} is the one at {typical_text(analysis.scenario)}."
    cases = BASES[figures.performance.basis]
    if trial.is_counted:
        note += f" The other two come from the fit. All are counted on {cases}, where yours may happen to win."
    elif analysis.scenario.data is not None:
        note += f" All are on {cases}."
    blocks: list[Block] = [Heading("Your threshold")]
    if figures.in_place_of_cuts:
        texts = edge_texts(line)
        edges = [
            (f"in place of {texts[cut]}", number(words.shown(risk), words.digits))
            for cut, risk in figures.in_place_of_cuts
        ]
        blocks.append(Grid(edges, ("x̂ as one of the rule's cuts", words.risk)))
    return [*blocks, Grid(rows, ("Rule", "at", "error", words.risk)), Paragraph(note, quiet=True)]


def _thresholds_text(thresholds: tuple[float, ...], line: Rule1D) -> str:
    """Return the thresholds if there are one or two, and otherwise how many there are."""
    texts = score_texts(line, thresholds) if isinstance(line, ScoreRule) else distinct_texts(thresholds, line.spread)
    return ", ".join(texts) if 0 < len(thresholds) < 3 else f"{len(thresholds)} cuts"


def _ratio_text(low: float, high: float) -> str:
    """Word a range of ratios so that it fits in "costs … as much as"."""
    if math.isclose(low, high, rel_tol=1e-6):
        return "just" if number(low, 3) == "1" else f"{number(low, 3)} times"
    return f"at least {number(low, 3)} times" if math.isinf(high) else f"{number(low, 3)} to {number(high, 3)} times"


def _implied_ratio_text(trial: TrialThreshold, ratios: Interval | None, roc: Roc) -> str:
    """Say what ratio of costs the user's threshold implies, beside the ratio in the loss table."""
    if ratios is None:
        return "No case can occur at this cut, so it implies no cost ratio."
    low, high = ratios
    if not (high > 0 and low < math.inf):
        return "Only one class can occur at this cut, so it implies no cost ratio."
    positive = trial.rule.model.classes[trial.positive]
    # At the implied ratio the two actions tie at the cut. It is still not the best rule if that needs other cuts too.
    is_best = is_ever_best(trial, roc, ratios)
    verdict = "right" if is_best else "a toss-up"
    text = f"This cut is {verdict} if missing “{positive}” costs {_ratio_text(*ratios)} as much as a false positive."
    if (stated := stated_ratio(trial.rule.policy.losses, trial.positive)) is not None:
        text += f" Your table says {number(stated, 3)}."
    if not is_best:
        text += " But no ratio makes it the best rule."
    return text


@when_ready()
def cut_blocks(analysis: Analysis) -> list[Block]:
    """Describe the user's threshold: the cost ratio that it implies, and its risk beside that of the best rule."""
    if (evaluator := evaluator_of(analysis)) is None or (trial := trial_of(analysis)) is None:
        return [Paragraph("Double-click the plot to try a cut.")]
    roc, cut = analysis.need(evaluator.roc), cut_in_use(analysis, trial)
    words, excess, cases = terms(analysis.scenario), cut.excess_risk, BASES[cut.figures.performance.basis]
    approx = "≈ " if evaluator.sampled else ""
    rival = "your cuts" if analysis.policy.has_fixed_cuts else "the best rule"
    if excess < 0:  # possible on data, and if limits or the confidence rule hold the rule back
        comparison = "Here it does better than the rule."
    elif excess == 0:
        comparison = f"It loses nothing against {rival}."
    else:
        comparison = f"It loses {approx}{number(excess, 3)} per case against {rival}."
    rows = [
        (
            f"Your threshold, {trial_label(trial.at, analysis.line)}",
            approx + number(words.shown(cut.figures.own.risk), words.digits),
        ),
        (rival.capitalize(), approx + number(words.shown(cut.rule_risk), words.digits)),
    ]
    notes = []
    if len(analysis.policy.actions) > 2:
        pair = [shown_action(analysis.scenario, analysis.policy.actions[a]) for a in analysis.losses.action_for_class]
        notes.append(f"The cut chooses between “{pair[0]}” and “{pair[1]}” only.")
    notes.append(f"Counted on {cases}, at your {words.priors}." if trial.is_counted else f"On {cases}.")
    notes += free_rejection_notes(analysis.losses)
    if analysis.rule.is_limited and not analysis.policy.has_fixed_cuts:
        notes.append("The best rule is the best within the limits.")
    return [
        Paragraph(f"{_implied_ratio_text(trial, cut.implied_ratios, roc)} {comparison}"),
        Grid(rows, ("Rule", f"{words.risk} per case")),
        *footnote(*notes),
    ]


@when_ready()
def fixed_cut_blocks(analysis: Analysis) -> list[Block]:
    """Say what the user's own cuts cost against the best rule, on new cases if data would choose that."""
    assert analysis.scenario.fixed_cuts is not None
    cost = analysis.need(cost_of_cuts(analysis))
    subject, s = ("Your cut", "s") if len(analysis.scenario.fixed_cuts.at) == 1 else ("Your cuts", "")
    best = (
        "the best rule" if cost.basis == "model" else "the fit's best rule"
    ) + " within the limits" * cost.is_within_limits
    if (line := cost.best_line) is not None and line.thresholds:
        best += f" ({_thresholds_text(tuple(each.at for each in line.thresholds), line)})"

    def against(excess: float) -> str:
        return f"{number(abs(excess), 2)} a case {'more' if excess > 0 else 'less'}" if excess else "no more"

    where = "under the model" if cost.basis == "model" else "on these data"
    text = f"{subject} lose{s} {against(cost.risks.excess)} than {best} {where}"
    if cost.on_new_cases is not None:
        text += f", and {against(cost.on_new_cases.excess)} on new cases, by cross-validation"
        if cost.on_new_cases.excess < 0:  # only the fit's choice is cross-validated
            text += ", if you chose without seeing these data"
    return [Paragraph(f"{text}.")]
