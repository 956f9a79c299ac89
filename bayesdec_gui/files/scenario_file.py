"""Reads and writes the `.bayesdec` file, which holds a scenario as JSON."""

import dataclasses
import json
import os
import warnings
from pathlib import Path
from typing import Any, Literal

import msgspec

from bayesdec_gui.files.migrations import VERSION, migrated
from bayesdec_gui.files.overwriting import check_replaceable
from bayesdec_gui.model.converting import as_builtins
from bayesdec_gui.model.likelihoods.families import AnyFamily
from bayesdec_gui.model.rule_digest import current_rule, signed
from bayesdec_gui.model.saved_rule import SavedRule
from bayesdec_gui.model.scenario import FILE_KEYS, REQUIRED_KEYS, Scenario, pinned_scenario
from bayesdec_gui.util.atomic import StrPath, write_atomically
from bayesdec_gui.util.checks import ScenarioError, check_limit
from bayesdec_gui.util.held_files import why_unreadable

SUFFIX = ".bayesdec"
_KEYS = list(FILE_KEYS)
_SIZE_LIMIT = "megabytes in a scenario file"
_BLOCK_SIZE = 1 << 16


def load(path: StrPath) -> Scenario:
    """Read a scenario from a `.bayesdec` file.

    Parameters
    ----------
    path : str or os.PathLike
        The file to read.

    Returns
    -------
    Scenario
        The scenario, fully checked. If it refers to a data file, that path is made absolute, starting from the
        scenario file's folder. The data file is not read until a result needs it.

    Raises
    ------
    ScenarioError
        If the file cannot be read, is over 200 MB, is not valid JSON, has a version that this release does not read,
        or does not describe a valid scenario. The message names the file and the cause.

    See Also
    --------
    save : Write a scenario to a file.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.07, 0.93]]}
    >>> scenario = bd.Scenario(
    ...     classes=["ill", "well"],
    ...     priors=[0.008, 0.992],
    ...     features=[test],
    ...     actions=["treat", "wait"],
    ...     loss=[[0, 50], [1, 0]],
    ... )
    >>> bd.save(scenario, "example.bayesdec")
    >>> loaded = bd.load("example.bayesdec")
    >>> loaded.classes
    ('ill', 'well')
    >>> loaded == scenario
    True
    """
    try:
        return parse(_content_of(Path(path)), Path(path).resolve().parent)
    except OSError as error:
        raise ScenarioError(f"cannot read {path}: {why_unreadable(error)}") from error
    except ScenarioError as error:
        raise ScenarioError(f"{path}: {error}") from None


def _content_of(path: Path) -> bytes:
    """Read a file that is within the size limit, a block at a time: Windows sets aside all that one read asks for."""
    check_limit(path.stat().st_size / 1e6, _SIZE_LIMIT)
    content = bytearray()
    with path.open("rb") as file:
        while block := file.read(_BLOCK_SIZE):
            content += block
            check_limit(len(content) / 1e6, _SIZE_LIMIT)  # a pipe or a device has no size, and may have no end
    return bytes(content)


def save(scenario: Scenario, path: StrPath) -> None:
    """Write a scenario and its solved rule to a `.bayesdec` file, as readable JSON.

    The file decides alike from then on, with or without the training data, of which it holds no row.
    An existing scenario file is replaced in one step, so a failure leaves it as it was.

    Parameters
    ----------
    scenario : Scenario
        The scenario to write. If it refers to a data file, that path is stored relative to the scenario file's
        folder where possible, so that the two can be moved together. Data that were given in memory are not saved.
    path : str or os.PathLike
        The file to write. Its folder must exist. No suffix is added.

    Returns
    -------
    None

    Raises
    ------
    ScenarioError
        If the file cannot be written, holds something other than a scenario, or would be over
        the 200 MB that `load` accepts.

    See Also
    --------
    load : Read a scenario from a file.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.07, 0.93]]}
    >>> scenario = bd.Scenario(
    ...     classes=["ill", "well"],
    ...     priors=[0.008, 0.992],
    ...     features=[test],
    ...     actions=["treat", "wait"],
    ...     loss=[[0, 50], [1, 0]],
    ... )
    >>> bd.save(scenario, "example.bayesdec")
    >>> bd.load("example.bayesdec").priors
    (0.008, 0.992)
    """
    from bayesdec_gui.files.rule_store import LOST_RULE, has_lost_its_rule, solved

    write(scenario := solved(scenario), path)
    if has_lost_its_rule(scenario):
        warnings.warn(LOST_RULE, stacklevel=2)


def file_keys(scenario: Scenario) -> dict[str, Any]:
    """Return everything that a scenario's file holds, as JSON values."""
    keys = {"format": "bayesdec", "version": VERSION, **scenario.to_dict()}
    if not scenario.limits:  # nothing needs solving, and the digest shows which exported code is this file's
        saved = current_rule(scenario) or signed(scenario, (scenario.rule or SavedRule()).unsolved())
        keys["rule"] = as_builtins(saved)
    return keys


def write(scenario: Scenario, path: StrPath) -> None:
    """Write a scenario as `save` does, but at once: limits that have not been solved stay so."""

    def relative(target: str) -> str:
        try:
            return Path(os.path.relpath(target, Path(os.path.realpath(path)).parent)).as_posix()
        except ValueError:  # there is no relative path to another Windows drive
            return target

    document = file_keys(scenario)
    if scenario.data is not None and scenario.data.path:
        document["data"]["path"] = relative(scenario.data.path)
    if scenario.sections:
        document["sections"] = as_builtins([each.with_paths(relative) for each in scenario.sections])
    content = (_readable_json(document) + "\n").encode(errors="backslashreplace")
    check_limit(len(content) / 1e6, _SIZE_LIMIT)  # or it could not be opened again
    check_replaceable(path, "scenario", scenario)
    write_atomically(path, content)


def parse(content: bytes, folder: Path) -> Scenario:
    """Build a scenario from a file's content, or raise ScenarioError.

    The paths of its data and of its sections' files are relative to `folder` in the file, and absolute in the scenario.
    """

    def absolute(target: str) -> str:
        return os.path.normpath(folder / target)

    try:
        scenario = _build_scenario(json.loads(content, object_pairs_hook=_dict_of_unique_keys))
        if scenario.sections:
            sections = tuple(each.with_paths(absolute) for each in scenario.sections)
            scenario = dataclasses.replace(scenario, sections=sections)
        if scenario.data is None or not scenario.data.path:
            return scenario
        return dataclasses.replace(scenario, data=scenario.data.changed(path=absolute(scenario.data.path)))
    except ScenarioError:
        raise
    except json.JSONDecodeError as error:
        raise ScenarioError(f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ScenarioError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    except RecursionError:
        raise ScenarioError("the file is nested too deeply to be a scenario") from None
    except ValueError as error:
        raise ScenarioError(f"not valid JSON: {error}") from None


def schema() -> dict[str, Any]:
    """Return the file's JSON Schema. It cannot check sums, matching sizes or allowed ranges, which `load` does."""
    hints = FILE_KEYS | {
        "observation": dict[str, float | str | list[float] | None],
        "pin": dict[str, Any],
        "constants": dict[str, float | AnyFamily],
        **dict.fromkeys(("prices", "per_case"), dict[str, float]),
    }
    fields: list[Any] = [("format", Literal["bayesdec"]), ("version", Literal[3])]
    fields += [(key, hints[key]) if key in REQUIRED_KEYS else (key, hints[key] | None, None) for key in _KEYS]
    fields.append(("schema", str, msgspec.field(default="", name="$schema")))
    body = msgspec.json.schema(msgspec.defstruct("Scenario", fields, kw_only=True, forbid_unknown_fields=True))
    for definition in body["$defs"].values():
        definition.pop("description", None)  # docstrings are for developers
    body["$defs"]["Scenario"]["anyOf"] = [{"required": ["loss"]}, {"required": ["utility"]}]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "BayesDec scenario", **body}


def _dict_of_unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, and refuse a repeated key, of which `json` would silently keep the last."""
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise ScenarioError(f"the key “{key}” appears twice in one object")
        entries[key] = value
    return entries


def _build_scenario(document: Any) -> Scenario:
    """Check the format and the version of parsed JSON, and build its scenario."""
    if not isinstance(document, dict) or document.pop("format", None) != "bayesdec":
        raise ScenarioError('not a scenario file: it lacks "format": "bayesdec"')
    version = document.pop("version", None)
    if type(version) not in (int, float) or version not in range(1, VERSION + 1):
        advice = "; a newer BayesDec is needed" if type(version) is int and version > VERSION else ""
        raise ScenarioError(
            f"the file's version is {json.dumps(version)}, and this program reads 1 to {VERSION}{advice}"
        )
    document.pop("$schema", None)
    scenario = _scenario_of(migrated(document, version, _scenario_of))
    for each in filter(None, [scenario, pinned_scenario(scenario)]):
        current_rule(each)  # so that a spoilt one is refused now
    return scenario


def _scenario_of(document: dict[str, Any]) -> Scenario:
    """Check the names of the present version's keys, and build their scenario."""
    for key in document:
        if key not in _KEYS:
            import difflib

            similar = difflib.get_close_matches(key, _KEYS, 1)
            suggestion = f"; did you mean “{similar[0]}”?" if similar else ""
            raise ScenarioError(f"unknown key “{key}”{suggestion}")
    given = {key: value for key, value in document.items() if value is not None}
    for key in REQUIRED_KEYS:
        if key not in given:
            raise ScenarioError(f"the key “{key}” is missing")
    return Scenario(**given)


def _readable_json(value: Any, indent: str = "") -> str:
    """Write JSON with one matrix row or one distribution on each line, so that people can read and compare it."""
    line = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict | list):
        return line
    children = list(value.values()) if isinstance(value, dict) else value
    if not any(isinstance(child, dict | list) for child in children):
        return line
    inner = indent + "  "
    keys = [f"{json.dumps(key)}: " for key in value] if isinstance(value, dict) else [""] * len(value)
    body = ",\n".join(inner + key + _readable_json(child, inner) for key, child in zip(keys, children, strict=True))
    opening, closing = line[0], line[-1]
    return f"{opening}\n{body}\n{indent}{closing}"
