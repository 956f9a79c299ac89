"""Derives the rule from a limit on one class's errors, by the Neyman-Pearson lemma."""

import math
from typing import NamedTuple

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, Equations, Paragraph, Step
from bayesdec_gui.display.formats import entered_text
from bayesdec_gui.display.notation.plain import plain
from bayesdec_gui.display.notation.templates import equation, maths
from bayesdec_gui.display.notation.tree import Equation, integral, rounded, rounded_exp
from bayesdec_gui.evaluation.cases import ModelCases
from bayesdec_gui.rules.adjustment import Cuts
from bayesdec_gui.rules.case import Case
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.steps.algebra.values import position
from bayesdec_gui.topics.steps.by_hand import line_by_hand
from bayesdec_gui.topics.steps.chances import chance, chance_by_cut
from bayesdec_gui.topics.steps.derivations.crossings import SOLVED_NUMERICALLY, log_ratios
from bayesdec_gui.topics.steps.derivations.cuts import cut_blocks, cut_symbols, region_text
from bayesdec_gui.topics.steps.derivations.errors import chance_of, ground_blocks, numerical_note
from bayesdec_gui.topics.steps.derivations.thresholds import ratio_step
from bayesdec_gui.topics.steps.error_terms import error_line, few_cases, has_terms, spans_of
from bayesdec_gui.topics.steps.family_formulas import is_written

_SAME_RATIO = 1e-6  # in logs


class NeymanPearson(NamedTuple):
    """Holds a rule for two classes in which a case of the class `null` may get the action `alarm` only at some rate."""

    rule: Rule
    null: int
    alarm: int
    rate: float

    @property
    def splits_a_tie(self) -> bool:
        """Whether the rule cuts through a stretch on which the likelihood ratio is constant."""
        return isinstance(self.rule.policy.adjustment, Cuts)

    @property
    def log_t(self) -> float | None:
        """The log of the other class's likelihood ratio above which the alarm is raised, if that is the whole rule."""
        if len(cuts := self.rule.odds_cuts) != 1:
            return None
        log_ratio = cuts[0].log_odds - float(np.subtract(*self.rule.model.log_priors))
        return log_ratio if self.null else -log_ratio


def neyman_pearson(analysis: Analysis) -> NeymanPearson | None:
    """Return the problem, if one limit on a class's errors sets a rule with two actions under the model."""
    rule, limits = analysis.rule, analysis.scenario.limits
    losses, classes = rule.policy.losses, rule.model.classes
    if rule.policy.has_fixed_cuts:
        return None
    if not (rule.is_limited and len(limits) == 1 and limits[0].on in ("misses", "false_positives")):
        return None
    is_on_model = analysis.limits is not None and isinstance(analysis.limits.cases, ModelCases)
    if (
        not (is_on_model and losses.matrix.shape == (2, 2) and all(rule.model.priors))
        or losses.per_case
        or losses.rejects
    ):
        return None
    named = classes.index(limits[0].of or "")
    null, best = named if limits[0].on == "misses" else 1 - named, losses.matrix.argmin(axis=1).tolist()
    return NeymanPearson(rule, null, best[1 - null], limits[0].rate) if best[0] != best[1] else None


def limit_steps(problem: NeymanPearson) -> list[Step]:
    """Return the steps from the limit to the threshold, and to the chance of detecting the other class."""
    rule, null, alarm, rate = problem
    (quiet, other), action = (rule.model.classes[k] for k in (null, 1 - null)), rule.policy.actions[alarm]
    text = f"The chance of “{action}” for a case of “{quiet}” may be at most α = {entered_text(rate)}."
    if problem.log_t is None and not problem.splits_a_tie:
        text += " Each set of outcomes that keeps to this is tried, and the one with the least expected loss is taken."
    else:
        text += (
            f" By the Neyman-Pearson lemma, the rule that then detects “{other}” most often takes that action where "
            f"the likelihood ratio Λ of “{other}” to “{quiet}” is above some t. The limit alone sets t."
        )
    if problem.splits_a_tie:
        text += (
            " Here Λ equals t over a whole stretch. Any part of it that uses up the limit is as good as another, and "
            "as good as a randomised test, so the stretch is cut."
        )
    line = line_by_hand(rule)
    steps = [] if line is None else [ratio_step(rule, line, 1 - null)]
    steps.append(
        ("Neyman-Pearson: the threshold that the limit allows", [Paragraph(text), *_threshold_blocks(problem)])
    )
    if has_terms(rule):
        power = chance_of(rule, 1 - null, [alarm])
        row = equation("P({} | {}) = {}", action, other, power.working)
        steps.append(
            (
                "The chance of detection",
                [Equations([row]), *numerical_note([power]), *_lottery_blocks(problem, power.value)],
            )
        )
    return steps


def _threshold_blocks(problem: NeymanPearson) -> list[Block]:
    rule, null, alarm, rate = problem
    event = maths("P({} | {})", rule.policy.actions[alarm], rule.model.classes[null])
    t = [] if problem.log_t is None else [equation("t = {}", rounded_exp(problem.log_t))]
    if not has_terms(rule):
        area = integral(maths("p(x | {})", rule.model.classes[null]), maths("x"), maths("Λ(x) > t"))
        return [
            Equations([equation("{} = {} ≤ {}", event, area, rate)]),
            Paragraph(SOLVED_NUMERICALLY),
            *([Equations(t)] if t else []),
        ]
    line, reached = error_line(rule), chance_of(rule, null, [alarm])
    is_met_exactly = math.isclose(reached.value, rate, rel_tol=1e-4) and rate > 0
    if (
        line is not None
        and not line.is_discrete
        and line.thresholds
        and is_met_exactly
        and is_written(line.densities[null])
    ):
        return _continuous_blocks(problem, line)
    rows = [Equation(event, reached.working)]
    blocks: list[Block] = [*ground_blocks(rule), Equations(rows)]
    if line is not None and (count := _next_count(problem, line)) is not None:
        is_below = count < line.thresholds[0].at
        more = chance(line.densities[null], [(count - 0.5, math.inf) if is_below else (-math.inf, count + 0.5)])
        if more.value > rate:
            text = f"That keeps to the limit, and to take the same action at a count of {count:.0f} too would break it:"
            row = equation(
                f"P(x {'≥' if is_below else '≤'} {{}} | {{}}) = {{}}", count, rule.model.classes[null], more.working
            )
            return [*blocks, Paragraph(text), Equations([row])]
    text = "That keeps to the limit. Cases with the same ratio get the same action, so it need not be met exactly."
    return [*blocks, Paragraph(text), *([Equations(t)] if t else [])]


def _next_count(problem: NeymanPearson, line: DensityRule) -> float | None:
    """Return the count that just fails to raise the alarm, if there is one threshold along counts."""
    if not line.is_discrete or len(line.thresholds) != 1:
        return None
    return line.thresholds[0].at + (-0.5 if line.thresholds[0].above == problem.alarm else 0.5)


def _next_in_line(problem: NeymanPearson) -> tuple[float, float] | None:
    """Return the log of the highest ratio that raises no alarm, and its chance in the null class, if it has any."""
    rule, null, alarm, _ = problem
    if (line := line_by_hand(rule)) is None:
        with np.errstate(invalid="ignore"):
            found = [
                (float(each.log_likelihoods[1 - null] - each.log_likelihoods[null]), each) for each in few_cases(rule)
            ]
        quiet = [(log, math.exp(case.log_likelihoods[null])) for log, case in found if case.action != alarm]
        log_t = max((log for log, _ in quiet), default=math.inf)
        is_by_ratio = all(log > log_t - _SAME_RATIO for log, case in found if case.action == alarm)
        return (log_t, sum(p for log, p in quiet if log > log_t - _SAME_RATIO)) if is_by_ratio else None
    pair = line.densities[1 - null], line.densities[null]
    if (count := _next_count(problem, line)) is not None:
        return log_ratios(pair, [count])[0], chance(pair[1], [(count - 0.5, count + 0.5)]).value
    return None


def _lottery_blocks(problem: NeymanPearson, power: float) -> list[Block]:
    """Return the textbook's randomised test, which uses what a rule without lots leaves of the limit."""
    rule, null, alarm, rate = problem
    reached, found = chance_of(rule, null, [alarm]).value, _next_in_line(problem)
    if found is None or not math.isfinite(found[0]) or not 1e-4 * rate < rate - reached < found[1]:
        return []
    t, left = rounded_exp(found[0]), maths("{} − {}", rate, rounded(reached, 6))
    text = (
        "A randomised test would use the rest of the limit. It would also take that action for a share q of the cases "
        f"with the next highest ratio, {plain(t)}, and so detect more than this rule, which draws no lots:"
    )
    rows = [
        equation("q = {} / {} = {}", left, rounded(found[1]), rounded((rate - reached) / found[1])),
        equation(
            "'detection' = {} + {} × {} = {}",
            rounded(power),
            t,
            left,
            rounded(power + math.exp(found[0]) * (rate - reached)),
        ),
    ]
    return [Paragraph(text), Equations(rows)]


def _continuous_blocks(problem: NeymanPearson, line: DensityRule) -> list[Block]:
    """Return the working for cuts at which the limit is met exactly."""
    rule, null, alarm, rate = problem
    is_along_x = line_by_hand(rule) is not None
    symbols, region = cut_symbols(line), region_text(line, [alarm], "x" if is_along_x else "y")
    set_up, closed = chance_by_cut(line.densities[null], spans_of(line, [alarm]), symbols)
    at, lead = max(symbols), "The action is taken" if problem.splits_a_tie else "Λ is above t"
    (log_t,) = log_ratios((line.densities[1 - null], line.densities[null]), [at])
    t = maths("Λ({})", position(at, line.spread)) if is_along_x else maths("exp(c)" if null else "exp(−c)")
    return [
        *ground_blocks(rule, states_cuts=False),
        Paragraph(f"{lead} where {region}, and the chance of that in “{rule.model.classes[null]}” must be α:"),
        *cut_blocks(line, Equation(set_up, rate), closed, rate),
        Equations([equation("t = {} = {}", t, rounded_exp(log_t))]),
    ]


def comparison_blocks(problem: NeymanPearson, case: Case) -> list[Block]:
    """Return the comparison of an observed case's likelihood ratio with t."""
    if problem.log_t is None:
        return [Paragraph("That is the rule's action for this observation.")]
    top, bottom = (float(case.log_likelihoods[k]) for k in (1 - problem.null, problem.null))
    text = f"The likelihood ratio is {'above' if case.action == problem.alarm else 'not above'} t."
    if not (math.isfinite(top) and math.isfinite(bottom)):
        return [Paragraph(text)]
    row = equation("Λ(x) = {} / {} = {}", rounded_exp(top), rounded_exp(bottom), rounded_exp(top - bottom))
    return [Equations([row]), Paragraph(text)]
