"""What every shield offers to the `Shielded` wrapper."""

from typing import Any, NamedTuple

import gymnasium as gym

from goodbot.errors import InputError
from goodbot.records import Mask


class Objection(NamedTuple):
    """A shield's "no" to an action: the rule that fired, and what to do instead (`None`: anything allowed).

    `settled` promises that `instead` is a new, valid action that this shield allows, which saves checking that.
    """

    rule: str
    instead: Any = None
    settled: bool = False


class Shield:
    """A restriction on actions. A subclass overrides `check`, and whichever other methods it needs.

    `Shielded` deep-copies a shield and then binds the copy, so state is never shared between environments.
    `check` and `allowed` may be called many times in a step and must change nothing; state moves in `advance`.
    """

    name: str = "shield"
    fallback: Any = None
    """The action to take when nothing is allowed. Without one, the episode stops."""
    limit: float | None = None
    """The number that a calibration tunes, if the shield has one."""
    policy: Any = None
    """On a shield that `goodbot.calibrate` or `goodbot.repair` returned: the policy to run inside it."""

    def __getstate__(self) -> dict[str, Any]:
        """A copy leaves the policy behind, since it may be large or not pickle."""
        return {name: value for name, value in vars(self).items() if name != "policy"}

    def bind(self, env: gym.Env[Any, Any]) -> None:
        """Read what is needed from the environment. Raises `InputError` if the shield does not fit it."""

    def reset(self) -> None:
        """A new episode begins."""

    def check(self, obs: Any, action: Any) -> Objection | None:
        """`None` if the action may run now. A replacement is checked in its turn, by every shield."""
        raise NotImplementedError

    def allowed(self, obs: Any) -> Mask | None:
        """A quicker or stricter mask than the default, which allows each Discrete action that `check` passes."""
        return None

    def advance(self, obs: Any, proposed_action: Any, executed_action: Any) -> None:
        """The executed action is about to run. A shield that plays a sequence of actions moves on here."""

    def tolerates(self, fallback: Any) -> bool:
        """Whether a fallback may run although `check` objects. Only a limit that holds in every state says no."""
        return True

    def set_limit(self, value: float) -> None:
        """Change the tuned number, from the next action on."""
        if self.limit is None:
            raise InputError(f"The shield {self.name!r} has no limit to set. Give its class a number called `limit`.")
        self.limit = value

    def to_data(self) -> dict[str, Any] | None:
        """The contents of the shield's JSON file, or `None` for a shield that exists only as code."""
        return None
