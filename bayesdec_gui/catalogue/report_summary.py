"""Puts together the first screen of a report, from its topics and from what its chosen sections found."""

from itertools import takewhile
from typing import NamedTuple

from bayesdec_gui.analysis.lesson import is_only_a_lesson
from bayesdec_gui.catalogue.check_sections import COMPARISON, is_a_check
from bayesdec_gui.catalogue.report_contents import Contents
from bayesdec_gui.display.document import Block, Grid, Paragraph
from bayesdec_gui.model.scenario import table_of_rule
from bayesdec_gui.topics.learn.text.results import learning_blocks
from bayesdec_gui.topics.summary.assumptions import assumption_blocks
from bayesdec_gui.topics.summary.checks import check_line
from bayesdec_gui.topics.summary.text import alarm_blocks, brief_performance_blocks, brief_rule_blocks


class Summary(NamedTuple):
    """Holds what a reviewer reads first."""

    alarms: list[Block]
    """What must be known before all else, such as a broken limit."""
    parts: dict[str, list[Block]]
    """The rest, under its headings."""


def report_summary(contents: Contents) -> Summary:
    """Return the summary. A lesson has none but its answer, and that only if its own section is left out."""
    analysis, keys = contents.general, {each.key for each in contents.chosen}
    if is_only_a_lesson(analysis.scenario):
        if "learning" in keys:
            return Summary([], {})
        answer = takewhile(lambda each: not isinstance(each, Grid), learning_blocks(analysis))
        return Summary([], {"The estimate": list(answer)})
    checks = _check_lines(contents)
    failed = [each for each in checks if each.strong]
    parts = {
        "The rule": brief_rule_blocks(analysis, contents.has_the_case),
        "How well it should do": [*brief_performance_blocks(analysis), *(each for each in checks if not each.strong)],
        "What was assumed": assumption_blocks(analysis, has_inputs="inputs" in keys),
    }
    return Summary([*alarm_blocks(analysis), *failed], parts)


def _check_lines(contents: Contents) -> list[Paragraph]:
    """Return the verdict of each validation and comparison. One that is left out is named, and not computed."""
    analysis, lines = contents.general, []
    for section in filter(is_a_check, contents.chosen):
        own = analysis.of_section(section.position)
        is_comparison = section is COMPARISON if section.position is None else bool(own.checks.rivals)
        lines.append(check_line(own, section.title, is_comparison))
    lines += [Paragraph(f"– {each.title}: left out of this report.") for each in filter(is_a_check, contents.left_out)]
    checked = [analysis, *map(analysis.of_section, range(len(analysis.sections)))]
    if table_of_rule(analysis.scenario) is not None and not any(each.checks.is_on_other_cases for each in checked):
        lines.append(Paragraph("– This report has no validation on other data."))
    return lines
