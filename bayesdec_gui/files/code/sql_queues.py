"""Writes a rule that has counts as SQL, in which a window function ranks each group's rows by their gains.

One count needs one expression. Several need windows over windows, and so a whole query.
"""

from collections.abc import Callable, Sequence

from bayesdec_gui.files.code.arithmetic import program_inputs, write_gains
from bayesdec_gui.files.code.clauses import code_inputs
from bayesdec_gui.files.code.spellings import Spellings
from bayesdec_gui.files.code.sql_arithmetic import sql_arithmetic, sql_number
from bayesdec_gui.files.code.sql_columns import ColumnReader, double
from bayesdec_gui.files.code.sql_layers import Layers, written_in_layers
from bayesdec_gui.model.likelihoods.features import Variable
from bayesdec_gui.model.program import Program
from bayesdec_gui.rules.queues import GAIN_STEPS, PRICE_ROUNDS, tie_names
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.cells import NO_LABEL

_LAST = double(-1e300)  # databases do not agree on where NULL sorts
_LEAST_GAIN = double(5e-324 * 2**53)
_FIRST_COLONS = range(9, 23)  # where the time of day can have its first colon, counted from 1


def sql_with_counts(rule: Rule, spellings: Spellings, dialect: str | None, if_unobserved: str | None) -> str:
    """Return the code that gives each row's action, after a comment on how to run it."""
    counts, keys = rule.policy.counts, program_inputs(rule)
    string = ColumnReader((), spellings, Layers(dialect, in_layers=True)).string

    def gain(j: int) -> str:
        return sql_number(rule, keys, spellings, dialect, lambda p: write_gains(p, rule, if_unobserved)[j])

    def value(name: str) -> str:
        def read(program: Program) -> str:
            return program.inputs[name]

        return f"COALESCE({sql_number(rule, [name], spellings, dialect, read)}, {_LAST})"

    gains, ties = list(map(gain, range(len(counts)))), list(map(value, tie_names(rule)))
    groups = [each.in_each and _group(each.in_each, spellings, dialect, string) for each in counts]
    actions = [string(rule.policy.actions[each.action]) for each in counts]
    otherwise = sql_arithmetic(code_inputs(rule), rule, spellings, dialect, if_unobserved)
    if len(counts) > 1:
        return _query([round(each.most) for each in counts], actions, gains, groups, ties, otherwise, dialect)
    return (
        "-- The rows compete for places, so select each group whole: SELECT *, <this> AS action FROM cases\n"
        f"(CASE WHEN {_place(gains[0], groups[0], ties, dialect)} <= {round(counts[0].most)}\n"
        f"AND {gains[0]} > 0\nTHEN {actions[0]}\nELSE {otherwise}END)\n"
    )


def _place(gain: str, group: str | None, ties: Sequence[str], dialect: str | None) -> str:
    """Return a row's place in its group, from 1. A gain of 0 or less, or none, comes last."""
    logarithm = "LOG" if dialect == "tsql" else "LN"
    # NULLIF would repeat its argument in some databases, and GREATEST is not in all.
    steps = f"FLOOR({logarithm}(COALESCE({gain}, 0) + {_LEAST_GAIN}) * {double(GAIN_STEPS)} + {double(0.5)})"
    order = ",\n".join(f"{each} DESC" for each in (steps, *ties))
    return f"ROW_NUMBER() OVER ({f'PARTITION BY {group}' if group else ''}\nORDER BY {order})"


def _group(column: str, spellings: Spellings, dialect: str | None, string: Callable[[str], str]) -> str:
    """Return what the rows of one group share. A moment counts as its day, and all blanks are one group."""
    variable, part = Variable(column), "SUBSTRING" if dialect == "tsql" else "SUBSTR"

    def write(layers: Layers) -> str:
        cell = ColumnReader([variable], spellings, layers).text("group", variable, [])
        layers.keep([cell])
        text, blanks = cell.sql, ", ".join(map(string, sorted({*NO_LABEL, "nan"})))
        lines = [
            f"WHEN {text} IN ({blanks}) THEN ''",
            f"WHEN {text} LIKE '____-__-__%:%' THEN {part}({text}, 1, 10)",
            f"WHEN NOT ({text} LIKE '%20__%:__%' OR {text} LIKE '%_/%_/__ %:__%' OR {text} LIKE '%_.%_.__ %:__%'"
            f" OR {text} LIKE '%_-%_-__ %:__%') THEN {text}",
            *(f"WHEN {part}({text}, {n}, 1) = ':' THEN TRIM({part}({text}, 1, {n - 3}))" for n in _FIRST_COLONS),
        ]
        return layers.selecting("\n  ".join(["CASE", *lines, f"ELSE {text}"]) + "\nEND")

    return written_in_layers(dialect, write).rstrip()


def _query(
    places: Sequence[int],
    actions: Sequence[str],
    gains: Sequence[str],
    groups: Sequence[str | None],
    ties: Sequence[str],
    otherwise: str,
    dialect: str | None,
) -> str:
    """Return the query that takes the steps of `Queues.places`, each of which adds a column to the rows."""
    tables: list[str] = []

    def added(*values: str) -> list[str]:
        names = [f"bd_step_{len(tables)}_{i}" for i in range(len(values))]
        source = f"bd_rows_{len(tables) - 1}" if tables else "cases"
        listing = ",\n".join(f"{value} AS {name}" for value, name in zip(values, names, strict=True))
        tables.append(f"bd_rows_{len(tables)} AS (SELECT {source}.*,\n{listing}\nFROM {source})")
        return names

    def greatest(x: str, rivals: Sequence[str]) -> str:
        for rival in rivals:
            (x,) = added(f"CASE WHEN {rival} > {x} THEN {rival} ELSE {x} END")
        return x

    def net_gain(j: int, rivals: Sequence[int]) -> str:
        best = greatest(double(0), [f"{own[k]} - {prices[k]}" for k in rivals])
        return f"CASE WHEN {own[j]} > {best} THEN {own[j]} - {best} ELSE 0 END"

    def price(j: int, gain: str, most: int) -> str:
        net, place = added(gain, _place(gain, keys[j], order, dialect))
        over = f"OVER ({f'PARTITION BY {keys[j]}' if groups[j] else ''})"
        midway = f"AVG(CASE WHEN {place} IN ({most}, {most + 1}) THEN {net} END) {over}"
        return added(f"CASE WHEN MAX(CASE WHEN {place} > {most} THEN {net} END) {over} > 0 THEN {midway} ELSE 0 END")[0]

    size, grouped = len(places), list(dict.fromkeys(filter(None, groups)))
    read = added(*(f"COALESCE({each}, 0)" for each in gains), *ties, *grouped, otherwise)
    own, order = read[:size], read[size : size + len(ties)]
    keys = [each and read[size + len(ties) + grouped.index(each)] for each in groups]
    best_gain = greatest(own[0], own[1:])
    prices = [price(j, best_gain, sum(places)) for j in range(size)]
    for _ in range(PRICE_ROUNDS):
        for j in range(size):
            prices[j] = price(j, net_gain(j, [k for k in range(size) if k != j]), places[j])
    won = "NULL"
    for j in range(size):
        waiting = f"CASE WHEN {won} IS NULL THEN {net_gain(j, range(j + 1, size))} ELSE 0 END"
        wins = f"{waiting} > 0 AND {_place(waiting, keys[j], order, dialect)} <= {places[j]}"
        (won,) = added(f"CASE WHEN {wins} THEN {actions[j]} ELSE {won} END")
    return (
        "-- Several counts need a whole query. It reads a table or view called cases, and its last column is action.\n"
        f"WITH {','.join(f'{chr(10)}{each}' for each in tables)}\n"
        f"SELECT bd_rows_{len(tables) - 1}.*, COALESCE({won}, {read[-1]}) AS action FROM bd_rows_{len(tables) - 1}\n"
    )
