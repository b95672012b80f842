"""The teaching page's conversation with a live lesson."""

import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from goodbot.errors import GoodbotError, InputError, one_line
from goodbot.records import Placement, Press
from goodbot.store.lesson import StoredLesson
from goodbot.web.activity import Viewer
from goodbot.web.teach import messages
from goodbot.web.teach.metronome import Metronome
from goodbot.web.teach.view import View, credit_message
from goodbot.workflows.live import MAX_GAP_S, LiveLesson
from goodbot.worlds.briefing import Briefing

SILENCE_S = 4.0
ROBOT_SILENCE_S = 1.0
"""How long the page may say nothing before the lesson pauses."""
AFTER_PRESS_S = 0.45
"""How long a waiting lesson stays after a press, so that the person can press again."""
ARROWS_REST = 1500
ARROWS_MAX_REST_S = 5.0
"""While a lesson runs, its arrows rest this many times as long as they took to work out, which a large grid or a busy
server needs."""


class Sitting(NamedTuple):
    """A lesson that is open, with all that its page shows."""

    live: LiveLesson
    log: StoredLesson
    briefing: Briefing


class Teaching:
    """One lesson and one page at a time: a second tab takes over from the first."""

    page = "teach"

    def __init__(
        self,
        sitting: Sitting,
        start_afresh: Callable[[], Sitting] | None = None,
        methods: Sequence[str] = (),
        choose_method: Callable[[str], None] = lambda method: None,
    ) -> None:
        self._start_afresh, self._methods, self._choose_method = start_afresh, methods, choose_method
        self._viewer: Viewer | None = None
        self._metronome = Metronome(self._beat)
        self._heard_from_s = self._arrows_due_s = 0.0
        self._sent_state: dict[str, Any] = {}
        self._sit(sitting)

    def join(self, viewer: Viewer) -> None:
        """Give the lesson to a page, paused."""
        if self._viewer is not None:
            self._viewer.dismiss("This lesson is now open in another tab.")
        self._viewer = viewer
        self._pause()
        self._greet(viewer)

    def leave(self, viewer: Viewer) -> None:
        """Nobody is watching, so pause."""
        if viewer is self._viewer:
            self._viewer = None
            self._pause()

    def close(self) -> None:
        """Stop, and leave the log whole."""
        self._viewer = None
        self._pause()
        self._live.lesson.close()

    def receive(self, viewer: Viewer, text: str) -> None:
        """Act on a message. A page that was replaced may still hand in its presses."""
        message = messages.FROM_PAGE.validate_json(text)
        if isinstance(message, messages.Pressed):
            self._press(viewer, message)
        elif isinstance(message, messages.Undo):
            progress = self._live.lesson.progress
            before = len(progress.presses)
            viewer.acknowledge(message.id, progress.undo(message.id))
            if len(progress.presses) < before:
                self._send({"type": "undone", "standing": progress.presses[-100:]})
            self._send_learned()
        elif viewer is self._viewer:
            self._heard_from_s = time.monotonic()
            self._control(viewer, message)
        self._send_news()

    def _sit(self, sitting: Sitting) -> None:
        self._live, self._log, self._briefing = sitting
        self._view = View(self._live.lesson, self._briefing)
        self._resumed, self._arrows_stale = self._log.position > 0, True

    def _press(self, viewer: Viewer, message: messages.Pressed) -> None:
        live = self._live
        if live.simulated:
            raise InputError("A simulated trainer is teaching this lesson, so presses are not taken.")
        is_new = not self._log.has(message.id)
        self._report(message.reports)
        press = Press(message.value, message.at_s, step=message.on_screen if message.exact else None)
        viewer.acknowledge(message.id, live.lesson.press(press, message.id, message.on_screen))
        if is_new and live.waiting:
            self._metronome.start(AFTER_PRESS_S)

    def _report(self, reports: list[tuple[int, float]]) -> None:
        for number, at_s in reports:
            self._live.lesson.report_shown(number, at_s)

    def _control(self, viewer: Viewer, message: messages.FromPage) -> None:
        live = self._live
        match message:
            case messages.Shown():
                self._report(message.reports)
            case messages.SetPace():
                live.set_pace(message.speed, message.wait)
                self._run(after_s=live.period_s)
            case messages.Drive(choice=None):
                live.drive(None)
            case messages.Drive(choice=int(choice)) if choice < len(choices := self._view.choices()):
                live.drive(choices[choice])
                if live.waiting:
                    self._metronome.start()
            case messages.Place():
                live.lesson.place(Placement(message.item, message.position, live.lesson.progress.time_s))
                if not live.running or live.period_s > 0.1 or live.waiting:
                    self._send_frame(fresh=False)
                    self._send_learned()
            case messages.NewLesson() if self._start_afresh and message.method in (None, *self._methods):
                self._pause()
                if message.method is not None:
                    self._choose_method(message.method)
                live.lesson.close()
                self._sit(self._start_afresh())
                self._greet(viewer)
            case messages.Command():
                self._command(viewer, message.type)

    def _command(self, viewer: Viewer, command: str) -> None:
        live = self._live
        match command:
            case "alive":
                viewer.send({"type": "alive"})
                if live.real_time and not live.running:  # A real robot's camera goes on seeing.
                    self._send_frame(fresh=False)
            case "start" if not live.running:
                self._sent_state = {}  # The page took it that this would work.
                try:
                    live.start()
                except GoodbotError as error:
                    live.problem = str(error)
                self._resumed = False
                if live.running:
                    self._metronome.start()
            case "pause":
                self._pause()
            case "next" if live.waiting:
                self._metronome.start()
            case "new_episode" | "show":
                try:
                    live.show() if command == "show" else live.new_episode()
                except GoodbotError as error:
                    live.fail(str(error))
                self._send_frame()
                self._run(after_s=live.period_s)
            case "download":
                viewer.download(f"lesson-{self._log.facts.id}.safetensors", live.lesson.learner.snapshot())
            case "finish":
                self._pause()
                viewer.finish()

    def _run(self, after_s: float) -> None:
        if self._live.running and not self._live.waiting:
            self._metronome.start(after_s)
        else:
            self._metronome.stop()

    def _pause(self, notice: str | None = None) -> None:
        self._metronome.stop()
        self._live.pause(notice)

    def _beat(self) -> float | None:
        live, now_s, period_s = self._live, time.monotonic(), None
        try:
            if self._log.trouble:
                self._pause()
            elif now_s - self._heard_from_s > (ROBOT_SILENCE_S if live.real_time else SILENCE_S):
                self._pause("Paused, because this page stopped answering.")
            else:
                period_s = live.beat(now_s)
                self._send_frame()
                self._arrows_stale = True
        except Exception as error:  # Whatever went wrong, the agent stops and the person is told.
            period_s = None
            live.fail(str(error) if isinstance(error, GoodbotError) else f"The lesson stopped: {one_line(error)}")
        self._send_news()
        return period_s

    def _greet(self, viewer: Viewer) -> None:
        live, briefing, facts = self._live, self._briefing, self._log.facts
        self._sent_state = {}
        self._sent_episodes = 0
        viewer.send({
            "type": "hello",
            "scope": facts.scope,
            "world": facts.world,
            "method": facts.settings.get("method"),
            "methods": self._methods,
            "simulated": live.simulated,
            "real_time": live.real_time,
            "instruction": briefing.instruction,
            "guide": briefing.guide,
            "has_score": bool(briefing.has_score),
            "action_names": briefing.action_names,
            "choices": [self._view.action_name(action) for action in self._view.choices()],
            "number_names": self._view.number_names(),
            "time_s": live.lesson.progress.time_s,
            "max_gap_s": MAX_GAP_S,
            "started_at": facts.started_at,
        })  # fmt: skip
        self._send_frame()
        self._send_learned()
        self._send_news()

    def _send(self, message: dict[str, Any]) -> None:
        if self._viewer is not None:
            self._viewer.send(message)

    def _send_frame(self, fresh: bool = True) -> None:
        if self._viewer is not None:
            frame, picture = self._view.frame()
            timing = {"step": self._live.on_screen, "at_s": self._live.frame_at_s, "fresh": fresh}
            self._viewer.show({**frame, **timing}, picture)

    def _send_learned(self) -> None:
        self._arrows_stale = True
        self._send(self._view.learned())

    def _send_arrows(self) -> None:
        started_s, live = time.monotonic(), self._live
        if self._arrows_stale and (started_s >= self._arrows_due_s or live.waiting or not live.running):
            self._arrows_stale = False
            if arrows := self._view.arrows():
                self._send(arrows)
            self._arrows_due_s = started_s + min(ARROWS_REST * (time.monotonic() - started_s), ARROWS_MAX_REST_S)

    def _send_news(self) -> None:
        """Send whatever has changed: credits, arrows, finished episodes and the state of the controls."""
        live, progress = self._live, self._live.lesson.progress
        if heard := progress.take_heard():
            for press in heard:
                self._send(credit_message(press))
            self._send_learned()
        self._send_arrows()
        if len(progress.episodes) > self._sent_episodes:
            self._send({"type": "episodes", "more": progress.episodes[self._sent_episodes :]})
            self._sent_episodes = len(progress.episodes)
        state = {
            "type": "state",
            "running": live.running,
            "showing": live.showing,
            "wait": live.wait,
            "speed": live.speed,
            "period_s": live.period_s,
            "resumed": self._resumed,
            "notice": live.notice or self._view.notice,
            "problem": self._log.trouble or live.problem,
        }
        if state == self._sent_state:
            return
        if state["problem"] not in (None, self._sent_state.get("problem")):
            print(f"goodbot: {state['problem']}", file=sys.stderr, flush=True)
        self._sent_state = state
        if live.problem and self._viewer is not None:
            self._viewer.send_fault(state, live.problem)
        else:
            self._send(state)
