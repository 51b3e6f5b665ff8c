"""Finds a Chromium, and installs one where there is none."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from skilllab.core.errors import SetupError

SETTING = "SKILLLAB_CHROMIUM"
SHELLS = ("chromium-headless-shell", "chrome-headless-shell", "headless_shell")
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
MAC_APPS = ("Chromium", "Google Chrome", "Google Chrome for Testing", "Google Chrome Canary")


def find_chromium(headed: bool = False) -> Path:
    """The Chromium named in `SKILLLAB_CHROMIUM`, or else the best one on this machine.

    The headless shell is preferred, as it starts sooner. It has no window, so `headed` skips it.
    """
    if named := os.environ.get(SETTING):
        found = shutil.which(str(Path(named).expanduser()))
        if not found:
            raise SetupError(
                f"{SETTING} is {named!r}, which is not a program. "
                "Correct it, or unset it and run `skilllab setup`."
            )
        if not (headed and Path(found).stem in SHELLS):
            return Path(found)
    for program in _candidates(headed):
        if found := shutil.which(program):
            return Path(found)
    if headed:
        raise SetupError(
            "A window needs a full Chromium, and none was found. "
            f"Run `skilllab setup --headed`, or name one in {SETTING}."
        )
    raise SetupError(f"No Chromium was found. Run `skilllab setup`, or name one in {SETTING}.")


def install_chromium(headed: bool = False) -> Path:
    """The Chromium that is there, or else Debian's package, or else Playwright's download."""
    try:
        return find_chromium(headed)
    except SetupError:
        named = os.environ.get(SETTING)
        if named and not shutil.which(str(Path(named).expanduser())):
            raise  # a wrong setting would hide whatever was installed
    if _install_from_debian(headed) or _install_from_playwright(headed):
        return find_chromium(headed)
    raise SetupError(
        "Chromium could not be installed, by apt-get or by Playwright; their messages are above. "
        f"Install Chromium or Chrome yourself, and name it in {SETTING} if it is not on the PATH."
    )


def _candidates(headed: bool) -> Iterator[str]:
    if not headed:
        yield from SHELLS
        yield from _downloaded("chromium_headless_shell", SHELLS)
    yield from BROWSERS
    for applications in (Path("/Applications"), Path.home() / "Applications"):
        yield from (f"{applications}/{app}.app/Contents/MacOS/{app}" for app in MAC_APPS)
    yield from _downloaded("chromium", ("chrome", "*.app/Contents/MacOS/*"))


def _downloaded(build: str, programs: tuple[str, ...]) -> list[str]:
    """Playwright's downloads of one build, newest first."""
    if sys.platform == "darwin":
        caches = Path.home() / "Library/Caches"
    else:
        caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    root = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or caches / "ms-playwright")
    found = [str(path) for name in programs for path in root.glob(f"{build}-[0-9]*/*/{name}")]
    return sorted(found, key=lambda path: -int(re.findall(rf"{build}-(\d+)", path)[-1]))


def _install_from_debian(headed: bool) -> bool:
    if not shutil.which("apt-get"):
        return False
    # Without a terminal nobody can type a password, so sudo must not ask for one.
    sudo = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    apt_get = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
    package = "chromium" if headed else "chromium-headless-shell"
    _succeeds(*apt_get, "update")  # one broken source fails this, and need not matter
    return _succeeds(
        *apt_get, "install", "-y", "--no-install-recommends", package, "fonts-liberation"
    )


def _install_from_playwright(headed: bool) -> bool:
    only = "--no-shell" if headed else "--only-shell"
    return _succeeds(sys.executable, "-m", "playwright", "install", only, "chromium")


def _succeeds(*command: str) -> bool:
    return bool(shutil.which(command[0])) and subprocess.run(command, check=False).returncode == 0
