"""States the rule, how well it should do and how sure that is, briefly enough for a report's first screen."""

from dataclasses import replace

from msgspec import UNSET

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import headline, known_cut_intervals, on_new_cases
from bayesdec_gui.display.counts import rule_sentence
from bayesdec_gui.display.document import Block, Grid, Paragraph, Strip, footnote, unfolded
from bayesdec_gui.display.formats import abbreviate, as_sentence, count_text, number, percent
from bayesdec_gui.display.rule_words import BASES, action_names, coloured_actions, edge_texts, observed_text, plainly
from bayesdec_gui.editing.edits.losses import states_no_costs
from bayesdec_gui.model.rate_names import bound_text, rate_name
from bayesdec_gui.model.terms import terms, uses_plain_words
from bayesdec_gui.topics.decide.groups import group_lines
from bayesdec_gui.topics.decide.result import by_value
from bayesdec_gui.topics.decide.text.decision import problem_text
from bayesdec_gui.topics.decide.text.rule import interval_text
from bayesdec_gui.topics.decide.text.strip import rule_strip
from bayesdec_gui.topics.evaluate.text.headline import headline_blocks
from bayesdec_gui.topics.evaluate.text.overall import why_no_evaluation
from bayesdec_gui.topics.inputs.text import warning_blocks
from bayesdec_gui.topics.limits.result import LimitReport, LimitStanding, limit_report
from bayesdec_gui.topics.limits.text import why_unmet
from bayesdec_gui.topics.post_test.scope import leads_with_test
from bayesdec_gui.topics.post_test.text import post_test_blocks
from bayesdec_gui.util.deferred import NoResult, Unavailable
from bayesdec_gui.util.numerals import percent_text
from bayesdec_gui.util.words import join_words

_MOST_ROWS = 8


def alarm_blocks(analysis: Analysis) -> list[Block]:
    """Return whatever makes the rule unfit for use as it stands: limits that it breaks, or data that belie it."""
    blocks: list[Block] = []
    if reason := why_unmet(analysis):
        consequence = "" if analysis.policy.has_fixed_cuts else " The rule in this report has no limits."
        blocks.append(Paragraph(f"✗ {as_sentence(reason)}{consequence}", strong=True))
    return blocks + warning_blocks(analysis)


def brief_rule_blocks(analysis: Analysis, with_case: bool) -> list[Block]:
    """Return the task and the rule, with the intervals of its cuts and, `with_case`, the action for the typed case."""
    actions = list(map(plainly, coloured_actions(analysis)))
    blocks: list[Block] = [Paragraph(problem_text(analysis.scenario, [each.text for each in actions[:-1]]))]
    if leads_with_test(analysis):
        blocks += [each for each in unfolded(post_test_blocks(analysis)) if isinstance(each, Paragraph)][:1]
    blocks += map(Paragraph, filter(None, [rule_sentence(analysis.policy, action_names(analysis))]))
    if analysis.scenario.features:
        blocks += map(_shortened, rule_strip(analysis))
    blocks += footnote(_cut_intervals_text(analysis), _other_cuts_text(analysis))
    if with_case or not analysis.scenario.features:
        where = f"At {observed}" if (observed := observed_text(analysis.scenario)) else "With nothing to observe"
        blocks.append(Paragraph(f"{where}: {actions[analysis.case.action]}.", strong=True))
    return blocks


def _shortened(block: Block) -> Block:
    """Return a block with any long table cut short, in a way that shows."""
    if isinstance(block, Strip):
        return replace(block, in_words=list(map(_shortened, block.in_words)))
    if not isinstance(block, Grid) or len(block.rows) <= _MOST_ROWS:
        return block
    more = [f"…and {len(block.rows) - _MOST_ROWS + 1:,} more rows", *[""] * (len(block.rows[0]) - 1)]
    return replace(block, rows=[*block.rows[: _MOST_ROWS - 1], more])


def _cut_intervals_text(analysis: Analysis) -> str:
    line = analysis.line
    if line is None or by_value(analysis) or group_lines(analysis) or not (found := known_cut_intervals(analysis)):
        return ""
    texts = edge_texts(line)
    cuts = [f"{texts[cut.at]} ({interval_text(line, each)})" for cut, each in zip(line.thresholds, found, strict=True)]
    subject = "The cut, with its 95% interval" if len(cuts) == 1 else "The cuts, with 95% intervals"
    return f"{subject}: {join_words(abbreviate(cuts))}."


def _other_cuts_text(analysis: Analysis) -> str:
    """Name what else moves the cuts, since the strip follows only one such column."""
    names = [each.name for each in by_value(analysis)] or list(group_lines(analysis))
    return f"The cuts also depend on {join_words(names[1:])}." if names[1:] else ""


def brief_performance_blocks(analysis: Analysis) -> list[Block]:
    """Return the headline figures under the name of their cases, what to hold them against, and the limits."""
    blocks = headline_blocks(analysis) or [Paragraph(why_no_evaluation(analysis))]
    return [*blocks, *footnote(_basis_text(analysis), _baseline_text(analysis)), *_limit_blocks(analysis)]


def _basis_text(analysis: Analysis) -> str:
    """Say how far the headline figures can be trusted on new cases."""
    try:
        if (deferred := on_new_cases(analysis)) is not None:
            analysis.need(deferred)
            if analysis.policy.has_fixed_cuts:
                return "These are optimistic if a cut was chosen after seeing the data."
            return "These are by cross-validation, and hold for cases like those in the data."
    except Unavailable as error:
        return f"These flatter the rule, and there is no cross-validation: {error.reason}."
    except NoResult:
        return ""
    known = None if (figures := headline(analysis)) is None else analysis.peek(figures)
    if known is not None and known.basis == "model" and analysis.scenario.features:
        return "These follow from the model, and do not allow for any error in it."
    if known is not None and known.basis == "training data" and not analysis.policy.has_fixed_cuts:
        return "These flatter the rule, since they are not cross-validated."
    return ""


def _baseline_text(analysis: Analysis) -> str:
    performance = None if (deferred := headline(analysis)) is None else analysis.peek(deferred)
    if performance is None or not uses_plain_words(analysis.scenario) or states_no_costs(analysis.scenario):
        return ""
    if performance.losses.per_case and performance.losses.mean_over_rows is None:
        return ""  # it would be that of one typical case, and the figures above are of all the rows
    words, (action, risk) = terms(analysis.scenario), performance.best_constant
    name = plainly(coloured_actions(analysis)[action])
    opening = "Limits aside, the" if analysis.scenario.limits else "The"
    value = number(words.shown(risk), 3)
    return f"{opening} best single action, “{name}” for every case, has an {words.risk} of {value}."


def _limit_blocks(analysis: Analysis) -> list[Block]:
    if analysis.limits is None:
        return []
    try:
        report = limit_report(analysis)
    except NoResult:
        return []
    is_only_checked = analysis.policy.has_fixed_cuts
    return [Paragraph(_limit_text(report, each, is_only_checked)) for each in report.standings]


def _limit_text(report: LimitReport, standing: LimitStanding, is_only_checked: bool) -> str:
    """Say how the rule stands against one limit, on which cases, with what confidence and at what price."""
    limit, figures, _ = standing
    opening = as_sentence(f"{rate_name(limit)}, at most {bound_text(limit)}").removesuffix(".")
    if figures.reached is None or report.basis is None:
        return f"– {opening}: there are no cases to count."
    reached = percent(figures.reached) if limit.count is None else count_text(figures.reached)
    cases = BASES["other data" if is_only_checked and report.basis == "training data" else report.basis]
    clauses = [f"{reached}{' in the worst group' * bool(limit.in_each)} on {cases}"]
    if figures.cross_validated is not UNSET:
        clauses[0] += f", {percent(figures.cross_validated)} cross-validated"
    if report.are_counted and report.obstacle is None and limit.count is None and figures.met:
        sure = figures.confidence and f"holds on new cases with {percent_text(figures.confidence)} confidence"
        clauses.append(sure or "may not hold on new cases")
    if figures.extra_risk is not UNSET:
        clauses.append(f"costs {number(figures.extra_risk, 3)} a case" if figures.extra_risk else "costs nothing")
    return f"{'✓' if figures.met else '✗'} {opening}: {'; '.join(clauses)}."
