"""The table of limits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

from bayesdec_gui.editing.edits import limits
from bayesdec_gui.editing.edits.shares import with_item
from bayesdec_gui.editing.sheets.sheet import Cell, Command, Header, Sheet, Span
from bayesdec_gui.model.formulas import Entry, typed_number
from bayesdec_gui.model.rate_names import bound_text, rate_alias, rate_name, short_rate_name
from bayesdec_gui.model.rule_options import DEFAULT_CONFIDENCE, Limit, group_columns, typed_count
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import shown_limit
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import parse_number, percent_text

_WHAT, _RATE, _CONFIDENCE, _IN_EACH = range(4)
_ALL_CASES = "(all)"
_NO_CONFIDENCE = "none"
_DEFAULT = f"up to {percent_text(DEFAULT_CONFIDENCE)}"
_USUAL_CONFIDENCES = (0.8, 0.9, 0.95, 0.99)
_DEFINITIONS = {
    "misses": "the share of the cases of “{}” that get another class's action",
    "false_positives": "the share of the other classes' cases that get the action of “{}”",
    "false_discoveries": "the share of other classes among the cases that get the action of “{}”",
    "action": "the share of all cases that get “{}”",
    "errors_among_decided": "the share of wrong calls among the cases that get some class's own action",
}


def _confidence_text(limit: Limit) -> str | None:
    if limit.count is not None:
        return None
    if limit.has_default:
        return _DEFAULT
    return _NO_CONFIDENCE if limit.confidence is None else percent_text(limit.confidence)


class LimitSheet(Sheet):
    """Shows a row for each limit: what it counts, its rate or count and, on data, its confidence and its groups.

    `possible_groups` names the data's columns that a limit can hold in each group of.
    """

    def __init__(self, scenario: Scenario, possible_groups: Sequence[str] = ()) -> None:
        super().__init__(scenario)
        self._groups = list(dict.fromkeys([*possible_groups, *group_columns(scenario.limits)]))
        has_confidence = scenario.data is not None or any(each.confidence for each in scenario.limits)
        self.row_axis = None
        self.rows = [Header(str(number)) for number in range(1, len(scenario.limits) + 1)]
        titles = ("limit on", "at most", "confidence", "in each")[: 4 if self._groups else 3 if has_confidence else 2]
        self.columns = list(map(Header, titles))
        self.contents = [
            (self._label(each), each.bound, _confidence_text(each), each.in_each or _ALL_CASES)[: len(titles)]
            for each in scenario.limits
        ]

    def _label(self, limit: Limit) -> str:
        return short_rate_name(shown_limit(self.scenario, limit))

    def name(self, row: int, column: int) -> str:
        return f"limit on {rate_name(shown_limit(self.scenario, self.scenario.limits[row]))}"

    def is_percentage(self, row: int, column: int) -> bool:
        return self.scenario.limits[row].count is None

    def explanation(self, row: int, column: int) -> str:
        limit = shown_limit(self.scenario, self.scenario.limits[row])
        if column == _CONFIDENCE:
            return (
                f"How sure you must be that the limit holds on new cases. “{_DEFAULT.capitalize()}” takes less if the "
                "cases cannot support so much. With none it is met on these data, and breaks about half the time."
            )
        if column == _IN_EACH:
            return "Choose a column, such as a region, to make the limit hold in each of its groups."
        if limit.count is not None:
            where = "a file" if limit.in_each is None else f"each “{limit.in_each}”"
            return f"At most {bound_text(limit)} cases in {where} get “{limit.of}”: those that gain most by it."
        advice = " Type a whole number, such as 50, for a count of cases." if limit.on == "action" else ""
        rate = _DEFINITIONS[limit.on].format(limit.of) + rate_alias(limit)
        return f"The rule keeps {rate} to at most {bound_text(limit)}.{advice}"

    def read(self, text: str, decimal_comma: bool) -> Entry:
        if (rate := typed_number(text, decimal_comma)) > 1:
            raise ScenarioError(f"type a limit as a share or with a percent sign, such as 0.09 or 9%, not {text}")
        return rate

    def read_in(self, cell: Cell, text: str, decimal_comma: bool) -> Entry:
        """Return a rate as a number, and a count as its digits, so that 1 and 100% are not taken for each other."""
        count = typed_count(text) if self.scenario.limits[cell[0]].on == "action" else None
        return self.read(text, decimal_comma) if count is None else str(count)

    def with_typed(self, entries: Mapping[Cell, Entry]) -> Scenario:
        changed = list(self.scenario.limits)
        for (row, _), entry in entries.items():
            if isinstance(entry, str):
                changed[row] = changed[row].changed(count=int(entry), stated_rate=None, stated_confidence=None)
            else:
                changed[row] = changed[row].changed(count=None, stated_rate=entry)
        return replace(self.scenario, limits=tuple(changed))

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        rows = enumerate(self.scenario.limits)
        changed = tuple(each.with_bound(entries.get((row, _RATE), each.bound)) for row, each in rows)
        return replace(self.scenario, limits=changed)

    def span(self, row: int, column: int) -> Span:
        rate = self.number(row, column)
        if self.scenario.limits[row].count is not None:
            return Span(0, max(4 * rate, 10), whole=True, unit=rate or 1)
        return Span(0, min(4 * rate, 1) or 0.1, probability=True, unit=rate or 0.1)

    @cached_property
    def _possible(self) -> dict[str, Limit]:
        counts = (each for each in self.scenario.limits if each.count is not None)
        return {self._label(each): each for each in (*limits.possible_limits(self.scenario), *counts)}

    def choices(self, row: int, column: int) -> Sequence[str]:
        if column == _CONFIDENCE:
            stated = {each.confidence for each in self.scenario.limits if each.confidence}
            return [_DEFAULT, *map(percent_text, sorted(stated.union(_USUAL_CONFIDENCES))), _NO_CONFIDENCE]
        if column == _IN_EACH:
            return [_ALL_CASES, *self._groups]
        return list(self._possible) if column == _WHAT else ()

    def with_choice(self, row: int, column: int, choice: str) -> Scenario:
        limit = self.scenario.limits[row]
        if column == _CONFIDENCE and choice == _DEFAULT:
            limit = limit.changed(stated_confidence=None)
        elif column == _CONFIDENCE:
            limit = limit.changed(stated_confidence="none" if choice == _NO_CONFIDENCE else parse_number(choice))
        elif column == _IN_EACH:
            limit = limit.changed(in_each=None if choice in (_ALL_CASES, "") else choice)
        elif choice in self._possible:
            other = self._possible[choice]
            is_same_kind = (other.count is None) == (limit.count is None)
            limit = limit.changed(on=other.on, of=other.of) if is_same_kind else other
        else:
            raise ScenarioError(f"“{choice}” is not a rate that can be limited; choose one from the list")
        return replace(self.scenario, limits=with_item(self.scenario.limits, row, limit))

    def add_and_remove_commands(self, row: int, column: int) -> tuple[Command | None, Command | None]:
        return None, Command(f"Remove the {self.name(row, 0)}", partial(limits.without_limit, self.scenario, row))
