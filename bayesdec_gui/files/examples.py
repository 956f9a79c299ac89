"""Finds the files that ship with the program: the example scenarios, the manual and other resources."""

from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

from bayesdec_gui.files.scenario_file import SUFFIX, load
from bayesdec_gui.model.scenario import Scenario


def resource(name: str) -> Traversable:
    """Return a file or folder of the program's resources, whether it is installed or run from a checkout."""
    try:
        return resources.files("bayesdec_resources") / name
    except ModuleNotFoundError:  # `python main.py` in a checkout that was not installed
        return Path(__file__).parents[2] / "resources" / name


def manual_folder() -> Path:
    """Return the folder of the manual's Markdown pages, which in a checkout is docs/."""
    installed = Path(str(resource("manual")))
    return installed if installed.is_dir() else Path(__file__).parents[2] / "docs"


def example_files() -> list[Path]:
    """Return the paths of the example scenarios, in the order of the menu."""
    return sorted(Path(str(resource("examples"))).glob(f"*{SUFFIX}"))


def examples() -> dict[str, Scenario]:
    """Load every example scenario, keyed by its file's name without the leading number and the suffix."""
    return {file.stem.partition("-")[2]: load(file) for file in example_files()}
