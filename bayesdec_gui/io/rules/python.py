"""Writes a rule as a Python function that needs no library."""

import keyword
import re
from collections.abc import Sequence

from bayesdec_gui.core.decision.rule_clauses import Clause, Condition
from bayesdec_gui.core.model.likelihoods.features import Variable
from bayesdec_gui.core.util.numerals import exact_text
from bayesdec_gui.io.rules.spellings import Spellings

_OUTCOME_FUNCTION = '''def _outcome(value, spellings):
    """Return the outcome that a value spells, None if it is missing, or else its own text."""
    if value is None or str(value) in spellings.values():
        return None if value is None else str(value)
    return spellings.get(" ".join(str(value).split()).casefold(), str(value))

'''
_NUMBER_FUNCTION = '''def _number(value):
    """Return a value as a float, or None if it is missing."""
    text = str(value).strip().casefold()
    if text in _NO_NUMBER:
        return None
    number = float({"true": 1, "false": 0}.get(text, text))
    return None if number in _NO_NUMBER else number

'''


def python_function(features: Sequence[Variable], rule: list[Clause], spellings: Spellings) -> str:
    """Return the source of a module whose `decide` gives the action for one case."""
    names = _argument_names(features)
    constants, readings = [f"FEATURES = {tuple(each.name for each in features)!r}"], []
    for position, (name, each) in enumerate(zip(names, features, strict=True), start=1):
        if each.outcomes:
            meanings = {text: outcome for outcome, texts in spellings.of_outcomes(each).items() for text in texts}
            # An outcome that differs from another only in case is matched exactly, by being among the values.
            # The space makes a key that no trimmed text can match.
            meanings |= {f" {outcome}": outcome for outcome in each.outcomes if outcome not in meanings.values()}
            constants.append(f"_SPELLINGS_{position} = {meanings | dict.fromkeys(spellings.missing(each))!r}")
            readings.append(f"    {name} = _outcome({name}, _SPELLINGS_{position})")
        else:
            constants.append(f"_NO_NUMBER = {(*spellings.missing(each), *spellings.missing_numbers)!r}")
            readings.append(f"    {name} = _number({name})")
    lines = [
        "\n".join(constants) + "\n\n",
        *([_OUTCOME_FUNCTION] if any(each.outcomes for each in features) else []),
        *([_NUMBER_FUNCTION] if not all(each.outcomes for each in features) else []),
        f"def decide({', '.join(f'{name}=None' for name in names)}):",
        '    """Return the action for one case, given the values of FEATURES. None, NaN and NA are missing."""',
        *readings,
    ]
    for clause in rule:
        tests = [test for each in zip(names, features, clause.conditions, strict=True) for test in _tests(*each)]
        lines.append(f"    if {' and '.join(tests) or 'True'}:\n        return {clause.action!r}")
    return "\n".join([*lines, "    return None\n"])


def _tests(name: str, feature: Variable, condition: Condition) -> list[str]:
    """Return the expressions that all hold when the feature, whose argument is `name`, meets the condition."""
    if condition is None:
        return [f"{name} is None"]
    if isinstance(condition, str):
        return [f"{name} == {condition!r}"]
    comparisons = [f"{name} {operator} {exact_text(end)}" for operator, end in condition.bounds.items()]
    return [f"{name} is not None", *comparisons, *([f"{name} % 1 == 0"] if feature.counts else [])]


def _argument_names(features: Sequence[Variable]) -> list[str]:
    """Return a Python identifier for each feature: from its name if all such are valid and distinct, else x1, x2…"""
    names = [re.sub(r"[^A-Za-z0-9]+", "_", each.name).strip("_") for each in features]
    are_valid = all(name.isidentifier() and not keyword.iskeyword(name) for name in names)
    return names if are_valid and len(set(names)) == len(names) else [f"x{i + 1}" for i in range(len(names))]
