"""A study's server: who may open which page."""

import asyncio
import gc
import threading
from collections.abc import Mapping
from contextlib import closing
from typing import Any, Self

from goodbot.store.log import Log
from goodbot.store.roster import Roster
from goodbot.store.scrubbing import Scrubber
from goodbot.web import guard
from goodbot.web.server import Server
from goodbot.web.study.attendance import Attendance
from goodbot.web.study.entrance import PROLIFIC_IDS, Entrance
from goodbot.web.study.hall import Hall
from goodbot.web.study.researcher import Overview, Relay
from goodbot.web.study.seats import Seats
from goodbot.web.workers.pool import Pool
from goodbot.web.workers.worker import Host
from goodbot.workflows.study.plan import Plan

JOIN, RESEARCHER, PLAYBACK = "join", "researcher", "playback"
UNKNOWN = "This address is not known. Open the study from where you were invited."


class StudySite(Server):
    """`url` is the participants' link. Its token opens the consent page only, and a ticket one person's path only."""

    def __init__(
        self, plan: Plan, host: Host, log: Log, workers: int, port: int | None, public_url: str | None, listen: str
    ) -> None:
        self._roster = Roster(log, {"design": plan.design(), "file": plan.file.model_dump(mode="json")})
        super().__init__(log.token, port, public_url, listen)
        self._plan, self._host, self._log, self._workers = plan, host, log, workers
        self._present: dict[str, Attendance] = {}
        self._ready = threading.Event()
        self.url, self.researcher_url = self.url_of(JOIN), self.url_of(RESEARCHER)
        if plan.file.prolific:
            self.url += "".join("&" + name + "={{%" + name + "%}}" for name in PROLIFIC_IDS)

    def __enter__(self) -> Self:
        """Return once the workers are warm, so that the first participant does not wait for them."""
        super().__enter__()
        while not self._ready.wait(0.05):
            pass
        return self

    async def run(self) -> None:
        limits, log = self._plan.file.limits, self._log
        pool = Pool(self._host, log.folder, log.writer, self._workers, limits.hang_seconds)
        with closing(Scrubber(log.folder)) as scrubber:
            try:
                self._hall = Hall(self._plan, self.token, self._roster, scrubber, pool, Seats(limits.open_lessons))
                self._overview = Overview(self._hall, log.folder, self._present, self.url)
                if self._roster.withdrawals:
                    scrubber.scrub()  # A crash may have come between a withdrawal and its scrub.
                for verb in {task.verb for tasks in self._plan.tasks.values() for task in tasks.values()}:
                    pool.prepare("paced" if verb == "teach" else "threaded")
                while not pool.ready:
                    await asyncio.sleep(0.02)
                gc.freeze()  # A full collection would otherwise visit every imported module, and hold up every page.
                self._ready.set()
                ticking = asyncio.create_task(self._tick())
                await super().run()
                ticking.cancel()
            finally:
                self._ready.set()
                await pool.stop()

    def find(self, name: str, query: Mapping[str, str]) -> Any:
        token = query.get("token", "")
        if name in (RESEARCHER, PLAYBACK):
            guard.require_token(token, guard.token_for(self.token, RESEARCHER))
            return self._overview if name == RESEARCHER else Relay(self._hall, query.get("lesson", ""))
        if name == JOIN and guard.is_token(token, guard.token_for(self.token, JOIN)):
            return Entrance(self._hall, query)
        participant = self._roster.find(token)
        if participant is None or not name:
            raise guard.RefusedError(self._plan.file.words.get(UNKNOWN, UNKNOWN))
        if participant.pseudonym not in self._present:
            self._present[participant.pseudonym] = Attendance(self._hall, participant, token)
        attendance = self._present[participant.pseudonym]
        return attendance if name == attendance.place() else attendance.address

    def close_activities(self) -> None:
        """The pool closes the tasks, once the pages have gone."""

    async def _tick(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            await asyncio.sleep(1 - loop.time() % 1 or 1)
            self._hall.pool.tick()
            self._overview.tick()
            for index, (name, attendance) in enumerate(list(self._present.items())):
                if attendance.participant.withdrawn:
                    del self._present[name]
                else:
                    attendance.tick()
                if index % 20 == 19:
                    await asyncio.sleep(0.005)  # Pings that all go out together would hold up presses.
