"""The tables of priors, losses and the reject option."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType

from bayesdec_gui.editing.edits import losses, names, structure
from bayesdec_gui.editing.edits.priors import with_priors
from bayesdec_gui.editing.edits.shares import with_shares
from bayesdec_gui.editing.sheets.colours import colours_of_actions
from bayesdec_gui.editing.sheets.sheet import Axis, Cell, Command, Header, Sheet, Span
from bayesdec_gui.model import formulas
from bayesdec_gui.model.formulas import Entry, Operation
from bayesdec_gui.model.rule_options import REJECT, ConfidenceRule
from bayesdec_gui.model.scenario import Scenario, losses_follow_priors, payoffs, stated_payoffs, values_in_row
from bayesdec_gui.model.terms import shown_action, shown_class, terms, uses_plain_words
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import exact_text, parse_number

NO_COLUMNS: Mapping[str, float] = MappingProxyType({})
_MEANT_AS_A_NUMBER = re.compile(r"[-+−]?[\d\s.,'’%$€£/]*([eE][-+]?\d+)?")
_WITH_A_UNIT = re.compile(r"[\d.]+\s*\w+")  # 5k, 2 million, or 1O with a letter for the zero
_FORMULA_HINT = "A cell may hold a formula, such as fee + 0.02 * amount."


class PriorSheet(Sheet):
    """Shows the prior of each class."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self.columns = [Header("prevalence" if uses_plain_words(scenario) else "P(C)")]
        self.contents = [(prior,) for prior in scenario.priors]

    def name(self, row: int, column: int) -> str:
        return f"{terms(self.scenario).prior} of “{shown_class(self.scenario, self.scenario.classes[row])}”"

    def key(self, row: int, column: int) -> str:
        return f"prior of “{self.scenario.classes[row]}”"

    def is_percentage(self, row: int, column: int) -> bool:
        return uses_plain_words(self.scenario)

    def explanation(self, row: int, column: int) -> str:
        return f"{super().explanation(row, column)} Type one and the others rescale, or paste counts for all."

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        value_of_row = {row: value for (row, _), value in entries.items()}
        return with_priors(
            self.scenario, with_shares(self.scenario.priors, value_of_row, f"a {terms(self.scenario).prior}")
        )

    def span(self, row: int, column: int) -> Span:
        return Span.of_probability(self.number(row, column))

    def cells_summing_to_one(self, row: int, column: int) -> list[Cell]:
        return [(each, 0) for each in range(len(self.rows))]


class _FormulaSheet(Sheet):
    """Serves as the base of the tables whose cells may hold formulas.

    `typical_values` has the data's columns of numbers, which a new name in a formula stands for if it can.
    """

    def __init__(self, scenario: Scenario, typical_values: Mapping[str, float]) -> None:
        super().__init__(scenario)
        self._typical_values = typical_values

    def read(self, text: str, decimal_comma: bool) -> Entry:
        text = text.strip().removeprefix("'").removeprefix("=").strip()  # as a spreadsheet writes them
        try:
            return parse_number(text, decimal_comma)
        except ScenarioError:
            if _MEANT_AS_A_NUMBER.fullmatch(text):
                raise
        known = [*values_in_row(self.scenario, 0), *self._typical_values]
        match formulas.parse(text, known):
            case Operation("*", (float(), str(name))) if name not in known and _WITH_A_UNIT.fullmatch(text):
                raise ScenarioError(f"“{text}” is not a number; type it in digits, or put * before a new name")
        return text

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        return self.with_typed(entries)

    def holds_choice(self, row: int, column: int) -> bool:
        return False

    def _with_new_names(self, entries: Mapping[Cell, Entry]) -> Scenario:
        return names.with_names_defined(self.scenario, list(entries.values()), self._typical_values)

    def _class_in(self, row: int) -> int:
        """Return the position of the class that a row is for."""
        return row

    def _value_text(self, row: int, column: int) -> str:
        """Return the cell's number in full, or its formula with the value that it has now."""
        content = self.contents[row][column]
        if not isinstance(content, str):
            return exact_text(self.number(row, column))
        value = formulas.value_of(content, values_in_row(self.scenario, self._class_in(row)))
        return f"{content}, which is now {value:.6g}"


class LossSheet(_FormulaSheet):
    """Shows the loss or the utility of each action (columns) for each true class (rows)."""

    def __init__(self, scenario: Scenario, typical_values: Mapping[str, float] = NO_COLUMNS) -> None:
        super().__init__(scenario, typical_values)
        actions, colours = scenario.actions, colours_of_actions(Losses.of(scenario))
        self.columns = [Header(shown_action(scenario, name), colours[a], a) for a, name in enumerate(actions)]
        self.column_axis = Axis(
            "action", actions, structure.name_actions, structure.add_action, structure.remove_action
        )
        self.contents = stated_payoffs(scenario)

    def add_and_remove_commands(self, row: int, column: int) -> tuple[Command | None, Command | None]:
        add, remove = super().add_and_remove_commands(row, column)
        return add, remove and remove._replace(name=f"Remove action “{self.columns[column].text}”")

    def name(self, row: int, column: int) -> str:
        scenario, action = self.scenario, self.scenario.actions[column]
        payoff, truth = terms(scenario).payoff, shown_class(scenario, scenario.classes[row])
        if action.startswith("say "):
            return f"{payoff} if you say “{shown_action(scenario, action).removeprefix('say ')}” and it is “{truth}”"
        return f"{payoff} of “{action}” for “{truth}”"

    def key(self, row: int, column: int) -> str:
        scenario = self.scenario
        return f"{terms(scenario).payoff} of “{scenario.actions[column]}” for “{scenario.classes[row]}”"

    def explanation(self, row: int, column: int) -> str:
        scenario, value = self.scenario, self._value_text(row, column)
        situation = f"the true class is “{scenario.classes[row]}” and you choose “{self.columns[column].text}”"
        return f"If {situation}, you {'lose' if scenario.utility is None else 'gain'} {value}. {_FORMULA_HINT}"

    def with_typed(self, entries: Mapping[Cell, Entry]) -> Scenario:
        rows = enumerate(stated_payoffs(self.scenario))
        matrix = tuple(tuple(entries.get((r, c), value) for c, value in enumerate(row)) for r, row in rows)
        return losses.with_payoffs(self._with_new_names(entries), matrix)

    def span(self, row: int, column: int) -> Span:
        extremes, value = self._extreme_payoffs, self.number(row, column)
        return replace(Span.among(extremes), unit=abs(value) or min(map(abs, extremes)))

    @cached_property
    def _extreme_payoffs(self) -> list[float]:
        """The lowest payoff, the highest, and the one nearest to 0, among those that are not 0."""
        values = [value for row in payoffs(self.scenario) for value in row if value] or [1.0]
        return [min(values), max(values), min(values, key=abs)]


class RejectSheet(_FormulaSheet):
    """Shows one column: the confidence level if there is one, then one reject cost or a cost for each class."""

    def __init__(self, scenario: Scenario, per_class: bool, typical_values: Mapping[str, float] = NO_COLUMNS) -> None:
        super().__init__(scenario, typical_values)
        rule, costs = scenario.reject, losses.reject_costs(scenario)
        may_differ = isinstance(costs[0], str) and losses_follow_priors(scenario)
        self.per_class = per_class or len(set(costs)) > 1 or may_differ
        levels = [rule.level] if isinstance(rule, ConfidenceRule) else []
        self._first_cost_row, own_name = len(levels), REJECT if rule is None else rule.name
        cost = "cost" if own_name == REJECT else f"cost of {own_name}"
        class_headers = [Header(f"{cost} if {name}", k, 0) for k, name in enumerate(scenario.classes)]
        self.row_axis = Axis("reject option", (own_name,), losses.name_reject)
        level_headers = [Header("confidence level", item=0)] if levels else []
        self.rows = level_headers + (class_headers if self.per_class else [Header(cost, item=0)])
        self.columns = [Header(own_name)]
        self.contents = [(value,) for value in (*levels, *costs)][: len(self.rows)]

    def _class_in(self, row: int) -> int:
        return row - self._first_cost_row

    def name(self, row: int, column: int) -> str:
        text = self.rows[row].text
        return text if row < self._first_cost_row or self.columns[0].text != REJECT else f"reject {text}"

    def explanation(self, row: int, column: int) -> str:
        value = self._value_text(row, column)
        if row < self._first_cost_row:
            return f"Reject wherever no posterior exceeds {value}."
        role = "counts in the overall risk only" if self._first_cost_row else "competes with the other actions' risks"
        return f"The {self.name(row, column)} is {value}. It is a loss, also under utilities, and {role}."

    def with_typed(self, entries: Mapping[Cell, Entry]) -> Scenario:
        values = [entries.get((row, 0), content or 0.0) for row, (content,) in enumerate(self.contents)]
        scenario = self._with_new_names(entries)
        if self._first_cost_row:
            if isinstance(values[0], str):
                raise ScenarioError("the confidence level must be a number, such as 0.8")
            scenario = losses.with_confidence_level(scenario, values[0])
        costs = values[self._first_cost_row :]
        if not self.per_class:
            costs *= len(scenario.classes)
        return losses.with_reject_costs(scenario, tuple(costs))

    def span(self, row: int, column: int) -> Span:
        if row < self._first_cost_row:
            return Span.of_probability(self.number(row, column))
        return Span.among([self.number(row, column), 2 * losses.default_reject_cost(self.scenario)])
