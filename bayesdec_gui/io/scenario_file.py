"""The `.bayesdec` file: a scenario as JSON."""

import contextlib
import dataclasses
import difflib
import json
import os
from pathlib import Path
from typing import Any, Literal

import msgspec

from bayesdec_gui.core.model.scenario import FILE_KEYS, Scenario
from bayesdec_gui.core.util.checks import MOST, ScenarioError, check_limit
from bayesdec_gui.io.atomic import StrPath, write_atomically

SUFFIX = ".bayesdec"
VERSION = 1
_KEYS = list(FILE_KEYS)
_SIZE = "megabytes in a scenario file"
_REQUIRED = ("classes", "priors", "features", "actions")


def load(path: StrPath) -> Scenario:
    """Read a scenario file. Raises ScenarioError, which names the cause and the place."""
    try:
        check_limit(Path(path).stat().st_size / 1e6, _SIZE)
        with Path(path).open("rb") as file:
            content = file.read(MOST[_SIZE] * 10**6 + 1)  # a pipe or a device has no size, and may have no end
        check_limit(len(content) / 1e6, _SIZE)
        return parse(content, Path(path).resolve().parent)
    except OSError as error:
        raise ScenarioError(f"cannot read {path}: {error.strerror or error}") from error
    except ScenarioError as error:
        raise ScenarioError(f"{path}: {error}") from None


def save(scenario: Scenario, path: StrPath) -> None:
    """Write a scenario file. If that fails, ScenarioError is raised and the old file is left whole."""
    document = {"format": "bayesdec", "version": VERSION, **scenario.to_dict()}
    if scenario.data is not None and scenario.data.path:
        with contextlib.suppress(ValueError):  # there is no relative path to another Windows drive
            relative = os.path.relpath(scenario.data.path, Path(os.path.realpath(path)).parent)
            document["data"]["path"] = Path(relative).as_posix()
    content = (_laid_out(document) + "\n").encode(errors="backslashreplace")
    check_limit(len(content) / 1e6, _SIZE)  # or it could not be opened again
    write_atomically(path, content)


def parse(content: bytes, folder: Path) -> Scenario:
    """The data's path is relative to `folder` in the file, and absolute in the scenario."""
    try:
        scenario = _scenario(json.loads(content, object_pairs_hook=_without_repeats))
        if scenario.data is None or not scenario.data.path:
            return scenario
        return dataclasses.replace(
            scenario, data=scenario.data.changed(path=os.path.normpath(folder / scenario.data.path))
        )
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
    """The file's shape as JSON Schema. Sums, sizes that must agree and domains are left to `load`."""
    hints = FILE_KEYS | {"observation": dict[str, float | str | None], "prices": dict[str, float]}
    fields: list[Any] = [("format", Literal["bayesdec"]), ("version", Literal[1])]
    fields += [(key, hints[key]) if key in _REQUIRED else (key, hints[key] | None, None) for key in _KEYS]
    fields.append(("schema", str, msgspec.field(default="", name="$schema")))
    found = msgspec.json.schema(msgspec.defstruct("Scenario", fields, kw_only=True, forbid_unknown_fields=True))
    for each in found["$defs"].values():
        each.pop("description", None)  # docstrings are for developers
    found["$defs"]["Scenario"]["anyOf"] = [{"required": ["loss"]}, {"required": ["utility"]}]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "BayesDec scenario, version 1", **found}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise ScenarioError(f"the key “{key}” appears twice in one object")
        entries[key] = value
    return entries


def _scenario(document: Any) -> Scenario:
    if not isinstance(document, dict) or document.pop("format", None) != "bayesdec":
        raise ScenarioError('not a scenario file: it lacks "format": "bayesdec"')
    version = document.pop("version", None)
    if type(version) not in (int, float) or version != VERSION:
        cure = "; a newer BayesDec is needed" if type(version) is int and version > VERSION else ""
        raise ScenarioError(f"the file's version is {json.dumps(version)}, and this program reads {VERSION}{cure}")
    document.pop("$schema", None)
    for key in document:
        if key not in _KEYS:
            guess = "".join(f"; did you mean “{near}”?" for near in difflib.get_close_matches(key, _KEYS, 1))
            raise ScenarioError(f"unknown key “{key}”{guess}")
    given = {key: value for key, value in document.items() if value is not None}
    for key in _REQUIRED:
        if key not in given:
            raise ScenarioError(f"the key “{key}” is missing")
    return Scenario(**given)


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON with a matrix row or a distribution on each line, so that people can read and compare it."""
    children = list(value.values() if isinstance(value, dict) else value if isinstance(value, list) else ())
    line = json.dumps(value, ensure_ascii=False)
    if not any(isinstance(child, dict | list) for child in children):
        return line
    inner = indent + "  "
    keys = [f"{json.dumps(key)}: " for key in value] if isinstance(value, dict) else [""] * len(value)
    body = ",\n".join(inner + key + _laid_out(child, inner) for key, child in zip(keys, children, strict=True))
    return f"{line[0]}\n{body}\n{indent}{line[-1]}"
