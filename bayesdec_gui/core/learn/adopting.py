"""Putting an estimate into a scenario's tables."""

import csv
import functools
import io
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from bayesdec_gui.core.edits import gaussians
from bayesdec_gui.core.edits.features import with_features
from bayesdec_gui.core.fitting.bayesian_fits import SAVED_DRAWS, logistic_model, peak_of
from bayesdec_gui.core.fitting.mcmc import Chains
from bayesdec_gui.core.learn.lessons import ConjugateLesson, RegressionLesson
from bayesdec_gui.core.model.data_spec import DataSpec, FitOptions
from bayesdec_gui.core.model.learning_setup import Estimator
from bayesdec_gui.core.model.likelihoods.features import Distribution, Feature, Table
from bayesdec_gui.core.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.checks import Row, ScenarioError

TRENDS = ("rising", "falling")
"""A line has no classes, so its decision is about the sign of its first slope."""


class Adoption:
    """Where a lesson's estimates go. Raises ScenarioError if it has no classes to decide between."""

    def __init__(self, scenario: Scenario, lesson: ConjugateLesson | RegressionLesson) -> None:
        self.lesson, setup = lesson, lesson.setup
        self.variables: tuple[str, ...] = ()
        """Those whose likelihoods are learnt. With none, the lesson is about the priors."""
        if isinstance(lesson, RegressionLesson):
            self.classes, self.variables = (lesson.classes, lesson.input_names) if lesson.classes else (TRENDS, ())
        else:
            self.classes = lesson.classes or lesson.outcomes
            self.variables = (lesson.column,) if lesson.classes else ()
        self.old = self._feature_to_amend(scenario)
        known = set(self.classes) == set(scenario.classes) or (self.old and set(self.classes) < set(scenario.classes))
        if not known and len(self.classes) < 2:
            cure = "two classes" if self.classes else "classes: put each one's class beside it"
            raise ScenarioError(f"To drive a decision, the cases need {cure}.")
        self.starts_afresh = not known
        self.scenario = replace(scenario, learning=setup) if known else self._fresh(scenario)
        self.positions = [self.scenario.classes.index(name) for name in self.classes]
        self.is_partial = len(self.classes) < len(self.scenario.classes)
        self.learns_priors = not self.variables or self.starts_afresh or not (setup.keep_priors or self.is_partial)
        self.replaced = [
            each for each in self.scenario.features if {v.name for v in each.variables} & {*self.variables}
        ]
        self.others = tuple(filter(None, map(self._what_stays, self.scenario.features)))

    def _what_stays(self, feature: Feature) -> Feature | None:
        """A Gaussian keeps its other variables, though they are then independent of the learnt ones."""
        names = [each.name for each in feature.variables]
        if not isinstance(feature, Gaussian) or set(names) <= set(self.variables):
            return None if feature in self.replaced else feature
        for axis in reversed([i for i, name in enumerate(names) if name in self.variables]):
            feature = gaussians.without_dimension(feature, axis)
        return feature

    @property
    def keeps_its_cases(self) -> bool:
        """Whether they become the scenario's data, in place of any pasted rows."""
        data = self.scenario.data
        is_logistic = isinstance(self.lesson, RegressionLesson) and bool(self.variables)
        return is_logistic and not self.others and (data is None or bool(data.text))

    def _feature_to_amend(self, scenario: Scenario) -> Distribution | Table | None:
        """One whose rows can stay for the classes that have no cases."""
        if not isinstance(lesson := self.lesson, ConjugateLesson):
            return None
        for each in scenario.features:
            if isinstance(each, Distribution | Table) and (each.name,) == self.variables:
                (variable,) = each.variables
                if (variable.outcomes, variable.counts) == (lesson.outcomes, lesson.setup.model == "poisson"):
                    return each
        return None

    def _fresh(self, scenario: Scenario) -> Scenario:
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

    def in_order(self, values: Sequence[float] | Floats) -> Floats:
        """From the lesson's order of classes to the scenario's."""
        return np.asarray(values)[np.argsort(self.positions)]

    def adopted(self, how: Estimator, chains: Chains | None) -> Scenario:
        """A regression's predictive needs its `chains`. Raises ScenarioError if the estimate does not exist."""
        lesson, scenario = self.lesson, self.scenario
        priors, feature = (
            self._regressed(lesson, how, chains) if isinstance(lesson, RegressionLesson) else self._counted(lesson, how)
        )
        if priors is not None:
            scenario = replace(scenario, priors=tuple(self.in_order(priors).tolist()))
        if feature is None:
            return scenario
        place = min((scenario.features.index(each) for each in self.replaced), default=len(self.others))
        scenario = with_features(scenario, (*self.others[:place], feature, *self.others[place:]))
        if isinstance(lesson, RegressionLesson) and self.keeps_its_cases:
            return replace(scenario, data=_source(lesson, self.scenario.classes, how))
        return scenario

    def _counted(self, lesson: ConjugateLesson, how: Estimator) -> tuple[Sequence[float] | None, Feature | None]:
        if not lesson.classes:
            return lesson.posteriors[0].point(how), None
        pairs = list(zip(self.positions, lesson.posteriors, strict=True))
        feature: Feature
        if lesson.outcomes:
            rows = dict(enumerate(self.old.likelihoods)) if self.is_partial and isinstance(self.old, Table) else {}
            rows |= {k: tuple(each.point(how)) for k, each in pairs}
            feature = Table(lesson.column, lesson.outcomes, tuple(rows[k] for k in sorted(rows)))
        else:
            kept = self.old.per_class if self.is_partial and isinstance(self.old, Distribution) else ()
            densities = dict(enumerate(kept)) | {k: each.estimate(how) for k, each in pairs}
            feature = Distribution(lesson.column, tuple(densities[k] for k in sorted(densities)))
        # With no cases, the flat prior on the classes' shares has no mode, and its centre stands in.
        shares = lesson.shares.point(how if lesson.setup.used else "predictive")
        return shares if self.learns_priors else None, feature

    def _regressed(
        self, lesson: RegressionLesson, how: Estimator, chains: Chains | None
    ) -> tuple[Row | None, Feature | None]:
        weights = peak_of(lesson.regression, how)[None]
        if how == "predictive" and not lesson.regression.is_conjugate:
            assert chains is not None
            weights = chains.summary(SAVED_DRAWS) if lesson.classes else chains.kept.reshape(-1, len(lesson.names))
        if not lesson.classes:
            rising = round(float(np.heaviside(weights[:, 1], 0.5).mean()), 3)  # later digits are Monte Carlo noise
            if how == "predictive" and lesson.regression.is_conjugate:
                slope, sd = peak_of(lesson.regression, "map")[1], np.linalg.norm(lesson.regression.root[1])
                rising = float(special.ndtr(slope / sd))
            return (rising, 1 - rising), None
        regression, flipped = lesson.regression, self.positions[0] == 1
        regression = replace(regression, y=1 - regression.y) if flipped else regression
        model = logistic_model(lesson.input_names, regression, -weights if flipped else weights, lesson.inputs)
        return tuple(self.in_order(model.priors)) if self.learns_priors else None, model


@functools.lru_cache(maxsize=6)
def _source(lesson: RegressionLesson, classes: tuple[str, ...], how: Estimator) -> DataSpec | None:
    """A logistic model says nothing of how often cases occur, so its own are kept to count on."""
    setup, names, positions = lesson.setup, lesson.input_names, list(map(classes.index, lesson.classes))
    labels, inputs = np.array(positions, np.int16)[lesson.labels[: setup.used]], lesson.regression.inputs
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
