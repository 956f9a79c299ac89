"""The tables of priors, losses and the reject option."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.edits import losses, structure
from bayesdec_gui.core.edits.shares import with_shares
from bayesdec_gui.core.model.rule_options import ConfidenceRule
from bayesdec_gui.core.model.scenario import Scenario, payoffs
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.tables.colours import action_colours
from bayesdec_gui.core.tables.sheet import Axis, Cell, Header, Sheet, Span
from bayesdec_gui.core.util.numerals import exact_text


class PriorSheet(Sheet):
    """Shows the prior of each class."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self.columns = [Header("P(C)")]
        self.contents = [(prior,) for prior in scenario.priors]

    def name(self, row: int, column: int) -> str:
        return f"prior of “{self.scenario.classes[row]}”"

    def explanation(self, row: int, column: int) -> str:
        return f"{super().explanation(row, column)} Type one and the others rescale, or paste counts for all."

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        value_of_row = {row: value for (row, _), value in entries.items()}
        return replace(self.scenario, priors=with_shares(self.scenario.priors, value_of_row, "a prior"))

    def span(self, row: int, column: int) -> Span:
        return Span.of_probability(self.number(row, column))

    def cells_summing_to_one(self, row: int, column: int) -> list[Cell]:
        return [(each, 0) for each in range(len(self.rows))]


class LossSheet(Sheet):
    """Shows the loss or the utility of each action (columns) for each true class (rows)."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        names, colours = scenario.actions, action_colours(Analysis(scenario))
        self.columns = [Header(name, colours[a], a) for a, name in enumerate(names)]
        self.column_axis = Axis("action", names, structure.name_actions, structure.add_action, structure.remove_action)
        self.contents = payoffs(scenario)

    def name(self, row: int, column: int) -> str:
        scenario = self.scenario
        return f"{terms(scenario).payoff} of “{scenario.actions[column]}” for “{scenario.classes[row]}”"

    def explanation(self, row: int, column: int) -> str:
        scenario, value = self.scenario, exact_text(self.number(row, column))
        situation = f"the true class is “{scenario.classes[row]}” and you choose “{scenario.actions[column]}”"
        return f"If {situation}, you {'lose' if scenario.utility is None else 'gain'} {value}."

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        rows = enumerate(payoffs(self.scenario))
        matrix = tuple(tuple(entries.get((r, c), value) for c, value in enumerate(row)) for r, row in rows)
        return losses.with_payoffs(self.scenario, matrix)

    def span(self, row: int, column: int) -> Span:
        extremes, value = self._extreme_payoffs, self.number(row, column)
        return replace(Span.among(extremes), unit=abs(value) or min(map(abs, extremes)))

    @cached_property
    def _extreme_payoffs(self) -> list[float]:
        """The lowest payoff, the highest, and the one nearest to 0, among those that are not 0."""
        values = [value for row in payoffs(self.scenario) for value in row if value] or [1.0]
        return [min(values), max(values), min(values, key=abs)]


class RejectSheet(Sheet):
    """Shows one column: the confidence level if there is one, then one reject cost or a cost for each class."""

    def __init__(self, scenario: Scenario, per_class: bool) -> None:
        super().__init__(scenario)
        rule, costs = scenario.reject, losses.reject_costs(scenario)
        self.per_class = per_class or len(set(costs)) > 1
        levels = [rule.level] if isinstance(rule, ConfidenceRule) else []
        class_headers = [Header(f"cost if {name}", k) for k, name in enumerate(scenario.classes)]
        self._first_cost_row = len(levels)
        self.row_axis = None
        level_headers = [Header("confidence level")] if levels else []
        self.rows = level_headers + (class_headers if self.per_class else [Header("cost")])
        self.columns = [Header("reject")]
        self.contents = [(value,) for value in (*levels, *costs)][: len(self.rows)]

    def name(self, row: int, column: int) -> str:
        return "confidence level" if row < self._first_cost_row else f"reject {self.rows[row].text}"

    def explanation(self, row: int, column: int) -> str:
        value = exact_text(self.number(row, column))
        if row < self._first_cost_row:
            return f"Reject wherever no posterior exceeds {value}."
        role = "counts in the overall risk only" if self._first_cost_row else "competes with the other actions' risks"
        return f"The {self.name(row, column)} is {value}. It is a loss, also under utilities, and {role}."

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        values = [entries.get((row, 0), self.number(row, 0)) for row in range(len(self.rows))]
        scenario = losses.with_confidence_level(self.scenario, values[0]) if self._first_cost_row else self.scenario
        costs = values[self._first_cost_row :]
        if not self.per_class:
            costs *= len(scenario.classes)
        return losses.with_reject_costs(scenario, tuple(costs))

    def span(self, row: int, column: int) -> Span:
        if row < self._first_cost_row:
            return Span.of_probability(self.number(row, column))
        return Span.among([self.number(row, column), 2 * losses.default_reject_cost(self.scenario)])
