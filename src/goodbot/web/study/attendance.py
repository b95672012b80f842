"""One participant's way through the study."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from goodbot.errors import InputError
from goodbot.store.roster import Participant
from goodbot.web.connection import Connection
from goodbot.web.study import messages
from goodbot.web.study.hall import Hall
from goodbot.web.study.sitting import Sitting
from goodbot.workflows.study.path import Stage, stages_for
from goodbot.workflows.study.tasks import TeachTask

SEAT_KEPT_S = 30
"""How long a task stays open for someone whose page has gone."""
ERASED = "You have withdrawn, and your data has been erased. You can close this page."
TOO_FAST = "Too many messages came at once. Nothing is lost: the page will send them again."


class Attendance:
    """Each stage has its own address, so a page never talks to the wrong one. A new tab takes over from the old."""

    def __init__(self, hall: Hall, participant: Participant, ticket: str) -> None:
        self._hall, self.participant, self._ticket = hall, participant, ticket
        self._stages = stages_for(hall.plan, participant.condition, participant.task_order)
        self._budget = messages.Budget()
        self._sitting: Sitting | None = None
        self.viewer: Connection | None = None
        self._active_s = time.monotonic()
        self._moving_on = False
        self._sent_bar: dict[str, Any] = {}

    @property
    def stage(self) -> Stage:
        return self._stages[self._number]

    @property
    def waiting(self) -> bool:
        """Whether they are at a task for which there is no room yet."""
        return self.stage.kind == "task" and self not in self._hall.seats.taken

    @property
    def page(self) -> str:
        sitting = self._sitting
        return sitting.task.verb if sitting and not (self.waiting or sitting.failed) else _FORM

    def place(self) -> str:
        """The name in the address of the page that they should now be on. This takes a seat if one is free."""
        task = self.stage.task if self.stage.kind == "task" else None
        if task is None:
            return f"stage-{self._number}"
        if self.waiting:
            self._active_s = time.monotonic()
        if not self._hall.seats.take(self):
            return "waiting"
        if self._sitting is None:
            self._sitting = Sitting(self._hall, self.participant, task)
            self._sitting.on_change = self._send_bar
        return f"{'skip' if self._sitting.failed else 'stage'}-{self._number}"

    @property
    def address(self) -> str:
        return f"../{self.place()}/?token={self._ticket}"

    def join(self, viewer: Connection) -> None:
        self._hall.send_words(viewer)
        if not self._budget.spend("connect"):
            viewer.drop()
            return
        if self.viewer is not None:
            self.viewer.dismiss("The study is now open in another tab.")
        self.viewer, self._active_s, self._sent_bar = viewer, time.monotonic(), {}
        self._send_bar()
        if self._sitting and self.page != _FORM:
            self._sitting.join(viewer)
            return
        if self.waiting and self not in self._hall.seats.queue:
            self._hall.seats.queue.append(self)
        viewer.send({"type": "hello", "scope": f"{self.participant.pseudonym}-{self._number}"})
        viewer.send(self._form())

    def receive(self, viewer: Connection, text: str) -> None:
        if not self._budget.spend("any"):
            self._slow_down(viewer)
            return
        kind = messages.Envelope.model_validate_json(text).type
        if kind in self._budget.COSTS and not self._budget.spend(kind):
            self._slow_down(viewer)
            return
        if kind not in messages.AUTOMATIC:
            self._active_s = time.monotonic()
        if self.participant.withdrawn:
            return
        if kind in messages.FOR_THE_STUDY:
            self._act(viewer, messages.STUDY_MESSAGE.validate_json(text))
        elif self._sitting is not None:
            self._sitting.receive(viewer, kind, text)
        else:
            raise InputError("That is not part of this study.")

    def leave(self, viewer: Connection) -> None:
        if self._sitting is not None:
            self._sitting.leave(viewer)
        if viewer is self.viewer:
            self.viewer, self._active_s = None, time.monotonic()
            self._hall.seats.stop_waiting(self)

    def close(self) -> None:
        """Give up the seat."""
        self._hall.seats.taken.discard(self)
        self._hall.seats.stop_waiting(self)
        if self._sitting is not None:
            self._sitting.close()

    def erase(self, then: Callable[[], None]) -> None:
        """Withdraw them, and call `then` once no byte about them is left."""
        hall = self._hall
        hall.pool.silence(set(self.participant.lessons.values()))
        hall.roster.withdraw(self.participant)
        self.close()
        if viewer := self.viewer:
            viewer.send({"type": "study", "withdrawn": True})

        def erased() -> None:
            if viewer:
                viewer.dismiss(ERASED)
            then()

        _when_done(hall.roster.commit(), lambda: _when_done(hall.scrubber.scrub(), erased))

    def tick(self) -> None:
        """Call once a second."""
        quiet_s = time.monotonic() - self._active_s
        if self.viewer is None:
            if quiet_s > SEAT_KEPT_S and self in self._hall.seats.taken:
                self.close()
        elif self in self._hall.seats.queue:
            if self.place() != "waiting":
                self.viewer.move(self.address)
        elif quiet_s > self._hall.idle_s:
            # The last page stays on screen, since it holds the completion code.
            self.viewer.dismiss(None if self.stage.kind == "done" else self._hall.IDLE)
            self.close()
        elif self._sitting is not None:
            self._sitting.tick()

    @property
    def _number(self) -> int:
        return self._next_from(self.participant.stage)

    def _next_from(self, first: int) -> int:
        return next(number for number in range(first, len(self._stages)) if not self._stages[number].empty)

    def _act(self, viewer: Connection, message: messages.Answered | messages.Request) -> None:
        if isinstance(message, messages.Answered):
            question = next((each for each in self.stage.questions if each.name == message.question), None)
            if question is None:
                raise InputError("That is not part of this study.")
            self._hall.roster.answer(self.participant, question.name, *question.judge(message.text))
            viewer.acknowledge(message.id, self._hall.roster.commit())
        elif message.type == "withdraw":
            self.erase(then=lambda: viewer.dismiss(ERASED))
        elif message.type == "pong" and self._sitting is not None:
            self._sitting.pong()
        elif message.type == "go_on" and viewer is self.viewer and not self._moving_on:
            self._go_on()

    def _go_on(self) -> None:
        stage, number, sitting, answers = self.stage, self._number, self._sitting, self.participant.answers
        if any(not (each.optional or answers.get(each.name, "").strip()) for each in stage.questions):
            raise InputError("Please answer every question that is not optional.")
        if not self._may_go_on:
            raise InputError("This part is not over yet.")
        outcome = "done" if sitting is None else "failed" if sitting.failed else "done" if sitting.used >= 1 else "left"
        self._hall.roster.finish_stage(
            self.participant, number, stage.kind, stage.task.name if stage.task else None, outcome
        )
        if self._next_from(number + 1) == (last := len(self._stages) - 1):
            self._hall.roster.finish_stage(self.participant, last, "done", None, "done")
        self._moving_on = True

        def arrive() -> None:
            self.close()
            self.participant.stage, self._sitting, self._moving_on = number + 1, None, False
            if self.viewer is not None and not self.participant.withdrawn:
                self.viewer.move(self.address)

        # The next page may hold the completion code, so it exists only once this is durable.
        _when_done(self._hall.roster.commit(), arrive)

    @property
    def _may_go_on(self) -> bool:
        if self.stage.kind != "task":
            return self.stage.kind != "done"
        sitting = self._sitting
        return sitting is not None and not self.waiting and (sitting.used >= 1 or sitting.task.may_stop_early)

    def _send_bar(self) -> None:
        sitting = self._sitting if self.page != _FORM else None
        shown = [stage for stage in self._stages if not stage.empty]
        done = sum(not stage.empty for stage in self._stages[: self._number])
        bar: dict[str, Any] = {"type": "study", "part": done + 1, "parts": len(shown), "task": None}
        if sitting is not None:
            task = sitting.task
            controls, hide = (task.controls, task.hide) if isinstance(task, TeachTask) else ((), ())
            bar["task"] = {"verb": task.verb, "practice": task.practice, "controls": controls, "hide": hide}
            bar["task"] |= {"used": int(100 * sitting.used) / 100, "may_go_on": self._may_go_on}
        if self.viewer is not None and bar != self._sent_bar and not self.participant.withdrawn:
            self._sent_bar = bar
            self.viewer.send(bar)

    def _form(self) -> dict[str, Any]:
        stage, plan = self.stage, self._hall.plan
        kind = stage.kind if stage.kind != "task" else "waiting" if self.waiting else "failed"
        form: dict[str, Any] = {"type": "stage", "kind": kind, "title": plan.file.title, "text": stage.text}
        form["questions"] = [
            each.shown() | {"answer": self.participant.answers.get(each.name)} for each in stage.questions
        ]
        if kind == "done":
            form |= {"code": plan.file.completion_code, "redirect": plan.completion_url}
        return form

    def _slow_down(self, viewer: Connection) -> None:
        viewer.send({"type": "refused", "id": None, "reason": TOO_FAST})
        viewer.drop()


_FORM = "study"


def _when_done(future: Future[None], call: Callable[[], None]) -> None:
    asyncio.wrap_future(future).add_done_callback(lambda _: call())
