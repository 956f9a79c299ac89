"""A rule seen along one or two of its variables, with the others held at a value or marginalised."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from bayesdec_gui.model.likelihoods.features import Feature, Regression, Value, Values
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.case import Case
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.discrete_rule import DiscreteRule
from bayesdec_gui.rules.logistic_rule import LogisticRule1D, LogisticRule2D, table_along
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.rule_2d import Rule2D
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.util.arrays import Floats


def line_under(line: Rule1D, feature: Feature) -> Rule1D:
    """Return the rule along a model's only number under another fit of it, which may be another kind of model."""
    if isinstance(line, DensityRule) and isinstance(feature, Regression):
        return LogisticRule1D(line.name, line.log_priors, line.policy, feature.named((line.name,)), {})
    if isinstance(line, LogisticRule1D) and not isinstance(feature, Regression):
        return DensityRule(line.name, line.log_priors, line.policy, feature.densities(line.name, {}))
    return line.with_feature(feature)


class Slicer:
    """Builds the rule along one variable or over two, while the `held` variables keep their values.

    The posteriors given the held values take the place of the priors. Every other variable is marginalised.
    """

    def __init__(self, model: ProbabilityModel, policy: Policy, held: Mapping[str, Value]) -> None:
        self._model, self._policy, self.held = model, policy, held
        self._case = Case(model, policy, held)

    @cached_property
    def _numbers(self) -> dict[str, float]:
        return {name: self._model.variable(name).code(value) for name, value in self.held.items()}

    @classmethod
    def showing(
        cls, model: ProbabilityModel, policy: Policy, shown: Sequence[str], observed: Mapping[str, Value]
    ) -> "Slicer":
        """Hold the observed variables that are not on the `shown` axes, unless their values are impossible.

        If a logistic model needs all its inputs, one that is not held stays at its mean or commonest outcome.
        """
        shown = model.variables_on_axes(shown)
        rest = {name: value for name, value in observed.items() if name not in shown}
        means = {
            name: value
            for each in (model.features if model.classifier_inputs else ())
            if isinstance(each, LogisticModel) and each.needs_all and set(each.names) & set(shown)
            for name, value in each.default_inputs.items()
            if name not in shown
        }
        slicer = cls(model, policy, means | rest)
        return cls(model, policy, means) if rest and slicer._case.impossible else slicer

    def _log_priors_for(self, feature: Feature) -> Floats:
        """Return the log posteriors given the held values, but for any that the feature's own likelihood will count."""
        if not isinstance(feature, Regression):
            return self._case.log_posteriors
        others = {name: value for name, value in self.held.items() if name not in feature.names}
        return Case(self._model, self._policy, others).log_posteriors

    def along(self, name: str) -> AxisRule:
        """Return the rule along one variable."""
        feature = self._model.feature_of(name)
        log_priors = self._log_priors_for(feature)
        if isinstance(feature, Regression) and self._model.variable(name).outcomes:
            feature = table_along(feature, self._model.variable(name), self._numbers)
        if isinstance(feature, Values):
            return DiscreteRule(name, log_priors, self._policy, feature)
        if isinstance(feature, Scores):
            if len(feature.names) > 1:
                name = f"log odds of {self._model.classes[feature.positive]}"
            return ScoreRule(name, log_priors, self._policy, feature, None)
        if isinstance(feature, Regression):
            return LogisticRule1D(name, log_priors, self._policy, feature, self._numbers)
        return DensityRule(name, log_priors, self._policy, feature.densities(name, self._numbers))

    def plane(self, x: str, y: str) -> Rule2D:
        """Return the rule over the two numbers that are named `x` and `y`."""
        x_feature, y_feature = self._model.feature_of(x), self._model.feature_of(y)
        if x_feature is y_feature and isinstance(x_feature, Gaussian):
            normals = x_feature.conditionals((x, y), self._numbers)
            return Rule2D((x, y), self._case.log_posteriors, (), normals, self._policy)
        if isinstance(x_feature, Regression):
            log_priors = self._log_priors_for(x_feature)
            return LogisticRule2D((x, y), log_priors, (), (), self._policy, x_feature, self._numbers)
        pairs = zip(x_feature.densities(x, self._numbers), y_feature.densities(y, self._numbers), strict=True)
        return Rule2D((x, y), self._case.log_posteriors, list(pairs), (), self._policy)
