"""Opens exported pages in real browsers, as local files, and finds what a phone could not read."""

import base64
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

BROWSERS = {
    "chromium": shutil.which("chromium") or shutil.which("chromium-browser"),
    "firefox": shutil.which("firefox-esr") or shutil.which("firefox"),
}
UPRIGHT, SIDEWAYS, DESKTOP = (390, 844), (844, 390), (1366, 768)

_QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-breakpad",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
_QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "marionette.port": 0,  # any that is free
    "ui.useOverlayScrollbars": 1,  # as a phone has
    # One process for all pages starts sooner.
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
}

_FAULTS = """() => {
  const faults = [], root = document.documentElement, isShown = (each) => each.getBoundingClientRect().width > 0;
  for (const each of document.querySelectorAll("details")) each.open = true;
  if (root.scrollWidth > root.clientWidth) faults.push(`the page is ${root.scrollWidth} pixels wide`);
  for (const each of [...document.querySelectorAll("img[src^='data:image/svg'], svg")].filter(isShown)) {
    const source = each.src ? atob(each.src.split(",")[1]) : each.outerHTML, box = each.getBoundingClientRect();
    const [, , width, height] = source.match(/viewBox="([^"]*)"/)[1].split(" ");
    const sizes = [...source.matchAll(/<text [^>]*font-size="([0-9.]+)/g)].map((match) => +match[1]);
    const size = Math.max(...sizes) * Math.min(box.width / width, box.height / height);
    if (sizes.length && size < 9.9) faults.push(`a figure's text has ${size.toFixed(1)} pixels`);
  }
  for (const each of [...document.querySelectorAll("math")].filter(isShown)) {
    const size = parseFloat(getComputedStyle(each).fontSize);
    if (size < 9.9) faults.push(`${each.textContent} has ${size.toFixed(1)} pixels`);
  }
  return faults;
}"""


class _ChromiumTab:
    """Loads a file, sets the size of the view, runs a JavaScript function, and takes a screenshot."""

    def __init__(self, page):
        self._page, self.run = page, page.evaluate

    def open(self, path):
        self._page.goto(path.as_uri())

    def resize(self, width, height):
        self._page.set_viewport_size({"width": width, "height": height})

    def screenshot(self, path):
        self._page.screenshot(path=path)


class _FirefoxTab:
    """Does the same by Firefox's own protocol, Marionette, since Playwright drives only its patched Firefox.

    A window cannot be as narrow as a phone, so the page is in a frame.
    """

    def __init__(self, stream, folder):
        self._stream, self._holder = stream, folder / "frame.html"
        self._receive()
        self._send("NewSession")

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1).strip(b":"), b""))
        return json.loads(self._stream.read(int(length)))

    def _send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result and result.get("value")

    def open(self, path):
        frame = f'<iframe src="{path.as_uri()}" width="390" height="844" style="border:0"></iframe>'
        self._holder.write_text(f'<!DOCTYPE html><body style="margin:0">{frame}', "utf-8")
        self._send("Navigate", url=self._holder.as_uri())
        self._send("SwitchToFrame", id=0)

    def resize(self, width, height):
        self._send("SwitchToParentFrame")
        self.run(
            "(size) => Object.assign(document.body.firstChild, size).offsetWidth", {"width": width, "height": height}
        )
        self._send("SwitchToFrame", id=0)

    def run(self, function, argument=None):
        return self._send("ExecuteScript", script=f"return ({function})(arguments[0])", args=[argument])

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self._send("TakeScreenshot", full=True)))


@contextmanager
def _chromium(program):
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=_QUIET_CHROMIUM) as browser,
    ):
        yield _ChromiumTab(browser.new_page(offline=True))


@contextmanager
def _firefox(program):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        profile = Path(folder)
        lines = (f"user_pref({json.dumps(key)}, {json.dumps(value)});\n" for key, value in _QUIET_FIREFOX.items())
        (profile / "user.js").write_text("".join(lines), "utf-8")
        # Without the first variable, Firefox ignores the choice of a settings server.
        variables = {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1", "MOZ_CRASHREPORTER_DISABLE": "1", "HOME": folder}
        arguments = [program, "--headless", "--marionette", "--no-remote", "--profile", folder, "about:blank"]
        silent = subprocess.DEVNULL
        with subprocess.Popen(arguments, env=os.environ | variables, stdout=silent, stderr=silent) as process:
            try:
                port, deadline = profile / "MarionetteActivePort", time.monotonic() + 120
                while not (port.exists() and port.read_text("utf-8").strip()):
                    assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
                    time.sleep(0.05)
                with (
                    socket.create_connection(("127.0.0.1", int(port.read_text("utf-8"))), timeout=120) as link,
                    link.makefile("rwb") as stream,
                ):
                    yield _FirefoxTab(stream, profile)
            finally:
                process.kill()


def browser_tab(name):
    """Return a context that gives a tab of a browser with an empty profile, which looks up no host.

    The test is skipped if that browser is not installed.
    """
    if BROWSERS[name] is None:
        pytest.skip(f"{name} is not installed")
    return {"chromium": _chromium, "firefox": _firefox}[name](BROWSERS[name])


def phone_faults(tab, path):
    """Open a page on a phone held both ways, with its folds open, and list what is too wide or too small."""
    tab.open(path)
    faults = []
    for size in (SIDEWAYS, UPRIGHT):
        tab.resize(*size)
        faults += [f"{path.name} at {size[0]}: {each}" for each in tab.run(_FAULTS)]
    return faults
