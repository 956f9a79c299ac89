"""Words the cure in a message for the command line or for the window.

A message names the option that cures it as a Python keyword in brackets, such as "(features=)". It may give
a text to pass, as Python would write it: "(labels='0=well,1=ill')".
"""

import ast
import re
import shlex
from collections.abc import Container

_KEYWORD = re.compile(r""" \((\w+)=('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")?\)""")
_ABOVE_THE_COLUMN = "the list above the column"
_CONTROLS = {
    "label": _ABOVE_THE_COLUMN,
    "labels": "the list beside each label",
    "features": _ABOVE_THE_COLUMN,
    "categories": _ABOVE_THE_COLUMN,
    "score": _ABOVE_THE_COLUMN,
    "positive": "“Positive class”",
    **dict.fromkeys(("model", "family", "estimate", "shrinkage", "scale"), "“Model”"),
    "sheet": "the list of sheets",
    "encoding": "“Encoding”",
    "decimal": "“Decimal mark”",
    "missing": "“Missing”",
    "log": "“As a logarithm”",
    "order": "“Order of ratings”",
    "column_names": "“Column names”",
    "if_unobserved": "“If nothing is observed”",
    **dict.fromkeys(("weight", "weights_are", "case"), _ABOVE_THE_COLUMN),
    **dict.fromkeys(("by", "period", "dates"), "“by”"),
    **dict.fromkeys(("data", "on"), "“On”"),
    "vs": "“+ Compare”",
    "rename": "“Curves”",
    "sections": "the ticks",
    "size": "“Size”",
    "at_priors": "“at your prevalence”",
    **dict.fromkeys(("priors", "actions", "loss", "utility", "reject", "constants", "limits"), "the tables"),
}
_FLAGS = {"constants": "constant", "limits": "limit"}


def with_flags(message: str) -> str:
    """Name each cure by its flag, such as "(--features)"."""

    def flag(cure: re.Match[str]) -> str:
        name = f"--{_FLAGS.get(cure[1], cure[1]).replace('_', '-')}"
        if cure[2] is None:
            return f" ({name})"
        text = ast.literal_eval(cure[2])
        # Double quotation marks suit every shell, unless the text has what a POSIX shell expands inside them.
        quoted = shlex.quote(text) if re.search(r'["$`!\\]', text) else f'"{text}"'
        return f" ({name}{'=' if text.startswith('-') else ' '}{quoted})"

    return _KEYWORD.sub(lambda m: flag(m) if m[1] in _CONTROLS else m[0], message)


def with_controls(message: str) -> str:
    """Name each cure by its control in the dialogs that read a table."""
    return _KEYWORD.sub(lambda m: f" (see {_CONTROLS[m[1]]})" if m[1] in _CONTROLS else m[0], message)


def without_options(message: str, but: Container[str] = ()) -> str:
    """Drop the names of the options, for a place that offers none of them `but` these."""
    return _KEYWORD.sub(lambda m: "" if m[1] in _CONTROLS and m[1] not in but else m[0], message)
