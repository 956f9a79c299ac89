"""Finds the best plan of tests that a search of bounded size allows, and sets simpler ways to test beside it."""

from dataclasses import dataclass
from functools import partial

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.scope import refuse_if, why_no_other_rule
from bayesdec_gui.model.scenario import Scenario, observable_groups
from bayesdec_gui.topics.plans.planner import MOST_STEPS, Planner, most_telling
from bayesdec_gui.topics.plans.search import Step
from bayesdec_gui.topics.plans.tests import known_values
from bayesdec_gui.util.deferred import Deferred
from bayesdec_gui.util.progress import Progress
from bayesdec_gui.util.records import Record


class Strategy(Record, frozen=True, kw_only=True):
    """Holds the risk of the best plan, beside those of simpler ways to test. Risks include prices."""

    risk: float
    risk_error: float
    """About how far the risk may be from that of the best plan on exact values. It is 0 for outcome tables."""
    no_test: float
    each_alone: dict[str, float]
    all_tests: float | None
    """None if they are too many to combine."""
    most_tests: int | None
    """How many tests a case may get, if the search had to look fewer steps ahead than there are tests."""

    @property
    def saving(self) -> float:
        """What the plan saves on each case, against acting at once."""
        return self.no_test - self.risk

    @property
    def is_exact(self) -> bool:
        """Whether no other plan can do better."""
        return self.most_tests is None and not self.risk_error

    @property
    def is_beaten_by_all_tests(self) -> bool:
        """Whether the exact values of every test do better than the plan, which cuts numbers into ranges."""
        return self.all_tests is not None and self.all_tests < self.risk - 1e-9 * abs(self.risk)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Holds the best plan for the cases that share the observation, with its published figures."""

    first: Step
    figures: Strategy
    left_out: tuple[str, ...]
    """The tests that a search of bounded size did without, in order to look further ahead with the others."""
    unusable: tuple[str, ...]
    """The unobserved features that do not say how often each result occurs."""


def _best_plan(scenario: Scenario, progress: Progress) -> Plan:
    planner = Planner(scenario, progress)
    variables = planner.variables
    depth, cells = planner.sizes(variables)
    search, alone = planner.search(variables, depth, cells), planner.search(variables, *planner.sizes(variables, 1))
    first, least, error = search.simplest_good_plan(depth), search.least_regret(depth), 0.0
    most_tests, left_out = (None if depth == len(variables) else depth), tuple[str, ...]()

    # A shorter plan can afford finer cells and more ranges, which may be worth more than its last steps.
    for steps in range(1, min(depth, 3)) if any(not each.outcomes for each in variables) else ():
        shorter = alone if steps == 1 else planner.search(variables, *planner.sizes(variables, steps))
        if shorter.least_regret(steps) < first.regret:
            first = min(first, shorter.simplest_good_plan(steps), key=lambda each: each.regret)
    # Too many tests cut the search short, where fewer could be followed to the end.
    ranked = most_telling(alone.tests, alone.least_regret(0)) if most_tests is not None else []
    for count in range(min(len(ranked), MOST_STEPS), depth, -1):
        if (sizes := planner.sizes(ranked[:count]))[0] == count:
            fewer = planner.search(ranked[:count], *sizes)
            if (longer := fewer.simplest_good_plan(count)).regret < first.regret:
                first, least, most_tests = longer, fewer.least_regret(count), count
                variables, depth, cells = ranked[:count], *sizes
                left_out = tuple(each.name for each in ranked[count:])
            break
    if any(not each.outcomes for each in variables):
        # The ranges cost a little beside the cells, and the cells less than the change from halving their number.
        on_half = planner.search(variables, depth, cells // 2).least_regret(depth)
        error = min(max(first.regret - least, 0.0) + abs(on_half - least), first.regret)
    floor = planner.risk_if_class_known
    figures = Strategy(
        risk=floor + first.regret,
        risk_error=error,
        no_test=floor + alone.regret_after(()),
        each_alone={each.variable.name: floor + alone.regret_after([each]) for each in alone.tests},
        all_tests=floor + search.regret_after(search.tests) if most_tests is None else None,
        most_tests=most_tests,
    )
    usable = known_values(scenario).keys() | figures.each_alone.keys()
    unusable = tuple(label for label, names in observable_groups(scenario).items() if not usable.issuperset(names))
    return Plan(first=first, figures=figures, left_out=left_out, unusable=unusable)


def best_plan(analysis: Analysis) -> Deferred[Plan]:
    """Find the plan of least risk, prices included, for the cases that share the observation. It must be possible."""
    refuse_if(why_no_other_rule(analysis), "there is no plan of tests")
    scenario = analysis.scenario
    return analysis.rule_cache.deferred(("plan", scenario.observation, scenario.prices), partial(_best_plan, scenario))
