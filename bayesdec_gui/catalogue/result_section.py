"""Says what a section of the results is, and what it can be asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.typed_case import is_a_textbook_problem
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.document import Block
from bayesdec_gui.util.encoding import Json

Format = Literal["text", "json", "report", "window"]
"""Where results go. "json" includes the CSV and the workbook, and "window" is the What if workspace."""

FILE_FORMATS: tuple[Format, ...] = ("text", "json", "report")
ALL_FORMATS: tuple[Format, ...] = (*FILE_FORMATS, "window")


class Request(NamedTuple):
    """Says what the results are wanted for."""

    format: Format
    what_if: bool = False
    """Whether to add the slower What if sections, such as sensitivity and minimax."""
    figure: Figure = Figure(())
    """In the window, the plots on show, whose axes name the inputs to sweep."""
    left_out: frozenset[str] = frozenset()
    """In a report, the keys of the sections that it leaves out, of which the others then say nothing."""


@dataclass(frozen=True, kw_only=True)
class ResultSection:
    """Describes one topic of the results, in each of the forms that it takes."""

    key: str
    title: str
    blocks: Callable[[Analysis, Request], Sequence[Block]]
    """Gives the section as sentences and tables."""
    formats: tuple[Format, ...]
    applies: Callable[[Analysis, Request], bool] = lambda *_: True
    """Says whether a file gets the section. The window offers it whenever its first plot applies."""
    why_none: Callable[[Analysis], str] = lambda _: ""
    """Says why it has no answer for this scenario, or returns "" if it has one."""
    to_json: Callable[[Analysis], Json] = lambda _: {}
    """Gives the top-level keys that the section adds to the JSON."""
    plots: Callable[[Analysis], Sequence[str]] = lambda _: ()
    """Names the plots that go with it. Those that do not apply are left out."""
    plot_height: Callable[[Analysis], float | None] = lambda _: None
    """Gives the plots' height in a report, in millimetres: None for their usual height, or 0 to leave them out."""
    blocks_before_plots: int | None = None
    """How many blocks come before the plots in a report. By default, all do."""
    question: str = ""
    """The question that the section answers in the What if workspace."""
    is_brief: bool = False
    """Whether its text takes only a few lines in the What if workspace, which leaves more room for the plots."""
    is_usual: Callable[[Analysis], bool] = lambda _: True
    """Says whether a report holds it unless the user chooses otherwise."""
    is_about_the_case: bool = False
    """Whether it is about the one case that was typed, and so shows that case's values."""
    position: int | None = None
    """Its position among the scenario's own sections, if it is one of those."""


def has_a_case(analysis: Analysis) -> bool:
    """Return whether there is one decision to report. With features but no observation, there is only a rule."""
    return bool(analysis.scenario.observation) or not analysis.scenario.features


def is_a_textbook_case(analysis: Analysis) -> bool:
    """Return whether a typed model comes with a case to decide."""
    return is_a_textbook_problem(analysis) and has_a_case(analysis)
