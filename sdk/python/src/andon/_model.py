"""The base classes of the generated models."""

import enum
from typing import Self

import pydantic
from pydantic.alias_generators import to_camel


class BaseModel(pydantic.BaseModel):
    """An object of the GraphQL schema, with its fields in snake case."""

    # A reply holds only what was selected, so an unknown field is a misspelling in an input.
    model_config = pydantic.ConfigDict(
        alias_generator=to_camel, populate_by_name=True, extra="forbid", defer_build=True
    )


class OpenEnum(enum.StrEnum):
    """An enum that also takes the values which a later server adds."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if not isinstance(value, str):
            return None
        member = str.__new__(cls, value)
        member._name_ = member._value_ = value
        return member
