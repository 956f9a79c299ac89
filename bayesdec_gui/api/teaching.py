"""The public functions that make material for a course: exercises and a handout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bayesdec_gui.api.arguments import as_names, check_is_a_scenario, warn
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.atomic import StrPath, write_atomically
from bayesdec_gui.util.progress import report_progress

if TYPE_CHECKING:
    from bayesdec_gui.api.results.exercises import Exercises
    from bayesdec_gui.files.pages import Piece


def exercises(
    scenario: Scenario, count: int = 10, *, seed: int = 1, questions: str | Sequence[str] | None = None
) -> Exercises:
    """Make variants of a scenario with round numbers, which students can work by hand, and their key.

    The variants differ in their answers, and none is degenerate or a near tie.

    Parameters
    ----------
    scenario : Scenario
        The problem to vary.
    count : int, default 10
        How many variants to make.
    seed : int, default 1
        The same seed gives the same exercises.
    questions : str or sequence of str, optional
        Any of "posterior", "risk", "threshold", "reject", "error" and "estimates" (ML against MAP). By default, those
        that suit the scenario.

    Returns
    -------
    Exercises
        Its `save` writes PDF, HTML, LaTeX, Moodle XML or JSON.

    Raises
    ------
    ScenarioError
        If a question does not apply, or the scenario has too few good variants.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> scenario = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 4.0, 6.0]}, "y")
    >>> sheet = bd.exercises(scenario, 2, questions="posterior")
    >>> [variant["questions"][0]["find"] for variant in sheet.to_dict()["variants"]]
    ['the posterior of “b”', 'the posterior of “b”']
    """
    from bayesdec_gui.api.results.exercises import Exercises
    from bayesdec_gui.topics.exercises.sheet import draw_sheet

    check_is_a_scenario(scenario)
    sheet = draw_sheet(scenario, count, seed, None if questions is None else as_names(questions))
    warn(sheet.remarks)
    return Exercises(sheet, scenario, _pdf)


def _pdf(title: str, pieces: Sequence[Piece]) -> bytes:
    from bayesdec_gui.gui.app import startup

    startup.application_for_notebook()
    return startup.pdf_without_window(title, pieces)


def handout(scenario: Scenario, path: StrPath, *, vary: str | Sequence[str] | None = None) -> None:
    """Write one offline web page with the plots, the answer, and a slider for each varied input.

    Parameters
    ----------
    scenario : Scenario
        The problem to show.
    path : path
        The page to write, ending in .html.
    vary : str or sequence of str, optional
        Up to four inputs, named as in the sweeps, such as "prior of cancer", or as "observed marker". By default, the
        positive class's prior and the largest loss, or for a lesson "number of cases" and the prior.

    Raises
    ------
    ScenarioError
        If a name is not an input. The message lists those that are.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> scenario = bd.Scenario(
    ...     classes=["rain", "dry"], priors=[0.3, 0.7], features=[], actions=["go", "stay"], loss=[[4, 1], [0, 1]]
    ... )
    >>> bd.handout(scenario, "picnic.html", vary="prior of rain")
    """
    from bayesdec_gui.files.data import analysis_with_data
    from bayesdec_gui.files.formats import HANDOUTS, format_of
    from bayesdec_gui.files.overwriting import check_replaceable
    from bayesdec_gui.gui.app import startup

    check_is_a_scenario(scenario)
    format_of(path, HANDOUTS)
    check_replaceable(path, "export", scenario)
    startup.application_for_notebook()
    write_atomically(
        path, startup.handout_without_window(analysis_with_data(scenario), as_names(vary), report_progress)
    )
