"""The result of `bayesdec_gui.exercises`."""

from pathlib import Path

from bayesdec_gui.display.document import as_text
from bayesdec_gui.files.exercises.files import PdfWriter, sheet_results, write_sheet
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.exercises.sheet import ExerciseSheet
from bayesdec_gui.topics.exercises.text.sheet import exercise_blocks
from bayesdec_gui.util.atomic import StrPath
from bayesdec_gui.util.encoding import Json


class Exercises:
    """Holds a sheet of exercises with its key. Printing it shows the exercises.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> scenario = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 4.0, 6.0]}, "y")
    >>> bd.exercises(scenario, 3)
    <3 exercises>
    """

    def __init__(self, sheet: ExerciseSheet, scenario: Scenario, pdf: PdfWriter) -> None:
        self._sheet, self._scenario, self._pdf = sheet, scenario, pdf

    def __repr__(self) -> str:
        return f"<{len(self._sheet.exercises):,} exercises>"

    def __str__(self) -> str:
        numbered = enumerate(self._sheet.exercises, start=1)
        return as_text(block for number, each in numbered for block in exercise_blocks(each, number, is_key=False))

    def to_dict(self) -> Json:
        """Return the exercises and their answers, as `bayesdec exercises` writes them to a JSON file.

        Returns
        -------
        dict
            The ``seed``, and for each of the ``variants`` its ``scenario`` as the keys of a file, its ``answers`` as
            the keys of `evaluate`, and the ``questions`` with a number and a tolerance for each.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> scenario = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 4.0, 6.0]}, "y")
        >>> list(bd.exercises(scenario, 1).to_dict()["variants"][0])
        ['scenario', 'answers', 'questions']
        """
        return sheet_results(self._sheet)

    def save(self, path: StrPath) -> list[Path]:
        """Write the exercises to a file.

        Parameters
        ----------
        path : path
            Its ending chooses the format: .pdf, .html, .tex, .xml for Moodle, or .json. For the first three, the key
            goes in a second file whose name ends in "-key".

        Returns
        -------
        list of Path
            The files that were written.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> scenario = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 4.0, 6.0]}, "y")
        >>> [path.name for path in bd.exercises(scenario, 3).save("week1.html")]
        ['week1.html', 'week1-key.html']
        """
        return write_sheet(self._sheet, path, self._pdf, self._scenario)
