"""Lets a widget hear from its views while a cell is running.

A kernel queues comm messages behind the running cell unless they go to a subshell, and ipykernel
has no public way to ask for that. Every use of its private API is in this file.
"""

import asyncio
from functools import cache
from typing import Any

from ipykernel.kernelbase import Kernel


def hear_at_once(comm: Any) -> None:
    """Routes the comm's messages to a thread of their own."""
    if Kernel.initialized():
        subshell = _subshell()
        comm._reply_subshell_for = lambda data, default: subshell


def acknowledge() -> None:
    """Lets the front end forget the message in hand, unless a busy kernel would look idle."""
    if Kernel.initialized():
        kernel: Any = Kernel.instance()
        if not kernel._main_asyncio_lock.locked():
            kernel._publish_status("idle", "shell")


@cache
def _subshell() -> str:
    kernel: Any = Kernel.instance()
    channel = kernel.shell_channel_thread

    async def create() -> str:
        subshell: str = channel.manager._create_subshell()
        # A subshell that looks occupied handles comm messages without announcing "busy" and
        # "idle", which would flicker at every move of the mouse.
        await channel.manager.get_subshell_asyncio_lock(subshell).acquire()
        return subshell

    return asyncio.run_coroutine_threadsafe(create(), channel.io_loop.asyncio_loop).result()
