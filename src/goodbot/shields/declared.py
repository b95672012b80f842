"""Shields that are fully described by a few validated fields."""

from typing import Annotated, Any

from pydantic import Field

from goodbot.documents import Fields
from goodbot.shields.shield import Shield

Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Index = Annotated[int, Field(strict=True, ge=0)]


class ShieldFields(Fields):
    """What any declared shield may say. `about` is free-form, and records where the limit came from."""

    name: str | None = None
    fallback: Annotated[int, Field(strict=True)] | list[Number] | None = None
    about: Any = None


class DeclaredShield(Shield):
    """A shield whose file is its `kind` and its `fields`."""

    kind: str
    fields: ShieldFields

    @property
    def limit(self) -> float | None:
        """Read from the fields, so that it is always the number that is enforced and saved."""
        return self._tuned()

    @limit.setter
    def limit(self, value: Any) -> None:
        self.set_limit(value)

    def _tuned(self) -> float | None:
        return None

    def _declare(self, fields: ShieldFields) -> None:
        self.fields, self.name, self.fallback = fields, fields.name or self.kind, fields.fallback

    def to_data(self) -> dict[str, Any]:
        return {"kind": self.kind, **self.fields.model_dump(exclude_none=True)}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.fields.model_dump(exclude_none=True, exclude={'about'})})"
