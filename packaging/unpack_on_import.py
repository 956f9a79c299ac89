"""Runs first in the Linux application, and unpacks a compressed library into memory when it is first needed.

`build.py` compresses the large ones, which would otherwise be half of the application's size.
"""

import ctypes
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from shutil import copyfileobj
from types import ModuleType

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ROOT = Path(sys._MEIPASS)
# Once a shared library is loaded, whatever needs it finds it by its name and not by its path.
SHARED_LIBRARY_FOLDERS = {"numpy": "numpy.libs", "scipy": "scipy.libs", "PySide6": "PySide6/Qt/lib"}


def unpacked(path: Path) -> str:
    """Unpack a library into a file in memory, and return that file's path.

    The file stays open, since the system tells loaded libraries apart by their paths.
    """
    descriptor = os.memfd_create(path.stem)
    with zstd.open(path) as packed, os.fdopen(descriptor, "wb", closefd=False) as file:
        copyfileobj(packed, file, 2**20)
    return f"/proc/self/fd/{descriptor}"


class CompressedExtensionLoader(ExtensionFileLoader):
    """Loads an extension module from its compressed file."""

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module = super().create_module(ModuleSpec(spec.name, self, origin=unpacked(Path(f"{self.path}.zst"))))
        module.__file__ = self.path  # some modules look for data beside themselves
        return module


class CompressedLibraryFinder:
    """Finds compressed extension modules, and loads a package's compressed shared libraries just before the package."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if folder := SHARED_LIBRARY_FOLDERS.pop(name, None):
            for library in (ROOT / folder).glob("*.zst"):
                ctypes.CDLL(unpacked(library))
        for suffix in EXTENSION_SUFFIXES:
            path = f"{ROOT.joinpath(*name.split('.'))}{suffix}"
            if Path(f"{path}.zst").exists():
                return spec_from_file_location(name, path, loader=CompressedExtensionLoader(name, path))
        return None


sys.meta_path.insert(0, CompressedLibraryFinder())
