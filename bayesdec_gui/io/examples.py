"""The example scenarios that ship with the program."""

from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.io.scenario_file import SUFFIX, load


def resource(name: str) -> Traversable:
    try:
        return resources.files("bayesdec_resources") / name
    except ModuleNotFoundError:  # `python main.py` in a checkout that was not installed
        return Path(__file__).parents[2] / "resources" / name


def manual_folder() -> Path:
    installed = Path(str(resource("manual")))
    return installed if installed.is_dir() else Path(__file__).parents[2] / "docs"


def example_files() -> list[Path]:
    """In menu order."""
    return sorted(Path(str(resource("examples"))).glob(f"*{SUFFIX}"))


def examples() -> dict[str, Scenario]:
    """By name. Each one's notes say what to try."""
    return {file.stem.partition("-")[2]: load(file) for file in example_files()}
