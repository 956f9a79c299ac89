"""A rule as JSON, as a Python function and as an SQL expression. Names appear only quoted and escaped."""

import json
import keyword
import math
import re
from collections.abc import Sequence

from bayesdec_gui.core.decision.rule_clauses import Between, Clause, Condition
from bayesdec_gui.core.model.likelihoods.features import Variable
from bayesdec_gui.core.model.scenario import Scenario, variables
from bayesdec_gui.core.util.numerals import exact_text
from bayesdec_gui.io.encoding import Json, json_text

_INTRODUCTION = "A decision rule from BayesDec. A case that the model rules out gets {}."
_TEXT = """def _text(value):
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)

"""


def rule_file(scenario: Scenario, rule: list[Clause], kind: str) -> bytes:
    """It records what it was made from, as JSON on one line, so that two versions can be told apart."""
    given, found = scenario.to_dict(), variables(scenario)
    source = {
        key: given[key]
        for key in ("title", "classes", "priors", "actions", "loss", "utility", "reject", "cap")
        if key in given
    }
    if kind == "json":
        return json_text(_json(found, rule) | {"made_from": source}).encode()
    comment, write = {"py": ("#", _python), "sql": ("--", _sql)}[kind]
    first, _, rest = write(found, rule).partition("\n")
    return f"{first}\n\n{comment} Made from {json.dumps(source)}\n{rest}".encode()


def _limits(stretch: Between) -> dict[str, float]:
    """By operator."""
    ends = {">=" if stretch.with_low else ">": stretch.low, "<=" if stretch.with_high else "<": stretch.high}
    return {operator: end for operator, end in ends.items() if math.isfinite(end)}


def _json(found: Sequence[Variable], rule: list[Clause]) -> Json:
    def kind(each: Variable) -> str:
        return "outcome" if each.outcomes else "whole number" if each.counts else "number"

    def when(clause: Clause) -> Json:
        pairs = zip(found, clause.conditions, strict=True)
        return {each.name: _limits(it) if isinstance(it, Between) else it for each, it in pairs}

    features, rows = {each.name: kind(each) for each in found}, [{"when": when(c), "action": c.action} for c in rule]
    return {"format": "bayesdec-rule", "version": 1, "features": features, "rules": rows}


def _tests(name: str, each: Variable, condition: Condition, sql: bool) -> list[str]:
    if condition is None:
        return [f"{name} IS NULL" if sql else f"_missing({name})"]
    if isinstance(condition, str):
        return [f"{name} = {_quoted(condition)}" if sql else f"_text({name}) == {condition!r}"]
    limits = [f"{name} {operator} {exact_text(end)}" for operator, end in _limits(condition).items()]
    whole = [f"{name} = ROUND({name})" if sql else f"{name} % 1 == 0"] * each.counts
    present = [f"{name} IS NOT NULL"] * (not limits) if sql else [f"not _missing({name})"]
    return [*present, *limits, *whole]


def _condition(names: Sequence[str], found: Sequence[Variable], clause: Clause, sql: bool) -> str:
    parts = [test for each in zip(names, found, clause.conditions, strict=True) for test in _tests(*each, sql)]
    return " AND ".join(parts) or "1 = 1" if sql else " and ".join(parts) or "True"


def _arguments(found: Sequence[Variable]) -> list[str]:
    names = [re.sub(r"[^A-Za-z0-9]+", "_", each.name).strip("_") for each in found]
    plain = all(name.isidentifier() and not keyword.iskeyword(name) for name in names)
    return names if plain and len(set(names)) == len(names) else [f"x{i + 1}" for i in range(len(names))]


def _python(found: Sequence[Variable], rule: list[Clause]) -> str:
    names = _arguments(found)
    lines = [
        f'"""{_INTRODUCTION.format("None")}"""\n',
        f"FEATURES = {tuple(each.name for each in found)!r}\n\n",
        "def _missing(value):\n    return value is None or value != value\n\n",
        *[_TEXT] * any(each.outcomes for each in found),
        f"def decide({', '.join(f'{name}=None' for name in names)}):",
        '    """The action for one case, given the values of FEATURES. None or NaN is a missing value."""',
        *(f"    if {_condition(names, found, each, sql=False)}:\n        return {each.action!r}" for each in rule),
        "    return None\n",
    ]
    return "\n".join(lines)


def _quoted(text: str, mark: str = "'") -> str:
    return mark + text.replace(mark, 2 * mark) + mark


def _sql(found: Sequence[Variable], rule: list[Clause]) -> str:
    names = [_quoted(each.name, '"') for each in found]
    lines = [f"  WHEN {_condition(names, found, each, sql=True)} THEN {_quoted(each.action)}" for each in rule]
    return "\n".join([f"-- {_INTRODUCTION.format('NULL')}", "CASE", *lines, "  ELSE NULL", "END\n"])
