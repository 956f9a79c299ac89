"""Finds the rule of least risk within fixed rates, by the best search that suits its evidence."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from bayesdec_gui.evaluation.cases import Cases, DataCases, ModelCases
from bayesdec_gui.evaluation.evaluate import evaluate
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.model.saved_rule import Count
from bayesdec_gui.rules.adjustment import Adjustment, Prices
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.in_groups import PricesInGroups
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.solving import blind_spots, groups
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.solving.counting import Counter, counter_of
from bayesdec_gui.solving.counts import with_counts
from bayesdec_gui.solving.cut_search import best_cuts
from bayesdec_gui.solving.flat_stretches import cuts_in_flat_stretches
from bayesdec_gui.solving.group_cuts import GroupCutSearch
from bayesdec_gui.solving.group_prices import GroupPriceSearch
from bayesdec_gui.solving.obstacles import Clash, NoCases, Obstacle
from bayesdec_gui.solving.outcome_search import best_actions
from bayesdec_gui.solving.price_search import Figures, Measure, PriceSearch
from bayesdec_gui.solving.solution import LimitSolution
from bayesdec_gui.solving.tie_breaking import with_ties_broken
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.progress import Progress, staying_at

MOST_OUTCOMES_LISTED = 256
"""With more combinations of outcomes, prices take the place of an action for each."""


@dataclass(frozen=True, eq=False)
class FixedRateSearch:
    """Chooses among cuts, listed actions and prices for constraints whose margins are already set."""

    rule: Rule
    """The rule without limits."""
    cases: Cases
    counts: tuple[Count, ...]
    """The counts that every rule which is tried must keep to."""
    prefers_prices: bool = False
    """Whether to go straight to prices, which may be 0, and take plain cuts only if none are found."""

    def adjusted(self, adjustment: Adjustment | None) -> Rule:
        """Return the rule under an adjustment, and under the counts."""
        return self.rule.adjusted(with_counts(adjustment, self.counts, self.rule) if self.counts else adjustment)

    @cached_property
    def _axis(self) -> AxisRule | None:
        return self.cases.axis_of(self.rule)

    @property
    def score_line(self) -> ScoreRule | None:
        """The rule along its score, if nothing else decides a case."""
        losses = self.rule.policy.losses
        is_plain = not (losses.per_case or self.counts) and losses.confidence_level is None
        return self._axis if is_plain and isinstance(self._axis, ScoreRule) else None

    @property
    def outcomes(self) -> float:
        """The number of combinations of outcomes, which is infinite if more than those decide a case."""
        if self.rule.policy.losses.per_case or self.counts:
            return math.inf
        return math.prod(len(each.outcomes) or math.inf for each in self.rule.model.variables)

    @property
    def _are_rates_smooth(self) -> bool:
        """Whether the rates change continuously with the prices, as they do under a model with a density."""
        model = self.rule.model
        has_density = model.is_generative and not all(each.outcomes or each.counts for each in model.variables)
        return has_density and isinstance(self.cases, ModelCases)

    def checked(self, solution: LimitSolution, progress: Progress) -> LimitSolution:
        """Return the solution, or an obstacle if its rule breaks a limit on the rows or passes by counting nothing."""
        constraints, are_rows = solution.constraints, isinstance(self.cases, DataCases)
        if solution.obstacle is not None or not (are_rows or blind_spots.can_be_dodged(constraints, self.rule)):
            return solution
        rule = self.adjusted(solution.adjustment)
        performance, own = groups.performances(rule, self.cases, constraints, progress, "fast")
        obstacle: Obstacle
        if reason := blind_spots.why_empty(constraints, performance.confusion):
            # If it took the limits to leave every case undecided, looser ones are the cure.
            unlimited = evaluate(self.rule, self.cases, None, "fast", progress).confusion
            obstacle = NoCases(reason) if blind_spots.why_empty(constraints, unlimited) else Clash()
        elif reason := blind_spots.why_dodged(constraints, self.rule, performance.confusion):
            obstacle = NoCases(reason)
        elif are_rows and not all(map(Constraint.is_met, constraints, own)):
            obstacle = Clash()
        else:
            return solution
        return LimitSolution(None, constraints, obstacle, is_complete=False)

    def search(
        self, constraints: tuple[Constraint, ...], unseen: Cases, progress: Progress, start: Adjustment | None
    ) -> LimitSolution:
        """Solve for fixed rates. A limit with a confidence must be met on the `unseen` cases as well."""
        checked_on = [unseen if each.confidence else self.cases for each in constraints]
        waiting = staying_at(progress, 0)
        rule = self.adjusted(None)

        @cache
        def unlimited(cases: Cases) -> list[Performance]:
            return groups.performances(rule, cases, constraints, waiting).by_constraint

        if not self.prefers_prices and all(
            each.excess(unlimited(on)[j].confusion) <= 0
            for cases in ([self.cases] * len(constraints), checked_on)
            for j, (each, on) in enumerate(zip(constraints, cases, strict=True))
        ):
            return LimitSolution(constraints=constraints)
        if any(each.group for each in constraints):
            return self._in_groups(constraints, checked_on, progress, start)
        found: Adjustment | None = None
        is_complete = True
        if (line := self.score_line) is not None:
            found, is_complete = best_cuts(line, constraints, progress)
        elif self.outcomes <= MOST_OUTCOMES_LISTED and not any(each.confidence for each in constraints):
            found, is_complete = best_actions(self.rule, self.cases.population(self.rule, waiting), constraints)
        else:
            found = self._prices(constraints, checked_on, progress, start)
            found = self._or_plain_cuts(found, constraints, staying_at(progress, 0.9))
            found = self._or_cuts_where_flat(found, constraints)
            # Where rates move in steps, there are rules that no prices lead to.
            is_complete = found is not None or self._are_rates_smooth
            return LimitSolution(found, constraints, Clash() if found is None else None, is_complete)
        if found is None and not is_complete:
            found = self._prices(constraints, checked_on, progress, start)
        return LimitSolution(found, constraints, Clash() if found is None else None, is_complete)

    def _performance(self, adjustment: Adjustment | None, cases: Cases) -> Performance:
        return evaluate(self.adjusted(adjustment), cases)

    def _or_plain_cuts(
        self, prices: Adjustment | None, constraints: Sequence[Constraint], progress: Progress
    ) -> Adjustment | None:
        """Return cuts on the score that ignore each case's own losses, if they do better on the data than the prices.

        Tight limits can leave so few rules that no prices lead to one of them.
        """
        if self.rule.policy.confidence_level is not None or self.counts or (prices and self.prefers_prices):
            return prices
        line = self._axis
        if not isinstance(line, ScoreRule) or type(self.cases) is not DataCases or not self.rule.policy.losses.per_case:
            return prices
        cuts = best_cuts(line, constraints, progress, self.cases.data).cuts
        if cuts is None or prices is None:
            return prices or cuts
        return min((prices, cuts), key=lambda each: self._performance(each, self.cases).risk)

    def _in_groups(
        self, constraints: tuple[Constraint, ...], checked_on: list[Cases], progress: Progress, start: Adjustment | None
    ) -> LimitSolution:
        """Solve limits of which some hold in each group: by cuts for each if a score alone decides, or by prices.

        Prices are sought only from those of `start`, if it has any for the groups.
        """
        assert isinstance(self.cases, DataCases)
        named = list(dict.fromkeys(each.group for each in constraints if each.group))
        if (line := self.score_line) is not None and len({each.column for each in named}) == 1:
            search = GroupCutSearch(self.rule, line, self.cases.data, constraints, progress)
            if (cuts := search.cuts()) is not None:
                return LimitSolution(cuts, constraints, None, search.is_complete)
        rule, waiting = self.adjusted(None), staying_at(progress, 0.5)
        count = sum(each.group is None for each in constraints)
        counters = {
            each: counter_of(rule, each.row_population(rule, waiting), named)
            for each in {self.cases, *checked_on}
            if isinstance(each, DataCases)
        }
        if not isinstance(start, PricesInGroups):
            on_all_rows = partial(self._counted, constraints[:count], checked_on[:count], counters, waiting)
            start = PriceSearch(rule, constraints[:count], on_all_rows, is_exact=False).on_data(None, precision=0.01)
        measure = partial(self._counted, constraints, checked_on, counters, waiting)
        prices = GroupPriceSearch(rule, constraints, measure, is_exact=False).starting_from(start)
        return LimitSolution(prices, constraints, Clash() if prices is None else None, prices is not None)

    def _or_cuts_where_flat(self, prices: Adjustment | None, constraints: Sequence[Constraint]) -> Adjustment | None:
        """Return cuts inside the stretches where a model's posteriors are constant, if they beat the prices."""
        if not self._are_rates_smooth or self.rule.policy.confidence_level is not None:
            return prices
        line = self.rule.adjusted(prices).line
        if not isinstance(line, DensityRule) or not len(line.breaks):
            return prices
        return cuts_in_flat_stretches(line, constraints) or prices

    def _prices(
        self, constraints: Sequence[Constraint], checked_on: list[Cases], progress: Progress, start: Adjustment | None
    ) -> Prices | None:
        rule, waiting = self.adjusted(None), staying_at(progress, 0.5)
        first_prices: Floats | None = start.by_limit if isinstance(start, Prices) else None
        accurate: Measure = partial(self._under_model, constraints, waiting)
        is_exact = isinstance(self.cases, ModelCases) and rule.line is not None
        counters = {
            each: counter_of(rule, each.population(rule, waiting))
            for each in (() if is_exact else {self.cases, *checked_on})
        }
        measure = accurate if is_exact else partial(self._counted, constraints, checked_on, counters, waiting)
        search = PriceSearch(rule, constraints, measure, is_exact)
        if not isinstance(self.cases, DataCases):
            assert isinstance(self.cases, ModelCases)
            can_settle = self._are_rates_smooth or self.cases.are_sampled(rule)
            return search.on_model(accurate if can_settle else None, first_prices)

        def is_safe(prices: Prices) -> bool:
            return all(
                each.excess(counters[on].count(prices)[1][None]) <= 0
                for each, on in zip(constraints, checked_on, strict=True)
                if on is not self.cases
            )

        if (prices := search.on_data(first_prices)) is None or self.counts:
            return prices
        return with_ties_broken(rule, self.cases, prices, constraints, is_safe, waiting)

    def _counted(
        self,
        constraints: Sequence[Constraint],
        checked_on: list[Cases],
        counters: Mapping[Any, Counter],
        progress: Progress,
        prices: Prices,
    ) -> Figures:
        """Count how a priced rule does. Each constraint gets the worse of its own cases and the rule's.

        The fits to the folds part cases that the rule itself cannot, so meeting a limit on them is not enough.
        """
        progress(0.0)
        counted = for_new_groups = {cases: counter.count(prices) for cases, counter in counters.items()}
        if prices.named_groups:
            for_new_groups = {cases: counter.without_groups(prices) for cases, counter in counters.items()}
        confusions = []
        for each, on in zip(constraints, checked_on, strict=True):
            figures = for_new_groups if each.is_for_new_groups else counted
            own, other = (figures[cases][1][each.group] for cases in (on, self.cases))
            confusions.append(own if own is other else max(own, other, key=each.excess))
        return Figures(counted[self.cases][0], confusions)

    def _under_model(self, constraints: Sequence[Constraint], progress: Progress, prices: Prices) -> Figures:
        """Return the figures of the priced rule under its own model, at full accuracy."""
        progress(0.0)
        policy = self.rule.policy
        performance = evaluate(self.rule.adjusted(prices), self.cases, progress=progress)
        risk = (performance.confusion[:, : policy.typical_losses.shape[1]] * policy.typical_losses).sum()
        errors = np.array([performance.error_in(each.counted) for each in constraints])
        return Figures(float(risk), [performance.confusion] * len(constraints), errors)
