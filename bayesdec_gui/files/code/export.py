"""Writes the file for a rule, in one of its three forms."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bayesdec_gui.files.code.clauses import Between, Clause, clauses, code_inputs, why_no_clauses
from bayesdec_gui.files.code.comments import comment_lines
from bayesdec_gui.files.code.python import python_arithmetic, python_function
from bayesdec_gui.files.code.spellings import Spellings
from bayesdec_gui.files.formats import DIALECTS
from bayesdec_gui.model.likelihoods.features import Variable
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.encoding import Json, json_text

_INTRODUCTION = "A decision rule from BayesDec. A case that the model rules out{} gets {}."


@dataclass(frozen=True, eq=False)
class RuleWriter:
    """Writes a rule as code: a list of conditions if it is one, or else the arithmetic of its risks."""

    rule: Rule
    if_unobserved: str | None = None
    """The action for a case with nothing observed, or None to let the priors decide it."""

    @cached_property
    def _clauses(self) -> list[Clause] | None:
        return None if why_no_clauses(self.rule) else clauses(self.rule, self.if_unobserved)

    def content(self, kind: str, dialect: str | None = None) -> bytes:
        """Return the content of a file that applies the rule. `kind` is "json", "py" or "sql".

        `dialect` is a key of `DIALECTS`, or None for SQL that PostgreSQL, SQLite and DuckDB all run. The file records
        the rule's digest, and the priors, losses and limits behind it, so that two versions can be told apart.
        """
        features, made_from, table = code_inputs(self.rule), dict(self.rule.made_from), self.rule.saved.table
        digest = self.rule.saved.digest
        if kind == "json":
            if self._clauses is None:
                raise ScenarioError(f"{why_no_clauses(self.rule)}, and JSON holds only those. Write Python or SQL")
            return json_text(_json(features, self._clauses) | {"digest": digest, "made_from": made_from}).encode()
        spellings, record = Spellings(table), json.dumps(made_from)
        unknown = ", or that lacks a value for its losses," if self.rule.policy.losses.per_case else ""
        if kind == "py":
            if self._clauses is None:
                code = python_arithmetic(features, self.rule, spellings, self.if_unobserved)
            else:
                code = python_function(features, self._clauses, spellings)
            opening = f'"""{_INTRODUCTION.format(unknown, "None")}"""\n\n# Rule digest: {digest}\n# Made from {record}'
            opening += "".join(f"\n# {each}" for each in comment_lines(self.rule))
            return f"{opening}\n\n{code}".encode()
        # sqlglot loads only when it is wanted.
        from bayesdec_gui.files.code.sql import sql_expression
        from bayesdec_gui.files.code.sql_arithmetic import sql_arithmetic
        from bayesdec_gui.files.code.sql_queues import sql_with_counts

        if self.rule.policy.counts:
            code = sql_with_counts(self.rule, spellings, dialect, self.if_unobserved)
        elif self._clauses is None:
            code = sql_arithmetic(features, self.rule, spellings, dialect, self.if_unobserved)
        else:
            code = sql_expression(features, self._clauses, spellings, dialect)
        database = (
            DIALECTS[dialect] if dialect else "PostgreSQL, SQLite and DuckDB. Export it again for any other database"
        )
        comments = (
            _INTRODUCTION.format(unknown, "NULL"),
            f"Written for {database}.",
            f"Rule digest: {digest}",
            f"Made from {record}",
            *comment_lines(self.rule),
        )
        return ("".join(f"-- {each}\n" for each in comments) + code).encode()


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
    content: Json = {"format": "bayesdec-rule", "version": 1, "features": kinds, "rules": rows}
    open_ended = [feature.name for feature in features if feature.new_is_missing]
    return content | {"new_is_missing": open_ended} if open_ended else content
