"""Writes the file for a rule, in one of its three forms."""

import json
from collections.abc import Sequence

from bayesdec_gui.core.decision.rule_clauses import Between, Clause
from bayesdec_gui.core.model.likelihoods.features import Variable
from bayesdec_gui.core.model.scenario import Scenario, variables
from bayesdec_gui.io.encoding import Json, json_text
from bayesdec_gui.io.formats import DIALECTS
from bayesdec_gui.io.rules.python import python_function
from bayesdec_gui.io.rules.spellings import Spellings

_INTRODUCTION = "A decision rule from BayesDec. A case that the model rules out gets {}."
_RECORDED_KEYS = ("title", "classes", "priors", "actions", "loss", "utility", "reject", "cap")


def rule_file(scenario: Scenario, rule: list[Clause], kind: str, dialect: str | None = None) -> bytes:
    """Return the content of a file that applies the rule. `kind` is "json", "py" or "sql".

    `dialect` is a key of `DIALECTS`, or None for SQL that PostgreSQL, SQLite and DuckDB all run. The file records the
    priors, losses and other inputs behind the rule, so that two versions can be told apart.
    """
    inputs, features = scenario.to_dict(), variables(scenario)
    made_from = {key: inputs[key] for key in _RECORDED_KEYS if key in inputs}
    if kind == "json":
        return json_text(_json(features, rule) | {"made_from": made_from}).encode()
    spellings, record = Spellings(scenario.data.missing if scenario.data else None), json.dumps(made_from)
    if kind == "py":
        code = python_function(features, rule, spellings)
        return f'"""{_INTRODUCTION.format("None")}"""\n\n# Made from {record}\n\n{code}'.encode()
    from bayesdec_gui.io.rules.sql import sql_expression  # sqlglot loads only when it is wanted

    database = DIALECTS[dialect] if dialect else "PostgreSQL, SQLite and DuckDB. Export it again for any other database"
    comments = f"-- {_INTRODUCTION.format('NULL')}\n-- Written for {database}.\n-- Made from {record}\n"
    return (comments + sql_expression(features, rule, spellings, dialect)).encode()


def _json(features: Sequence[Variable], rule: list[Clause]) -> Json:
    def kind(feature: Variable) -> str:
        if feature.outcomes:
            return "outcome"
        return "whole number" if feature.counts else "number"

    def conditions(clause: Clause) -> Json:
        return {
            feature.name: condition.bounds if isinstance(condition, Between) else condition
            for feature, condition in zip(features, clause.conditions, strict=True)
        }

    kinds = {feature.name: kind(feature) for feature in features}
    rows = [{"when": conditions(clause), "action": clause.action} for clause in rule]
    return {"format": "bayesdec-rule", "version": 1, "features": kinds, "rules": rows}
