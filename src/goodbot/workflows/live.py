"""A lesson that a person watches: pausing, pace, taking over and showing off. The caller keeps the clock."""

from typing import Any, NamedTuple

from goodbot.errors import GoodbotError, InputError
from goodbot.protocols import Haltable, Trainer
from goodbot.records import Pace
from goodbot.workflows.simulate import Simulation
from goodbot.workflows.teach import Lesson

MAX_FRAMES_PER_S = 60
END_LINGERS_S = 0.7
"""An episode's last frame stays at least this long, so that the person sees how it ended."""
MAX_GAP_S = 1.0
"""A pause, reload or sleep adds at most this to the lesson's timeline, beyond the frame's own length."""


class Allowance(NamedTuple):
    """How long a lesson may last: in seconds of its own timeline, which leaves out pauses, and in whole episodes."""

    seconds: float = float("inf")
    episodes: float = float("inf")


class LiveLesson:
    """Starts paused. While it is `running`, call `beat` again after the time that the last call returned."""

    def __init__(self, lesson: Lesson, pace: Pace, trainer: Trainer | None = None) -> None:
        self.lesson = lesson
        self.allowance = Allowance()
        self.running = False
        self.showing = False
        """Whether the greedy policy is performing, unlogged."""
        self.speed = 1.0
        self.wait = False
        """Whether each step waits for the person."""
        self.notice: str | None = None
        self.problem: str | None = None
        self.on_screen: int | None = None
        """The step to which a press made now would refer."""
        self.frame_at_s: float | None = None
        """The latest frame's time, where this side keeps the timeline: with a simulated trainer or a real robot."""
        world = lesson.env.unwrapped
        self.real_time = bool(getattr(world, "real_time", False))
        self.simulated = trainer is not None
        self._haltable = world if isinstance(world, Haltable) else None
        self._pace = pace
        self._simulation = None if trainer is None else Simulation(lesson, trainer, pace.frames_per_s)
        self._held_action: Any = None
        self._clock_s = float("-inf")
        self._show_reward, self._show_frames = 0.0, 0

    @property
    def period_s(self) -> float:
        """How long a frame lasts."""
        return 1 / min(self._pace.frames_per_s * self.speed, max(MAX_FRAMES_PER_S, self._pace.frames_per_s))

    @property
    def waiting(self) -> bool:
        """Whether the next frame comes only when the person asks."""
        return self.running and self.wait and not self.showing and not self.lesson.mid_step

    @property
    def used(self) -> float:
        """The share of the allowance that has gone."""
        return max(
            self.lesson.progress.time_s / self.allowance.seconds, self.lesson.completed / self.allowance.episodes
        )

    def start(self) -> None:
        """Run, unless the allowance has gone or the world says that it is not safe to."""
        if self.used >= 1:
            return
        if self._haltable is not None:
            self._haltable.release()
            if not self.running:  # A robot must not set off on an order from before or during its stop.
                self._held_action = None
                self.lesson.take_over(None)
        self.running, self.notice, self.problem = True, None, None

    def pause(self, notice: str | None = None) -> None:
        """Stop. This also ends a show."""
        if self._haltable is not None:
            self._haltable.halt()
        if self.running:
            self.running, self.notice, self._held_action = False, notice, None
            self.lesson.finish_step()
        if self.showing:
            self.showing = False
            self.lesson.end_episode()

    def fail(self, problem: str) -> None:
        """Stop because something is wrong. Starting again begins a new episode."""
        self.problem = problem
        self.pause()
        self.lesson.end_episode()

    def set_pace(self, speed: float, wait: bool) -> None:
        """Run faster or slower than usual, or a step at a time."""
        if self.real_time:
            raise InputError("A real robot moves at its own pace.")
        self.speed, self.wait = speed, wait and not self.simulated

    def drive(self, action: Any) -> None:
        """The person picks the next action, and every one after it until this is called with `None`."""
        self._held_action = action
        if action is not None:
            self.lesson.take_over(action)

    def new_episode(self, for_show: bool = False) -> None:
        """Begin again from the start."""
        if self.showing:
            self.pause()
        self.on_screen = None
        self.lesson.new_episode(for_show)

    def show(self) -> None:
        """Perform one episode of the greedy policy, which learns nothing, and then pause."""
        if self._haltable is not None and not self.running:  # Its key, S, is the stop key of ROS's teleoperation.
            self.notice = "Only Start lets a stopped robot move. Start it, then ask it to show."
            return
        self.new_episode(for_show=True)
        self.start()
        self.showing, self._show_reward, self._show_frames = self.running, 0.0, 0

    def beat(self, clock_s: float) -> float | None:
        """Run a frame. Returns the seconds until the next one, or `None` if it has paused or is waiting."""
        lesson = self.lesson
        try:
            if self.showing:
                self._perform()
            else:
                self._advance(clock_s)
        except GoodbotError as error:
            self.fail(str(error))
        if reason := lesson.info.get("halted") or lesson.info.get("shield_stop"):
            self.pause(str(reason))
        if self.used >= 1:
            self.pause()
        if not self.running or self.waiting:
            return None
        return max(self.period_s, END_LINGERS_S / self.speed) if lesson.over else self.period_s

    def _advance(self, clock_s: float) -> None:
        lesson = self.lesson
        started = lesson.started
        if self._simulation is not None:
            self.frame_at_s = self._simulation.now_s
            self._simulation.advance()
        else:
            if self.real_time:
                gap_s, self._clock_s = min(clock_s - self._clock_s, self.period_s + MAX_GAP_S), clock_s
                self.frame_at_s = max(self.frame_at_s or 0.0, lesson.progress.time_s) + gap_s
            if self._held_action is not None and not lesson.mid_step:
                lesson.take_over(self._held_action)
            lesson.advance(self.frame_at_s)
        if lesson.started > started:
            self.on_screen = lesson.started - 1

    def _perform(self) -> None:
        outcome = self.lesson.perform()
        self._show_reward += outcome.reward
        self._show_frames += 1
        if outcome.terminated or outcome.truncated:
            ending = "finished" if outcome.terminated else "ran out of time"
            self.pause(f"On its own it {ending} after {self._show_frames} steps, scoring {self._show_reward:.3g}.")
