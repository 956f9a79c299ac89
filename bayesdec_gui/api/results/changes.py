"""The object that `changes` returns."""

from typing import Any

from bayesdec_gui.api.results.base import Renderer, Result
from bayesdec_gui.display.document import Block
from bayesdec_gui.topics.refit.result import Refit
from bayesdec_gui.topics.refit.text import refit_blocks
from bayesdec_gui.util.records import as_json


class ChangesResult(Result):
    """Holds what has changed from a rule to its refit, as `changes` returns it. `str()` gives it as text.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> old = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}, "y")
    >>> new = bd.refit(old, {"y": ["a", "a", "b", "b"], "x": [3.0, 5.0, 7.0, 9.0]})
    >>> "1 case gets another action" in str(bd.changes(old, new))
    True
    """

    def __init__(self, refit: Refit, render: Renderer) -> None:
        super().__init__(refit.analysis, render)
        self._refit = refit

    def to_dict(self) -> dict[str, Any]:
        """Return the results as plain lists, dicts, numbers and strings.

        Returns
        -------
        dict
            The keys that `bayesdec refit --json` prints.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> old = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}, "y")
        >>> new = bd.refit(old, {"y": ["a", "a", "b", "b"], "x": [3.0, 5.0, 7.0, 9.0]})
        >>> bd.changes(old, new).to_dict()["before"]["risk"]
        0.25
        """
        return as_json(self._refit.summary)

    def _blocks(self) -> list[Block]:
        return refit_blocks(self._refit)
