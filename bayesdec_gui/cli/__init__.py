"""The `bayesdec` command line."""

import sys
from collections.abc import Sequence

from bayesdec_gui.util.loading import collection_paused, declare_whole_program

_INTERRUPTED = 130  # the status with which a shell reports Ctrl+C


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, or open the window if none is named.

    `argv` is the arguments after the program's name, by default those of this process. Returns the exit status: 0,
    1 if a backtest breaks a limit, 2 after bad input or if the window cannot start, or 130 after Ctrl+C. A usage error,
    `--help` and `--version` raise SystemExit.
    """
    declare_whole_program()
    try:
        with collection_paused():
            from bayesdec_gui.cli.commands import run  # inside the `try`, since loading takes long enough to interrupt

        return run(list(sys.argv[1:] if argv is None else argv))
    except BaseException as error:
        if not _is_interruption(error):
            raise
        print("bayesdec: interrupted", file=sys.stderr)
        return _INTERRUPTED


def _is_interruption(error: BaseException | None) -> bool:
    """Return whether an error is Ctrl+C, which a compiled library that is loading reports as a failed import."""
    return error is not None and (
        isinstance(error, KeyboardInterrupt) or _is_interruption(error.__cause__ or error.__context__)
    )
