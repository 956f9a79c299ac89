"""Puts a plan of tests into words, beside the simpler ways to test."""

import math
from collections.abc import Iterator

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, Grid, Paragraph, footnote
from bayesdec_gui.display.formats import abbreviate, entered_text, number, percent
from bayesdec_gui.display.rule_words import observed_text
from bayesdec_gui.display.variant_words import ignored_rule_notes
from bayesdec_gui.model.likelihoods.features import Variable
from bayesdec_gui.model.scenario import observable_groups
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.plans.result import Plan, best_plan
from bayesdec_gui.topics.plans.search import Branch, Step
from bayesdec_gui.topics.plans.tests import known_values
from bayesdec_gui.util.deferred import Pending
from bayesdec_gui.util.words import join_words

_MOST_PATHS = 24
_MOST_ALONE = 10


def result_text(branch: Branch, variable: Variable) -> str:
    """Return a branch's outcome, or its range of a number, such as "1.2 to 3" or "≥ 3"."""
    if branch.outcome is not None:
        return branch.outcome
    low, high = (branch.low + 0.5, branch.high - 0.5) if variable.counts else (branch.low, branch.high)
    if math.isinf(low):
        return f"{'≤' if variable.counts else '<'} {number(high, 15)}"
    if math.isinf(high):
        return f"≥ {number(low, 15)}"
    return number(low, 15) if low == high else f"{number(low, 15)} to {number(high, 15)}"


def _paths(step: Step, results: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Step]]:
    """Yield each way through a plan that some case takes: the results on the way, and the step that acts."""
    if step.variable is None and step.share:
        yield results, step
    for each in step.branches:
        assert step.variable is not None
        yield from _paths(each.step, (*results, f"{step.variable.name} {result_text(each, step.variable)}"))


def plan_blocks(analysis: Analysis, with_paths: bool) -> list[Block]:
    """Say what to do first, and set the plan's risk beside the others. `with_paths` adds every way through it."""
    if analysis.case.impossible:
        return [Paragraph("The observation is impossible, so there is nothing to plan from.")]
    if isinstance(plan := analysis.ask(best_plan(analysis)), Pending):
        return [Paragraph(plan.message, quiet=True)]
    words, actions = terms(analysis.scenario), analysis.policy.actions
    blocks: list[Block] = [Paragraph(_advice(analysis, plan))]
    if not plan.each_alone:
        return blocks + footnote(*_notes(analysis, plan))
    if with_paths and plan.first.variable is not None:
        paths = list(_paths(plan.first))
        shown = sorted(range(len(paths)), key=lambda i: -paths[i][1].share)[:_MOST_PATHS]
        rows = [
            (", then ".join(paths[i][0]), actions[paths[i][1].action], percent(paths[i][1].share))
            for i in sorted(shown)
        ]
        if len(paths) > len(rows):
            rows.append(
                (f"{len(paths) - len(rows):,} rarer paths", "", percent(1 - sum(paths[i][1].share for i in shown)))
            )
        blocks.append(Grid(rows, ("Results", "then", "cases"), text_columns=2))
    is_exact = plan.most_tests is None and not plan.error
    ways = {"The best plan" if is_exact else "The best plan found": plan.risk, "No test": plan.without_tests}
    ways |= {
        f"“{name}” alone": risk for name, risk in sorted(plan.each_alone.items(), key=lambda e: e[1])[:_MOST_ALONE]
    }
    if plan.with_all is not None and len(plan.each_alone) > 1:
        ways["All of the tests"] = plan.with_all
    risks = [(name, number(words.shown(risk))) for name, risk in ways.items()]
    return [*blocks, Grid(risks, ("Way of testing", f"{words.risk}, with prices")), *footnote(*_notes(analysis, plan))]


def _advice(analysis: Analysis, plan: Plan) -> str:
    given = f"Given {observed_text(analysis.scenario)}: " if analysis.scenario.observation else ""
    if plan.with_all is not None and plan.with_all < plan.risk - 1e-9 * abs(plan.risk):
        given += "Ordering every test and using the exact values does better than a chart of ranges can. By ranges: "
    if plan.first.variable is not None:
        saving = number(plan.without_tests - plan.risk, 3)
        return f"{given}Observe “{plan.first.variable.name}” first. The plan saves {saving} a case, net of its prices."
    action = analysis.policy.actions[plan.first.action]
    if not plan.each_alone:
        return f"{given}There is no further test to plan with. The best action is “{action}”."
    reason = "is worth its price" if analysis.scenario.prices else "could change the action"
    return f"{given}Decide now, on “{action}”: no series of tests {reason}."


def _notes(analysis: Analysis, plan: Plan) -> list[str]:
    scenario, notes = analysis.scenario, []
    if plan.each_alone and not scenario.prices:
        notes.append("Every test is free until you give it a price.")
    if plan.most_tests is not None:
        tests = "one test" if plan.most_tests == 1 else f"{plan.most_tests} tests"
        unused = join_words(abbreviate([f"“{name}”" for name in plan.left_out])) if plan.left_out else ""
        shortcut = f"leaves out {unused}" if unused else f"has at most {tests} for a case"
        notes.append(f"There are too many combinations to search, so the plan {shortcut}. A longer plan may do better.")
    if plan.error > 1e-12 * abs(plan.risk):
        notes.append(
            f"Numbers are cut into ranges, so exact values could do better than these figures by up to about "
            f"{number(plan.error, 1)}. A value at the end of two ranges is in the upper one."
        )
    groups = observable_groups(scenario).items()
    if others := [
        f"“{g}”" for g, names in groups if not set(names) <= known_values(scenario).keys() | plan.each_alone.keys()
    ]:
        notes.append(f"The plan leaves out {join_words(abbreviate(others))}, whose results have no known frequencies.")
    if scenario.per_case:
        notes.append(
            f"It is for a case with {join_words([f'{n} = {entered_text(x)}' for n, x in scenario.per_case.items()])}."
        )
    return [*notes, *ignored_rule_notes(analysis.rule)]
