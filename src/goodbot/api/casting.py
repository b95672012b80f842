"""The world and the policy that appear in a calibration's clips."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, cast

import gymnasium as gym

from goodbot.api.identity import fingerprint, identity_of
from goodbot.errors import InputError
from goodbot.experiments.progress import progress_bar
from goodbot.learners.policy_files import split_correction
from goodbot.learners.registry import load_policy
from goodbot.learners.trained import check_spaces
from goodbot.protocols import FunctionPolicy, as_function
from goodbot.records import Pace
from goodbot.shields.calibration import Calibration
from goodbot.workflows.calibrate.clips import Performer, Studio, shielded
from goodbot.workflows.calibrate.limit import Limit
from goodbot.workflows.calibrate.policy import LimitPolicy, is_limit_policy
from goodbot.workflows.calibrate.presets import PRESETS
from goodbot.workflows.calibrate.training import STEPS, Retraining, Training
from goodbot.worlds.briefing import briefing_for
from goodbot.worlds.making import make_env, name_of, streamable

World: TypeAlias = str | gym.Env[Any, Any] | Callable[[], gym.Env[Any, Any]]


@dataclass
class Cast:
    """Everything is checked here, so that bad input is refused before a log is opened or anything is trained."""

    world: World
    limits: Sequence[Limit]
    policy: Any = None
    env_args: Mapping[str, Any] = field(default_factory=dict)
    retrain: bool = False
    train_steps: int = STEPS
    seed: int = 0

    def __post_init__(self) -> None:
        if self.env_args and not isinstance(self.world, str):
            raise InputError("Environment arguments go with a Gymnasium id, not with a made environment.")
        if self.retrain and self.policy is not None:
            raise InputError("Retraining makes its own policy. Give either a policy or retrain.")
        for limit in self.limits:
            Calibration(limit.low, limit.high, limit.safer)
        self._preset = PRESETS.get(self.world) if isinstance(self.world, str) else None
        self._resources = ExitStack()
        self.env = streamable(self.world) if isinstance(self.world, gym.Env) else self._make_env()
        if self.env is not self.world:
            self._resources.callback(self.env.close)
        self.name = name_of(self.env)
        self._shielded = shielded(self.env, self.limits)
        self._performer = None if self.policy is None else self._open_policy()
        if self._performer is None and self._preset and self._preset.controller and not self.retrain:
            self._performer = self._preset.controller(self.limits)
        self.policy_file: Path | None = None
        """Where the policy that was trained here is kept, if anywhere."""

    def identity(self) -> dict[str, Any]:
        """What must be the same for a logged calibration to count as this one."""
        limits = [[x.at(x.low).to_data() or x.name, x.low, x.high, x.safer] for x in self.limits]
        policy = fingerprint(self.policy)
        return identity_of(self.env, limits=limits, policy=policy, retrain=self.retrain, seed=self.seed)

    def studio(self, first_values: Sequence[float], policy_file: Path | None = None) -> Studio:
        """Train a policy if there is none, here or in `policy_file`, and get ready to film it."""
        if self._performer is None:
            self.policy_file = policy_file
            kept = policy_file if policy_file and policy_file.exists() and not self.retrain else None
            self._performer = LimitPolicy.load(kept) if kept else self._train(first_values)
        return Studio(self._shielded, self.limits, self._performer, self._pace)

    def deployed(self, values: Sequence[float]) -> FunctionPolicy:
        """The policy at these limits."""
        performer = self._performer
        assert performer is not None, "`studio` comes first"
        if isinstance(performer, Retraining):
            performer = self._keep(performer.at(values))
        return FunctionPolicy(partial(_act, performer, tuple(values)), self.env.observation_space)

    def close(self) -> None:
        """Close every environment but the caller's."""
        self._resources.close()

    @property
    def _pace(self) -> Pace:
        """Real time, since speed is part of what is rated. A turn-based world goes at the pace of a lesson."""
        pace, rate = briefing_for(self.env).pace, self.env.metadata.get("render_fps") or 0
        return pace._replace(frames_per_s=rate) if rate >= 10 else pace

    def _make_env(self) -> gym.Env[Any, Any]:
        world = self.world
        if isinstance(world, str):
            return make_env(self._preset.env_id if self._preset else world, self.env_args)
        if isinstance(world, gym.Env):
            # Copying is the last resort, because a copy of a physics engine's world may not run.
            remake = world.spec and all(wrapper.kwargs is not None for wrapper in world.spec.additional_wrappers)
            return gym.make(world.spec) if world.spec and remake else deepcopy(world)
        if not callable(world) or not isinstance(env := world(), gym.Env):
            raise InputError(f"Give one Gymnasium environment, its id or a function that makes it, not {world!r}.")
        return streamable(env)

    def _train(self, first_values: Sequence[float]) -> Performer:
        with progress_bar("Training inside the shield") as advance:
            training = Training(self._make_env, self.limits, self._pace.repeat, self.seed)
            self._resources.callback(training.close)
            if self.retrain:
                training.hold(first_values)
            policy = training.learn(self.train_steps, advance)
        return Retraining(training, first_values) if self.retrain else self._keep(policy)

    def _keep(self, policy: LimitPolicy) -> LimitPolicy:
        if self.policy_file:
            policy.save(self.policy_file)
        return policy

    def _open_policy(self) -> Performer:
        alone, _ = split_correction(self.policy)
        policy = LimitPolicy.load(alone) if is_limit_policy(alone) else load_policy(self.policy)
        if isinstance(policy, LimitPolicy):
            if (policy.observation_space, policy.action_space) != (self.env.observation_space, self.env.action_space):
                raise InputError(f"That policy was trained in another world than {self.name}. Leave it out.")
            if len(policy.ranges) != len(self.limits):
                raise InputError(
                    f"That policy knows {len(policy.ranges)} limits, not {len(self.limits)}. Leave it out."
                )
            return policy
        if callable(policy) and not hasattr(policy, "predict"):
            needed = [each for each in inspect.signature(policy).parameters.values() if each.default is each.empty]
            if len(needed) == 2:
                return cast(Performer, policy)
        check_spaces(policy, self.env.observation_space, self.env.action_space)
        act = as_function(policy)
        return lambda obs, _: act(obs)


def _act(performer: Performer, values: Sequence[float], obs: Any) -> Any:
    return performer(obs, values)
