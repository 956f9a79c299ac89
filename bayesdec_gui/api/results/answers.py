"""The objects that `evaluate` and `learn` return, which give their results as text or as JSON values."""

from collections.abc import Sequence
from typing import Any

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.api.results.base import Renderer, Result
from bayesdec_gui.catalogue.sections import result_blocks, results
from bayesdec_gui.display.document import Block
from bayesdec_gui.model.converting import converted
from bayesdec_gui.model.learning_setup import Estimator
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.learn.candidates import (
    scenario_using,
)
from bayesdec_gui.topics.learn.charts.catalogue import lesson_plots
from bayesdec_gui.topics.learn.result import learning_results
from bayesdec_gui.topics.learn.text.results import learning_blocks


class Evaluation(Result):
    """Holds the answer to a scenario, as `evaluate` returns it. `str()` gives it as readable text.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.1, 0.9]]}
    >>> scenario = bd.Scenario(
    ...     classes=["ill", "well"],
    ...     priors=[0.1, 0.9],
    ...     features=[test],
    ...     actions=["treat", "wait"],
    ...     loss=[[0, 5], [1, 0]],
    ... )
    >>> answer = bd.evaluate(scenario, at={"test": "+"})
    >>> "treat" in str(answer)
    True
    >>> round(answer.to_dict()["performance"]["risk"], 6)  # 0.1 × 0.1 × 5 + 0.9 × 0.1 × 1
    0.14
    """

    def __init__(self, analysis: Analysis, what_if: bool, render: Renderer) -> None:
        super().__init__(analysis, render)
        self._what_if = what_if

    def to_dict(self) -> dict[str, Any]:
        """Return the results as plain lists, dicts, numbers and strings.

        Returns
        -------
        dict
            The keys that `bayesdec evaluate --json` prints. None stands for an infinite or undefined number.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> scenario = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}, "y")
        >>> bd.evaluate(scenario, at={"x": 2}).to_dict()["observation"]["action"]
        'say a'
        """
        return results(self._analysis, self._what_if)

    def _blocks(self) -> list[Block]:
        return result_blocks(self._analysis, self._what_if)


class Lesson(Result):
    """Holds the ML, MAP and Bayesian estimates from some cases, as `learn` returns them. `str()` gives them as text.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> "0.7" in str(bd.learn("7 of 10"))
    True
    """

    def to_dict(self) -> dict[str, Any]:
        """Return the estimates as plain lists, dicts, numbers and strings.

        Returns
        -------
        dict
            The keys that a scenario's `learning` adds to `bayesdec evaluate --json`.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> bd.learn("7 of 10").to_dict()["estimates"][0]["ml"]
        0.7
        """
        return learning_results(self._analysis)

    def scenario(self, estimate: Estimator) -> Scenario:
        """Return the scenario with one of the three estimates put into its tables.

        Parameters
        ----------
        estimate : {"ml", "map", "predictive"}
            Maximum likelihood, the posterior's mode, or the posterior predictive distribution.

        Returns
        -------
        Scenario
            The scenario that was learnt from, or a new one if only cases were given.

        Raises
        ------
        ScenarioError
            If that estimate does not exist for these cases, or if its chains have not converged.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> cases = {"class": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}
        >>> scenario = bd.learn(cases, "normal", label="class").scenario("ml")
        >>> scenario.to_dict()["features"][0]["per_class"][0]
        {'family': 'normal', 'mean': 2.0, 'sd': 1.0}
        """
        return scenario_using(self._analysis, converted(estimate, Estimator, "estimate"))

    def _blocks(self) -> list[Block]:
        return learning_blocks(self._analysis)

    def _default_plots(self) -> Sequence[str]:
        return lesson_plots(self._analysis)[:2]
