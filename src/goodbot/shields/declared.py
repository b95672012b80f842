"""Shields that are fully described by a few validated fields."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from goodbot.errors import InputError
from goodbot.shields.shield import Shield

Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Index = Annotated[int, Field(strict=True, ge=0)]


class Fields(BaseModel):
    """An unknown field is refused, since a misspelt limit would otherwise be no limit."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def checked(cls, data: dict[str, Any]) -> Self:
        """The fields in `data`, or an `InputError` about the first that is wrong."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
            where = ".".join(map(str, first["loc"]))
            what = first["msg"].removeprefix("Value error, ")
            if first["type"] == "extra_forbidden":
                what = f"there is no such field; a shield of this kind has {', '.join(cls.model_fields)}"
            raise InputError(f"The shield's {where!r} is wrong: {what}." if where else what) from None


class ShieldFields(Fields):
    """What any declared shield may say. `about` is free-form, and records where the limit came from."""

    name: str | None = None
    fallback: Annotated[int, Field(strict=True)] | list[Number] | None = None
    about: Any = None


class DeclaredShield(Shield):
    """A shield whose file is its `kind` and its `fields`."""

    kind: str
    fields: ShieldFields

    def _declare(self, fields: ShieldFields) -> None:
        self.fields, self.name, self.fallback = fields, fields.name or self.kind, fields.fallback

    def to_data(self) -> dict[str, Any]:
        return {"kind": self.kind, **self.fields.model_dump(exclude_none=True)}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.fields.model_dump(exclude_none=True, exclude={'about'})})"
