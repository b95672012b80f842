"""`goodbot.calibrate`, and the pieces from which the command and the home page are made."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from goodbot.api.casting import Cast, World
from goodbot.errors import InputError
from goodbot.people.raters import panel
from goodbot.protocols import Drawable
from goodbot.shields.files import Shields
from goodbot.shields.shield import Shield
from goodbot.store import DEFAULT_FOLDER
from goodbot.store.log import Lessons, Log
from goodbot.workflows.calibrate.clips import Studio
from goodbot.workflows.calibrate.limit import Limit
from goodbot.workflows.calibrate.presets import PRESETS, limits_for, simulated_limit
from goodbot.workflows.calibrate.study import MAX_RATINGS, Study, Trial, run_study
from goodbot.workflows.calibrate.training import STEPS

if TYPE_CHECKING:
    from goodbot.web.calibrate.activity import Calibrating

Rater: TypeAlias = Callable[[float], int]
Raters: TypeAlias = "str | Rater | Sequence[Rater] | Mapping[str, Rater | Sequence[Rater]]"


def calibrate(
    env_or_id: World,
    method: str | None = None,
    policy: Any = None,
    shield: "Shields | Limit | Sequence[Limit] | None" = None,
    raters: "Raters | None" = None,
    *,
    low: float | None = None,
    high: float | None = None,
    safer: str | None = None,
    question: str | None = None,
    env_args: Mapping[str, Any] | None = None,
    scale: tuple[int, int] = (1, 7),
    tolerance: float = 0.1,
    max_ratings: int = MAX_RATINGS,
    retrain: bool = False,
    train_steps: int = STEPS,
    seed: int = 0,
    data: str | PathLike[str] | None = None,
    resume: bool = True,
    port: int | None = None,
    browser: bool = True,
) -> Shield | list[Shield]:
    """Find a shield's limit from ratings of clips, and return the shield at the value that 90% rate fine or safer.

    `env_or_id` is "lander" or "crowd", which bring their own shield, or a Gymnasium id, an environment or a function
    that makes one. `shield`'s limit is sought from `low` to `high`, where `safer` values are "higher" or "lower". For
    several shields, give a list of `Limit`s; a list is returned.

    `policy` acts in the clips: a file, a model with `predict`, or a function of `obs` or of `(obs, limits)`. Without
    one, PPO trains one policy for all limits or, with `retrain`, trains on whenever they change. The returned
    shield's `policy` has `predict`, and is to run inside it.

    By default people rate in the browser. That is logged in `data` (`goodbot-data` by default), and the same call
    continues it unless `resume` is false. `raters` is "simulated", or functions from the value that a clip shows to
    a rating (for several shields, by name); they are logged only if `data` is given.

    Raises `GoodbotError` if the ratings support no shield.
    """
    limits = limits_for(env_or_id, shield, low=low, high=high, safer=safer, question=question)
    panels = None if raters is None else panels_for(limits, raters, scale, seed)
    cast = Cast(env_or_id, limits, policy, env_args or {}, retrain, train_steps, seed)
    with closing(cast), ExitStack() as stack:
        log = stack.enter_context(Log(data or DEFAULT_FOLDER)) if data or raters is None else None
        options = {"tolerance": tolerance, "max_ratings": max_ratings}
        study, studio = begin(cast, log, scale, method, resume=resume, simulated=raters is not None, **options)
        if panels is not None:
            simulate(study, studio, panels)
        elif log:
            serve_calibration(study, studio, log, port, browser)
        shields = study.shields()
        deployed = cast.deployed([each.safe_value() for each in study.calibrations])
    for each in shields:
        each.policy = deployed
    return shields if isinstance(shield, list | tuple) else shields[0]


def begin(
    cast: Cast,
    log: Lessons | None,
    scale: tuple[int, int] = (1, 7),
    method: str | None = None,
    *,
    resume: bool = False,
    simulated: bool = False,
    **options: Any,
) -> tuple[Study, Studio]:
    """A new study or, if asked for and there is one, the latest of the same limits. Any training happens now."""
    make_study = partial(Study, cast.limits, scale=scale, method=method, seed=cast.seed, **options)
    study, policy_file = make_study(), None  # Bad settings are refused before anything is logged.
    if not (simulated or isinstance(cast.env.unwrapped, Drawable) or cast.env.render_mode == "rgb_array"):
        raise InputError(f"Raters must see {cast.name}. Give the environment the render mode 'rgb_array'.")
    if log is not None:
        settings = cast.identity() | {"scale": scale, "method": study.calibrations[0].method}
        stored = log.latest("calibrate", cast.name, settings) if resume and not simulated else None
        stored = stored or log.start("calibrate", cast.name, settings, simulated=simulated)
        study = make_study(log=stored)
        policy_file = log.folder / f"policy-{stored.facts.id}.safetensors" if isinstance(log, Log) else None
    return study, cast.studio([each.ask() for each in study.calibrations], policy_file)


def simulate(study: Study, studio: Studio, panels: Sequence[Sequence[Rater]]) -> None:
    """Have simulated raters rate what each clip shows, to the study's end."""

    def rate(turn: int, trial: Trial) -> int:
        shown, members = studio.choose(trial).shown, panels[trial.asked]
        return members[turn % len(members)](trial.values[trial.asked] if shown is None else shown)

    run_study(study, [partial(rate, turn) for turn in range(max(map(len, panels)))])


def demo_activity(log: Log) -> "Calibrating":
    """The home page's demo: social navigation with the built-in controller, always from the start."""
    from goodbot.web.calibrate.activity import Calibrating

    return Calibrating(*begin(Cast("crowd", [PRESETS["crowd"].limit]), log))


def serve_calibration(study: Study, studio: Studio, log: Log, port: int | None, browser: bool) -> None:
    """Serve the operator's page, and the one for other raters, until the operator is done."""
    from goodbot.web.calibrate.activity import Calibrating
    from goodbot.web.server import Site

    operator = Calibrating(study, studio, invitation="rate")
    Site({"calibrate": lambda: operator, "rate": lambda: operator.for_raters}, log.token, port).serve(browser)


def panels_for(limits: Sequence[Limit], raters: Raters, scale: tuple[int, int], seed: int) -> list[Sequence[Rater]]:
    """The raters of each limit."""
    return [_panel(limit, raters, scale, seed) for limit in limits]


def _panel(limit: Limit, raters: Any, scale: tuple[int, int], seed: int) -> Sequence[Rater]:
    if raters == "simulated":
        reach = (limit.high - limit.low) * (0.4 if limit.safer == "higher" else -0.4)
        return panel(simulated_limit(limit), reach, seed, scale)
    members = raters.get(limit.name) if isinstance(raters, Mapping) else raters
    members = members if isinstance(members, list | tuple) else [members]
    if not members or not all(map(callable, members)):
        raise InputError(f'Raters of {limit.name!r} are "simulated", or functions from a value to a rating.')
    return members
