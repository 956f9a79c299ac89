"""Writes a rule that has to work out its risks as one SQL expression.

The expression has layers, each of which names the values that the next one uses. Most databases take those as nested
subqueries. Snowflake cannot refer to the row from inside them, so there every value is written out wherever it is used.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from bayesdec_gui.core.decision.rule import Rule
from bayesdec_gui.core.model.likelihoods.features import Variable
from bayesdec_gui.core.util.cells import BOOLEANS
from bayesdec_gui.core.util.checks import LARGEST, ScenarioError
from bayesdec_gui.io.rules.arithmetic import write_rule
from bayesdec_gui.io.rules.language import Branches, Language
from bayesdec_gui.io.rules.spellings import Spellings
from bayesdec_gui.io.rules.sql_columns import ColumnReader, double

_WITHOUT_LAYERS = ("snowflake",)
_MOST_CHARACTERS = 1_000_000  # which is also as long as a statement in Snowflake may be
_MOST_ARGUMENTS = 50
_OWN_NAME = re.compile(r"\bbd_[a-z_]+\d+\b")
_STIRLING_SHIFT = 8  # the series is then good to 3e-10


Layers = Sequence[tuple[int, dict[str, str]]]
"""Each layer's number, with the expression for each of its names."""


def _listing(items: Iterable[str]) -> str:
    return "\n  " + ",\n  ".join(items) + "\n"


class _TooLongError(ScenarioError):
    """Reports that an expression has grown too long to write without layers."""


def sql_arithmetic(
    features: Sequence[Variable],
    rule: Rule,
    spellings: Spellings,
    dialect: str | None,
    if_unobserved: str | None,
) -> str:
    """Return the expression that gives each row's action, after a comment if the database may refuse it."""

    def expression(in_layers: bool) -> str:
        code = _Sql(ColumnReader(spellings, dialect), dialect, in_layers)
        return code.ending_in(*write_rule(code, rule, features, if_unobserved)) + "\n"

    if dialect not in _WITHOUT_LAYERS:
        return expression(in_layers=True)
    try:
        return expression(in_layers=False)
    except _TooLongError:
        warning = "This rule is too long to write without subqueries that refer to the row, which Snowflake may refuse."
        return f"-- {warning}\n{expression(in_layers=True)}"


class _Sql(Language):
    """Collects named values in layers, by what each depends on. Without `in_layers`, it names nothing."""

    nothing = "NULL"

    def __init__(self, reader: ColumnReader, dialect: str | None, in_layers: bool) -> None:
        self._reader, self._dialect, self._in_layers = reader, dialect, in_layers
        self._layers: dict[int, dict[str, str]] = defaultdict(dict)
        self._layer_of: dict[str, int] = {}
        self._uses, self._no_action = Counter[str](), list[str]()

    def read(self, variable: Variable) -> str:
        reader, n = self._reader, self.number
        branches = [(reader.sql(test), self.nothing) for test in reader.missing_tests(variable)]
        if variable.outcomes:
            for outcome in reader.in_order_of_testing(variable):
                branches.append((reader.sql(reader.is_outcome(variable, outcome)), n(variable.outcomes.index(outcome))))
            return self._named("input", self.case(branches, n(len(variable.outcomes))), layer=0)
        text, x = reader.text(variable), reader.sql(reader.number(variable))
        words = [(reader.sql(text.eq(reader.string(word))), n(int(digit))) for word, digit in BOOLEANS.items()]
        # `branches[0]` tests for a marker of a missing value. Any other word but true or false gets no action.
        for test in map(reader.sql, reader.word_tests(variable)):
            is_word = self.case([*((each, "0") for each, _ in (branches[0], *words)), (test, "1")], "0")
            self.give_no_action_if(self.equal(self._named("is_word", is_word, layer=0), "1"))
        ends = [(f"{x} > {n(LARGEST)}", n(LARGEST)), (f"{x} < {n(-LARGEST)}", n(-LARGEST))]
        return self._named("input", self.case([branches[0], *words, *branches[1:], *ends], x), layer=0)

    def let(self, name: str, expression: str) -> str:
        used = _OWN_NAME.findall(expression) if self._in_layers else ()
        return self._named(name, expression, layer=1 + max((self._layer_of[each] for each in used), default=0))

    def _named(self, name: str, expression: str, layer: int) -> str:
        if not self._in_layers:
            return self._checked(f"({expression})")
        self._uses[name] += 1
        name = f"bd_{name}_{self._uses[name]}"
        self._layer_of[name] = layer
        self._layers[layer][name] = expression
        return f"bd_{layer}.{name}" if self._dialect == "spark" else name

    def _checked(self, expression: str) -> str:
        if not self._in_layers and len(expression) > _MOST_CHARACTERS:
            raise _TooLongError
        return expression

    def give_no_action_if(self, condition: str) -> None:
        self._no_action.append(condition)

    def ending_in(self, branches: Branches, otherwise: str) -> str:
        """Return the whole expression, which chooses among these conditions and their actions' names."""

        def literal(action: str) -> str:
            return self._reader.sql(self._reader.string(action))

        lines = [f"WHEN {condition} THEN NULL" for condition in dict.fromkeys(self._no_action)]
        lines += [f"WHEN {condition} THEN {literal(action)}" for condition, action in branches]
        choice = self._checked("\n  ".join(["CASE", *lines, f"ELSE {literal(otherwise)}"]) + "\nEND")
        if not self._in_layers:
            return choice
        nest = {"mysql": self._as_json_tables, "spark": self._as_lambdas}.get(self._dialect or "", self._as_subqueries)
        return nest(choice, sorted(self._layers.items()))

    def _as_subqueries(self, choice: str, layers: Layers) -> str:
        # SQL's LIMIT stops these databases from merging the layers, which would repeat each value at every use.
        limit, query = " LIMIT 1" if self._dialect in (None, "postgres", "sqlite") else "", ""
        for number, columns in layers:
            listing = _listing(f"{expression} AS {name}" for name, expression in columns.items())
            query = f"SELECT *,{listing}FROM ({query}) AS bd_{number}{limit}" if query else f"SELECT{listing}{limit}"
        return f"(SELECT {choice}\nFROM ({query}) AS bd)"

    @staticmethod
    def _as_json_tables(choice: str, layers: Layers) -> str:
        """Join a one-row table for each layer. In MariaDB, only a JSON_TABLE may refer to the row."""
        tables = []
        for number, columns in layers:
            names = ", ".join(f"{name} DOUBLE PATH '$[{i}]'" for i, name in enumerate(columns))
            tables.append(f"JSON_TABLE(JSON_ARRAY({_listing(columns.values())}), '$' COLUMNS ({names})) AS bd_{number}")
        return f"(SELECT {choice}\nFROM " + ",\n".join(tables) + ")"

    @staticmethod
    def _as_lambdas(choice: str, layers: Layers) -> str:
        """Pass each layer to a function. Spark would merge subqueries, and can run out of memory in doing so."""
        for number, columns in reversed(layers):
            listing = _listing(f"{expression} AS {name}" for name, expression in columns.items())
            choice = f"TRANSFORM(ARRAY(STRUCT({listing})), bd_{number} -> {choice})[0]"
        return choice

    def number(self, value: float) -> str:
        text = self._reader.sql(double(value))
        return f"({text})" if value < 0 else text

    def call(self, function: str, *arguments: str) -> str:
        if function in ("min", "max"):
            return self._extreme(function == "max", arguments)
        if function == "lgamma":
            return self._lgamma(f"({arguments[0]})")
        name = {"log": "LOG" if self._dialect == "tsql" else "LN", "pow": "POWER"}.get(function, function.upper())
        return f"{name}({', '.join(arguments)})"

    def _extreme(self, is_greatest: bool, values: Sequence[str]) -> str:
        if len(values) == 1:
            return values[0]
        if self._dialect in (None, "tsql"):  # SQLite has another name for the function, and older SQL Servers none
            sign = ">=" if is_greatest else "<="
            wins = [
                self.all_of([f"{x} {sign} {other}" for other in values[i + 1 :]]) for i, x in enumerate(values[:-1])
            ]
            return self.case(list(zip(wins, values, strict=False)), values[-1])
        if len(values) > _MOST_ARGUMENTS:
            halves = values[: len(values) // 2], values[len(values) // 2 :]
            return self._extreme(is_greatest, [self._extreme(is_greatest, half) for half in halves])
        names = ("MIN", "MAX") if self._dialect == "sqlite" else ("LEAST", "GREATEST")
        return self._checked(f"{names[is_greatest]}({', '.join(values)})")

    def _lgamma(self, z: str) -> str:
        """Return the logarithm of the gamma function by Stirling's series, since few databases have it."""
        n = self.number
        w = f"({z} + {n(_STIRLING_SHIFT)})"
        series = [
            f"{n(c)} / {self.call('pow', w, n(power))}" for c, power in ((1 / 12, 1), (-1 / 360, 3), (1 / 1260, 5))
        ]
        shift = self.call("log", " * ".join(f"({z} + {n(i)})" for i in range(_STIRLING_SHIFT)))
        return self.sum(
            [f"({w} - {n(0.5)}) * {self.call('log', w)} - {w} - {shift}", n(math.log(2 * math.pi) / 2), *series]
        )

    def is_missing(self, value: str) -> str:
        return f"{value} IS NULL"

    def equal(self, left: str, right: str) -> str:
        return f"{left} = {right}"

    def case(self, branches: Branches, otherwise: str) -> str:
        if not branches:
            return otherwise
        gap = "\n    " if len(branches) > 3 and self._in_layers else " "
        lines = [f"WHEN {condition} THEN {value}" for condition, value in branches]
        return self._checked(f"CASE{gap}{gap.join(lines)}{gap}ELSE {otherwise} END")
