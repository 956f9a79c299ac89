"""Finds the version of BayesDec that is running."""


def version() -> str:
    """Return the installed version of BayesDec, or "(not installed)"."""
    from importlib import metadata  # slow to import

    try:
        return metadata.version("bayesdec")
    except metadata.PackageNotFoundError:
        return "(not installed)"
