"""A lesson taught by a simulated trainer, on a simulated clock."""

import heapq
from itertools import count

from goodbot.protocols import Trainer
from goodbot.records import Gesture, Placement, Press, TakeOver
from goodbot.workflows.teach import Lesson


class Simulation:
    """Shows each step to a trainer, and carries out each of the trainer's gestures when its time comes."""

    def __init__(self, lesson: Lesson, trainer: Trainer, frames_per_s: float) -> None:
        self.lesson = lesson
        self.trainer = trainer
        self.frames = 0
        self.placements = 0
        self._frames_per_s = frames_per_s
        self._start_s = lesson.progress.time_s + 1 / frames_per_s if lesson.started else 0.0
        self._pending: list[tuple[float, int, Gesture]] = []
        self._order = count()
        self._id_prefix = f"simulated-{self._start_s}-"

    @property
    def now_s(self) -> float:
        """When the next frame is shown."""
        return self._start_s + self.frames / self._frames_per_s

    def advance(self) -> None:
        """Run one frame. Between steps, carry out every gesture made before the next frame."""
        lesson = self.lesson
        step = lesson.advance(self.now_s)
        self.frames += 1
        if step is not None:
            for gesture in self.trainer.watch(lesson.started - 1, step, lesson.learner):
                heapq.heappush(self._pending, (gesture.at_s, next(self._order), gesture))
        if self._pending and not lesson.mid_step:
            self._carry_out(self.now_s)

    def run(
        self,
        *,
        seconds: float = float("inf"),
        steps: float = float("inf"),
        episodes: float = float("inf"),
        presses: float = float("inf"),
    ) -> None:
        """Go on until the lesson's total reaches any one of the limits. A later call continues from there."""
        lesson, progress = self.lesson, self.lesson.progress
        while lesson.mid_step or (
            progress.steps < steps
            and len(progress.episodes) < episodes
            and len(progress.presses) < presses
            and self.now_s < seconds
        ):
            self.advance()
        progress.take_heard()

    def finish(self) -> None:
        """Let the trainer's late presses arrive, without running any more frames."""
        self.lesson.finish_step()
        self._pending = sorted(entry for entry in self._pending if isinstance(entry[2], Press))
        self._carry_out(float("inf"))

    def _carry_out(self, before_s: float) -> None:
        lesson = self.lesson
        while self._pending and self._pending[0][0] < before_s:
            _, order, gesture = heapq.heappop(self._pending)
            if isinstance(gesture, Press):
                lesson.press(gesture, f"{self._id_prefix}{order}", lesson.started - 1)
            elif isinstance(gesture, TakeOver):
                lesson.take_over(gesture.action)
            elif isinstance(gesture, Placement):
                lesson.place(gesture)
                self.placements += 1
            else:
                lesson.new_episode()
