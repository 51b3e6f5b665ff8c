import sys

import pytest
from typer.testing import CliRunner

from skilllab.browser import install
from skilllab.browser.install import find_chromium
from skilllab.cli import app
from skilllab.core.errors import SetupError

NEW, OLD = (f"echo Chromium {major}.0.1.2" for major in (install.WEBMCP_VERSION, 120))


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Makes scripts on a machine that has no other program."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "cache"))
    monkeypatch.delenv("SKILLLAB_CHROMIUM", raising=False)
    monkeypatch.setattr(install, "MAC_APPS", ())
    monkeypatch.setattr("os.geteuid", lambda: 0)

    def make(name, script=NEW):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    monkeypatch.setattr(sys, "executable", str(make("python", "exit 1")))
    make("env", 'exec /usr/bin/env "$@"')
    return make


def test_with_no_chromium_the_error_names_the_command(program):
    with pytest.raises(SetupError, match="`skilllab setup`"):
        find_chromium()


def test_the_shell_is_preferred_unless_a_window_is_needed(program):
    program("cache/chromium_headless_shell-999/linux/headless_shell")
    newest = program("cache/chromium_headless_shell-1200/linux64/chrome-headless-shell")
    with pytest.raises(SetupError, match="setup --headed"):
        find_chromium(headed=True)
    full = program("chromium")
    assert (find_chromium(), find_chromium(headed=True)) == (newest, full)


def test_the_setting_wins_and_a_wrong_one_is_not_passed_over(program, monkeypatch):
    program("chromium-headless-shell")
    monkeypatch.setenv("SKILLLAB_CHROMIUM", str(mine := program("my browser")))
    assert find_chromium() == mine
    mine.unlink()
    result = CliRunner().invoke(app, ["setup"])
    assert result.exit_code == 1 and result.stderr.startswith("Error: SKILLLAB_CHROMIUM is")


def test_one_that_is_old_or_broken_does_not_hide_a_good_one(program):
    program("chromium-browser", "echo requires the chromium snap; exit 1")
    old = program("cache/chromium_headless_shell-999/linux/headless_shell", OLD)
    assert find_chromium() == old
    assert program("google-chrome") == find_chromium()


@pytest.mark.parametrize("has_old", [False, True])
def test_setup_installs_debians_package(program, tmp_path, capfd, has_old):
    shell, package = tmp_path / "chromium-headless-shell", program("package")
    if has_old:
        program(shell.name, OLD)
    copy = f'/bin/cp -v "{package}" "{shell}"'
    program("apt-get", f'case "$*" in *install*{shell.name}*) {copy};; esac')
    result = CliRunner().invoke(app, ["setup"])
    assert (result.exit_code, result.stdout) == (0, f"Chromium is ready: {shell}\n")
    assert "no tools" not in result.stderr
    assert not capfd.readouterr().out


def test_setup_falls_back_on_playwright_and_then_says_what_to_do(program, tmp_path):
    program("apt-get", "exit 100")
    result = CliRunner().invoke(app, ["setup"])
    assert result.exit_code == 1 and "Install Chromium or Chrome yourself" in result.stderr

    shell = tmp_path / "cache/chromium_headless_shell-1/linux/headless_shell"
    shell.parent.mkdir(parents=True)
    download = program("download", "echo libnss3.so: cannot open >&2; exit 127")
    program("python", f'[ "$2 $3" = "playwright install" ] && /bin/cp "{download}" "{shell}"')
    result = CliRunner().invoke(app, ["setup"])
    assert result.exit_code == 1 and "libnss3.so" in result.stderr
    assert "install-deps" in result.stderr

    program("download", OLD)
    result = CliRunner().invoke(app, ["setup"])
    assert str(shell) in result.stdout and "version 120" in result.stderr
