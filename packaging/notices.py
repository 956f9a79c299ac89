"""Collects the copyright notices and licences of everything that the stand-alone application bundles."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

LICENCES = Path(__file__).resolve().parent / "licences"
QT = """\
Qt {version}, PySide6 and Shiboken6 are copyright (C) The Qt Company Ltd. and other contributors. BayesDec uses them
under the GNU Lesser General Public License, version 3. That licence and the GNU General Public License, which it
refers to, are below. Their code is unchanged; the Linux build only removes their symbols. They are separate shared
libraries in the folder _internal/PySide6, and you may replace them with your own builds. Their source code is at
https://download.qt.io/official_releases/qt/ and https://download.qt.io/official_releases/QtForPython/"""


def _section(title: str, text: str) -> str:
    return f"{title}\n{'=' * len(title)}\n\n{text.strip()}\n"


def _compiled_parts(inventory: str) -> str:
    """List each library in a CycloneDX inventory, with its authors and its licence."""
    lines = []
    for part in json.loads(inventory).get("components", []):
        names = [
            each.get("expression") or each["license"].get("id") or each["license"].get("name")
            for each in part.get("licenses", [])
        ]
        if any(names):
            authors = f", by {part['author']}" if "author" in part else ""
            lines.append(f"{part['name']} {part.get('version', '')}{authors}: {' or '.join(filter(None, names))}")
    return "\n".join(sorted(set(lines)))


def _python_packages(modules: Iterable[str]) -> Iterator[str]:
    owners = metadata.packages_distributions()
    names = {name for module in modules for name in owners.get(re.split(r"[./\\]", module)[0], [])} - {"bayesdec"}
    for package in map(metadata.distribution, sorted(names | {"pyinstaller"}, key=str.lower)):  # its loader is bundled
        texts = []
        for file in package.files or []:
            if re.match("licen[cs]e|copying|notice", file.name, re.IGNORECASE) and ".py" not in file.suffix:
                texts.append(file.locate().read_text("utf-8", "replace"))
            elif file.parent.name == "sboms" and re.search(r"(cdx|cyclonedx)\.json$", file.name):
                texts.append(f"Compiled into it:\n{_compiled_parts(file.read_text('utf-8'))}")
        stated = package.metadata.get("License-Expression") or package.metadata.get("License") or ""
        yield _section(f"{package.name} {package.version}", "\n\n".join(dict.fromkeys([stated, *texts])))


def _conda_packages() -> list[dict[str, Any]]:
    """Return the record of each package that conda installed beside this Python, if it is conda's."""
    return [json.loads(path.read_text("utf-8")) for path in sorted(Path(sys.base_prefix, "conda-meta").glob("*.json"))]


def _conda_notice(package: dict[str, Any]) -> str:
    files = sorted(Path(package["extracted_package_dir"], "info", "licenses").rglob("*"))
    plain = [path for path in files if path.is_file() and path.suffix.lower() not in (".rtf", ".docx")]
    texts = [package["license"], *(path.read_text("utf-8", "replace") for path in plain)]
    return _section(f"{package['name']} {package['version']}", "\n\n".join(texts))


def _system_libraries(paths: Iterable[Path]) -> Iterator[str]:
    """Yield the notices of libraries from the build machine. Only Debian and Ubuntu keep them in a known place."""
    packages = set()
    for path in paths:
        search = ["dpkg-query", "--search", f"*/{path.parent.name}/{path.resolve().name}"]
        found = subprocess.run(search, capture_output=True, text=True).stdout if shutil.which(search[0]) else ""
        if found:
            packages.add(found.partition(":")[0])
        else:
            print(f"No notice was found for {path.name}. Add it before a release.", file=sys.stderr)
    texts = {name: Path("/usr/share/doc", name, "copyright").read_text("utf-8", "replace") for name in sorted(packages)}
    for text in dict.fromkeys(texts.values()):
        yield _section(", ".join(name for name in texts if texts[name] == text), text)
    for name in sorted(set(re.findall(r"common-licenses/([\w.-]*\w)", "".join(texts.values())))):
        if (path := Path("/usr/share/common-licenses", name)).is_file() and not any(LICENCES.glob(f"{name}*")):
            yield _section(name, path.read_text("utf-8"))


def notices(modules: Iterable[str], binaries: Iterable[Path]) -> str:
    """Return the notices for some bundled modules, given by name, and shared libraries, given by their origin."""
    from_system = [path for path in binaries if "site-packages" not in path.parts and "python" not in path.name]
    from_conda = []
    for package in _conda_packages():
        if bundled := {Path(sys.base_prefix, name) for name in package["files"]}.intersection(from_system):
            from_conda.append(package)
            from_system = [path for path in from_system if path not in bundled]
    python_folder = Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib"))
    python_licence = min(python_folder.glob("LICENSE*.txt"))  # conda's is LICENSE_PYTHON.txt
    sections = [
        _section("Libraries in BayesDec", QT.format(version=metadata.version("PySide6-Essentials"))),
        _section(f"Python {platform.python_version()}", python_licence.read_text("utf-8")),
        *_python_packages(modules),
        *(_section(path.stem, path.read_text("utf-8")) for path in sorted(LICENCES.glob("*.txt"))),
        *map(_conda_notice, from_conda),
        *_system_libraries(from_system),
    ]
    return "\n\n".join(sections)
