"""What PyInstaller puts in the application. `build.py` runs it."""

import sys
from importlib import metadata
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

root = Path(SPECPATH).parent
icon = None if sys.platform == "linux" else str(root / "build" / "bayesdec.png")
shipped = {
    "bayesdec_resources": ["resources/*.svg"],
    "bayesdec_resources/examples": ["resources/examples/*.bayesdec", "resources/examples/*.csv"],
    "bayesdec_resources/manual": ["docs/*.md", "docs/*.json", "docs/*.png"],
}
data = [(str(root / pattern), folder) for folder, patterns in shipped.items() for pattern in patterns]

found = Analysis(
    [str(root / "main.py")],
    pathex=[str(root)],
    # Without its table of Sobol numbers, SciPy raises nothing and draws wrong points.
    datas=data + collect_data_files("chardet") + collect_data_files("scipy.stats", includes=["_sobol*.npz"]),
    # The reader of each file format and each dialect of SQL are loaded by name.
    hiddenimports=[
        *(f"bayesdec_gui.io.readers.{each.stem}" for each in root.glob("bayesdec_gui/io/readers/[a-z]*.py")),
        *(name for package in ("chardet", "pyreadstat", "sqlglot") for name in collect_submodules(package)),
    ],
    # Optional imports of the libraries, which a developer's environment would drag in.
    excludes=[
        *("duckdb", "hypothesis", "matplotlib", "mypy", "pandas", "PIL", "pyarrow", "pytest", "setuptools", "tkinter"),
        "pyqtgraph.opengl",
    ],
)
# That record holds the path of the checkout.
found.datas = [each for each in found.datas if not each[0].endswith("direct_url.json")]
code = PYZ(found.pure)


def program(name, console):
    return EXE(
        code, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon, argv_emulation=not console
    )


programs = [program("bayesdec", console=sys.platform != "darwin")]
if sys.platform == "win32":  # where a program has a console either always or never
    programs.append(program("bayesdec-window", console=False))
folder = COLLECT(*programs, found.binaries, found.datas, name="BayesDec")

if sys.platform == "darwin":
    scenario = {"CFBundleTypeName": "BayesDec scenario", "CFBundleTypeExtensions": ["bayesdec"]}
    BUNDLE(
        folder,
        name="BayesDec.app",
        icon=icon,
        version=metadata.version("bayesdec"),
        info_plist={"CFBundleDocumentTypes": [scenario | {"CFBundleTypeRole": "Editor"}]},
    )
