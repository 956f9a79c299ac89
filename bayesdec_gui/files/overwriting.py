"""Refuses to write over an input, or over an existing file of another kind than the one that is being written."""

import codecs
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.atomic import StrPath, check_not_held
from bayesdec_gui.util.checks import ScenarioError

Output = Literal["scenario", "decisions", "export"]

_HEAD_SIZE, _TAIL_SIZE = 1 << 20, 1 << 10
_SCENARIO = rb'(?s)\s*\{.*"format"\s*:\s*"bayesdec"'
_EXERCISES = rb'\s*\{\s*"seed": \d+,\s*"variants"'  # which hold whole scenarios
_DECISIONS = rb'.*[,;|\t]"?P\(.*[,;|\t]action([,;|\t]overruled_by[,;|\t].*)?\r?\n'
_MOST_PLACEHOLDER_BYTES = 40  # one line as short as this is a marker that a script left, and nobody's work
# A plot's curves, in the form with a column for each: names such as "P(C|x): ill", over computed numbers.
_CURVES = (
    rb'(?=(?s:.*)(\d\.\d{7}|[PpR]\())("[^"]*"|[^,\n]*)(,("[^"]*: [^"]*"|[^,\n]*: [^,\n]*))+\r\n'
    rb'("[^"]*"|[^,\n]*)(,[-\d.e+]*)+\r\n'
)
# A table for a paper, known by its headings.
_TABLE = (
    rb"(Positive result|Class),.*\r\n(Action|Sensitivity),|Class,Sensitivity,Specificity,PPV,NPV,LR\+,"
    rb'|"?Cut-off \(.*,Sensitivity,Specificity,PPV,NPV,|Rule,(AUC,p for AUC,)?Mean \w+\r\n|,Validation[,\r]'
    rb"|(Class,)?Predictor,.?Odds ratio .*,Coefficient(,P)?\r\n|.*,Difference\r\nRows,|.*,Rows,(?s:.*)\r\nDifference,,"
    rb"|Result,(then,)?post-test probability\r\n"
)
# What marks an earlier export, for the suffixes that people's own data, code and pages have too.
_EXPORTS = {
    ".csv": rb"section,item,quantity,|plot,curve,name,x,y|" + _TABLE + b"|" + _CURVES,
    ".json": rb'(?s).*("bayesdec-rule"|'
    rb'"(x_label|log_evidence|posterior_cuts|value_of_information|best_constant)": )',
    ".html": rb"(?s).*Made with BayesDec",
    ".tex": rb"% Made with BayesDec",
    ".xml": rb"(?s).*Made with BayesDec",
    ".py": rb".*A decision rule from BayesDec",
    ".sql": rb".*A decision rule from BayesDec",
}


def _check_not_an_input(output: StrPath, scenario: Scenario | None, *inputs: StrPath) -> None:
    """Raise ScenarioError if `output` is one of the `inputs` or the scenario's data, however its path is spelled."""
    target = Path(os.path.realpath(output))  # as it is written: "absent/../a.csv" leads to "a.csv"
    tables = () if scenario is None else (scenario.data, *(each.on for each in scenario.sections))
    for each in (*inputs, *(table.path for table in tables if table is not None)):
        with suppress(OSError):
            if each and target.samefile(os.path.realpath(each)):
                raise ScenarioError(f"cannot write {output}: it is an input, so choose another name")


def check_replaceable(output: StrPath, kind: Output, scenario: Scenario | None, *inputs: StrPath) -> None:
    """Raise ScenarioError if writing an output of this kind would destroy an input, or a file of another kind.

    A file that another program holds is refused here too, before the work of making its content.
    """
    _check_not_an_input(output, scenario, *inputs)
    check_not_held(output)
    target = Path(os.path.realpath(output))
    try:
        if not target.is_file():
            return
        with target.open("rb") as file:
            head = file.read(_HEAD_SIZE).removeprefix(codecs.BOM_UTF8)
            file.seek(max(file.tell(), target.stat().st_size - _TAIL_SIZE))
            head += file.read()  # a report is signed at its foot
    except OSError:
        return  # writing will say what is wrong
    if what := _other_kind(target, head, kind):
        raise ScenarioError(f"cannot write {output}: it holds {what}. Choose another name, or delete it first")


def _other_kind(path: Path, head: bytes, kind: Output) -> str:
    """Say what a file that starts with `head` holds, or return "" if it is of this kind or is only a placeholder."""
    suffix = path.suffix.lower()
    if re.match(_SCENARIO, head) and not re.match(_EXERCISES, head):
        return "" if kind == "scenario" else "a scenario"
    if len(head) < _MOST_PLACEHOLDER_BYTES and len(head.strip().splitlines()) < 2:
        return ""
    if kind == "scenario":  # one that is damaged, or in UTF-16, is known by its suffix
        is_table = re.match(rb"[^{\n]*[,;\t].*\n.*[,;\t]", head)
        return "" if suffix == ".bayesdec" and not is_table else "something other than a scenario"
    if kind == "decisions":
        return "" if re.match(_DECISIONS, head) else "something other than decisions"
    is_earlier_export = (
        _is_exported_archive(path) if suffix in (".xlsx", ".docx") else re.match(_EXPORTS.get(suffix, b""), head)
    )
    return "" if is_earlier_export else "something other than an earlier export"


def _is_exported_archive(path: Path) -> bool:
    """Return whether a file is a workbook of results, or a table for a paper that nobody has edited since."""
    import zipfile  # slow to import, and rarely needed

    with suppress(OSError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        if b"lastModifiedBy>BayesDec<" in archive.read("docProps/core.xml"):
            return True
        return b"Results are in terms of loss." in archive.read("xl/sharedStrings.xml")
    return False
