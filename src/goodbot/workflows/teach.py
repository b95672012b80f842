"""The teaching loop. A browser or a simulated trainer drives it; it has no clock of its own."""

from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np

from goodbot.errors import InputError
from goodbot.protocols import Editable, Learner, LessonLog
from goodbot.records import Chooser, Event, Mask, Placement, Press, Step
from goodbot.spaces import first_action
from goodbot.workflows.checked import CheckedEnv, Outcome
from goodbot.workflows.progress import Progress


@dataclass(slots=True)
class Move:
    """A step whose action is still being repeated."""

    obs: Any
    mask: Mask | None
    proposed_action: Any
    action: Any
    chosen_by: Chooser
    shown_at_s: float | None
    reward: float = 0.0
    frames: int = 0


class Lesson:
    """An agent acts in an environment and learns from presses.

    `advance` runs one frame, which is one environment step; a decision lasts `repeat` frames and makes one `Step`.
    A step is held back from the learner until its display time is known, either as an argument of `advance` or from
    a later `report_shown`. Given a log that has entries, the lesson resumes with a new episode.

    With `reseed`, an episode's seed is `seed` plus the number of its first step, so that it can be played back alone.
    """

    def __init__(
        self,
        env: gym.Env[Any, Any],
        learner: Learner,
        log: LessonLog | None = None,
        *,
        repeat: int = 1,
        seed: int = 0,
        reseed: bool = False,
    ) -> None:
        if repeat < 1:
            raise InputError(f"A decision lasts at least one frame, so repeat cannot be {repeat}.")
        self.env = env
        self.learner = learner
        self.repeat = repeat
        self.progress = Progress(learner, log)
        self.started = self.progress.steps
        """How many steps have begun, held ones included."""
        self.completed = sum(not episode.interrupted for episode in self.progress.episodes)
        """How many episodes have run to their end, held ones included."""
        self.move: Move | None = None
        """The latest move of this episode, finished or not."""
        self.over = False
        """Whether the next frame begins a new episode."""
        self.info: dict[str, Any] = {}
        self._checked = CheckedEnv(env)
        self._moving = False
        self._held: deque[Step] = deque()
        self._cut_before: set[int] = set()
        self._seed = seed if reseed else None
        self._seen = self.started - 1
        self._latest_shown_s = self.progress.time_s
        self._persons_action: Any = None
        self.obs, self.mask = self._checked.reset(seed + self.started)

    @property
    def mid_step(self) -> bool:
        """Whether the next frame repeats the current action."""
        return self._moving

    def advance(self, shown_at_s: float | None = None) -> Step | None:
        """Run one frame, and return the step that it completes, if any. The frame after an episode's end resets."""
        if self.over:
            self.new_episode()
            return None
        move = self.move if self._moving else None
        proposed, chosen_by = self._choose() if move is None else (move.proposed_action, move.chosen_by)
        outcome = self._checked.step(proposed)
        if "shield_stop" in outcome.info:  # Nothing was allowed, so nothing was executed.
            self.info = outcome.info
            self.end_episode()
            return None
        if move is None or not _same(outcome.executed_action, move.action):
            # A shield that steps in or lets go during a repeat shows the person another action, and so another step.
            if move is not None:
                self.finish_step()
            move = self._begin(proposed, chosen_by, outcome.executed_action, shown_at_s)
        self.obs, self.mask, self.info = outcome.obs, outcome.mask, outcome.info
        move.reward += outcome.reward
        move.frames += 1
        self.over = outcome.terminated or outcome.truncated
        if self.over or move.frames >= self.repeat:
            return self.finish_step(outcome.terminated, outcome.truncated)
        return None

    def finish_step(self, terminated: bool = False, truncated: bool = False) -> Step | None:
        """Stop repeating the current action, as a pause must for presses to be heard."""
        move = self.move
        if move is None or not self._moving:
            return None
        self._moving = False
        step = Step(
            move.obs, move.action, move.reward, self.obs, terminated, truncated, move.shown_at_s,
            move.mask, self.mask, move.proposed_action, move.chosen_by,
        )  # fmt: skip
        self.completed += terminated or truncated
        self._held.append(step)
        self._deliver()
        return step

    def report_shown(self, number: int, at_s: float) -> None:
        """A step's first frame reached the screen. Earlier steps with no report were never shown."""
        if not self._seen < number < self.started:
            return
        self._seen = number
        self._latest_shown_s = max(at_s, self._latest_shown_s)
        index = number - self.progress.steps
        if index < len(self._held):
            self._held[index] = self._held[index]._replace(shown_at_s=self._latest_shown_s)
        elif self.move is not None:
            self.move.shown_at_s = self._latest_shown_s
        self._deliver()

    def give_up_on_reports(self) -> None:
        """No report will come for the held steps, so deliver them as never shown."""
        self._seen = self.started - 1
        self._deliver()

    def press(self, press: Press, press_id: str, on_screen: int | None) -> Future[None]:
        """Take a press made while a step was on screen. The future completes when the press is durable."""
        if on_screen is not None and on_screen >= self.started:
            on_screen = None  # The step was lost in a crash. The press is kept, but no other step may be blamed.
        if on_screen is not None and on_screen > self._seen:
            self._seen = on_screen
            self._deliver()
        return self.progress.add_press(press, press_id, on_screen)

    def take_over(self, action: Any) -> None:
        """The person picks the next decision's action, or withdraws that choice with `None`."""
        self._persons_action = None if action is None else self._checked.keep_action(action)

    def place(self, placement: Placement) -> None:
        """The person moves something in the scene."""
        world = self.env.unwrapped
        if not isinstance(world, Editable):
            raise InputError("Nothing in this environment can be moved.")
        self.obs = self._checked.keep_obs(world.place(placement.item, placement.position))
        self.mask = self._checked.mask(self.info)
        x, y = placement.position or (None, None)
        self.progress.record(Event("placement", {"item": placement.item, "at_s": placement.at_s, "x": x, "y": y}))

    def end_episode(self) -> None:
        """Cut the episode short. The next frame begins another."""
        self.finish_step()
        if not self._held:
            self.progress.end_episode()
        elif not self.over:
            self._cut_before.add(self.started)
        self.over = True

    def new_episode(self, for_show: bool = False) -> None:
        """Begin another episode now. A show is not logged, so each may start somewhere new."""
        if not self.over:
            self.end_episode()
        seed = None if self._seed is None or for_show else self._seed + self.started
        self.obs, self.mask = self._checked.reset(seed)
        self.move, self.over, self.info = None, False, {}

    def perform(self) -> Outcome:
        """Run one frame of the greedy policy, unlogged and unlearned. Call `new_episode` before and after a show."""
        action = self._checked.greedy_action(self.learner, self.obs, self.mask)
        outcome = self._checked.step(action)
        self.move = Move(self.obs, self.mask, action, outcome.executed_action, "agent", None)
        self.obs, self.mask, self.info = outcome.obs, outcome.mask, outcome.info
        return outcome

    def close(self) -> None:
        """Deliver everything that is held, so that the log is whole."""
        self.end_episode()
        self.give_up_on_reports()
        self.progress.close()

    def _choose(self) -> tuple[Any, Chooser]:
        action, self._persons_action = self._persons_action, None
        if action is not None and (self.mask is None or self.mask[action - first_action(self.env.action_space)]):
            return action, "person"
        return self._checked.keep_action(self.learner.act(self.obs, self.mask)), "agent"

    def _begin(self, proposed: Any, chosen_by: Chooser, executed: Any, shown_at_s: float | None) -> Move:
        if not _same(executed, proposed):
            chosen_by = "shield"
        elif chosen_by == "shield":
            chosen_by = "agent"
        self.move = Move(self.obs, self.mask, proposed, executed, chosen_by, shown_at_s)
        self._moving = True
        if shown_at_s is not None:
            self._seen = self.started
        self.started += 1
        return self.move

    def _deliver(self) -> None:
        while self._held and self.progress.steps <= self._seen:
            self.progress.add_step(self._held.popleft())
            if self.progress.steps in self._cut_before:
                self._cut_before.remove(self.progress.steps)
                self.progress.end_episode()


def _same(action: Any, other: Any) -> bool:
    return action is other or np.array_equal(action, other)
