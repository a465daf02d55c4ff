"""Reads an action's arguments, and their schema, from a function."""

import copy
import inspect
import sys
import typing
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any

import pydantic
from pydantic import JsonValue
from pydantic.fields import FieldInfo
from typing_extensions import TypedDict

from ._errors import ArgumentError
from ._json import to_object

# What frameworks hand to a tool beside the model's arguments, by package and class. Naming them saves importing them.
_CONTEXTS = {
    ("agents", "RunContextWrapper"),
    ("pydantic_ai", "RunContext"),
    ("langchain_core", "BaseCallbackManager"),
    ("langchain_core", "BaseRunManager"),
    ("langchain_core", "InjectedToolArg"),
    ("langchain_core", "RunnableConfig"),
    ("langgraph", "ToolRuntime"),
}


class Signature:
    """The parameters of a function that make up its action: all but a method's object, contexts and those omitted."""

    def __init__(self, function: Callable[..., object], omit: Collection[str]) -> None:
        self._function = function
        self._signature = inspect.signature(function)
        parameters = self._signature.parameters
        if unknown := set(omit) - set(parameters):
            raise ValueError(f"omit names {', '.join(sorted(unknown))}, which the function does not take")
        skipped = {*omit, *{"self", "cls"}.intersection(list(parameters)[:1])}
        self._sent = [p for p in parameters.values() if p.name not in skipped and not _is_context(self._hint(p))]

    def bind(self, args: tuple[object, ...], kwargs: Mapping[str, object]) -> tuple[inspect.BoundArguments, JsonValue]:
        """Return a call's arguments, for the function and as JSON.

        The function gets copies, so that nothing can change them while a person is being asked.
        """
        call = self._signature.bind(*args, **kwargs)
        call.apply_defaults()
        named: dict[str, object] = {}
        for parameter in self._sent:
            try:
                value = call.arguments[parameter.name] = copy.deepcopy(call.arguments[parameter.name])
            except (TypeError, copy.Error, RecursionError) as error:
                raise ArgumentError(f"arguments.{parameter.name} cannot be sent as JSON: {error}") from error
            more = value if parameter.kind is parameter.VAR_KEYWORD else {parameter.name: value}
            if twice := named.keys() & more.keys():
                raise ArgumentError(f"two arguments are named {min(twice)}")
            named |= more
        try:
            return call, to_object(named, "arguments")
        except RecursionError:
            raise ArgumentError("the arguments contain themselves, or are nested too deeply") from None

    def schema(self) -> dict[str, Any]:
        """Return the JSON Schema of what bind sends."""
        fields: dict[str, object] = {}
        for parameter in self._sent:
            hint: Any = self._hint(parameter)
            if parameter.kind is parameter.VAR_POSITIONAL:
                fields[parameter.name] = list[hint]
            elif isinstance(parameter.default, FieldInfo):
                fields[parameter.name] = Annotated[hint, parameter.default]
            elif parameter.kind is not parameter.VAR_KEYWORD:
                fields[parameter.name] = hint | None if parameter.default is None else hint
        arguments = typing.cast("Callable[..., type]", TypedDict)("Arguments", fields)
        schema = pydantic.TypeAdapter(arguments).json_schema(by_alias=False, schema_generator=_PlainSchema)
        del schema["title"]
        return schema | {"additionalProperties": any(p.kind is p.VAR_KEYWORD for p in self._sent)}

    def _hint(self, parameter: inspect.Parameter) -> object:
        """Resolve one annotation alone, so that a name which only type checkers import spoils no other."""
        if parameter.annotation is parameter.empty:
            return Any

        def holder() -> None: ...

        holder.__annotations__ = {"value": parameter.annotation}
        function = inspect.unwrap(getattr(self._function, "func", self._function))
        scope = getattr(function, "__globals__", None) or vars(sys.modules[function.__module__])
        try:
            return typing.get_type_hints(holder, scope, include_extras=True)["value"]
        except (NameError, AttributeError, TypeError, SyntaxError):
            return Any


class _PlainSchema(pydantic.json_schema.GenerateJsonSchema):
    """Leaves out titles, which say nothing, and OpenAPI's discriminator, which a policy refuses."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def tagged_union_schema(self, schema: Any) -> dict[str, Any]:
        return {key: value for key, value in super().tagged_union_schema(schema).items() if key != "discriminator"}

    def decimal_schema(self, schema: Any) -> dict[str, Any]:
        number: dict[str, Any] = super().decimal_schema(schema)["anyOf"][0]
        return number


def _is_context(hint: object) -> bool:
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin in (Annotated, typing.Union, type(int | None)):
        return any(map(_is_context, parts))
    kind = origin or hint
    ancestors = (kind if isinstance(kind, type) else type(kind)).__mro__
    return any((c.__module__.partition(".")[0], c.__name__) in _CONTEXTS for c in ancestors)
