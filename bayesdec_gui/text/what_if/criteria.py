"""The cut in use, minimax and a cap, in words."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.model.scenario import ConfidenceRule, RateLimit
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.util.deferred import Pending, Unavailable
from bayesdec_gui.core.util.numerals import tidy
from bayesdec_gui.core.what_if.implied_costs import implied_ratios, is_ever_best, stated_ratio
from bayesdec_gui.core.what_if.minimax import minimax
from bayesdec_gui.core.what_if.rate_limits import (
    LimitSolution,
    adopted,
    best_cut,
    cap_of,
    is_in_force,
    solve_rate_limit,
)
from bayesdec_gui.core.what_if.variants import VariantEvaluator, by_risk_alone
from bayesdec_gui.text.document import Block, Grid, Heading, Keyed, Paragraph
from bayesdec_gui.text.evaluation import free_rejection, trial_label
from bayesdec_gui.text.formats import entered, number, percent, probability, sentence
from bayesdec_gui.text.performance import cap_name
from bayesdec_gui.text.rule import bare_rule

_NO_CONFIDENCE = "The confidence rule is left out here, because it does not seek the least risk."


def basis(evaluator: VariantEvaluator) -> str:
    if evaluator.counted:
        return "Counted on the data, with the classes weighted to the priors."
    return "Estimated under the model by seeded sampling, to about three decimal places." * evaluator.sampled


def confidence_note(analysis: Analysis) -> list[str]:
    uncapped = ["The cap in force is left out."] * analysis.rule.is_limited
    return [_NO_CONFIDENCE] * (analysis.policy.confidence_level is not None) + uncapped


def notes(*texts: str) -> list[Block]:
    return [Paragraph(" ".join(filter(None, texts)), quiet=True)] if any(texts) else []


def _times(low: float, high: float) -> str:
    if math.isclose(low, high, rel_tol=1e-6):
        return "just" if number(low, 3) == "1" else f"{number(low, 3)} times"
    return f"at least {number(low, 3)} times" if math.isinf(high) else f"{number(low, 3)} to {number(high, 3)} times"


def cut_blocks(analysis: Analysis) -> list[Block]:
    if (metrics := Metrics.of(analysis)) is None or analysis.scenario.trial_threshold is None:
        return [Paragraph("Type the cut that is used today, or double-click the plot.")]
    if isinstance(metrics.roc, Pending):
        return [Paragraph(metrics.roc.message, quiet=True)]
    if isinstance(best := metrics.rule_metrics, Pending):
        return [Paragraph(best.message, quiet=True)]
    tried = metrics.tried
    assert tried is not None
    words, name = terms(analysis.scenario), analysis.scenario.classes[metrics.evaluator.positive or 0]
    ratios, stated = implied_ratios(metrics), stated_ratio(metrics)
    implied = "No case can occur at this cut, so it implies no cost ratio."
    if ratios is not None:
        is_best = is_ever_best(metrics, ratios)
        verdict = "right" if is_best else "a toss-up"
        implied = f"This cut is {verdict} if missing “{name}” costs {_times(*ratios)} as much as a false positive."
        implied += f" Your table says {number(stated, 3)}." if stated is not None else ""
        implied += " But no ratio makes it the best rule." * (not is_best)
        if not (ratios[1] > 0 and ratios[0] < math.inf):
            implied = "Only one class can occur at this cut, so it implies no cost ratio."
    about, excess = "≈ " * metrics.evaluator.sampled, tidy(tried.risk, 12) - tidy(best.risk, 12)
    loses = f"It loses {about}{number(excess, 3)} per case against the best rule."
    if excess <= 0:
        loses = "It loses nothing against the best rule." if excess == 0 else "Here it does better than the rule."
    rows = [
        (f"The cut in use, {trial_label(metrics)}", about + number(words.sign * tried.risk)),
        ("The best rule", about + number(words.sign * best.risk)),
    ]
    pair = [analysis.policy.actions[a] for a in analysis.losses.action_for_class]
    return [
        Paragraph(f"{implied} {loses}"),
        Grid(rows, ("Rule", f"{words.risk} per case")),
        *notes(
            f"The cut chooses between “{pair[0]}” and “{pair[1]}” only." * (len(analysis.policy.actions) > 2),
            "Counted on the data, at your priors." * (metrics.evaluator.data is not None),
            *free_rejection(analysis),
            "The best rule is the one under the cap in force." * analysis.rule.is_limited,
        ),
    ]


def minimax_blocks(analysis: Analysis) -> list[Block]:
    if isinstance(found := analysis.ask(minimax(analysis)), Pending):
        return [Paragraph(found.message, quiet=True)]
    if isinstance(found, Unavailable):
        return [Paragraph(sentence(f"there is no minimax rule: {found.reason}"))]
    words, scenario, rough = (
        terms(analysis.scenario),
        analysis.scenario,
        found.evaluator.sampled or len(found.today) > 2,
    )
    about, digits = "≈ " * rough, 3 if rough else 4
    shares = [about + probability(round(p, 3) if rough else p, digits) for p in found.priors]
    risk, worst = (about + number(words.sign * each, digits) for each in (found.risk, found.today.max()))
    summary = (
        f"Whatever the priors are, the minimax rule keeps the {words.risk} to {risk} at worst. The present rule can "
        f"come to {worst}, if every case is “{scenario.classes[int(found.today.argmax())]}”."
    )
    rule: list[Block] = [Heading("The minimax rule")]
    if found.needs_a_lottery:
        single = about + number(words.sign * found.worst, digits)
        text = f"That takes a lottery between rules. The best single one that was found has a worst case of {single}:"
        rule = [Paragraph(text)]
    if isinstance(found.rule, int):
        rule.append(Paragraph(f"Always “{analysis.policy.actions[found.rule]}”."))
    else:
        under = analysis.variant(replace(by_risk_alone(scenario), priors=found.rule))
        rule += [Paragraph("Use the least favourable priors in place of yours.")] * (under.rule.axis is None)
        rule += bare_rule(under, shares=False)
    rows: list[Sequence[str | Keyed]] = [
        (Keyed(name, k), entered(analysis.scenario.priors[k]), shares[k], number(words.sign * found.today[k]))
        for k, name in enumerate(scenario.classes)
    ]
    return [
        Paragraph(summary),
        Grid(rows, ("Class", "your prior", "least favourable prior", f"present rule's {words.risk}")),
        *rule,
        *notes(basis(found.evaluator), *confidence_note(analysis)),
    ]


def _price(analysis: Analysis, cap: RateLimit, found: LimitSolution) -> str:
    if is_in_force(analysis, found):
        return "This rule is the one in force."
    if found.price is None and isinstance(rule := adopted(analysis, found).reject, ConfidenceRule):
        return f"Adopting it lowers the confidence level to {entered(rule.level)}."
    return (
        f"The cap's price is {entered(found.price or 0.0)}. Once it is adopted, the rule chooses as if {cap_name(cap)} "
        "cost that much more. Your tables stay as they are."
    )


def cap_blocks(analysis: Analysis) -> list[Block]:
    cap, words = cap_of(analysis), terms(analysis.scenario)
    if isinstance(found := analysis.ask(solve_rate_limit(analysis, cap)), Pending):
        return [Paragraph(found.message, quiet=True)]
    if isinstance(found, Unavailable):
        return [Paragraph(sentence(f"this cap does not apply: {found.reason}"))]
    about, today, limit = "≈ " * found.evaluator.sampled, found.unlimited, f"{entered(tidy(100 * cap.rate))}%"
    opening = f"A cap of {limit} on {cap_name(cap)}"
    if (best := found.best) is None:
        return [Paragraph(f"{opening} cannot be met at any price. Only ruling out an action altogether could meet it.")]
    if best is today:
        return [Paragraph(f"{opening} costs nothing: the best rule meets it anyway, at {about}{percent(today.rate)}.")]
    cost = f"{opening} costs {about}{number(best.risk - today.risk, 3)} per case."
    if best.risk < today.risk:
        cost = f"{opening} costs nothing on these data."
    if found.over is not None:
        least = np.interp(cap.rate, [best.rate, found.over.rate], [best.risk, found.over.risk]) - today.risk
        cost += (
            f" No price meets it exactly: the rate jumps from {percent(found.over.rate)} to {percent(best.rate)}. "
            f"A rule made by hand might come closer, but would cost at least {number(least, 3)}."
        )
    rows = [
        (name, about + percent(each.rate), about + number(words.sign * each.risk))
        for name, each in (
            ("Without the cap", today),
            ("The best that meets the cap" + " by a price" * bool(found.over), best),
        )
    ]
    if (metrics := Metrics.of(analysis)) and (plain := best_cut(metrics, cap, found)):
        rows.append((f"A plain cut at {entered(plain.at)}", percent(plain.rate), number(words.sign * plain.risk)))
    return [
        Paragraph(cost),
        Grid(rows, ("Rule", "rate", words.risk)),
        *([] if is_in_force(analysis, found) else bare_rule(analysis.variant(adopted(analysis, found)), shares=True)),
        *notes(_price(analysis, cap, found), basis(found.evaluator), *free_rejection(analysis)),
    ]
