"""Exports a decision rule as JSON, a Python function or an SQL expression.

The user's names reach the generated code only quoted and escaped, or reduced to plain identifiers.
"""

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
_TEXT_FUNCTION_SOURCE = """def _text(value):
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)

"""


def rule_file(scenario: Scenario, rule: list[Clause], kind: str) -> bytes:
    """Return the content of a file that applies the rule. `kind` is "json", "py" or "sql".

    The file records the priors, losses and other inputs behind the rule, so that two versions can be told apart.
    """
    inputs, features = scenario.to_dict(), variables(scenario)
    made_from = {
        key: inputs[key]
        for key in ("title", "classes", "priors", "actions", "loss", "utility", "reject", "cap")
        if key in inputs
    }
    if kind == "json":
        return json_text(_json(features, rule) | {"made_from": made_from}).encode()
    comment, write = {"py": ("#", _python), "sql": ("--", _sql)}[kind]
    first_line, _, rest = write(features, rule).partition("\n")
    return f"{first_line}\n\n{comment} Made from {json.dumps(made_from)}\n{rest}".encode()


def _bounds(interval: Between) -> dict[str, float]:
    """Return the finite ends of an interval by their comparison operators, such as {">=": 1.0, "<": 2.0}."""
    ends = {">=" if interval.with_low else ">": interval.low, "<=" if interval.with_high else "<": interval.high}
    return {operator: end for operator, end in ends.items() if math.isfinite(end)}


def _json(features: Sequence[Variable], rule: list[Clause]) -> Json:
    def kind(feature: Variable) -> str:
        if feature.outcomes:
            return "outcome"
        return "whole number" if feature.counts else "number"

    def conditions(clause: Clause) -> Json:
        return {
            feature.name: _bounds(condition) if isinstance(condition, Between) else condition
            for feature, condition in zip(features, clause.conditions, strict=True)
        }

    kinds = {feature.name: kind(feature) for feature in features}
    rows = [{"when": conditions(clause), "action": clause.action} for clause in rule]
    return {"format": "bayesdec-rule", "version": 1, "features": kinds, "rules": rows}


def _comparisons(name: str, feature: Variable, condition: Condition, sql: bool) -> list[str]:
    """Return the SQL or Python expressions that all hold when the feature, written as `name`, meets the condition."""
    if condition is None:
        return [f"{name} IS NULL" if sql else f"_missing({name})"]
    if isinstance(condition, str):
        return [f"{name} = {_quoted(condition)}" if sql else f"_text({name}) == {condition!r}"]
    comparisons = [f"{name} {operator} {exact_text(end)}" for operator, end in _bounds(condition).items()]
    if not sql:
        comparisons.insert(0, f"not _missing({name})")
    elif not comparisons:  # in SQL, any comparison already rules out NULL
        comparisons.append(f"{name} IS NOT NULL")
    if feature.counts:
        comparisons.append(f"{name} = ROUND({name})" if sql else f"{name} % 1 == 0")
    return comparisons


def _condition(names: Sequence[str], features: Sequence[Variable], clause: Clause, sql: bool) -> str:
    """Return one SQL or Python expression that holds when a case meets the whole clause."""
    parts = []
    for name, feature, condition in zip(names, features, clause.conditions, strict=True):
        parts += _comparisons(name, feature, condition, sql)
    if sql:
        return " AND ".join(parts) or "1 = 1"
    return " and ".join(parts) or "True"


def _argument_names(features: Sequence[Variable]) -> list[str]:
    """Return a Python identifier for each feature: from its name if all such are valid and distinct, else x1, x2…"""
    names = [re.sub(r"[^A-Za-z0-9]+", "_", each.name).strip("_") for each in features]
    are_valid = all(name.isidentifier() and not keyword.iskeyword(name) for name in names)
    return names if are_valid and len(set(names)) == len(names) else [f"x{i + 1}" for i in range(len(names))]


def _python(features: Sequence[Variable], rule: list[Clause]) -> str:
    names = _argument_names(features)
    lines = [
        f'"""{_INTRODUCTION.format("None")}"""\n',
        f"FEATURES = {tuple(each.name for each in features)!r}\n\n",
        "def _missing(value):\n    return value is None or value != value\n\n",
        *([_TEXT_FUNCTION_SOURCE] if any(each.outcomes for each in features) else []),
        f"def decide({', '.join(f'{name}=None' for name in names)}):",
        '    """The action for one case, given the values of FEATURES. None or NaN is a missing value."""',
        *(f"    if {_condition(names, features, each, sql=False)}:\n        return {each.action!r}" for each in rule),
        "    return None\n",
    ]
    return "\n".join(lines)


def _quoted(text: str, mark: str = "'") -> str:
    """Quote an SQL string, or with a double quotation mark as `mark`, an SQL identifier."""
    return mark + text.replace(mark, 2 * mark) + mark


def _sql(features: Sequence[Variable], rule: list[Clause]) -> str:
    names = [_quoted(each.name, '"') for each in features]
    lines = [f"  WHEN {_condition(names, features, each, sql=True)} THEN {_quoted(each.action)}" for each in rule]
    return "\n".join([f"-- {_INTRODUCTION.format('NULL')}", "CASE", *lines, "  ELSE NULL", "END\n"])
