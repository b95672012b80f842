"""What is to be taught and how, from which lessons are begun and resumed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import gymnasium as gym

from goodbot.api.identity import fingerprint, identity_of
from goodbot.errors import InputError
from goodbot.learners.policy_files import is_learner_file, split_correction
from goodbot.learners.registry import DEFAULT_METHOD, METHODS, make_learner
from goodbot.protocols import Learner, Trainer
from goodbot.records import Pace
from goodbot.shields.files import Shields, as_shields
from goodbot.shields.wrapper import Shielded
from goodbot.spaces import describe
from goodbot.store.lesson import StoredLesson
from goodbot.store.log import Lessons
from goodbot.workflows.live import LiveLesson
from goodbot.workflows.teach import Lesson
from goodbot.worlds.briefing import briefing_for
from goodbot.worlds.making import Quiet, make_env, name_of, streamable

MAX_FRAMES_PER_S = 240


@dataclass
class Course:
    """Checks everything that it is given, so that bad input is refused before a log or a page is opened."""

    world: str | gym.Env[Any, Any]
    method: str | None = None
    policy: Any = None
    shield: "Shields | None" = None
    env_args: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    frames_per_s: float | None = None
    repeat: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        self.env = self._make_env()
        self.name = name_of(self.env)
        self.spaces = (self.env.observation_space, self.env.action_space)
        self._described_spaces = [describe(space) for space in self.spaces]
        self.briefing = briefing_for(self.env)
        self.pace = self._choose_pace()
        self._settings_of = {self.method or DEFAULT_METHOD: self.settings}
        self.choose_method(self.method)
        self._identity = self._identify()

    def methods(self) -> list[str]:
        """The methods that a page may offer. Only some can start from a policy or take continuous actions."""
        is_plain = self.policy is None and isinstance(self.env.action_space, gym.spaces.Discrete)
        return list(dict.fromkeys([*METHODS, *self._settings_of])) if is_plain else []

    def choose_method(self, method: str | None) -> None:
        """Use a method for the lessons to come. The settings that were asked for stay with their own method."""
        settings = self._settings_of.get(method or DEFAULT_METHOD, {})
        recommended = getattr(self.env.unwrapped, "learner_settings", {}).get(method, {})
        self._untaught = make_learner(*self.spaces, method, self.policy, self.seed, **{**recommended, **settings})
        self._method = method or self._untaught.method
        self._learner_settings = getattr(self._untaught, "settings", dict(settings))
        self._learner_type = type(self._untaught)
        self.corrects = getattr(self._untaught, "policy", None) is not None
        """Whether the learner holds only its departures from a trained policy."""

    def begin(
        self, log: Lessons | None, *, resume: bool = False, simulated: bool = False, live: bool = False
    ) -> Lesson:
        """A new lesson or, if asked for and there is one, the latest lesson of this same course."""
        stored = None
        if log is not None:
            self.require_whole_learner()
            stored = self._resumable(log) if resume else None
            if stored is None:
                settings = {**self._identity, "learner_settings": self._learner_settings, **self.pace._asdict()}
                settings |= {"method": self._method, "reseed": live}
                stored = log.start("teach", self.name, settings, spaces=self.spaces, simulated=simulated)
        self.stored = stored
        learner = self._learner_for(stored)
        self.lesson = Lesson(self.env, learner, stored, repeat=self.pace.repeat, seed=self.seed, reseed=live)
        return self.lesson

    def begin_live(self, log: Lessons, trainer: Trainer | None, *, resume: bool) -> LiveLesson:
        """A lesson for the page. A simulated trainer always starts afresh, and never continues a person's lesson."""
        simulated = trainer is not None
        lesson = self.begin(log, resume=resume and not simulated, simulated=simulated, live=True)
        return LiveLesson(lesson, self.pace, trainer)

    def require_whole_learner(self) -> None:
        """A simulation needs only `act`, `observe` and `hear`. A page and a log need all of the protocol."""
        needed = (name for name in vars(Learner) if not name.startswith("_"))
        if missing := [name for name in needed if not hasattr(self._learner_type, name)]:
            raise InputError(
                f"To teach on a page or into a log, {self._method} also needs {', '.join(missing)}. "
                "Subclass goodbot.learners.base.BaseLearner, as examples/researcher.py does."
            )

    def close(self) -> None:
        """Close the environment, unless it is the caller's."""
        if isinstance(self.world, str):
            self.env.close()

    def _make_env(self) -> gym.Env[Any, Any]:
        env: gym.Env[Any, Any]
        if isinstance(self.world, str):
            env = make_env(self.world, self.env_args)
            env = env if name_of(env).startswith("goodbot/") else Quiet(env)
        elif not isinstance(self.world, gym.Env):
            raise InputError(f"Give one Gymnasium environment or its id, not a {type(self.world).__name__}.")
        elif self.env_args:
            raise InputError("env_args are for an environment id. This environment has been made already.")
        else:
            env = streamable(self.world)
        return env if self.shield is None else Shielded(env, self.shield)

    def _choose_pace(self) -> Pace:
        usual = self.briefing.pace
        # A trained policy expects to decide on every frame.
        policy, corrected = split_correction(self.policy)
        trained = corrected is not None or not (policy is None or is_learner_file(policy))
        repeat = (1 if trained else usual.repeat) if self.repeat is None else self.repeat
        pace = Pace(usual.frames_per_s if self.frames_per_s is None else self.frames_per_s, repeat)
        if not (0 < pace.frames_per_s <= MAX_FRAMES_PER_S and pace.repeat >= 1):
            raise InputError(f"The pace must be up to {MAX_FRAMES_PER_S} frames a second, with a repeat of 1 or more.")
        return pace

    def _identify(self) -> dict[str, Any]:
        # A learner's snapshot holds a hash of the answers of the policy that it corrects, whatever that is.
        is_stored = self.policy is None or isinstance(self.policy, str | PathLike | list)
        return identity_of(
            self.env,
            requested_method=self._method,
            repeat=self.pace.repeat,
            seed=self.seed,
            wrappers=None if isinstance(self.world, str) else str(self.world),
            requested_settings=dict(self.settings),
            policy_sha256=fingerprint(self.policy if is_stored else self._untaught),
            shields=[] if self.shield is None else [s.to_data() or s.name for s in as_shields(self.shield)],
        )

    def _resumable(self, log: Lessons) -> StoredLesson | None:
        stored = log.latest("teach", self.name, self._identity)
        if stored is None or stored.facts.spaces != self._described_spaces:
            return None
        if (method := stored.facts.settings["method"]) != self._method and method in self.methods():
            self.choose_method(method)  # It was chosen on the page.
        return stored

    def _learner_for(self, stored: StoredLesson | None) -> Learner:
        """A resumed lesson keeps the settings that it began with, even if the defaults have changed since."""
        settings = self._learner_settings if stored is None else stored.facts.settings["learner_settings"]
        learner, self._untaught = self._untaught, None
        if learner is None or settings != self._learner_settings:
            learner = make_learner(*self.spaces, self._method, self.policy, self.seed, **settings)
        untaught: Learner = learner
        return untaught
