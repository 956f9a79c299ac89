"""The posteriors that follow from observed values, and the decision for one observation with all its steps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, starmap
from typing import NamedTuple

import numpy as np

from bayesdec_gui.model.likelihoods.features import (
    Classifier,
    Columns,
    Distribution,
    Feature,
    Value,
    log_densities,
)
from bayesdec_gui.model.probability_model import NamedFeatures, ProbabilityModel
from bayesdec_gui.rules.adjustment import Cuts
from bayesdec_gui.rules.bayes import Belief, bayes_update
from bayesdec_gui.rules.policy import IMPOSSIBLE, TIE, Policy
from bayesdec_gui.util.arrays import NEARLY_INFINITE, Bools, Floats, log
from bayesdec_gui.util.remembering import remembered

FAR_LOG_EVIDENCE = -1e11  # below this, a log-likelihood has too few decimals left to give accurate posteriors
RELATIVE_ROUNDING = 1e-14  # a generous bound on the rounding error of a log-likelihood, as a share of its size
NEGLIGIBLE_LOG_POSTERIOR = -40  # such a posterior is lost in the rounding of a sum near 1


def log_likelihoods(features: Sequence[Feature], classes: int, columns: Columns, cases: int) -> Floats:
    """Return log p(x|C), as classes × cases. A variable without a column is marginalised."""
    total = np.zeros((classes, cases))
    missing = np.full(cases, np.nan)
    for feature in features:
        if any(each.name in columns for each in feature.variables):
            own = {each.name: columns.get(each.name, missing) for each in feature.variables}
            total += np.minimum(feature.log_likelihood(own), NEARLY_INFINITE)
    return total


def belief_given(model: ProbabilityModel, columns: Columns, cases: int) -> Belief:
    """Return the posteriors and the evidence for `cases` cases. A variable without a column is marginalised."""
    logs = log_likelihoods(model.features, len(model.classes), columns, cases)
    return bayes_update(model.log_priors[:, None], logs)


def loses_precision(belief: Belief) -> Bools:
    """Mark the cases that lie so far out that rounding in the log-likelihoods could show in the posteriors."""
    far = (belief.log_evidence < FAR_LOG_EVIDENCE) & (belief.log_evidence > -np.inf)
    if far.any():
        floor = RELATIVE_ROUNDING * belief.log_evidence[far] + NEGLIGIBLE_LOG_POSTERIOR
        contenders = belief.log_posteriors[:, far] > floor
        far[far] = contenders.sum(axis=0) > 1
    return far


Observed = tuple[tuple[str, Value], ...]
"""Some observed variables' names, with their values."""


@remembered(4096)
def _log_likelihood_of(feature: Feature, seen: Observed) -> tuple[Floats, Bools | None]:
    """Return one feature's log p(x|C) for each class, kept finite, and which classes have a pole at x if any does.

    It is cached, since most edits leave most features and their observed values alone.
    """
    values = dict(seen)
    columns = {
        each.name: np.array([each.code(values[each.name]) if each.name in values else np.nan])
        for each in feature.variables
    }
    logs, poles = feature.log_likelihood(columns)[:, 0], None
    if isinstance(feature, Distribution):
        at_pole = log_densities(feature.per_class, columns[feature.name])[:, 0] == np.inf
        poles = at_pole if at_pole.any() else None
    return np.minimum(logs, NEARLY_INFINITE), poles


class _LogLikelihoodTerms(NamedTuple):
    """Holds what each observed feature adds to log p(x|C)."""

    seen: list[tuple[Feature, Observed]]
    logs: list[Floats]
    total: Floats
    poles: list[Bools]


@remembered(8)
def _terms_of(named: NamedFeatures, observed: Observed) -> _LogLikelihoodTerms:
    """Return the terms of an observation, which must not be empty. They outlast any edit of the priors or losses."""
    values = dict(observed)
    seen = [
        (feature, own)
        for feature, names in named.features
        if (own := tuple([(name, values[name]) for name in names if name in values]))
    ]
    terms = list(starmap(_log_likelihood_of, seen))
    logs = [each for each, _ in terms]
    total = np.sum([np.zeros(named.n_classes), *logs], axis=0)
    return _LogLikelihoodTerms(seen, logs, total, [poles for _, poles in terms if poles is not None])


@dataclass(frozen=True, eq=False)
class Case:
    """Gives the likelihoods, posteriors, risks and action for one observation, which may be empty."""

    model: ProbabilityModel
    policy: Policy
    observed: Mapping[str, Value]

    @cached_property
    def _terms(self) -> _LogLikelihoodTerms:
        if not self.observed:
            return _LogLikelihoodTerms([], [], np.zeros(len(self.model.classes)), [])
        return _terms_of(self.model.named_features, tuple(self.observed.items()))

    @cached_property
    def log_likelihoods(self) -> Floats:
        """log p(x|C) for each class. It is +∞ for a class whose density has a pole at x."""
        values = self._terms.total.copy()
        for poles in self._terms.poles:
            values[poles & (values > -np.inf)] = np.inf
        return values

    @cached_property
    def log_joint(self) -> Floats:
        """log p(x|C) P(C) for each class."""
        priors = np.array(self.model.priors)
        return np.where(priors > 0, self.log_likelihoods, 0.0) + log(priors)

    @cached_property
    def belief(self) -> Belief:
        """The posteriors and the evidence, as a batch of one case."""
        return bayes_update(self.model.log_priors[:, None], self._terms.total[:, None])

    @property
    def log_evidence(self) -> float:
        """log p(x), which is +∞ at a pole of a density."""
        return np.inf if self.log_joint.max() == np.inf else float(self.belief.log_evidence[0])

    @cached_property
    def steps(self) -> list[tuple[Observed, Floats]]:
        """What each step observes, with log p(x|C) of all that is observed up to it.

        A step is one variable, except that a classifier's inputs are one step together.
        """
        steps, so_far = [], np.zeros(len(self.model.classes))
        for (feature, seen), logs in zip(self._terms.seen, self._terms.logs, strict=True):
            if isinstance(feature, Classifier):
                steps.append((seen, so_far + logs))
            else:
                for count in range(1, len(seen)):
                    steps.append((seen[count - 1 : count], so_far + _log_likelihood_of(feature, seen[:count])[0]))
                steps.append((seen[-1:], so_far + logs))
            so_far = so_far + logs
        return steps

    @property
    def stages(self) -> list["Case"]:
        """The case before anything is observed, and after each of the `steps`."""
        observed = accumulate((dict(seen) for seen, _ in self.steps), lambda a, b: a | b, initial=dict[str, Value]())
        return [Case(self.model, self.policy, each) for each in observed]

    @property
    def has_evidence(self) -> bool:
        """Whether p(x) is known. A classifier gives likelihoods only up to a factor that the classes share."""
        return not any(name in self.observed for name in self.model.classifier_inputs)

    @property
    def log_posteriors(self) -> Floats:
        """log P(C|x) for each class."""
        return self.belief.log_posteriors[:, 0] if self.observed else self.model.log_priors

    @cached_property
    def posteriors(self) -> Floats:
        """P(C|x) for each class."""
        return self.belief.posteriors[:, 0]

    @cached_property
    def risks(self) -> Floats:
        """The expected loss of each action that is chosen by its risk."""
        return self.policy.risks(self.posteriors)

    @cached_property
    def action(self) -> int:
        """The position of the chosen action, or IMPOSSIBLE."""
        chosen = self.policy.choose(self.belief, self.columns)
        if isinstance(cuts := self.policy.adjustment, Cuts):  # their number may be one that the losses depend on
            cuts.apply(chosen, self.belief.log_posteriors, self._coded(self.observed))
        return IMPOSSIBLE if self.too_far_out else int(chosen[0])

    @property
    def columns(self) -> Columns:
        """The observed values, less any that the losses depend on, since the typical losses already have those."""
        if self.policy.adjustment is None:  # only limits look at them
            return {}
        return self._coded(name for name in self.observed if name not in self.policy.losses.column_names)

    def _coded(self, names: Iterable[str]) -> Columns:
        return {name: np.array([self.model.variable(name).code(self.observed[name])]) for name in names}

    @property
    def too_far_out(self) -> bool:
        """Whether the observation is so unlikely under every class that rounding would spoil the posteriors."""
        return bool(loses_precision(self.belief)[0])

    @property
    def tied_actions(self) -> list[int]:
        """The actions after the chosen one whose risk is just as low."""
        risks = self.risks
        if self.action >= len(risks):  # chosen for another reason than its risk
            return []
        tied = np.abs(risks - risks[self.action]) <= TIE * abs(risks[self.action])
        if tied.sum() > 1 and risks[self.action] == 0:  # they may only have underflowed
            tied &= self.policy.gaps(self.belief)[: len(risks), 0] <= TIE
        return [action for action in range(self.action + 1, len(risks)) if tied[action]]

    @property
    def impossible(self) -> bool:
        """Whether no action can be given, because every class rules the observation out or it is `too_far_out`."""
        return self.action == IMPOSSIBLE
