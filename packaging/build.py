"""Builds the stand-alone application into `dist/`: `uv run --group packaging python packaging/build.py`."""

import platform
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from PyInstaller.__main__ import run as freeze
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

HERE = Path(__file__).resolve().parent
BUILD, DIST, ICON = HERE.parent / "build", HERE.parent / "dist", HERE.parent / "resources" / "icon.svg"
NOTICES = "_internal/bayesdec_resources/manual/notices.txt"


def draw_icon() -> None:
    """Draw the icon as a PNG, from which PyInstaller makes the Windows and macOS icons."""
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(512, 512))
    BUILD.mkdir(exist_ok=True)
    if not reader.read().save(str(BUILD / "bayesdec.png")):
        sys.exit(f"cannot draw {ICON}: {reader.errorString()}")


def binaries(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*.so*") if path.is_file() and not path.is_symlink()]


def strip_symbols(folder: Path) -> None:
    """Remove the libraries' symbols, except in a wheel's `.libs` folder, whose patched files `strip` would break."""
    paths = [path for path in binaries(folder) if path.parent.suffix != ".libs"]
    subprocess.run(["strip", "--strip-unneeded", *paths], check=True)


def glibc_needed(folder: Path) -> str:
    """Return the newest version of the C library that any bundled file asks for."""
    headers = subprocess.run(["objdump", "-p", *binaries(folder)], check=True, capture_output=True, text=True).stdout
    return f"2.{max(map(int, re.findall(r' GLIBC_2[.]([0-9]+)', headers)))}"


def pack_for_linux(name: str) -> str:
    strip_symbols(folder := DIST / "BayesDec")
    glibc = glibc_needed(folder)
    shutil.copytree(HERE / "linux", folder, dirs_exist_ok=True)
    shutil.copy(ICON, folder / "bayesdec.svg")
    (folder / "NOTICES.txt").symlink_to(NOTICES)
    archive = DIST / f"{name}.tar.xz"
    subprocess.run(["tar", "-I", "xz -T0", "-cf", archive, "-C", DIST, folder.name], check=True)
    return f"{archive} needs glibc {glibc} or later."


def pack_for_windows(name: str) -> str:
    shutil.copy(DIST / "BayesDec" / NOTICES, DIST / "BayesDec" / "NOTICES.txt")
    return shutil.make_archive(str(DIST / name), "zip", DIST, "BayesDec")


def pack_for_macos(name: str) -> str:
    """Pack with ditto, since Python's zip files lose the links and permissions that an application needs."""
    archive = DIST / f"{name}.zip"
    subprocess.run(["ditto", "-c", "-k", "--keepParent", DIST / "BayesDec.app", archive], check=True)
    return str(archive)


def main() -> None:
    draw_icon()
    freeze([str(HERE / "bayesdec.spec"), "--noconfirm", "--distpath", str(DIST), "--workpath", str(BUILD)])
    system, pack = {
        "linux": ("linux", pack_for_linux),
        "win32": ("windows", pack_for_windows),
        "darwin": ("macos", pack_for_macos),
    }[sys.platform]
    print(pack(f"BayesDec-{metadata.version('bayesdec')}-{system}-{platform.machine().lower()}"))


if __name__ == "__main__":
    main()
