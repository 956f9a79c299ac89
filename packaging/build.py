"""Builds the stand-alone application into `dist/`: `uv run --group packaging python packaging/build.py`."""

import platform
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

from PyInstaller.__main__ import run as freeze
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

HERE = Path(__file__).resolve().parent
BUILD, DIST, ICON = HERE.parent / "build", HERE.parent / "dist", HERE.parent / "resources" / "icon.svg"
COMPRESSED = re.compile(r"_internal/(_polars\w*|scipy|sklearn|pyreadstat|python_calamine)/|openblas|libicudata")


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


def compress_large_libraries(folder: Path) -> None:
    """Replace each large library by a compressed file, which `unpack_on_import.py` unpacks when it is needed."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    def compress(path: Path) -> None:
        Path(f"{path}.zst").write_bytes(zstd.compress(path.read_bytes(), level=19))
        path.unlink()
        (folder / "_internal" / path.name).unlink(missing_ok=True)  # PyInstaller's link to a shared library

    large = [path for path in binaries(folder) if COMPRESSED.search(str(path)) and path.stat().st_size > 400_000]
    with ThreadPoolExecutor() as pool:
        list(pool.map(compress, large))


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
        compress_large_libraries(folder)
        shutil.copytree(HERE / "linux", folder, dirs_exist_ok=True)
        shutil.copy(ICON, folder / "bayesdec.svg")
        (folder / "NOTICES.txt").symlink_to("_internal/bayesdec_resources/manual/notices.txt")
        name = f"BayesDec-{metadata.version('bayesdec')}-linux-{platform.machine()}"
        archive = DIST / f"{name}.tar.xz"
        subprocess.run(["tar", "-I", "xz -T0", "-cf", archive, "-C", DIST, folder.name], check=True)
        print(f"{archive} needs glibc {glibc} or later.")


if __name__ == "__main__":
    main()
