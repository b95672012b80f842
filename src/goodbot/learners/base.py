"""What every learner shares: checked input, settings, Stable-Baselines3's `predict`, snapshots and files."""

import math
from abc import ABC, abstractmethod
from os import PathLike
from typing import Any, ClassVar

import numpy as np
from gymnasium import Space, spaces
from pydantic import BaseModel, ConfigDict, ValidationError

from goodbot.documents import write_file
from goodbot.errors import InputError, suggestion
from goodbot.learners.boundary import Observations, Vector, actions_of
from goodbot.learners.files import Arrays, Header, pack, unpack
from goodbot.records import Credit, Mask, Press, Step, TrainerEstimate
from goodbot.spaces import describe

LARGEST_PRESS = 1e9


class Settings(BaseModel):
    """The base of each method's settings."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class BaseLearner(ABC):
    """Implements `protocols.Learner` over hooks that see only checked values.

    In a hook, `x` is an observation as a flat vector. For Discrete actions, an action is an index from 0 and
    `allowed` is a boolean array; for a Box, an action is a flat vector and `allowed` is `None`. `rng` is for acting
    alone: learning that needs randomness keeps a stream of its own in its state.
    """

    method: ClassVar[str]
    settings_type: ClassVar[type[Settings]] = Settings
    action_types: ClassVar[tuple[type[Space[Any]], ...]] = (spaces.Discrete,)

    def __init__(self, observation_space: Space[Any], action_space: Space[Any], seed: int = 0, **settings: Any) -> None:
        if not isinstance(action_space, self.action_types):
            wanted = " or ".join(kind.__name__ for kind in self.action_types)
            raise InputError(
                f"The method {self.method!r} needs {wanted} actions, not {type(action_space).__name__}. "
                "Choose another method, or wrap the environment."
            )
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"A seed is a whole number from 0 up, not {seed!r}.")
        self.observation_space, self.action_space, self.seed = observation_space, action_space, int(seed)
        self.options: Any = self._read_settings(settings)
        self.observations = Observations(observation_space)
        self.actions = actions_of(action_space)
        self.reseed(self.seed)
        self.steps_seen = 0

    def reseed(self, seed: int) -> None:
        """Act on another random stream from here on."""
        # The second word keeps this stream apart from that of an environment reset with the same seed.
        self.seed, self.rng = seed, np.random.default_rng([seed, 1])

    def _read_settings(self, settings: dict[str, Any]) -> Settings:
        names = list(self.settings_type.model_fields)
        for name in settings.keys() - names:
            remedy = suggestion(name, names) if names else "It takes none."
            raise InputError(f"The method {self.method!r} has no setting {name!r}. {remedy}")
        try:
            return self.settings_type(**settings)
        except ValidationError as error:
            fault = error.errors()[0]
            what = f"{fault['loc'][0]} = {fault['input']!r}" if fault["loc"] else "these settings"
            raise InputError(f"The method {self.method!r} cannot use {what}: {fault['msg']}.") from None

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting, defaults included, as JSON data."""
        return dict(self.options.model_dump(mode="json"))

    def act(self, obs: Any, mask: Mask | None = None) -> Any:
        """Choose an action. This may explore, and changes nothing learned."""
        return self.actions.write(self._act(self.observations.read(obs), self.actions.read_mask(mask)))

    def probabilities(self, obs: Any, mask: Mask | None = None) -> Vector:
        """The policy's probability for each action of a Discrete space."""
        return self._probabilities(self.observations.read(obs), self.actions.read_mask(mask))

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
        action_masks: Any = None,
    ) -> tuple[Any, Any]:
        """Stable-Baselines3's `predict`, for one observation or a batch."""
        choose = self._best if deterministic else self._act
        batch = self.observations.read_batch(observation)
        vectors = [self.observations.read(observation)] if batch is None else batch
        masks: Any = [None] if action_masks is None else np.atleast_2d(action_masks)
        if len(masks) not in (1, len(vectors)):
            raise InputError(f"There are {len(masks)} masks for {len(vectors)} observations. Give one for each.")
        allowed = [self.actions.read_mask(mask) for mask in masks] * (len(vectors) // len(masks))
        actions = np.array([self.actions.write(choose(*pair)) for pair in zip(vectors, allowed, strict=True)])
        return (actions[0] if batch is None else actions), state

    def observe(self, step: Step) -> None:
        """Take in the next step, whoever chose its action. A step that is refused changes nothing."""
        try:
            finite = math.isfinite(step.reward) and (step.shown_at_s is None or math.isfinite(step.shown_at_s))
        except TypeError:
            finite = False
        if not finite:
            raise InputError(f"A step needs a finite reward and time, not {step.reward!r} at {step.shown_at_s!r}.")
        read, actions = self.observations.read, self.actions
        self._observe(
            step,
            read(step.obs),
            actions.read(step.action),
            read(step.next_obs),
            actions.read_mask(step.mask, may_be_empty=True),
            actions.read_mask(step.next_mask, may_be_empty=True),
        )
        self.steps_seen += 1

    def hear(self, press: Press) -> Credit:
        """Learn from a press, which comes after every step that was shown before it."""
        if press.step is not None and press.step >= self.steps_seen:
            raise InputError(f"A press is about step {press.step}, but only {self.steps_seen} have been observed.")
        if abs(press.value) > LARGEST_PRESS:
            raise InputError(f"A press of {press.value:g} is too large. Scale feedback to about ±1.")
        return self._hear(press)

    @abstractmethod
    def interrupt(self) -> None:
        """The episode ended after the last observed step, although that step did not say so."""

    def trainer_estimate(self) -> TrainerEstimate | None:
        """The person's delay and error rate, from a method that learns them."""
        return None

    def header(self) -> Header:
        """What a file says about this learner."""
        return Header(
            method=self.method,
            settings=self.settings,
            seed=self.seed,
            observation_space=describe(self.observation_space),
            action_space=describe(self.action_space),
            steps_seen=self.steps_seen,
        )

    def snapshot(self) -> bytes:
        """Everything that later learning depends on, as the contents of a safetensors file."""
        return pack(self.header(), self._state())

    def restore(self, snapshot: bytes) -> None:
        """Go back to a snapshot of a learner with the same spaces and settings."""
        header, arrays = unpack(snapshot)
        own = self.header()
        for field in ("method", "observation_space", "action_space"):
            if getattr(header, field) != getattr(own, field):
                raise InputError(f"The snapshot is of a learner with another {field.replace('_', ' ')}.")
        # A setting added since the snapshot was taken has its default there.
        if self._read_settings(header.settings) != self.options:
            raise InputError("The snapshot is of a learner with other settings.")
        try:
            self._restore(arrays, header.steps_seen)
        except (KeyError, ValueError) as error:
            raise InputError(f"The saved learner is damaged ({error}). Use another copy.") from None
        self.steps_seen = header.steps_seen

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file that `goodbot.load_learner` opens."""
        write_file(path, self.snapshot())

    @abstractmethod
    def _act(self, x: Vector, allowed: Any) -> Any:
        """The action to take while learning."""

    @abstractmethod
    def _best(self, x: Vector, allowed: Any) -> Any:
        """The best action, always the same one."""

    def _probabilities(self, x: Vector, allowed: Any) -> Vector:
        raise InputError("Only a learner with Discrete actions has a probability for each. Use predict.")

    @abstractmethod
    def _observe(self, step: Step, x: Vector, action: Any, next_x: Vector, allowed: Any, next_allowed: Any) -> None:
        """Take in the step numbered `steps_seen`. Either mask may allow nothing, or forbid the executed action."""

    @abstractmethod
    def _hear(self, press: Press) -> Credit:
        """Learn from a press."""

    @abstractmethod
    def _state(self) -> Arrays:
        """The arrays that hold everything learned or remembered."""

    @abstractmethod
    def _restore(self, arrays: Arrays, steps_seen: int) -> None:
        """Take `_state`'s arrays back, or raise `KeyError` or `ValueError` before changing anything."""
