"""Making any Gymnasium environment from its id, quietly and without a display."""

import inspect
import io
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib import import_module
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, find_highest_version, get_env_id, load_env_creator

from goodbot.errors import GoodbotError, InputError, one_line


def make_env(env_id: str, arguments: Mapping[str, Any] | None = None) -> gym.Env[Any, Any]:
    """`gymnasium.make`, with one-line errors. It renders to `rgb_array` if it can.

    The id may be `module:Id`, or `module:Name` for a class or a function that is not registered.
    """
    _need_no_display()
    module, _, name = env_id.rpartition(":")
    arguments = dict(arguments or {})
    try:
        with quiet(), warnings.catch_warnings(action="ignore"):
            spec = _find(name, module)
            creator = _creator(spec)
            if "rgb_array" in getattr(creator, "metadata", {}).get("render_modes", ()) and _takes_mode(creator):
                arguments.setdefault("render_mode", "rgb_array")
            return streamable(gym.make(spec, disable_env_checker=True, **arguments))
    except GoodbotError:
        raise
    except gym.error.DependencyNotInstalled as error:
        raise GoodbotError(f"{env_id} needs another package: {error}") from error
    except Exception as error:
        cause = one_line(error).partition(" was raised from")[0]
        raise InputError(f"Cannot make {env_id}: {cause}. Check its id and its arguments.") from error


def streamable(env: gym.Env[Any, Any]) -> gym.Env[Any, Any]:
    """Switch an environment that has been made already to `rgb_array`, if it has that mode."""
    _need_no_display()
    if "rgb_array" in env.unwrapped.metadata.get("render_modes", ()):
        env.unwrapped.render_mode = "rgb_array"
    return env


def name_of(env: gym.Env[Any, Any]) -> str:
    """An environment's id or, if it was not registered, its class."""
    return env.spec.id if env.spec else type(env.unwrapped).__name__


class Quiet(gym.Wrapper[Any, Any, Any, Any]):
    """Drops what an environment prints on every frame."""

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        with quiet():
            return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> Any:
        with quiet():
            return self.env.step(action)

    def render(self) -> Any:
        with quiet():
            return self.env.render()


def render(env: gym.Env[Any, Any]) -> Any:
    """`env.render()`, made quicker from the second frame on for Gymnasium's classic-control environments.

    They spend two thirds of a frame reordering their screen's bytes into RGB. Given a screen that is RGB already, they
    return the same pixels by a plain copy.
    """
    picture, world = env.render(), env.unwrapped
    screen = getattr(world, "screen", None)
    if screen and type(world).__module__.startswith("gymnasium.envs.classic_control") and screen.get_bitsize() != 24:
        vars(world)["screen"] = type(screen)(screen.get_size(), 0, 24, (0xFF, 0xFF00, 0xFF0000, 0))
    return picture


@contextmanager
def quiet() -> Iterator[None]:
    """Drop whatever is printed inside the block."""
    sink = io.StringIO()
    with redirect_stdout(sink), redirect_stderr(sink):
        yield


def _need_no_display() -> None:
    for name in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):
        os.environ.setdefault(name, "dummy")
    for name in ("SDL_NO_SIGNAL_HANDLERS", "PYGAME_HIDE_SUPPORT_PROMPT"):
        os.environ.setdefault(name, "1")


def _creator(spec: EnvSpec) -> Any:
    return load_env_creator(spec.entry_point) if isinstance(spec.entry_point, str) else spec.entry_point


def _takes_mode(creator: Any) -> bool:
    parameters = inspect.signature(creator).parameters.values()
    return any(each.name == "render_mode" or each.kind is each.VAR_KEYWORD for each in parameters)


def _find(env_id: str, module: str) -> EnvSpec:
    """The module's own, or else what is registered. An id with no version means the latest, as it does in Gymnasium."""
    names = vars(import_module(module)) if module else {}
    latest = {
        get_env_id(spec.namespace, spec.name, None): get_env_id(
            spec.namespace, spec.name, find_highest_version(spec.namespace, spec.name)
        )
        for spec in gym.registry.values()
    }
    found = gym.registry.get(env_id) or gym.registry.get(latest.get(env_id, ""))
    if callable(names.get(env_id)) and not (found and _creator(found) is names[env_id]):
        return EnvSpec(env_id, f"{module}:{env_id}")
    if found:
        return found
    stem = env_id.rpartition("-v")[0] or env_id
    if stem in latest:
        raise InputError(f"This Gymnasium has no {env_id}. Use {latest[stem]}.")

    from rapidfuzz import fuzz, process

    known = {full: name.rpartition("/")[2].lower() for name, full in latest.items()}
    close = process.extractOne(stem.rpartition("/")[2].lower(), known, scorer=fuzz.ratio, score_cutoff=70)
    own = [name for name, each in names.items() if isinstance(each, type) and issubclass(each, gym.Env)]
    guess = f"{module}:{max(own, key=lambda name: fuzz.ratio(name, env_id))}" if own else close and close[2]
    remedy = f"Did you mean {guess}?" if guess else "For a class Cart in your own cart.py, write cart:Cart."
    raise InputError(f"There is no environment {env_id}. {remedy}")
