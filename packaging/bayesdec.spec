"""What PyInstaller puts in the application. `build.py` runs it."""

import re
import sys
from importlib import metadata
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)
from notices import notices

root = Path(SPECPATH).parent
icon = None if sys.platform == "linux" else str(root / "build" / "bayesdec.png")
shipped = {
    "bayesdec_resources": ["resources/*.svg", "resources/*.css", "resources/*.js"],
    "bayesdec_resources/examples": ["resources/examples/*.bayesdec", "resources/examples/*.csv"],
    "bayesdec_resources/examples/pictures": ["resources/examples/pictures/*.png"],
    "bayesdec_resources/manual": ["docs/*.md", "docs/*.json", "docs/*.png"],
}
data = [(str(root / pattern), folder) for folder, patterns in shipped.items() for pattern in patterns]
# The font that mathematics is typeset in, and a table of symbols that is read as ziamath loads.
data += [each for package in ("ziamath", "latex2mathml") for each in collect_data_files(package)]
data += collect_data_files("docx")  # the empty Word document that a table is put in
data += copy_metadata("latex2mathml")  # it looks up its own version

found = Analysis(
    [str(root / "main.py")],
    pathex=[str(root)],
    # Without its table of Sobol numbers, SciPy raises nothing and draws wrong points.
    datas=data + collect_data_files("chardet") + collect_data_files("scipy.stats", includes=["_sobol*.npz"]),
    # The reader of each file format and each dialect of SQL are loaded by name.
    hiddenimports=[
        *(f"bayesdec_gui.files.readers.{each.stem}" for each in root.glob("bayesdec_gui/files/readers/[a-z]*.py")),
        *(name for package in ("chardet", "pyreadstat", "sqlglot") for name in collect_submodules(package)),
        "ziamath.fonts",  # and so is the folder of that font
    ],
    # Optional imports of the libraries, which a developer's environment would drag in.
    excludes=[
        *("duckdb", "hypothesis", "matplotlib", "mypy", "pandas", "PIL", "pyarrow", "pytest", "setuptools", "tkinter"),
        *("PySide6.QtNetwork", "PySide6.QtDBus", "PySide6.QtTest", "pyqtgraph.examples", "pyqtgraph.opengl"),
        *("bayesdec_gui.api.classifier", "sklearn.datasets", "sklearn.ensemble"),  # the application has no Python API
        *("curses", "readline"),  # and no prompt
    ],
)
# That record holds the path of the checkout.
found.datas = [each for each in found.datas if not each[0].endswith("direct_url.json")]

if sys.platform == "linux":
    # Qt's translations, and its plug-ins for kiosks, networks, GTK and picture formats that BayesDec does not write.
    unused = re.compile(
        r"Qt/translations|plugins/(egldeviceintegrations|generic|networkinformation|tls)"
        r"|libq(eglfs|linuxfb|minimalegl|vkkhrdisplay|vnc|gtk3|gif|icns|ico|tga|wbmp|webp)\.so"
    )
    found.datas = [each for each in found.datas if not unused.search(each[0] + each[1])]
    kept = [each for each in found.binaries if not unused.search(each[0])]
    # A shared library stays only if an extension module, a plug-in or Python itself leads to it.
    libraries = {Path(each[0]).name: each for each in kept if re.search(r"(^|Qt/lib/)lib(?!python)[^/]*$", each[0])}
    roots = [each for each in kept if each not in libraries.values() and each[2] != "SYMLINK"]
    needed = {Path(name).name for _, source, _ in roots for name, _ in get_imports(source)}
    unneeded = libraries.keys() - needed - {name for name in libraries if "openblas" in name}
    found.binaries = [each for each in kept if Path(each[0]).name not in unneeded]
    found.datas = [each for each in found.datas if Path(each[0]).name not in unneeded]

if sys.platform == "win32":
    # Windows 10 has these libraries itself. Under Wine some are stand-ins that do nothing, and must never be shipped.
    unused = re.compile(
        r"(?i)(^|/)(api-ms-win-[^/]*|bcryptprimitives|icuuc|mscms|ucrtbase)\.dll$"
        r"|PySide6/translations|plugins/(generic|networkinformation|platforminputcontexts|styles|tls)"
        r"|/(opengl32sw|Qt6Network|q(direct2d|gif|icns|pdf|tga|wbmp|webp))\.dll$"
    )
    found.datas = [each for each in found.datas if not unused.search(Path(each[0]).as_posix())]
    found.binaries = [each for each in found.binaries if not unused.search(Path(each[0]).as_posix())]

notices_file = root / "build" / "notices.txt"
modules = [name for name, *_ in (*found.pure, *found.binaries)]
shared_libraries = [Path(source) for _, source, kind in found.binaries if kind == "BINARY"]
notices_file.write_text(notices(modules, shared_libraries), "utf-8")
found.datas.append(("bayesdec_resources/manual/notices.txt", str(notices_file), "DATA"))
code = PYZ(found.pure)


def program(name, console):
    return EXE(code, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon)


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
