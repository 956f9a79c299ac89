"""The table of the names that formulas use."""

from collections.abc import Mapping, Sequence

from bayesdec_gui.editing.edits import names
from bayesdec_gui.editing.sheets.decision import NO_COLUMNS
from bayesdec_gui.editing.sheets.sheet import Axis, Cell, Header, Sheet, Span
from bayesdec_gui.model.formulas import Entry
from bayesdec_gui.model.likelihoods.density import Density
from bayesdec_gui.model.scenario import Scenario, named_values
from bayesdec_gui.model.uncertain_text import constant_text, parse_constant
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import exact_text

_CONSTANT, _COLUMN = "constant", "column"


class NameSheet(Sheet):
    """Shows each name's value, and whether it is a constant or comes from each case's column of that name."""

    def __init__(self, scenario: Scenario, typical_values: Mapping[str, float] = NO_COLUMNS) -> None:
        super().__init__(scenario)
        self._names, self._typical_values = names.all_names(scenario), typical_values
        self.row_axis = Axis("name", self._names, names.renamed)
        self.rows = [Header(name, item=i) for i, name in enumerate(self._names)]
        self.columns = [Header("value"), Header("kind")]
        self.contents = [(named_values(scenario)[name], self._kind(name)) for name in self._names]

    def _kind(self, name: str) -> str:
        if name in self.scenario.per_case:
            return _COLUMN
        constant = self.scenario.constants[name]
        return constant_text(constant) if isinstance(constant, Density) else _CONSTANT

    def read(self, text: str, decimal_comma: bool) -> Entry:
        constant = parse_constant(text, decimal_comma)
        return constant_text(constant) if isinstance(constant, Density) else constant

    def with_typed(self, entries: Mapping[Cell, Entry]) -> Scenario:
        values = {self._names[row]: parse_constant(e) if isinstance(e, str) else e for (row, _), e in entries.items()}
        for name, value in values.items():
            if name in self.scenario.per_case and isinstance(value, Density):
                raise ScenarioError(f"each case has its own “{name}”; make it a constant before you give it a range")
        return names.with_values(self.scenario, values)

    def name(self, row: int, column: int) -> str:
        return f"{self.columns[column].text} of “{self._names[row]}”"

    def prefix(self, row: int, column: int) -> str:
        if column == 0 and isinstance(self.scenario.constants.get(self._names[row]), Density):
            return "mean"
        return "e.g." if column == 0 and self._names[row] in self.scenario.per_case else ""

    def explanation(self, row: int, column: int) -> str:
        name, value = self._names[row], exact_text(self.number(row, 0))
        if isinstance(self.scenario.constants.get(name), Density):
            return f"“{name}” is uncertain, as {self._kind(name)}. Its mean, {value}, decides."
        if name in self.scenario.constants:
            return f"“{name}” is {value} for every case. If you are not sure of it, type a range such as 20 to 80."
        return f"Each case has its own “{name}”, in the column of that name. Plots and the answer take it as {value}."

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        return names.with_values(self.scenario, {self._names[row]: value for (row, _), value in entries.items()})

    def span(self, row: int, column: int) -> Span:
        return Span.among([self.number(row, column)])

    def choices(self, row: int, column: int) -> Sequence[str]:
        return (
            tuple(dict.fromkeys([_CONSTANT, _COLUMN, self._kind(self._names[row])]))
            if column == 1 and self._names
            else ()
        )

    def with_choice(self, row: int, column: int, choice: str) -> Scenario:
        name, choice = self._names[row], choice.strip().lower()
        if choice == self._kind(name).lower():
            return self.scenario
        if choice not in (_CONSTANT, _COLUMN):
            raise ScenarioError(f"a name is a {_CONSTANT} or a {_COLUMN}, not “{choice}”")
        is_new_column = choice == _COLUMN and name not in self.scenario.per_case
        if is_new_column and self._typical_values and names.typical_value(name, self._typical_values) is None:
            columns = ", ".join(f"“{each}”" for each in list(self._typical_values)[:12])
            raise ScenarioError(f"the data have no column of numbers called “{name}”; rename it to one of {columns}")
        return names.with_kind_of_name(self.scenario, name, is_per_case=choice == _COLUMN)
