"""Builds the scenario that each of a lesson's three estimates would give."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.scope import refuse_if, why_no_other_rule
from bayesdec_gui.fitting.mcmc import Chains
from bayesdec_gui.model.learning_setup import ESTIMATORS, Estimator
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.case import Case
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.rules.rule import Rule, unlimited_rule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.slices import Slicer
from bayesdec_gui.topics.learn.adopting import Adoption
from bayesdec_gui.topics.learn.estimates import NOT_CONVERGED, lesson_in
from bayesdec_gui.util.deferred import Pending, Unavailable, unavailable_if_refused
from bayesdec_gui.util.progress import Progress


@dataclass(frozen=True, eq=False)
class Candidate:
    """Holds the scenario as it would be if one estimate were adopted, and gives its decisions."""

    scenario: Scenario
    variables: tuple[str, ...]
    """The variables whose likelihoods were learnt."""

    @cached_property
    def _rule(self) -> Rule:
        return unlimited_rule(self.scenario)

    @property
    def policy(self) -> Policy:
        return self._rule.policy

    @cached_property
    def case(self) -> Case:
        """The decision at the scenario's observation."""
        return self._rule.case(self.scenario.observation)

    @cached_property
    def slicer(self) -> Slicer:
        """The view of the rule in which every variable but the first learnt one is held as observed."""
        return self._rule.showing(self.variables[:1], self.scenario.observation)

    @cached_property
    def axis(self) -> AxisRule | None:
        """The rule along the first learnt variable, or None if only the priors were learnt."""
        return self.slicer.along(self.variables[0]) if self.variables else None

    @property
    def line(self) -> Rule1D | None:
        """The same rule if that variable is a number, and otherwise None."""
        return self.axis if isinstance(self.axis, Rule1D) else None

    @property
    def thresholds(self) -> list[float]:
        """The thresholds within a quarter of the cases' range from that range, or all of them if none is so near.

        No case reaches a threshold far out in the tails, and such thresholds come and go from draw to draw.
        """
        if (line := self.line) is None:
            return []
        low, high = line.central_range
        thresholds = [each.at for each in line.thresholds]
        return [at for at in thresholds if 1.25 * low - high / 4 <= at <= 1.25 * high - low / 4] or thresholds


class Candidates(NamedTuple):
    """Holds the candidate of each estimate that exists and is ready, and what to say of the others."""

    adoption: Adoption
    ready: dict[Estimator, Candidate]
    waiting: dict[Estimator, str]
    why_none: dict[Estimator, str]


def adoption_in(analysis: Analysis) -> Adoption:
    """Return how an estimate would go into the tables. Raises Unavailable if none can."""
    lesson = lesson_in(analysis)
    with unavailable_if_refused():
        return analysis.cache.computed("adoption", partial(Adoption, analysis.scenario, lesson))


def chains_for(analysis: Analysis, how: Estimator) -> Chains | None:
    """Return the sampler's draws if this estimate rests on them. Raises Pending until they are there."""
    lesson = lesson_in(analysis)
    return analysis.need(lesson.chains) if lesson.chains and how == "predictive" and not lesson.is_exact else None


def _candidate(analysis: Analysis, how: Estimator) -> Candidate:
    adoption, chains = adoption_in(analysis), chains_for(analysis, how)

    def adopt(_: Progress) -> Candidate:
        with unavailable_if_refused():
            return Candidate(adoption.adopted(how, chains), adoption.variables)

    return analysis.cache.deferred(("candidate", how), adopt).get()


def candidates_in(analysis: Analysis) -> Candidates:
    """Return the candidates that there are so far. Raises Unavailable if no estimate could go into the tables."""
    found = Candidates(adoption_in(analysis), {}, {}, {})
    if not found.adoption.starts_afresh:
        refuse_if(why_no_other_rule(analysis), "no estimate's rule is shown before it is in the tables")
    for how in ESTIMATORS:
        try:
            found.ready[how] = _candidate(analysis, how)
        except Pending as pending:
            found.waiting[how] = pending.message
        except Unavailable as error:
            found.why_none[how] = error.reason
    return found


def scenario_using(analysis: Analysis, how: Estimator) -> Scenario:
    """Return the scenario with an estimate in its tables. Raises NoResult if there is none to trust, or none yet."""
    scenario, chains = _candidate(analysis, how).scenario, chains_for(analysis, how)
    if chains is not None and not chains.converged:
        raise Unavailable(NOT_CONVERGED)
    return scenario
