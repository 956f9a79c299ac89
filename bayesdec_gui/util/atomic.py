"""Writes a file so that a failure leaves the old one whole, and tells when a file has changed."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.held_files import HELD, stays_held

StrPath = str | os.PathLike[str]


def modified_at(path: Path) -> int | None:
    """Return the file's modification time in nanoseconds, or None if it cannot be found."""
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


def check_not_held(path: StrPath) -> None:
    """Raise ScenarioError if a file cannot be replaced because another program has it open."""
    if stays_held(path):
        raise ScenarioError(f"cannot write {path}: {HELD}, or choose another name")


def write_atomically(path: StrPath, content: bytes | Iterable[bytes]) -> None:
    """Write bytes, or chunks of them, to a temporary file, and then rename that over `path`.

    A file that is replaced keeps its permissions. Raises ScenarioError if the file cannot be written.
    """
    target = Path(os.path.realpath(path))  # a link keeps pointing at the file
    temporary = target.parent / f".bayesdec-{os.urandom(6).hex()}.tmp"
    try:
        if os.path.lexists(target) and not target.is_file():
            raise ScenarioError(f"cannot write {path}: it is {'a directory' if target.is_dir() else 'no plain file'}")
        if target.exists() and not os.access(target, os.W_OK):
            raise ScenarioError(f"cannot write {path}: the file is read-only")
        try:
            with temporary.open("xb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
                file.flush()
                os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, temporary)
            try:
                temporary.replace(target)
            except PermissionError:
                check_not_held(path)
                stays_held(temporary)  # waits for a virus scanner to finish with the new file
                temporary.replace(target)
        finally:
            with suppress(OSError):  # whatever kept it from being made is the error to report
                temporary.unlink()
    except OSError as error:
        raise ScenarioError(f"cannot write {path}: {error.strerror or error}") from error


FileVersion = tuple[int, ...]


def file_version(path: StrPath) -> FileVersion | None:
    """Return a value that changes whenever the file is written or replaced, or None if there is no such file."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
