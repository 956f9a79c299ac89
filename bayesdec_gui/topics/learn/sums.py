"""The sums over a lesson's cases that go into the closed forms for ML and MAP."""

from typing import NamedTuple

import numpy as np

from bayesdec_gui.topics.learn.lessons import ConjugateLesson, RegressionLesson
from bayesdec_gui.topics.learn.setup_edits import prior_parameters


class SampleSums(NamedTuple):
    """Holds the number and the total of one class's values, and their squared distances from two estimates."""

    n: int
    total: float
    scatter_about_ml: float
    scatter_about_map: float


def sample_sums(lesson: ConjugateLesson, k: int) -> SampleSums:
    """Return the sums for class k, in a lesson whose first parameter is a mean or a rate."""
    x, mean = lesson.class_values(k, lesson.setup.cases_used), lesson.posteriors[k].parameters[0]
    return SampleSums(len(x), float(x.sum()), float(np.square(x - mean.ml).sum()), float(np.square(x - mean.map).sum()))


class ProportionSums(NamedTuple):
    """Holds one class's trials and successes, and the beta prior on the first outcome's probability."""

    n: int
    hits: int
    a: float
    b: float
    """With more than two outcomes, this is what the prior comes to when the others are at their peak."""
    has_inner_peak: bool
    """Whether every outcome's count and prior add up to 1 or more, without which the posterior peaks on an edge."""


def proportion_sums(lesson: ConjugateLesson, k: int) -> ProportionSums:
    """Return the counts and the prior for class k, in a lesson on proportions."""
    x, (a, *rest) = lesson.class_values(k, lesson.setup.cases_used), prior_parameters(lesson)[k]
    counts = np.bincount(x.astype(int), minlength=len(lesson.outcomes))
    has_inner_peak = bool((counts + np.array([a, *rest])).min() >= 1)
    return ProportionSums(len(x), int(counts[0]), a, sum(rest) - len(rest) + 1, has_inner_peak)


class LineSums(NamedTuple):
    """Holds the means of a line's points, with ∑(x − x̄) y and ∑(x − x̄)²."""

    mean_x: float
    mean_y: float
    products: float
    squares: float


def line_sums(lesson: RegressionLesson) -> LineSums:
    """Return the sums for a lesson with one input."""
    x, y = lesson.regression.inputs[:, 0], lesson.regression.y
    offsets = x - x.mean()
    return LineSums(float(x.mean()), float(y.mean()), float(offsets @ y), float(offsets @ offsets))
