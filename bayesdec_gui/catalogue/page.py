"""Gives the text and the plots of a section that the user has added to the page of results.

A section's own analysis comes from `Analysis.of_section`.
"""

from contextlib import suppress
from typing import Any

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.check_plots import CHECKS
from bayesdec_gui.catalogue.plots import PLOTS, plots_for
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.document import Block
from bayesdec_gui.topics.backtest.result import requested_backtest
from bayesdec_gui.topics.backtest.text import backtest_blocks
from bayesdec_gui.topics.compare.result import requested_comparison
from bayesdec_gui.topics.compare.text import comparison_blocks
from bayesdec_gui.util.deferred import Deferred, Pending, Unavailable


def section_blocks(analysis: Analysis) -> list[Block]:
    """Return the section's sentences and tables, in brief enough a form to stand beside its plot."""
    return (comparison_blocks if analysis.checks.rivals else backtest_blocks)(analysis, in_brief=True)


def section_plots(analysis: Analysis) -> list[str]:
    """Return the names of the plots that suit the section, with the one to show by default first."""
    result: Deferred[Any] = requested_comparison(analysis) if analysis.checks.rivals else requested_backtest(analysis)
    try:
        with suppress(Pending):
            analysis.need(result)
    except Unavailable:  # the text says why
        return []
    names = plots_for(analysis, CHECKS)
    if analysis.checks.rivals:
        return [name for name in names if name.startswith("compared-")]
    # With no rival, another file has a better ROC, beside the derivation's.
    unwanted = "compared-roc" if analysis.checks.is_on_other_cases else "compared-"
    return [name for name in names if not name.startswith(unwanted)]


def section_figures(whole: Analysis) -> dict[str, Figure]:
    """Return each plot of each of a scenario's sections, under a title that names both."""
    return {
        f"{section.title}: {PLOTS[name].label}": Figure((name,), section=position)
        for position, section in enumerate(whole.sections)
        for name in section_plots(whole.of_section(position))
    }
