"""Finds the files that ship with the program: the example scenarios, the manual and other resources."""

from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

from bayesdec_gui.files.scenario_file import SUFFIX, load
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.checks import ScenarioError

FIRST_EXAMPLE = "cancer-screening"
"""The example that the very first start shows."""
_CHECKOUT = Path(__file__).parents[2]


def resource(name: str) -> Traversable:
    """Return a file or folder of the program's resources, whether it is installed or run from a checkout."""
    if (_CHECKOUT / "resources" / "handout.js").is_file():  # even if another copy of the program is installed
        return _CHECKOUT / "resources" / name
    return resources.files("bayesdec_resources") / name


def manual_folder() -> Path:
    """Return the folder of the manual's Markdown pages, which in a checkout is docs/."""
    installed = Path(str(resource("manual")))
    return installed if installed.is_dir() else _CHECKOUT / "docs"


def example_files() -> list[Path]:
    """Return the paths of the example scenarios, in the order of their numbers."""
    return sorted(Path(str(resource("examples"))).glob(f"*{SUFFIX}"))


def example_file(name: str) -> Path:
    """Return the path of the example that `examples` keys by `name`. Raises ScenarioError if there is none."""
    if (file := next((each for each in example_files() if _name_of(each) == name), None)) is None:
        raise ScenarioError(f"there is no example called “{name}”")
    return file


def _name_of(file: Path) -> str:
    return file.stem.partition("-")[2]


def examples() -> dict[str, Scenario]:
    """Load every example scenario, keyed by its file's name without the leading number and the suffix."""
    return {_name_of(file): load(file) for file in example_files()}
