"""A study's tasks, as its file describes them."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from goodbot.documents import Fields
from goodbot.errors import InputError


def _name(text: str) -> str:
    if not (0 < len(text) <= 40 and text.replace("-", "").replace("_", "").isalnum()):
        raise ValueError("a name is up to 40 letters, digits, - and _")
    return text


def _not_quoted(value: Any) -> Any:
    if isinstance(value, str) and value.lower() in ("true", "false"):
        raise ValueError(f"in quotes this is text, which always counts as true. Write {value.lower()} without them")
    return value


Arguments = dict[str, Annotated[Any, AfterValidator(_not_quoted)]]
Name = Annotated[str, AfterValidator(_name)]
Count = Annotated[int, Field(ge=1, strict=True)]
Control = Literal["undo", "show", "new_episode", "pace", "take_over"]


class Table(Fields):
    """A table of the study's file. A number may stand where text is wanted, as in `expect = 2`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class Task(Table):
    """What every task may say."""

    name: Name
    verb: str
    world: str
    instructions: str = ""
    minutes: Annotated[float, Field(gt=0, le=240, strict=True)] | None = None
    practice: bool = False
    counterbalance: bool = False
    stop_early: bool = False
    skip: bool = False
    env_args: Arguments = Field(default_factory=dict)
    policy: str | list[str] | None = None
    shield: str | None = None

    @property
    def may_stop_early(self) -> bool:
        """Whether the participant may go on before a limit is reached."""
        return self.stop_early or self.practice


class TeachTask(Task):
    """A lesson. Its minutes are those for which it runs: pauses do not count."""

    method: str | None = None
    settings: Arguments = Field(default_factory=dict)
    episodes: Count | None = None
    frames_per_s: float | None = None
    repeat: Count | None = None
    controls: tuple[Control, ...] = ("undo", "show")
    hide: tuple[Literal["great", "odds", "credit", "curve"], ...] = ()

    @model_validator(mode="after")
    def _ends(self) -> Self:
        if not (self.minutes or self.episodes or self.may_stop_early):
            raise ValueError("nothing ends this task. Give it minutes, episodes or stop_early = true")
        return self


class CalibrateTask(Task):
    """A calibration of the participant's own."""

    method: str | None = None
    ratings: Annotated[int, Field(ge=1, le=1000)] = 10
    low: float | None = None
    high: float | None = None
    safer: Literal["higher", "lower"] | None = None
    question: str | None = None
    scale: tuple[int, int] = (1, 7)


class RepairTask(Task):
    """A repair, which ends once nothing fails."""

    min_return: float | None = None

    @model_validator(mode="after")
    def _ends(self) -> Self:
        if not (self.minutes or self.may_stop_early):
            raise ValueError("someone who finds no repair could not go on. Give it minutes or stop_early = true")
        return self


VERBS: dict[str, type[Task]] = {"teach": TeachTask, "calibrate": CalibrateTask, "repair": RepairTask}


def read_task(data: dict[str, Any], within: str) -> Task:
    """The task of a `[[tasks]]` table. `within` says where that is, for an error."""
    verb = data.get("verb")
    if not isinstance(verb, str) or verb not in VERBS:
        raise InputError(f'{within}.verb: write "teach", "calibrate" or "repair".')
    return VERBS[verb].checked(data, within)
