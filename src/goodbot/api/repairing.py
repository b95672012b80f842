"""`goodbot.repair`, and the pieces from which the command and the home page are made."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium as gym

from goodbot.api.identity import fingerprint, identity_of
from goodbot.api.retraining import retrainer
from goodbot.errors import GoodbotError, InputError
from goodbot.learners.policy_files import split_correction
from goodbot.learners.registry import load_policy
from goodbot.learners.trained import check_spaces
from goodbot.protocols import FunctionPolicy, as_function
from goodbot.shields.files import Shields, as_shields
from goodbot.shields.rules import Rule, RuleShield
from goodbot.store import DEFAULT_FOLDER
from goodbot.store.log import Lessons, Log
from goodbot.tasks.describing import describe
from goodbot.workflows.repair.case import Case
from goodbot.workflows.repair.proving import Proving
from goodbot.workflows.repair.session import Answer, Person, Repair
from goodbot.workflows.repair.trying import Trying
from goodbot.worlds.kitchen.env import Kitchen
from goodbot.worlds.kitchen.files import SHIPPED
from goodbot.worlds.making import make_env, streamable

if TYPE_CHECKING:
    from goodbot.web.repair.activity import Repairing

RETRAIN_STEPS = 10_000


def repair(
    env_or_id: str | PathLike[str] | gym.Env[Any, Any],
    policy: Any = None,
    shield: "Shields | None" = None,
    person: Person | None = None,
    *,
    say: str | Sequence[str] | None = None,
    env_args: Mapping[str, Any] | None = None,
    min_return: float | None = None,
    retrain_steps: int = RETRAIN_STEPS,
    data: str | PathLike[str] | None = None,
    resume: bool = True,
    port: int | None = None,
    browser: bool = True,
) -> RuleShield:
    """Repair a policy that fails, and return the shield. Its `policy` has `predict`, and is to run inside it.

    `env_or_id` is a shipped kitchen, a kitchen file, a Gymnasium id or an environment. Kitchens, FrozenLake,
    CliffWalking and Taxi come with a policy that fails. `shield` holds earlier rules to build on.

    By default a person answers in the browser. That is logged in `data` (`goodbot-data` by default), and the same call
    continues it unless `resume` is false. With `say` or a simulated `person` there is no page, and no log unless
    `data` is given. Each sentence in `say` is checked and kept, even if the policy does not fail, or else raises
    `GoodbotError` with the reason. `say=[]` only checks the earlier rules and recovers their policy.

    Where there is no model, a run fails if it scores under `min_return`, and a copy of a Stable-Baselines3 model, or
    of a goodbot learner that learns from reward, goes on training inside the shield for `retrain_steps`.
    """
    job = Job(env_or_id, policy, shield, env_args or {}, min_return, retrain_steps)
    with closing(job), ExitStack() as stack:
        if person is None and say is None:
            log = stack.enter_context(Log(data or DEFAULT_FOLDER))
            serve_repair(session := job.begin(log, resume=resume), log, port, browser)
        else:
            session = job.begin(stack.enter_context(Log(data)) if data else None, simulated=person is not None)
            answer = say_all(session, [say] if isinstance(say, str) else say) if say else None
            if answer and answer.status in ("rejected", "unclear"):
                raise GoodbotError(f"That is {answer.status}. {answer.reason}")
            if person is not None:
                session.ask(person)
    result = session.shield
    result.policy = session.now.policy and FunctionPolicy.of(session.now.policy, job.env.observation_space)
    return result


@dataclass
class Job:
    """What is to be repaired. Everything is checked here, so that bad input is refused before a log is opened."""

    world: str | PathLike[str] | gym.Env[Any, Any]
    policy: Any = None
    shield: "Shields | None" = None
    env_args: Mapping[str, Any] = field(default_factory=dict)
    min_return: float | None = None
    retrain_steps: int = RETRAIN_STEPS

    def __post_init__(self) -> None:
        self.rules = _rules_in(self.shield)
        self.env = self._make_env()
        self.task = describe(self.env)
        self._policy = self._open_policy()
        self.case: Case
        if self.task.model is not None:
            self.case = Proving(self.env, self.task, self.task.model, as_function(self._policy))
        else:
            retrain = retrainer(split_correction(self.policy)[0], self._policy, self.retrain_steps)
            self.case = Trying(self.env, self.task, self._policy, self.min_return, retrain)

    def begin(self, log: Lessons | None = None, *, resume: bool = False, simulated: bool = False) -> Repair:
        """A new repair or, if asked for and there is one, the latest repair of this same job."""
        if log is None:
            return Repair(self.case, self.rules)
        name, identity = self.task.name, self._identify()
        stored = log.latest("repair", name, identity) if resume else None
        return Repair(self.case, self.rules, stored or log.start("repair", name, identity, simulated=simulated))

    def close(self) -> None:
        """Close the environment, unless it is the caller's."""
        if not isinstance(self.world, gym.Env):
            self.env.close()

    def _make_env(self) -> gym.Env[Any, Any]:
        world = self.world
        if not isinstance(world, str | PathLike | gym.Env):
            raise InputError(f"Give a kitchen, or one Gymnasium environment or its id, not a {type(world).__name__}.")
        if isinstance(world, str) and not (world in SHIPPED or _names_a_file(world)):
            try:
                return make_env(world, self.env_args)
            except InputError as error:
                if "There is no environment" not in str(error):
                    raise
                raise InputError(f"{error} Or give a kitchen file, or one of {', '.join(SHIPPED)}.") from None
        if self.env_args:
            raise InputError("Environment arguments go with a Gymnasium id, not with a kitchen or a made environment.")
        return streamable(world) if isinstance(world, gym.Env) else Kitchen(world)

    def _open_policy(self) -> Any:
        if self.policy is None:
            if self.task.habit is None:
                raise InputError(f"{self.task.name} has no policy of its own to repair. Give one with --policy.")
            return self.task.habit
        policy = load_policy(self.policy)
        check_spaces(policy, self.env.observation_space, self.env.action_space)
        return policy

    def _identify(self) -> dict[str, Any]:
        return identity_of(
            self.env,
            world=None if isinstance(self.world, gym.Env) else fingerprint(self.world),
            policy=fingerprint(self.policy),
            min_return=self.min_return,
            first_rules=RuleShield(self.rules).to_data()["rules"],
        )


def say_all(session: Repair, sentences: Sequence[str]) -> Answer:
    """Give and confirm the sentences in turn, until one is not accepted."""
    if not sentences or not (session.now.sound or session.now.failure or session.now.rules):
        return session.standing()
    for sentence in sentences:
        if (answer := session.consider(sentence)).status != "accepted":
            break
        session.confirm(answer.understood)
    return answer


def demo_activity(log: Lessons) -> "Repairing":
    """The home page's demo: the salad kitchen, always from the start."""
    from goodbot.web.repair.activity import Repairing

    return Repairing(Job("salad").begin(log))


def serve_repair(session: Repair, log: Log, port: int | None, browser: bool) -> None:
    """Serve the repair page until the person is done."""
    from goodbot.web.repair.activity import Repairing
    from goodbot.web.server import Site

    Site({"repair": lambda: Repairing(session)}, log.token, port).serve(browser)


def _names_a_file(text: str) -> bool:
    try:
        return Path(text).is_file() or Path(text).suffix.lower() in (".toml", ".txt")
    except OSError:
        return True


def _rules_in(shields: "Shields | None") -> list[Rule]:
    rules: list[Rule] = []
    for shield in as_shields(() if shields is None else shields):
        if not isinstance(shield, RuleShield):
            raise InputError(f"A repair builds on rules, which the shield {shield.name!r} does not hold. Leave it out.")
        rules += shield.rules
    return rules
