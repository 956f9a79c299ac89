"""The objects that `evaluate` and `learn` return, which give their results as text or as JSON values."""

from typing import Any

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.learn.compare_estimates import Candidate, EstimateComparison
from bayesdec_gui.core.model.converting import converted
from bayesdec_gui.core.model.learning_setup import Estimator
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Unavailable
from bayesdec_gui.io.results.learning import learning_results
from bayesdec_gui.io.sections import results, results_text
from bayesdec_gui.text.document import as_text
from bayesdec_gui.text.learning import convergence_warning, learning_blocks


class Evaluation:
    """The answer to a scenario. `str()` gives it as readable text."""

    def __init__(self, analysis: Analysis, what_if: bool) -> None:
        self._analysis, self._what_if = analysis, what_if

    def to_dict(self) -> dict[str, Any]:
        """What `bayesdec evaluate --json` prints."""
        return results(self._analysis, self._what_if)

    def __str__(self) -> str:
        return results_text(self._analysis, self._what_if)


class Lesson:
    """The ML, MAP and Bayesian estimates from some cases. `str()` gives them as readable text."""

    def __init__(self, comparison: EstimateComparison) -> None:
        self._comparison = comparison

    def to_dict(self) -> dict[str, Any]:
        """The keys that learning adds to `bayesdec evaluate --json`."""
        return learning_results(self._comparison.analysis)

    def scenario(self, estimate: Estimator) -> Scenario:
        """With the estimate "ml", "map" or "predictive" in its tables. Raises ScenarioError if there is none."""
        found = self._comparison.candidate(converted(estimate, Estimator, "estimate"))
        if isinstance(found, Unavailable):
            raise ScenarioError(found.reason)
        assert isinstance(found, Candidate)
        if (
            estimate == "predictive"
            and not self._comparison.is_exact
            and (warned := convergence_warning(self._comparison))
        ):
            raise ScenarioError(warned[0])
        return found.scenario

    def __str__(self) -> str:
        return as_text(learning_blocks(self._comparison.analysis))
