"""Finds a Chromium, and installs one where there is none."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from skilllab.core.errors import SetupError

SETTING = "SKILLLAB_CHROMIUM"
SHELLS = ("chromium-headless-shell", "chrome-headless-shell", "headless_shell")
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
MAC_APPS = ("Chromium", "Google Chrome", "Google Chrome for Testing", "Google Chrome Canary")
WEBMCP_VERSION = 156
"""The oldest Chromium whose WebMCP is known to work."""
FONTS = ("fonts-liberation", "fonts-wqy-microhei", "fonts-noto-color-emoji")
"""Pages and charts are drawn with these: Latin; Chinese, Japanese and Korean; emoji."""


def find_chromium(headed: bool = False) -> Path:
    """The Chromium named in `SKILLLAB_CHROMIUM`, or else the best one on this machine.

    Of those that are new enough the headless shell is preferred, as it starts sooner. It has no
    window, so `headed` skips it.
    """
    if found := _best(headed):
        return found
    if headed:
        raise SetupError(
            "A window needs a full Chromium, and none was found. "
            f"Run `skilllab setup --headed`, or name one in {SETTING}."
        )
    raise SetupError(f"No Chromium was found. Run `skilllab setup`, or name one in {SETTING}.")


def install_chromium(headed: bool = False) -> Path:
    """One that runs. Unless it is named or new enough, tries Debian's, then Playwright's."""
    found = _best(headed)
    for install in (_install_from_debian, _install_from_playwright):
        if found and (found == _named() or _version(found) >= WEBMCP_VERSION):
            break
        install(headed)
        _introduction.cache_clear()
        found = _best(headed)
    if not found:
        raise SetupError(
            "Chromium could not be installed, by apt-get or by Playwright; their messages are "
            f"above. Install Chromium or Chrome yourself, and name it in {SETTING} if it is not "
            f"on the PATH. On Debian, as root: apt-get install {' '.join(_packages(headed))}"
        )
    if not _version(found):
        raise SetupError(
            f"{found} does not run. It said: {_introduction(found)[:500] or 'nothing'}\n"
            f"If it lacks libraries, run: {sys.executable} -m playwright install-deps chromium\n"
            f"Or name another Chromium in {SETTING}."
        )
    if _version(found) < WEBMCP_VERSION:
        _tell(
            f"{found} is version {_version(found)}, so pages may offer no tools. "
            f"For those, install {WEBMCP_VERSION} or later and name it in {SETTING}."
        )
    return found


def _best(headed: bool) -> Path | None:
    named = _named()
    if named and not (headed and named.stem in SHELLS):
        return named
    found = [Path(path) for name in _candidates(headed) if (path := shutil.which(name))]
    new_enough = next((each for each in found if _version(each) >= WEBMCP_VERSION), None)
    return new_enough or max(found, key=_version, default=None)


def _named() -> Path | None:
    if not (named := os.environ.get(SETTING)):
        return None
    if found := shutil.which(str(Path(named).expanduser())):
        return Path(found)
    raise SetupError(
        f"{SETTING} is {named!r}, which is not a program. "
        "Correct it, or unset it and run `skilllab setup`."
    )


def _version(program: Path) -> int:
    """The major version, or 0 if it does not run."""
    found = re.search(r"\b(\d+)(\.\d+){3}\b", _introduction(program))
    return int(found[1]) if found else 0


@cache
def _introduction(program: Path) -> str:
    """What it says when asked for its version."""
    try:
        ran = subprocess.run([program, "--version"], input=b"", capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return (ran.stdout + ran.stderr).decode(errors="replace").strip()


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


def _packages(headed: bool) -> tuple[str, ...]:
    return ("chromium" if headed else "chromium-headless-shell", "chromium-sandbox", *FONTS)


def _install_from_debian(headed: bool) -> None:
    if not shutil.which("apt-get"):
        return
    # Without a terminal nobody can type a password, so sudo must not ask for one.
    sudo = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    apt_get = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
    packages = _packages(headed)
    _tell(f"Installing with apt-get{', through sudo' * bool(sudo)}: {', '.join(packages)}")
    _run(*apt_get, "update")  # one broken source fails this, and need not matter
    _run(*apt_get, "install", "-y", "--no-install-recommends", *packages)


def _install_from_playwright(headed: bool) -> None:
    _tell("Downloading Playwright's Chromium")
    only = "--no-shell" if headed else "--only-shell"
    _run(sys.executable, "-m", "playwright", "install", only, "chromium")


def _run(*command: str) -> None:
    """Its output goes to stderr, which leaves stdout to the result."""
    if shutil.which(command[0]):
        subprocess.run(command, stdout=2, check=False)


def _tell(news: str) -> None:
    print(news, file=sys.stderr, flush=True)
