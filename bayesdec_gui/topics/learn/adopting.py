"""Adopting an estimate, which means putting it into a scenario's priors and likelihoods."""

import csv
import functools
import io
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdec_gui.editing.edits import gaussians
from bayesdec_gui.editing.edits.features import with_features
from bayesdec_gui.fitting.bayesian_fits import SAVED_DRAWS, logistic_model
from bayesdec_gui.fitting.mcmc import Chains
from bayesdec_gui.model.data_spec import DataSpec, FitOptions
from bayesdec_gui.model.learning_setup import Estimator
from bayesdec_gui.model.likelihoods.features import Distribution, Feature, Table
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.learn.lessons import ConjugateLesson, Lesson, RegressionLesson
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import Row, ScenarioError

_TRENDS = ("rising", "falling")
"""The classes to decide between after a linear regression, which has none of its own: the sign of its first slope."""


class Adoption:
    """Holds which of a scenario's priors and likelihoods a lesson replaces, and builds the scenario for each estimate.

    The constructor raises ScenarioError if the lesson has no classes to decide between.
    """

    def __init__(self, scenario: Scenario, lesson: Lesson) -> None:
        self.lesson, setup = lesson, lesson.setup
        self.variables: tuple[str, ...] = ()
        """The variables whose likelihoods are learnt. With none, the lesson is about the priors."""
        if isinstance(lesson, RegressionLesson):
            self.classes, self.variables = (lesson.classes, lesson.input_names) if lesson.classes else (_TRENDS, ())
        else:
            self.classes = lesson.classes or lesson.outcomes
            self.variables = (lesson.column,) if lesson.classes else ()
        self._amended_feature = self._feature_to_amend(scenario)
        learnt, stated = set(self.classes), set(scenario.classes)
        fits_scenario = learnt == stated or (self._amended_feature is not None and learnt < stated)
        if not fits_scenario and len(self.classes) < 2:
            needed = "two classes" if self.classes else "classes: put each one's class beside it"
            raise ScenarioError(f"To drive a decision, the cases need {needed}.")
        self.starts_afresh = not fits_scenario
        """Whether the lesson's classes are not the scenario's, so that a new scenario is built for them."""
        self.scenario = replace(scenario, learning=setup) if fits_scenario else self._new_scenario(scenario)
        self.positions = [self.scenario.classes.index(name) for name in self.classes]
        """The position in the scenario of each of the lesson's classes."""
        self.is_partial = len(self.classes) < len(self.scenario.classes)
        """Whether the lesson covers only some classes. The others keep their likelihoods."""
        self.learns_priors = not self.variables or self.starts_afresh or not (setup.keep_priors or self.is_partial)
        self._replaced_features = [
            feature
            for feature in self.scenario.features
            if any(each.name in self.variables for each in feature.variables)
        ]
        self.kept_features = tuple(filter(None, map(self._unlearnt_part, self.scenario.features)))
        """The features that stay beside the learnt one."""

    def _unlearnt_part(self, feature: Feature) -> Feature | None:
        """Return what stays of a feature once the learnt variables are taken out, or None if nothing does.

        A Gaussian keeps its other variables, though they are then independent of the learnt ones.
        """
        names = [each.name for each in feature.variables]
        if not isinstance(feature, Gaussian) or set(names) <= set(self.variables):
            return None if feature in self._replaced_features else feature
        for axis in reversed([i for i, name in enumerate(names) if name in self.variables]):
            feature = gaussians.without_dimension(feature, axis)
        return feature

    @property
    def stores_cases_as_data(self) -> bool:
        """Whether a logistic regression's cases become the scenario's data, in place of any pasted rows."""
        data = self.scenario.data
        is_logistic = isinstance(self.lesson, RegressionLesson) and bool(self.variables)
        return is_logistic and not self.kept_features and (data is None or bool(data.text))

    def _feature_to_amend(self, scenario: Scenario) -> Distribution | Table | None:
        """Return the feature on the learnt variable, if it can still serve for the classes that have no cases."""
        if not isinstance(lesson := self.lesson, ConjugateLesson):
            return None
        for each in scenario.features:
            if isinstance(each, Distribution | Table) and (each.name,) == self.variables:
                (variable,) = each.variables
                if (variable.outcomes, variable.counts) == (lesson.outcomes, lesson.setup.model == "poisson"):
                    return each
        return None

    def _new_scenario(self, scenario: Scenario) -> Scenario:
        """Return a scenario of the lesson's classes with equal priors and 0–1 loss, under the old title and notes."""
        count = len(self.classes)
        return Scenario(
            title=scenario.title,
            notes=scenario.notes,
            classes=self.classes,
            priors=(1 / count,) * count,
            features=(),
            actions=tuple(f"say {name}" for name in self.classes),
            loss=tuple(map(tuple, 1 - np.eye(count))),
            learning=self.lesson.setup,
        )

    def in_scenario_order(self, values: Sequence[float] | Floats) -> Floats:
        """Reorder values along their first axis, from the lesson's order of classes to the scenario's."""
        return np.asarray(values)[np.argsort(self.positions)]

    def adopted(self, how: Estimator, chains: Chains | None) -> Scenario:
        """Return the scenario with one estimate in it, or raise ScenarioError if that estimate does not exist.

        `chains` is needed only for the predictive estimate of a regression that is not conjugate.
        """
        lesson, scenario = self.lesson, self.scenario
        priors: Sequence[float] | None
        if isinstance(lesson, RegressionLesson):
            priors, feature = self._regression_estimate(lesson, how, chains)
        else:
            priors, feature = self._conjugate_estimate(lesson, how)
        if priors is not None:
            scenario = replace(scenario, priors=tuple(self.in_scenario_order(priors).tolist()))
        if feature is None:
            return scenario
        kept = self.kept_features
        position = min(map(scenario.features.index, self._replaced_features), default=len(kept))
        scenario = with_features(scenario, (*kept[:position], feature, *kept[position:]))
        if isinstance(lesson, RegressionLesson) and self.stores_cases_as_data:
            return replace(scenario, data=_data_spec(lesson, self.scenario.classes, how))
        return scenario

    def _conjugate_estimate(
        self, lesson: ConjugateLesson, how: Estimator
    ) -> tuple[Sequence[float] | None, Feature | None]:
        """Return the priors, in the lesson's order of classes, and the feature. Each is None if it is not learnt."""
        if not lesson.classes:
            return lesson.posteriors[0].point_estimates(how), None
        pairs = list(zip(self.positions, lesson.posteriors, strict=True))
        old = self._amended_feature if self.is_partial else None
        feature: Feature
        if lesson.outcomes:
            rows = dict(enumerate(old.likelihoods)) if isinstance(old, Table) else {}
            rows |= {k: tuple(each.point_estimates(how)) for k, each in pairs}
            feature = Table(lesson.column, lesson.outcomes, tuple(rows[k] for k in sorted(rows)))
        else:
            kept = old.per_class if isinstance(old, Distribution) else ()
            densities = dict(enumerate(kept)) | {k: each.estimate(how) for k, each in pairs}
            feature = Distribution(lesson.column, tuple(densities[k] for k in sorted(densities)))
        # With no cases, the flat prior on the classes' shares has no mode, and its centre stands in.
        shares = lesson.class_shares.point_estimates(how if lesson.setup.cases_used else "predictive")
        return shares if self.learns_priors else None, feature

    def _regression_estimate(
        self, lesson: RegressionLesson, how: Estimator, chains: Chains | None
    ) -> tuple[Row | None, Feature | None]:
        """Return the priors, in the lesson's order of classes, and the feature. Each is None if it is not learnt."""
        weights = lesson.regression.weights(how)[None]
        if how == "predictive" and not lesson.regression.is_conjugate:
            assert chains is not None
            weights = (
                chains.moment_matched_draws(SAVED_DRAWS)
                if lesson.classes
                else chains.after_warm_up.reshape(-1, len(lesson.names))
            )
        if not lesson.classes:
            rising = round(float(np.heaviside(weights[:, 1], 0.5).mean()), 3)  # later digits are Monte Carlo noise
            if how == "predictive" and lesson.regression.is_conjugate:
                rising = 1 - float(lesson.regression.exact_posterior.probability_below(np.zeros(len(lesson.names)))[1])
            return (rising, 1 - rising), None
        regression = lesson.regression
        if self.positions[0] == 1:  # the weights must give the log odds of the scenario's first class
            regression, weights = replace(regression, y=1 - regression.y), -weights
        share = regression.y.mean() if 0 < regression.y.sum() < len(regression.y) else 0.5
        model = logistic_model(lesson.input_names, np.array([share, 1 - share]), weights, lesson.inputs)
        # With two classes, the same reordering also leads back from the scenario's order to the lesson's.
        return tuple(self.in_scenario_order(model.priors)) if self.learns_priors else None, model


@functools.lru_cache(maxsize=6)
def _data_spec(lesson: RegressionLesson, classes: tuple[str, ...], how: Estimator) -> DataSpec | None:
    """Return a logistic regression's cases as pasted data, or None unless both classes occur among them.

    A logistic model says nothing of how often each x occurs, so its performance has to be counted on cases.
    """
    setup, names, inputs = lesson.setup, lesson.input_names, lesson.regression.inputs
    positions = np.array([classes.index(name) for name in lesson.classes], np.int16)
    labels = positions[lesson.labels[: setup.cases_used]]
    if len(set(labels.tolist())) < 2:
        return None
    text = io.StringIO()
    rows = ([classes[k], *row] for k, row in zip(labels, inputs.tolist(), strict=True))
    csv.writer(text, lineterminator="\n").writerows([[lesson.column, *names], *rows])
    fit_options = FitOptions("logistic")
    if how != "ml":
        fit_options = FitOptions(
            "logistic", estimate=how, prior=lesson.prior, width=setup.width, seed=setup.seed, steps=setup.steps
        )
    reading = {"text": text.getvalue(), "separator": ",", "decimal": ".", "header": 1}
    return DataSpec(**reading, label=lesson.column, labels=classes, columns=names, fit=fit_options)  # type: ignore[arg-type]
