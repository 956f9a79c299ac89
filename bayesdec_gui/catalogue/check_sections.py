"""Lists the sections that hold the rule against other cases and rules. Their topics load only when one is asked for."""

from collections.abc import Sequence
from dataclasses import replace

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.result_section import (
    FILE_FORMATS,
    Request,
    ResultSection,
)
from bayesdec_gui.display.document import Block, Heading
from bayesdec_gui.util.deferred import Unavailable
from bayesdec_gui.util.encoding import Json


def _backtest_blocks(analysis: Analysis, _: Request) -> list[Block]:
    from bayesdec_gui.topics.backtest.text import backtest_blocks

    return backtest_blocks(analysis)


def _backtest_plots(analysis: Analysis) -> Sequence[str]:
    from bayesdec_gui.catalogue.check_plots import backtest_plots

    return backtest_plots(analysis)


def _comparison_blocks(analysis: Analysis, _: Request) -> list[Block]:
    from bayesdec_gui.topics.compare.text import comparison_blocks

    return comparison_blocks(analysis)


def _backtest_results(analysis: Analysis) -> Json:
    from bayesdec_gui.topics.backtest.result import backtest_sections

    return backtest_sections(analysis)


def _comparison_results(analysis: Analysis) -> Json:
    from bayesdec_gui.topics.compare.result import comparison_sections

    return comparison_sections(analysis)


BACKTEST = ResultSection(
    key="backtest",
    title="Backtest",
    formats=FILE_FORMATS,
    applies=lambda analysis, _: analysis.checks.is_backtest,
    blocks=_backtest_blocks,
    to_json=_backtest_results,
    plots=_backtest_plots,
    plot_height=lambda _: 80,
)
COMPARISON = ResultSection(
    key="comparison",
    title="Comparison",
    formats=FILE_FORMATS,
    applies=lambda analysis, _: bool(analysis.checks.rivals),
    blocks=_comparison_blocks,
    to_json=_comparison_results,
    plots=lambda _: ("compared-roc", "compared-decision-curve"),
    plot_height=lambda _: 80,
)


def saved_section(analysis: Analysis, position: int) -> ResultSection:
    """Return one of the scenario's validations, subgroups or comparisons. Its keys in the JSON end in its number."""
    from bayesdec_gui.catalogue.page import section_plots

    saved, number = analysis.sections[position], position + 1
    general = COMPARISON if saved.vs else BACKTEST

    def blocks(whole: Analysis, request: Request) -> list[Block]:
        found = list(general.blocks(whole.of_section(position), request))
        return [Heading(saved.title), *(found[1:] if found and isinstance(found[0], Heading) else found)]

    def to_json(whole: Analysis) -> Json:
        try:
            found = {f"{key}_{number}": value for key, value in general.to_json(whole.of_section(position)).items()}
        except Unavailable as error:
            return {f"section_{number}": {"title": saved.title, "unavailable": error.reason}}
        return {f"section_{number}": {"title": saved.title}} | found

    def plots(whole: Analysis) -> list[str]:
        suitable = section_plots(own := whole.of_section(position))
        return [name for name in dict.fromkeys([saved.plot, *general.plots(own)]) if name and name in suitable][:2]

    return replace(
        general,
        key=f"section_{number}",
        title=saved.title,
        blocks=blocks,
        to_json=to_json,
        plots=plots,
        position=position,
    )


def is_a_check(section: ResultSection) -> bool:
    """Return whether a section is a validation, subgroups or a comparison."""
    return section.position is not None or section in (BACKTEST, COMPARISON)
