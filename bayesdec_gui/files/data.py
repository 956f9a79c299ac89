"""Fetching the data that a scenario refers to."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.checks import ScenarioError
from bayesdec_gui.core.progress import Progress, unwatched
from bayesdec_gui.core.scenario import Scenario
from bayesdec_gui.files.atomic import StrPath
from bayesdec_gui.words.data import backwards_warning

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")


def is_table(path: StrPath) -> bool:
    return Path(path).suffix.lower() in TABLE_SUFFIXES


def lacks_data(scenario: Scenario) -> bool:
    source = scenario.data
    return source is not None and source.sample is None and bool(source.path or source.text)


def fetch_data(scenario: Scenario, progress: Progress = unwatched) -> str:
    """Read the cases into the scenario's source, or say why that cannot be done."""
    if scenario.data is not None and lacks_data(scenario):
        from bayesdec_gui.files.tables.importing import read_source  # polars loads only when a table is wanted

        try:
            source = scenario.data.changed().keep(read_source(scenario.data, progress))
        except ScenarioError as error:
            return str(error)
        backwards_warning(Analysis(replace(scenario, data=source)))  # sorts any scores before the window needs them
        scenario.data.keep(source.sample)
    return ""


def analysed(scenario: Scenario) -> Analysis:
    """With the data if they can be read, and otherwise with the reason why not."""
    trouble, analysis = fetch_data(scenario), Analysis(scenario)
    analysis.without_data = trouble or analysis.without_data
    return analysis


def check_spares_inputs(output: StrPath, scenario: Scenario | None, *inputs: StrPath) -> None:
    """Nothing is written over a file that is being read, or over the scenario's own data."""
    for each in (*inputs, scenario.data.path if scenario and scenario.data else ""):
        with suppress(OSError):
            if each and Path(output).samefile(each):
                raise ScenarioError(f"cannot write {output}: it is an input, so choose another name")
