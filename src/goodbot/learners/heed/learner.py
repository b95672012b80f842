"""Heed keeps what the person said about each step, and keeps reinterpreting it as it gets to know them."""

import math
from typing import Any, ClassVar

import numpy as np
from gymnasium import Space, spaces

from goodbot.errors import InputError
from goodbot.learners.base import BaseLearner
from goodbot.learners.boundary import Vector
from goodbot.learners.files import Arrays, Header, unpack
from goodbot.learners.heed.banks.listener import BankListener
from goodbot.learners.heed.banks.memory import MOST_ACTIONS, BankMemory
from goodbot.learners.heed.exploring import Explorer
from goodbot.learners.heed.features import WIDE, Features, Floats
from goodbot.learners.heed.listener import Listener
from goodbot.learners.heed.maps import ENDING, Map
from goodbot.learners.heed.memory import Memory
from goodbot.learners.heed.options import BoxOptions, DiscreteOptions
from goodbot.learners.heed.recent import KEPT, NO_ROW
from goodbot.learners.heed.table import Table
from goodbot.learners.trained import TrainedPolicy
from goodbot.learners.views import copy_into
from goodbot.learners.whims import Whims
from goodbot.records import Credit, Mask, Press, Step, TrainerEstimate

SHARPNESS = (1.0, 6.0)
_FINITE = ("memory.w_", "memory.sites", "memory.match", "recent.match")
# A file may lack these, and then means what it would with the values that they start with.
_OPTIONAL = (
    "map.after",
    "map.barred",
    "map.undoes",
    "map.tallies",
    "memory.w_effects",
    "listener.doubt",
)


class Heed(BaseLearner):
    """The default learner. It has no settings, and never uses the environment's reward.

    Given a trained `policy`, it learns only local departures from it.
    """

    method = "heed"
    action_types = (spaces.Discrete, spaces.Box)
    _warm: ClassVar[set[bool]] = set()

    def __init__(
        self,
        observation_space: Space[Any],
        action_space: Space[Any],
        seed: int = 0,
        policy: Any = None,
        **settings: Any,
    ) -> None:
        super().__init__(observation_space, action_space, seed, **settings)
        self.policy = None if policy is None else TrainedPolicy(policy, observation_space, action_space)
        self._discrete = isinstance(action_space, spaces.Discrete)
        self._choices = DiscreteOptions(self.actions) if self._discrete else BoxOptions(self.actions, bool(self.policy))
        # NumPy never changes this stream, so saved weights keep their features.
        layout = np.random.RandomState(0)
        self._features = Features(observation_space, layout, local=policy is not None)
        believes = self._features.is_bank and self._discrete and self._choices.size <= MOST_ACTIONS
        self._memory = (BankMemory if believes else Memory)(self._features, self._choices.size, self._choices.width)
        self._listener = (BankListener if self._features.is_bank else Listener)(self._memory, self._choices.size)
        self._map = Map(self._features, self._choices.size, layout) if len(self._features.tilings.groups) else None
        self._table = Table(self._listener, self._map) if self._map and self._map.is_small and self._discrete else None
        # On a map each step is in another place, and a trained policy should act as it was trained to.
        self._explorer = None if self._table or self.policy else Explorer(self._listener.recent)
        self._blank = {name: array.copy() for name, array in self._state().items() if name.startswith(_OPTIONAL)}
        self._whims = Whims()
        if believes not in Heed._warm:
            Heed._warm.add(believes)
            _compile(WIDE + 1 if believes else 2)

    def trainer_estimate(self) -> TrainerEstimate:
        """The person's median delay and share of wrong presses. Before any press, what is typical."""
        return self._listener.person.estimate()

    def interrupt(self) -> None:
        """The episode ended after the last observed step, although that step did not say so."""
        if self.steps_seen:
            self._listener.recent.ends[(self.steps_seen - 1) % KEPT] = True

    def new_lesson(self) -> None:
        """Keep what was learned, and number steps from 0 again on a new clock."""
        self._listener.new_lesson()
        self.steps_seen = 0

    def header(self) -> Header:
        """What a file says about this learner, with the hash of the policy that it corrects."""
        header = super().header()
        return header.model_copy(update={"policy_hash": self.policy.hash}) if self.policy else header

    def restore(self, snapshot: bytes) -> None:
        """Go back to a snapshot of a learner with the same spaces, which corrected the same policy or none."""
        saved, own = getattr(unpack(snapshot)[0], "policy_hash", None), self.policy.hash if self.policy else None
        if saved and not own:
            raise InputError(
                "This learner only corrects a trained policy. Open it with load_learner(path, policy=...)."
            )
        if own and not saved:
            raise InputError("This learner was not taught on top of a trained policy. Leave the policy out.")
        if own and saved and own != saved:
            raise InputError(f"This learner corrects the policy with hash {saved[:12]}, not {own[:12]}. Pass that one.")
        super().restore(snapshot)

    def _preferences(self, x: Vector, allowed: Any, unrest: float = 0.0) -> tuple[Floats, Vector | None]:
        advice = self.policy.advice(x, allowed) if self.policy else None
        numbers, preferences = self._features.numbers(x), self._choices.offset(advice, allowed)
        if self._table:
            preferences += self._table.preferences(numbers)
        else:
            self._memory.add_preferences(numbers, preferences, unrest)
        return preferences, advice

    def _sharpness(self) -> float:
        """Blame moves the agent off a wrong action. A person who never blames has to be shown alternatives."""
        trust = 1.0 if self.policy else min(1.0, self._listener.blames / 3)
        return SHARPNESS[0] + trust * (SHARPNESS[1] - SHARPNESS[0])

    def _act(self, x: Vector, allowed: Any) -> Any:
        """Sample the policy, by adding Gumbel noise to its preferences."""
        now_s = self._listener.recent.shown_at_s.item((self.steps_seen - 1) % KEPT)
        noise = self._whims.at(self.steps_seen, now_s, lambda: self.rng.gumbel(size=self._choices.size))
        preferences, advice = self._preferences(x, allowed, self._listener.unrest(now_s))
        if self._explorer:
            preferences += self._explorer.edges(self.steps_seen, self._listener.muddles)
        return self._choices.choose(preferences * self._sharpness() + noise, advice)

    def _best(self, x: Vector, allowed: Any) -> Any:
        return self._choices.choose(*self._preferences(x, allowed))

    def _probabilities(self, x: Vector, allowed: Any) -> Vector:
        if not self._discrete:
            return super()._probabilities(x, allowed)
        return self._shares(self._preferences(x, allowed)[0])

    def _shares(self, preferences: Floats) -> Vector:
        gaps = preferences - preferences.max(axis=-1, keepdims=True)
        shares: Vector = np.exp(gaps * self._sharpness(), dtype=np.float64)
        return shares / shares.sum(axis=-1, keepdims=True)  # type: ignore[no-any-return]

    def probabilities(self, obs: Any, mask: Mask | None = None) -> Vector:
        """The policy's probability for each action of a Discrete space.

        A page asks this of every cell of a grid, so a grid's are worked out together.
        """
        if mask is not None or not self._table:
            return super().probabilities(obs, mask)
        return self._table.probabilities(self._features.numbers(self.observations.read(obs)), self._shares)

    def _observe(self, step: Step, x: Vector, action: Any, next_x: Vector, allowed: Any, next_allowed: Any) -> None:
        if self._discrete and not allowed[action]:
            allowed = allowed | (np.arange(len(allowed)) == action)  # A shield's fallback may lie outside the mask.
        advice = self.policy.advice(x, allowed) if self.policy else None
        recent, place = self._listener.recent, self.steps_seen % KEPT
        recent.numbers[place] = numbers = self._features.numbers(x)
        recent.offset[place] = self._choices.offset(advice, allowed)
        self._choices.mark(recent.match[place], action, advice)
        recent.shown_at_s[place] = math.nan if step.shown_at_s is None else step.shown_at_s
        recent.ends[place], recent.row[place] = step.terminated or step.truncated, NO_ROW
        if self._map:
            state, next_state = self._map.state_of(numbers), self._map.state_of(self._features.numbers(next_x))
            if self._map.add_visit(state, next_state) and self._table:
                self._table.regroup(next_state)
            if self._table and self._map.add_move(state, action, ENDING if step.terminated else next_state, allowed):
                self._table.reroute()
            recent.idle[place] = self._map.idle[state]
        if step.chosen_by == "person":
            self._forget_table()
            self._listener.follow(self.steps_seen)

    def _hear(self, press: Press) -> Credit:
        self._forget_table()
        return self._listener.hear(press, self.steps_seen)

    def _forget_table(self) -> None:
        if self._table:
            self._table.refit()

    def _stored(self, steps_seen: int, sizes: Any) -> Arrays:
        listener = self._listener
        parts = {
            "memory": self._memory.state(sizes),
            "recent": listener.recent.state(steps_seen),
            "person": listener.person.state(),
            "map": self._map.state() if self._map else {},
            "listener": listener.state(),
            "watch": listener.watch.state(),
        }
        return {f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()}

    def _state(self) -> Arrays:
        return self._stored(self.steps_seen, self._memory.sizes)

    def _restore(self, arrays: Arrays, steps_seen: int) -> None:
        arrays = self._blank | arrays
        memory, person, world = (
            {name.removeprefix(part): each for name, each in arrays.items()} for part in ("memory.", "person.", "map.")
        )
        if not (
            steps_seen >= 0
            and self._memory.is_sound(memory)
            and self._listener.person.is_sound(person, len(self._memory.numbers))
            and (not self._map or self._map.is_sound(world))
            and all(np.isfinite(array).all() for name, array in arrays.items() if name.startswith(_FINITE))
        ):
            raise ValueError("its numbers are not valid")
        copy_into(self._stored(steps_seen, memory["sizes"]), arrays)
        self._memory.encode()
        self._forget_table()


def _compile(numbers: int) -> None:
    """Run every kernel on a learner that is then thrown away, so that no person waits for the compiler."""
    learner = Heed(spaces.Box(0, 1, (numbers,)), spaces.Discrete(2))
    obs = np.zeros(numbers)
    learner.observe(Step(obs, learner.act(obs), 0.0, obs, False, False, 0.0))
    learner.hear(Press(1.0, 0.5))
    learner._memory.discount(np.zeros(1, np.int64), np.ones(1, np.float32))
