"""A lesson's steps and presses, passed to its learner and its log in one order, live or in replay."""

from collections import deque
from collections.abc import Container, Iterable
from concurrent.futures import Future
from typing import NamedTuple

from goodbot.protocols import NOTHING_TO_SAVE, Learner, LessonLog
from goodbot.records import Credit, Event, Press, Step, undone_presses

SNAPSHOT_EVERY = 1000
"""Log entries between snapshots, which bounds the replay that a resume needs."""
CHECKPOINT_EVERY = 10
"""Presses between checkpoints, which bounds the replay that a prompt undo needs."""


class Episode(NamedTuple):
    """One point of the learning curve."""

    reward: float
    steps: int
    interrupted: bool


class Heard(NamedTuple):
    """A press that has reached the learner."""

    id: str
    value: float
    credit: Credit


class _Checkpoint(NamedTuple):
    """A snapshot in memory, with the log's position and the numbers of steps and of standing presses at the time."""

    learner: bytes
    position: int
    steps: int
    presses: int


class Progress:
    """What a lesson has achieved so far. Given a new learner and a log that has entries, it catches the learner up.

    A press is logged at once, so that it is durable at once, but the learner hears it only after the step that was on
    screen. Replay follows the same rule, and so arrives at the same learner.
    """

    def __init__(self, learner: Learner, log: LessonLog | None = None) -> None:
        self.learner = learner
        self.log = log
        self.steps = 0
        self.time_s = 0.0
        self.episodes: list[Episode] = []
        self.presses: list[str] = []
        """The ids of the presses that stand, in order."""
        self.heard: list[Heard] = []
        """The presses heard since `take_heard`."""
        self._waiting: list[tuple[Press, str, int]] = []
        self._checkpoints: deque[_Checkpoint] = deque(maxlen=2)  # The press to undo may be just before the latest.
        self._episode_reward = 0.0
        self._episode_steps = 0
        if log is not None:
            self._untaught = learner.snapshot()
            self._snapshot_position = log.position
            if log.position:
                self._resume(log)

    def add_step(self, step: Step) -> None:
        """Log a step and learn from it."""
        if self.log is not None:
            self.log.add_step(step, self.steps, len(self.episodes))
        self._observe(step)
        self._episode_reward += step.reward
        self._episode_steps += 1
        if step.shown_at_s is not None:
            self.time_s = step.shown_at_s
        if step.terminated or step.truncated:
            self.end_episode(interrupted=False)
        if self.log is None:
            return
        if self.log.position - self._snapshot_position >= SNAPSHOT_EVERY:
            self._snapshot(self.log)
        elif len(self.presses) - (self._checkpoints[-1].presses if self._checkpoints else 0) >= CHECKPOINT_EVERY:
            self._checkpoint(self.log)

    def add_press(self, press: Press, press_id: str, on_screen: int | None) -> Future[None]:
        """Log a press and learn from it. With no step on screen there is nothing to credit, so it is only kept."""
        saved, repeated = NOTHING_TO_SAVE, False
        if self.log is not None:
            data = {"value": press.value, "at_s": press.at_s, "trace": press.trace, "step": press.step}
            repeated = self.log.has(press_id)
            saved = self.log.add_event(Event("press", {**data, "on_screen": on_screen}, press_id))
        if not repeated:
            self.presses.append(press_id)
            self._hear_when_due(press, press_id, on_screen)
        return saved

    def undo(self, undo_id: str) -> Future[None]:
        """Take back the last press that stands: the learner becomes one that saw the same steps without it."""
        assert self.log is not None, "undo replays the log"
        if self.log.has(undo_id) or not self.presses:
            return self.record(Event("undo", {"press": None}, undo_id))
        saved = self.record(Event("undo", {"press": self.presses.pop()}, undo_id))
        while self._checkpoints and self._checkpoints[-1].presses > len(self.presses):
            self._checkpoints.pop()
        starts = list(self._checkpoints)
        if not starts or self.log.position - starts[-1].position > SNAPSHOT_EVERY:
            starts.append(self._stored_checkpoint(self.log))
        self._replay(self.log, max(starts, key=lambda start: start.position))
        return saved

    def end_episode(self, interrupted: bool = True) -> None:
        """Close the episode after the last step, if it has any."""
        if self._episode_steps or self._waiting:
            episode = Episode(self._episode_reward, self._episode_steps, interrupted)
            event = Event("episode", episode._asdict())
            self.record(event)
            self._apply(event)
            self.episodes.append(episode)
            self._episode_reward, self._episode_steps = 0.0, 0

    def record(self, event: Event) -> Future[None]:
        """Log an event, if there is a log."""
        return NOTHING_TO_SAVE if self.log is None else self.log.add_event(event)

    def relearn(self, log: LessonLog) -> None:
        """Learn from all of a recorded lesson, whichever method drove it."""
        events = log.events()
        self.presses = _standing(events)
        self._play(log.entries(), undone_presses(events))

    def take_heard(self) -> list[Heard]:
        """The presses heard since the last call."""
        heard, self.heard = self.heard, []
        return heard

    def close(self) -> None:
        """End the episode, and leave a snapshot from which the lesson resumes at once."""
        self.end_episode()
        if self.log is not None and self.log.position > self._snapshot_position:
            self._snapshot(self.log)

    def _observe(self, step: Step) -> None:
        self.learner.observe(step)
        self.steps += 1
        while self._waiting and self._waiting[0][2] < self.steps:
            self._hear(*self._waiting.pop(0))

    def _apply(self, event: Event) -> None:
        if event.kind == "press":
            data = event.data
            press = Press(data["value"], data["at_s"], data["trace"], data["step"])
            self._hear_when_due(press, str(event.id), data["on_screen"])
        elif event.kind == "episode" and event.data["interrupted"]:
            # Presses are still waiting only if a crash lost the step on screen. Those timed by the reaction delay
            # are about earlier steps.
            waiting, self._waiting = self._waiting, []
            for press, press_id, on_screen in waiting:
                if press.step is None:
                    self._hear(press, press_id, on_screen)
            self.learner.interrupt()

    def _hear_when_due(self, press: Press, press_id: str, on_screen: int | None) -> None:
        if on_screen is not None and on_screen >= self.steps:
            self._waiting.append((press, press_id, on_screen))
        else:
            self._hear(press, press_id, on_screen)

    def _hear(self, press: Press, press_id: str, on_screen: int | None) -> None:
        credit = Credit() if on_screen is None else self.learner.hear(press)
        self.heard.append(Heard(press_id, press.value, credit))

    def _checkpoint(self, log: LessonLog) -> None:
        if not self._waiting:
            self._checkpoints.append(_Checkpoint(self.learner.snapshot(), log.position, self.steps, len(self.presses)))

    def _snapshot(self, log: LessonLog) -> None:
        if not self._waiting:
            log.add_snapshot(self.learner.snapshot())
            self._snapshot_position = log.position

    def _resume(self, log: LessonLog) -> None:
        events = log.events()
        self.presses = _standing(events)
        self.episodes = [Episode(**event.data) for _, event in events if event.kind == "episode"]
        self.time_s = max([log.last_shown_s(), *(event.data.get("at_s", 0.0) for _, event in events)])
        self._replay(log, self._stored_checkpoint(log))
        episode_start = max((position for position, event in events if event.kind == "episode"), default=0)
        rewards = [entry.reward for entry in log.entries(episode_start) if isinstance(entry, Step)]
        self._episode_reward, self._episode_steps = sum(rewards), len(rewards)
        self.end_episode()
        self.heard = []

    def _stored_checkpoint(self, log: LessonLog) -> _Checkpoint:
        events = log.events()
        undone = undone_presses(events)
        # A snapshot taken between a press and its undo still holds that press.
        spoiled = [(position, undone[event.id]) for position, event in events if event.id in undone]
        start = log.position
        while True:
            start, snapshot = log.snapshot_before(start) or (0, self._untaught)
            earlier = [pressed for pressed, taken_back in spoiled if pressed < start <= taken_back]
            if not earlier:
                break
            start = min(earlier)
        before = [(position, event) for position, event in events if position < start]
        return _Checkpoint(snapshot, start, start - len(before), len(_standing(before)))

    def _replay(self, log: LessonLog, start: _Checkpoint) -> None:
        self.learner.restore(start.learner)
        self.steps, self._waiting = start.steps, []
        self._play(log.entries(start.position), undone_presses(log.events(start.position)))

    def _play(self, entries: Iterable[Step | Event], undone: Container[str | None]) -> None:
        unreported = self.take_heard()
        for entry in entries:
            if isinstance(entry, Step):
                self._observe(entry)
            elif entry.id not in undone:
                self._apply(entry)
        self.heard = unreported


def _standing(events: list[tuple[int, Event]]) -> list[str]:
    undone = undone_presses(events)
    return [str(event.id) for _, event in events if event.kind == "press" and event.id not in undone]
