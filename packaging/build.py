"""Builds the stand-alone application into `dist/`: `uv run --group packaging python packaging/build.py`."""

import platform
import shutil
import sys
from importlib import metadata
from pathlib import Path

from PyInstaller.__main__ import run as freeze
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

HERE = Path(__file__).resolve().parent
BUILD, DIST, ICON = HERE.parent / "build", HERE.parent / "dist", HERE.parent / "resources" / "icon.svg"


def draw_icon() -> None:
    """PyInstaller makes the Windows and macOS icons from a PNG."""
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(512, 512))
    BUILD.mkdir(exist_ok=True)
    if not reader.read().save(str(BUILD / "bayesdec.png")):
        sys.exit(f"cannot draw {ICON}: {reader.errorString()}")


def main() -> None:
    draw_icon()
    freeze([str(HERE / "bayesdec.spec"), "--noconfirm", "--distpath", str(DIST), "--workpath", str(BUILD)])
    if sys.platform == "linux":
        shutil.copytree(HERE / "linux", DIST / "BayesDec", dirs_exist_ok=True)
        shutil.copy(ICON, DIST / "BayesDec" / "bayesdec.svg")
        name = f"BayesDec-{metadata.version('bayesdec')}-linux-{platform.machine()}"
        print(shutil.make_archive(str(DIST / name), "gztar", DIST, "BayesDec"))


if __name__ == "__main__":
    main()
