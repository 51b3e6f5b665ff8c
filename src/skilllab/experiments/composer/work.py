"""An attempt in a slot: it keeps the slot's files up to date, and heeds a cancel from anywhere."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent import futures
from contextlib import suppress

from skilllab.core.composing import Slot
from skilllab.core.errors import SkillLabError, StoreError
from skilllab.core.run import Run
from skilllab.runtime.attempt import Attempt
from skilllab.runtime.background import submit, wait
from skilllab.runtime.glimpses import latest_step, picture
from skilllab.runtime.stage import Stage
from skilllab.store.composer import SlotFiles

TICK_SECONDS = 0.1
PICTURE_SECONDS = 0.25


class Work(threading.Thread):
    """Releases the slot at its end. `conclude` deals with the run, and gives the slot to leave."""

    def __init__(
        self,
        stage: Stage,
        held: SlotFiles,
        slot: Slot,
        attempt: Attempt,
        conclude: Callable[[Run], Slot],
    ) -> None:
        super().__init__(daemon=True)  # closing the lab ends it, also as the process exits
        self._stage = stage
        self._held = held
        self._slot = slot
        self._attempt = attempt
        self._conclude = conclude

    def run(self) -> None:
        try:
            run = self._follow()
            ended = self._conclude(run)
            self._held.show(run.screenshot)
            self._held.write(ended)
        except Exception as error:  # nobody may be waiting, so the slot must tell
            if not isinstance(error, SkillLabError):
                logging.getLogger("skilllab").exception("Slot %s failed", self._slot.number)
            failed = {"state": "failed", "message": str(error) or repr(error)}
            with suppress(StoreError):  # whoever reads it next finds that its run was lost
                self._held.write(self._slot.model_copy(update=failed))
        finally:
            self._held.release()

    def _follow(self) -> Run:
        held, running = self._held, submit(self._stage.run(self._attempt))
        said, shown, due = "", None, 0.0
        try:
            while not futures.wait([running], TICK_SECONDS).done:
                with suppress(StoreError):  # news is not worth leaving a run half done
                    if (latest := wait(self._tick(held.is_cancelled))) and latest != said:
                        held.write(self._slot.model_copy(update={"message": (said := latest)}))
                    if time.monotonic() >= due and held.is_watched and not held.is_cancelled:
                        if (jpeg := wait(picture(self._attempt.session))) and jpeg != shown:
                            held.show(shown := jpeg)
                        due = time.monotonic() + PICTURE_SECONDS
            return running.result()
        finally:
            running.cancel()

    async def _tick(self, is_cancelled: bool) -> str:
        session = self._attempt.session
        if session and is_cancelled:
            await session.stop_run()
        return latest_step(session)
