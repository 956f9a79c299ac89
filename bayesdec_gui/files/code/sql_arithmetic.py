"""Writes a rule that has to work out its risks as one SQL expression."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from sqlglot import exp

from bayesdec_gui.files.code.arithmetic import program_inputs, write_rule
from bayesdec_gui.files.code.clauses import code_inputs
from bayesdec_gui.files.code.spellings import Spellings
from bayesdec_gui.files.code.sql_columns import ColumnReader, double
from bayesdec_gui.files.code.sql_layers import Layers, Named, written_in_layers
from bayesdec_gui.files.code.sql_normals import LogNormal, check_gaussians_fit, fit_in_one_join
from bayesdec_gui.files.code.sql_trees import Node, SqlTrees
from bayesdec_gui.files.code.sql_underflow import LEAST_INPUT, REFUSE_UNDERFLOW, flushed, without_underflow
from bayesdec_gui.model.expressions import any_of, are_missing, operation
from bayesdec_gui.model.formulas import Operation, Tree
from bayesdec_gui.model.likelihoods.features import Variable
from bayesdec_gui.model.program import Choices, Program
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.checks import LARGEST

_ONLY_MARIADB = "-- This rule needs subqueries that MariaDB runs, but MySQL refuses. For MySQL, export Python."


def sql_arithmetic(
    features: Sequence[Variable],
    rule: Rule,
    spellings: Spellings,
    dialect: str | None,
    if_unobserved: str | None,
) -> str:
    """Return the expression that gives each row's action, after a comment if the database may refuse it."""
    program = Program(program_inputs(rule))
    branches, otherwise = write_rule(program, rule, if_unobserved)

    def ending(query: _Query, reader: ColumnReader) -> str:
        return query.ending_in(branches, otherwise, list(map(reader.string, rule.policy.actions)))

    return _expression(program, rule, features, spellings, dialect, ending)


def sql_number(
    rule: Rule,
    keys: Iterable[str],
    spellings: Spellings,
    dialect: str | None,
    write: Callable[[Program], Tree],
) -> str:
    """Return the expression for the number that `write` works out from the inputs of a rule that have these `keys`."""
    program, features = Program(keys), code_inputs(rule)
    number = write(program)
    return _expression(program, rule, features, spellings, dialect, lambda query, _: query.giving(number)).rstrip()


def _expression(
    program: Program,
    rule: Rule,
    features: Sequence[Variable],
    spellings: Spellings,
    dialect: str | None,
    ending: Callable[["_Query", ColumnReader], str],
) -> str:
    check_gaussians_fit(rule.model.features, dialect)
    inputs = program_inputs(rule)
    # MySQL, unlike MariaDB, lets no subquery within a layer refer to an earlier one.
    joins_gaps = dialect == "mysql" and fit_in_one_join(rule.model.features)

    def write(layers: Layers) -> str:
        query, reader = (
            _Query(layers, dialect in REFUSE_UNDERFLOW, joins_gaps),
            ColumnReader(features, spellings, layers),
        )
        query.read({name: inputs[key] for key, name in program.inputs.items()}, reader, spellings)
        for name, tree in program.steps:
            query.add(name, tree)
        expression = ending(query, reader)
        return f"{_ONLY_MARIADB}\n{expression}" if dialect == "mysql" and query.has_subqueries else expression

    return written_in_layers(dialect, write)


class _Query:
    """Adds a program's steps to the layers of an expression."""

    def __init__(self, layers: Layers, may_underflow: bool, joins_gaps: bool = False, prefix: str = "") -> None:
        self._joins_gaps, self._prefix = joins_gaps, prefix
        self._layers, self._dialect, self._may_underflow = layers, layers.dialect, may_underflow
        self._trees = SqlTrees(self._dialect, self._reference, self._let, self._log_normal)
        self._values: dict[str, Named] = {}
        self._no_action: list[Tree] = []
        self._uses = Counter[str]()
        self._referred: set[Named] = set()
        self._length = 0
        """The length of all the references of the tree in hand."""

    @property
    def has_subqueries(self) -> bool:
        """Whether a layer so far holds a subquery."""
        return self._trees.has_means or ("with_gaps" in self._values and not self._joins_gaps)

    def read(self, inputs: dict[str, Variable], reader: ColumnReader, spellings: Spellings) -> None:
        """Name the inputs, as `Program` describes them. A row gets no action if a number's cell holds none."""
        refusals, uses = [], []
        for name, variable in inputs.items():
            if variable.outcomes:
                *positions, new = map(double, range(len(variable.outcomes) + 1))
                self._values[name] = reader.outcome(name, variable, [*positions, "NULL", new])
                continue
            value, is_blank = reader.number(f"{name}_cell", variable)
            in_range = self._in_range(value.sql, spellings.missing_numbers(variable))
            self._values[name] = self._layers.define(name, in_range, [value])
            refusals.append(f"\n    WHEN {value.sql} IS NULL AND {is_blank.sql} = 0 THEN 1")
            uses += [value, is_blank]
        if refusals:
            self._values["refused"] = self._layers.define("refused", f"CASE{''.join(refusals)} ELSE 0 END", uses)
            self.add(None, Operation("=", ("refused", 1.0)))

    def _in_range(self, x: str, missing_codes: Sequence[float]) -> str:
        """Return a number within the range that the arithmetic can take, or NULL if it is a code for a missing one."""
        low, high = double(-LARGEST), double(LARGEST)
        if not self._layers.in_layers:  # each mention would repeat the reading of the cell
            for code in missing_codes:
                x = f"NULLIF({x}, {double(code)})"
            return f"GREATEST({low}, LEAST({x}, {high}))"  # which in Snowflake keeps a NULL
        branches = [f"{x} IN ({', '.join(map(double, missing_codes))}) THEN NULL"] if missing_codes else []
        branches += [f"{x} > {high} THEN {high}", f"{x} < {low} THEN {low}"]
        if self._may_underflow:
            branches.append(f"ABS({x}) < {double(LEAST_INPUT)} THEN SIGN({x}) * {double(LEAST_INPUT)}")
        return f"CASE WHEN {' WHEN '.join(branches)} ELSE {x} END"

    def add(self, name: str | None, tree: Tree) -> None:
        """Add one of a program's steps."""
        if name is None:
            self._no_action.append(tree)
            return
        text = self._text(tree)
        self._values[name] = self._layers.define(self._prefix + name, text, self._referred)

    def _let(self, name: str, tree: Tree) -> Tree:
        if not isinstance(tree, Operation):
            return tree
        self._uses[name] += 1
        self.add(name := f"{name}_{self._uses[name]}", tree)
        return name

    def _log_normal(self, tree: Operation) -> Tree:
        """Name a normal's log density, which for a row with gaps needs a factorisation."""
        normal, program = LogNormal.of(tree), Program(())
        density, has_gap = normal.with_gaps(program), any_of(are_missing(normal.values))
        if self._joins_gaps:
            inner = _Query(self._layers, may_underflow=False, prefix=f"g{self._uses['normal']}_")
            inner._values = dict(self._values)
            for name, step in [*program.steps, ("density", density)]:
                inner.add(name, step)
            self._values["with_gaps"] = inner._values["density"]
        else:
            self._values["with_gaps"] = Named(0, self._subquery(normal, program, density, has_gap))
        return self._let("normal", operation("if", has_gap, "with_gaps", normal.of_complete_row()))

    def _subquery(self, normal: LogNormal, program: Program, density: Tree, has_gap: Tree) -> str:
        """Return the factorisation as a subquery, which a complete row does not have to run."""
        # A guard on each of its many products would treble the text, so the values are made safe at the start.
        inner = _Query(Layers(self._dialect, self._layers.in_layers, prefix="g"), may_underflow=False)
        for value in (each for each in normal.values if isinstance(each, str)):
            text = f"({self._text(flushed(value))})" if self._may_underflow else self._values[value].sql
            inner._values[value] = Named(-1, text)
        for name, step in program.steps:
            inner.add(name, step)
        # DuckDB runs a subquery even for the rows that do not take its branch.
        only = f"WHERE {self._text(has_gap)} " if self._dialect in (None, "duckdb") else ""
        return inner._layers.selecting(inner._last_text(density), only)

    def _text(self, tree: Tree) -> str:
        tree = self._trees.written_out(tree)  # first, since it may add steps of its own
        self._length, self._referred = 0, set()
        return self._trees.text(without_underflow(tree) if self._may_underflow else tree)

    def _last_text(self, tree: Tree) -> str:
        """Return the text of a tree that comes after every layer."""
        text = self._text(tree)
        self._layers.keep(self._referred)
        return text

    def _reference(self, name: str) -> Node:
        value = self._values[name]
        self._length += len(value.sql)
        self._referred.add(value)
        self._layers.check_length(self._length)
        return exp.Var(this=value.sql)

    def giving(self, number: Tree) -> str:
        """Return the whole expression, whose value is a number, or NULL for a row that gets no action."""
        return self.ending_in([], 0, [self._last_text(number)], is_literal=False)

    def ending_in(self, branches: Choices, otherwise: int, actions: Sequence[str], is_literal: bool = True) -> str:
        """Return the whole expression, which chooses among the literals for the actions."""
        lines = [f"WHEN {self._last_text(condition)} THEN NULL" for condition in self._no_action]
        lines += [f"WHEN {self._last_text(condition)} THEN {actions[action]}" for condition, action in branches]
        if not lines:
            return actions[otherwise] if is_literal else self._layers.selecting(actions[otherwise])
        choice = "\n  ".join(["CASE", *lines, f"ELSE {actions[otherwise]}"]) + "\nEND"
        return self._layers.selecting(choice, has_means=self._trees.has_means)
