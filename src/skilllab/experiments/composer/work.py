"""An attempt in a slot: it keeps the slot's files up to date, and heeds a cancel from anywhere."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass

from skilllab.core.composing import Slot
from skilllab.core.errors import SkillLabError
from skilllab.core.run import Run
from skilllab.experiments.glimpses import latest_step, picture
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.stage import Stage
from skilllab.store.composer import SlotFiles

TICK_SECONDS = 0.1
PICTURE_SECONDS = 0.25


@dataclass
class Work:
    stage: Stage
    held: SlotFiles
    slot: Slot
    attempt: Attempt
    conclude: Callable[[Run], Slot]
    """Deals with the run, and gives the slot as it is to be left. It blocks."""

    async def do(self) -> None:
        """Releases the slot at the end, whatever happens."""
        try:
            try:
                run = await self._follow()
                await asyncio.to_thread(self.held.show, run.screenshot)
                ended = await asyncio.to_thread(self.conclude, run)
            except Exception as error:  # nobody waits for this task, so the slot must tell
                if not isinstance(error, SkillLabError):
                    logging.getLogger("skilllab").exception("Slot %s failed", self.slot.number)
                failed = {"state": "failed", "message": str(error) or repr(error), "run": None}
                ended = self.slot.model_copy(update=failed)
            await asyncio.to_thread(self.held.write, ended)
        finally:
            self.held.release()

    async def _follow(self) -> Run:
        running = asyncio.create_task(self.stage.run(self.attempt))
        filming = asyncio.create_task(self._film(running))
        try:
            while not running.done():
                session = self.attempt.session
                if session and self.held.is_cancelled:
                    await session.stop_run()
                if (latest := latest_step(session)) and latest != self.slot.message:
                    self.slot = self.slot.model_copy(update={"message": latest})
                    await asyncio.to_thread(self.held.write, self.slot)
                await asyncio.wait([running], timeout=TICK_SECONDS)
            return running.result()
        finally:
            running.cancel()
            await asyncio.gather(running, filming, return_exceptions=True)

    async def _film(self, running: asyncio.Task[Run]) -> None:
        last = None
        while not running.done():
            jpeg = await picture(self.attempt.session) if self.held.is_watched else None
            if jpeg and jpeg != last:
                await asyncio.to_thread(self.held.show, last := jpeg)
            await asyncio.wait([running], timeout=PICTURE_SECONDS)
