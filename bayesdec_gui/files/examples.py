"""The example scenarios that ship with the program."""

from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

from bayesdec_gui.core.scenario import Scenario
from bayesdec_gui.files.scenario_file import SUFFIX, parse


def resource(name: str) -> Traversable:
    try:
        return resources.files("bayesdec_resources") / name
    except ModuleNotFoundError:  # `python main.py` in a checkout that was not installed
        return Path(__file__).parents[2] / "resources" / name


def manual_folder() -> Path:
    installed = Path(str(resource("manual")))
    return installed if installed.is_dir() else Path(__file__).parents[2] / "docs"


def examples() -> dict[str, Scenario]:
    """The examples by name, in menu order. Each one's notes say what to try."""
    folder = Path(str(resource("examples")))
    files = sorted((each for each in folder.iterdir() if each.name.endswith(SUFFIX)), key=str)
    return {file.name.removesuffix(SUFFIX).partition("-")[2]: parse(file.read_bytes(), folder) for file in files}
