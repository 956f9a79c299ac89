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


def main() -> None:
    draw_icon()
    freeze([str(HERE / "bayesdec.spec"), "--noconfirm", "--distpath", str(DIST), "--workpath", str(BUILD)])
    if sys.platform == "linux":
        strip_symbols(folder := DIST / "BayesDec")
        glibc = glibc_needed(folder)
        shutil.copytree(HERE / "linux", folder, dirs_exist_ok=True)
        shutil.copy(ICON, folder / "bayesdec.svg")
        (folder / "NOTICES.txt").symlink_to("_internal/bayesdec_resources/manual/notices.txt")
        name = f"BayesDec-{metadata.version('bayesdec')}-linux-{platform.machine()}"
        archive = DIST / f"{name}.tar.xz"
        subprocess.run(["tar", "-I", "xz -T0", "-cf", archive, "-C", DIST, folder.name], check=True)
        print(f"{archive} needs glibc {glibc} or later.")


if __name__ == "__main__":
    main()
