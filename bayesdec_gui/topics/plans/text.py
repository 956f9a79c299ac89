"""Puts a plan of tests into words, beside the simpler ways to test."""

from collections.abc import Iterator, Sequence

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, Grid, Paragraph, footnote
from bayesdec_gui.display.formats import abbreviate, entered_text, number, percent
from bayesdec_gui.display.rule_words import observed_text
from bayesdec_gui.display.variant_words import ignored_rule_notes
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import Terms, shown_actions, terms
from bayesdec_gui.topics.plans.result import Plan, Strategy, best_plan
from bayesdec_gui.topics.plans.search import Step
from bayesdec_gui.topics.plans.tree import result_text
from bayesdec_gui.util.words import join_words

_MOST_PATHS = 24
_MOST_ALONE = 10


def _paths(step: Step, results: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Step]]:
    """Yield each way through a plan that some case takes: the results on the way, and the step that acts."""
    if step.variable is None and step.share:
        yield results, step
    for each in step.branches:
        assert step.variable is not None
        yield from _paths(each.step, (*results, f"{step.variable.name} {result_text(each, step.variable)}"))


@when_ready()
def plan_blocks(analysis: Analysis, with_paths: bool) -> list[Block]:
    """Say what to do first, and set the plan's risk beside the others. `with_paths` adds every way through it."""
    if analysis.case.impossible:
        return [Paragraph("The observation is impossible, so there is nothing to plan from.")]
    scenario, plan = analysis.scenario, analysis.need(best_plan(analysis))
    actions = shown_actions(scenario, analysis.policy.actions)
    blocks: list[Block] = [Paragraph(_advice(plan, scenario, actions))]
    if plan.figures.each_alone:
        if with_paths and plan.first.variable is not None:
            blocks.append(_paths_table(plan.first, actions))
        blocks.append(_ways_table(plan.figures, terms(scenario)))
    return [*blocks, *footnote(*_notes(plan, scenario), *ignored_rule_notes(analysis.rule))]


def _paths_table(first: Step, actions: Sequence[str]) -> Grid:
    paths = list(_paths(first))
    shown = sorted(range(len(paths)), key=lambda i: -paths[i][1].share)[:_MOST_PATHS]
    rows = [
        (", then ".join(paths[i][0]), actions[paths[i][1].action], percent(paths[i][1].share)) for i in sorted(shown)
    ]
    if len(paths) > len(rows):
        rows.append((f"{len(paths) - len(rows):,} rarer paths", "", percent(1 - sum(paths[i][1].share for i in shown))))
    return Grid(rows, ("Results", "then", "cases"), text_columns=2)


def _ways_table(found: Strategy, words: Terms) -> Grid:
    ways = {"The best plan" if found.is_exact else "The best plan found": found.risk, "No test": found.no_test}
    ways |= {
        f"“{name}” alone": risk for name, risk in sorted(found.each_alone.items(), key=lambda e: e[1])[:_MOST_ALONE]
    }
    if (hidden := len(found.each_alone) - _MOST_ALONE) > 0:
        worse = sorted(found.each_alone.values())[_MOST_ALONE]
        ways[f"The best of the other {hidden:,} alone" if hidden > 1 else "The remaining test alone"] = worse
    if found.all_tests is not None and len(found.each_alone) > 1:
        ways["All of the tests"] = found.all_tests
    risks = [(name, number(words.shown(risk))) for name, risk in ways.items()]
    return Grid(risks, ("Way of testing", f"{words.risk}, with prices"))


def _advice(plan: Plan, scenario: Scenario, actions: Sequence[str]) -> str:
    found = plan.figures
    given = f"Given {observed_text(scenario)}: " if scenario.observation else ""
    if found.is_beaten_by_all_tests:
        given += "Ordering every test and using the exact values does better than a chart of ranges can. By ranges: "
    if plan.first.variable is not None:
        saving = number(found.saving, 3)
        return f"{given}Observe “{plan.first.variable.name}” first. The plan saves {saving} a case, net of its prices."
    action = actions[plan.first.action]
    if not found.each_alone:
        return f"{given}There is no further test to plan with. The best action is “{action}”."
    reason = "is worth its price" if scenario.prices else "could change the action"
    return f"{given}Decide now, on “{action}”: no series of tests {reason}."


def _notes(plan: Plan, scenario: Scenario) -> list[str]:
    found, notes = plan.figures, []
    if found.each_alone and not scenario.prices:
        notes.append("Every test is free until you give it a price.")
    if found.most_tests is not None:
        tests = "one test" if found.most_tests == 1 else f"{found.most_tests} tests"
        unused = join_words(abbreviate([f"“{name}”" for name in plan.left_out])) if plan.left_out else ""
        shortcut = f"leaves out {unused}" if unused else f"has at most {tests} for a case"
        notes.append(f"There are too many combinations to search, so the plan {shortcut}. A longer plan may do better.")
    if found.risk_error > 1e-12 * abs(found.risk):
        notes.append(
            f"Numbers are cut into ranges, so exact values could do better than these figures by up to about "
            f"{number(found.risk_error, 1)}. A value at the end of two ranges is in the upper one."
        )
    if others := [f"“{name}”" for name in plan.unusable]:
        notes.append(f"The plan leaves out {join_words(abbreviate(others))}, whose results have no known frequencies.")
    if scenario.per_case:
        notes.append(
            f"It is for a case with {join_words([f'{n} = {entered_text(x)}' for n, x in scenario.per_case.items()])}."
        )
    return notes
