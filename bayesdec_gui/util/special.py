"""Stands for `scipy.special`, and loads it on first use. The window's first frame can do without it."""

from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("__"):  # the import system asks for such names
        raise AttributeError(name)
    from scipy import special

    return globals().setdefault(name, getattr(special, name))
