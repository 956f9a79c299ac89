"""Fetching the data that a scenario refers to."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Progress, ignore_progress
from bayesdec_gui.io.atomic import StrPath
from bayesdec_gui.text.data import backwards_warning

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")


def is_table(path: StrPath) -> bool:
    return Path(path).suffix.lower() in TABLE_SUFFIXES


def lacks_data(scenario: Scenario) -> bool:
    data_spec = scenario.data
    return data_spec is not None and data_spec.dataset is None and bool(data_spec.path or data_spec.text)


def fetch_data(scenario: Scenario, progress: Progress = ignore_progress) -> str:
    """Read the cases into the scenario's source, or say why that cannot be done."""
    if scenario.data is not None and lacks_data(scenario):
        from bayesdec_gui.io.readers.importing import read_source  # polars loads only when a table is wanted

        try:
            data_spec = scenario.data.changed().keep(read_source(scenario.data, progress))
        except ScenarioError as error:
            return str(error)
        backwards_warning(Analysis(replace(scenario, data=data_spec)))  # sorts any scores before the window needs them
        scenario.data.keep(data_spec.dataset)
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
