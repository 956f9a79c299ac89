"""The objects that `backtest` and `compare` return."""

from collections.abc import Sequence
from typing import Any

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.api.results.base import Renderer, Result
from bayesdec_gui.catalogue.check_plots import CHECKS, backtest_plots
from bayesdec_gui.catalogue.plots import FIGURE, plots_for
from bayesdec_gui.display.document import Block
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.topics.backtest.backtesting import Backtest
from bayesdec_gui.topics.backtest.result import backtest_json
from bayesdec_gui.topics.backtest.text import backtest_blocks
from bayesdec_gui.topics.compare.comparison import Comparison
from bayesdec_gui.topics.compare.text import comparison_blocks
from bayesdec_gui.util.records import as_json


class _CheckResult(Result):
    """Serves as the base of the results on other cases, which are found without the rule's own rows."""

    def _analysis_to_plot(self, names: Sequence[str]) -> Analysis:
        if set(names) <= set(CHECKS):
            return self._analysis
        return analysis_with_data(self._analysis.scenario, checks=self._analysis.checks)


class BacktestResult(_CheckResult):
    """Holds what came of applying a rule to new cases, as `backtest` returns it. `str()` gives it as text.

    Attributes
    ----------
    limits_met : bool
        False if some rate ran above its limit by more than chance, over all of the cases.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> scenario = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}, "y")
    >>> bd.backtest(scenario, {"y": ["a", "b"], "x": [2.0, 3.0]}).limits_met
    True
    """

    def __init__(self, analysis: Analysis, result: Backtest, render: Renderer) -> None:
        super().__init__(analysis, render)
        self._result = result
        self.limits_met = not result.summary.broken_limits

    def to_dict(self) -> dict[str, Any]:
        """Return the results as plain lists, dicts, numbers and strings.

        Returns
        -------
        dict
            The keys that `bayesdec backtest --json` prints.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> scenario = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}, "y")
        >>> bd.backtest(scenario, {"y": ["a", "b"], "x": [2.0, 3.0]}).to_dict()["counts"]["b"]
        {'say a': 1, 'say b': 0}
        """
        return backtest_json(self._result)

    def _blocks(self) -> list[Block]:
        return backtest_blocks(self._analysis)

    def _default_plots(self) -> list[str]:
        return list(backtest_plots(self._analysis))


class ComparisonResult(_CheckResult):
    """Holds how several rules did on the same cases, as `compare` returns it. `str()` gives it as text.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> cases = {"y": [0, 0, 1, 1], "a": [1, 2, 3, 4], "b": [1, 3, 2, 4]}
    >>> "DeLong" in str(bd.compare(bd.scores(cases, "y", "a", 1), bd.scores(cases, "y", "b", 1)))
    True
    """

    def __init__(self, analysis: Analysis, result: Comparison, render: Renderer) -> None:
        super().__init__(analysis, render)
        self._result = result

    def to_dict(self) -> dict[str, Any]:
        """Return the results as plain lists, dicts, numbers and strings.

        Returns
        -------
        dict
            The keys that `bayesdec compare --json` prints.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> cases = {"y": [0, 0, 1, 1], "a": [1, 2, 3, 4], "b": [1, 3, 2, 4]}
        >>> found = bd.compare(bd.scores(cases, "y", "a", 1), bd.scores(cases, "y", "b", 1)).to_dict()
        >>> [(each["name"], each["auc"]) for each in found["rules"]]
        [('a', 1.0), ('b', 0.75)]
        """
        return as_json(self._result.summary)

    def _blocks(self) -> list[Block]:
        return comparison_blocks(self._analysis)

    def _default_plots(self) -> list[str]:
        return plots_for(self._analysis, ("compared-roc", "compared-decision-curve")) or [FIGURE]
