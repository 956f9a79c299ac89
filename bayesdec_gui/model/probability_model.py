"""The probabilistic half of a decision problem: the classes, their priors and the features' likelihoods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from bayesdec_gui.model.likelihoods.features import Classifier, Feature, Variable
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.util.arrays import Bools, Floats, log
from bayesdec_gui.util.checks import Row, ScenarioError


@dataclass(frozen=True, eq=False)
class NamedFeatures:
    """Holds each feature with the names of its variables. It is hashed by identity, which makes it a quick key."""

    n_classes: int
    features: list[tuple[Feature, tuple[str, ...]]]


@dataclass(frozen=True, eq=False)
class ProbabilityModel:
    """Gives P(C) and p(x|C), which is all that Bayes' rule needs. It knows nothing of actions or losses.

    A feature is a group of variables that are modelled together, such as the axes of one Gaussian. Features are
    independent of each other given the class. Nothing is checked here, so a copy with other priors is cheap.
    """

    classes: tuple[str, ...]
    priors: Row
    features: tuple[Feature, ...]

    def with_priors(self, priors: Row) -> "ProbabilityModel":
        """Return the model with other priors, keeping what has been worked out from its features alone.

        A cached property that depends on the priors must be left out here, as `log_priors` is.
        """
        model = ProbabilityModel(self.classes, priors, self.features)
        known = vars(self).copy()  # a worker thread may be adding to it
        model.__dict__.update({name: value for name, value in known.items() if name not in ("priors", "log_priors")})
        return model

    @cached_property
    def log_priors(self) -> Floats:
        """The logarithm of each class's prior, which is −∞ for a prior of 0."""
        return log(np.array(self.priors))

    @cached_property
    def is_generative(self) -> bool:
        """Whether the model says how often each case occurs.

        Likelihoods that were typed for only some of the outcomes do not say that. Nor does a classifier, which gives
        P(C|x), and so p(x|C) only up to a factor.
        """
        return all(feature.is_generative for feature in self.features)

    @cached_property
    def _by_name(self) -> dict[str, tuple[Variable, Feature]]:
        return {each.name: (each, feature) for feature in self.features for each in feature.variables}

    @cached_property
    def named_features(self) -> NamedFeatures:
        """The features, as one object that models which differ only in their priors share."""
        named = [(feature, tuple(each.name for each in feature.variables)) for feature in self.features]
        return NamedFeatures(len(self.classes), named)

    @cached_property
    def classifier_inputs(self) -> frozenset[str]:
        """The names of the variables that belong to a classifier."""
        return frozenset(name for feature in self.features if isinstance(feature, Classifier) for name in feature.names)

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        """Everything that can be observed, in the order of the features."""
        return tuple(each for each, _ in self._by_name.values())

    def with_numbers(self, names: Sequence[str]) -> tuple[Variable, ...]:
        """Return the variables, and then a number for each of these names that is not one of them."""
        return (*self.variables, *(Variable(name) for name in names if name not in self._by_name))

    def variable(self, name: str) -> Variable:
        """Return the variable with this name, or raise a ScenarioError that lists the names."""
        if name not in self._by_name:
            known = ", ".join(f"“{each}”" for each in self._by_name) or "none"
            # The window and the manual call every variable a feature.
            raise ScenarioError(f"no feature is called “{name}”; the scenario has {known}")
        return self._by_name[name][0]

    def feature_of(self, name: str) -> Feature:
        """Return the feature that models the variable with this name."""
        return self._by_name[self.variable(name).name][1]

    def has_evidence(self, is_observed: Mapping[str, Bools | bool]) -> Bools:
        """Mark the cases in which some feature counts, given which have each variable. An absent name has none.

        Some classifiers count only if all of their variables are observed.
        """
        counts = np.asarray(False)
        for feature in self.features:
            combine = np.logical_and if feature.needs_all else np.logical_or
            counts = counts | reduce(combine, (is_observed.get(each.name, False) for each in feature.variables))
        return counts

    @property
    def only_scores(self) -> Scores | None:
        """The model's feature if it has just one and that is a classifier's scores, and otherwise None."""
        if len(self.features) == 1 and isinstance(self.features[0], Scores):
            return self.features[0]
        return None

    @property
    def has_met_gaps(self) -> bool:
        """Whether the model has just one feature, and that takes a missing value as evidence."""
        return len(self.features) == 1 and self.features[0].has_met_gaps

    @cached_property
    def axes(self) -> tuple[Variable, ...]:
        """The variables that a rule can be plotted along.

        A classifier's scores have a variable for each column of scores. If there are two classes, these make one axis,
        named after the first of them. With more classes, they make no axis.
        """
        axes: list[Variable] = []
        for feature in self.features:
            if not isinstance(feature, Scores):
                axes += feature.variables
            elif len(self.classes) == 2:
                axes.append(feature.variables[0])
        return tuple(axes)

    @cached_property
    def axis_names(self) -> tuple[str, ...]:
        """The names of the `axes`."""
        return tuple(each.name for each in self.axes)

    @cached_property
    def likelihood_axes(self) -> tuple[str, ...]:
        """The names of the axes that have a likelihood p(x|C), which a classifier's do not."""
        return tuple(name for name in self.axis_names if name not in self.classifier_inputs)

    @cached_property
    def numeric_likelihood_axes(self) -> tuple[str, ...]:
        """The names of the `likelihood_axes` that are numbers."""
        return tuple(name for name in self.likelihood_axes if not self.variable(name).outcomes)

    def variables_on_axes(self, axes: Sequence[str]) -> list[str]:
        """Return the names of the variables that these axes show. An axis of scores stands for all of them."""
        names: list[str] = []
        for axis in dict.fromkeys(axes):
            feature = self.feature_of(axis)
            names += feature.names if isinstance(feature, Scores) else [axis]
        return names
