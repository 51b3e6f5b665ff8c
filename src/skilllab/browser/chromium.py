"""The Chromium process. It ends when its pipe closes, so it cannot outlive the kernel."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from typing import IO, Self

from skilllab.browser.install import find_chromium
from skilllab.browser.protocol import Channel, Connection
from skilllab.core.errors import SetupError, StepError

START_SECONDS = 60
FLAGS = (
    "--remote-debugging-pipe",
    "--enable-features=WebMCP,CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies,"
    "NetworkServiceInProcess2",  # one hop fewer for each request
    "--disable-features=HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,MediaRouter,PaintHolding,"
    "OptimizationHints,NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch,Translate,"
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,AutofillServerCommunication,"
    # These cost a spare process for each context, a new frame for each page, and a paint before
    # the page may go on after each input.
    "SpareRendererForSitePerProcess,RenderDocument,DeferRendererTasksAfterInput",
    # Most pages end within a second, too soon for optimized code or an early collection to pay.
    "--js-flags=--invocation-count-for-maglev=3000 --min-semi-space-size=8",
    # Nothing but the pages uses the network.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-field-trial-config",
    "--disable-breakpad",
    "--disable-sync",
    "--disable-extensions",
    "--no-first-run",
    "--no-default-browser-check",
    "--no-startup-window",
    "--password-store=basic",
    "--use-mock-keychain",
    # Every tab behaves as the one in front, and takes input from its first moment.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-back-forward-cache",
    "--disable-ipc-flooding-protection",
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--disable-smooth-scrolling",
    "--allow-pre-commit-input",
    "--disable-dev-shm-usage",
    "--force-color-profile=srgb",
)
HEADLESS_FLAGS = (
    "--headless",
    "--mute-audio",
    "--disable-gpu",
    # A mouse, so that pages do not take this for a touch screen.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,"
    "availablePointerTypes=4",
)
SEALED_FLAGS = (
    # All else goes by each context's proxy. The shell and the full browser name this differently.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # a look-up can carry data too
)
# Chromium wants its pipe on descriptors 3 and 4. The shell also clears up if Python is killed.
WRAPPER = (
    'profile=$1; shift; "$@" --user-data-dir="$profile" 3<&0 4<&0 </dev/null; rm -rf "$profile"'
)


class Chromium:
    def __init__(
        self, process: subprocess.Popen[bytes], connection: Connection, folder: Path
    ) -> None:
        self.process = process
        self.folder = folder
        """Its profile, and other files that end with it."""
        self.connection = connection
        self.channel: Channel = connection.browser

    @classmethod
    async def launch(cls, *, headed: bool = False, sealed: bool = False) -> Self:
        command = [str(find_chromium(headed=headed)), *FLAGS, *(() if headed else HEADLESS_FLAGS)]
        command += SEALED_FLAGS if sealed else ()
        if os.geteuid() != 0:  # Chromium has no sandbox for root
            try:
                return await cls._start(command)
            except SetupError as error:
                if "sandbox" not in str(error).lower():
                    raise
                warnings.warn("This system lets Chromium run only unsandboxed.", stacklevel=1)
        return await cls._start([*command, "--no-sandbox"])

    @classmethod
    async def _start(cls, command: list[str]) -> Self:
        folder = Path(tempfile.mkdtemp(prefix="skilllab-"))
        ours, theirs = socket.socketpair()
        with theirs, tempfile.TemporaryFile() as log:
            process = subprocess.Popen(
                ["sh", "-c", WRAPPER, "sh", folder, *command],
                stdin=theirs.fileno(),
                stdout=log,
                stderr=log,
                start_new_session=True,  # out of reach of a kernel interrupt
            )
            theirs.close()
            _, connection = await asyncio.get_running_loop().create_connection(
                Connection, sock=ours
            )
            chromium = cls(process, connection, folder)
            try:
                await asyncio.wait_for(chromium.channel.send("Browser.getVersion"), START_SECONDS)
            except (StepError, TimeoutError):
                await chromium.close()
                raise _not_started(Path(command[0]), log) from None
            except asyncio.CancelledError:
                connection.close()
                raise
        return chromium

    @property
    def alive(self) -> bool:
        return not self.connection.lost.is_set()

    async def close(self) -> None:
        self.connection.close()
        for _ in range(500):  # not in a thread: none can be started while Python exits
            if self.process.poll() is not None:
                break
            await asyncio.sleep(0.01)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        shutil.rmtree(self.folder, ignore_errors=True)  # the shell may have been killed too


def _not_started(program: Path, log: IO[bytes]) -> SetupError:
    log.seek(0)
    said = log.read().decode(errors="replace").strip()[:1500] or "nothing"
    return SetupError(f"{program} did not start. Run `skilllab setup`. It said: {said}")
