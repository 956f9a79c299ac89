"""How slow work reports its progress, and learns that it is no longer wanted."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called now and then with the share done. It stops the work by raising Cancelled."""


class Cancelled(Exception):
    pass


def unwatched(_: float) -> None:
    pass
