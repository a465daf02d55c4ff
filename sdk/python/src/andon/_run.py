"""A run, and the wrapper that gates a function in it."""

import functools
import inspect
from collections.abc import Awaitable, Callable, Collection, Coroutine, Mapping
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload

from . import models
from ._act import Awaiting, Blocking, Caller, get_permit, use_permit
from ._errors import NotPermitted
from ._json import to_object
from ._loop import blocking, on_loop
from ._queries import Queries
from ._rest import StopContext
from ._session import Session
from ._signature import Signature

P = ParamSpec("P")
T = TypeVar("T")
Gated = Callable[P, Coroutine[Any, Any, T | str]]


class Decorator(Protocol):
    """What `Run.gate` returns when it is given only options."""

    @overload
    def __call__(self, function: Callable[P, Coroutine[Any, Any, T]], /) -> Gated[P, T]: ...
    @overload
    def __call__(self, function: Callable[P, T], /) -> Callable[P, T | str]: ...


class Run:
    """One task of an agent, under one policy. Threads and tasks may share it.

    Calls ask the gate one at a time, so a pause holds them all, and then act side by side.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._tools: dict[str, tuple[str, Signature]] = {}

    @property
    def id(self) -> str:
        """The run's ID. It is empty until the first call has started the run."""
        return self._session.id

    @property
    def pause(self) -> StopContext | None:
        """The stop at which the run was last seen to wait for a person, or None if it has gone on since."""
        return self._session.pause

    @overload
    def gate(
        self, function: Callable[P, Coroutine[Any, Any, T]], /, *, name: str = "", omit: Collection[str] = ()
    ) -> Gated[P, T]: ...
    @overload
    def gate(
        self, function: Callable[P, T], /, *, name: str = "", omit: Collection[str] = ()
    ) -> Callable[P, T | str]: ...
    @overload
    def gate(self, /, *, name: str = "", omit: Collection[str] = ()) -> Decorator: ...
    def gate(self, function: Any = None, /, *, name: str = "", omit: Collection[str] = ()) -> Any:
        """Make a function, blocking or async, an action that needs a permit.

        The result has the function's signature and docstring, so a framework takes it as a tool.
        If the action is not permitted, it returns a sentence for the model instead of calling the function.

        Args:
            function: Raise NotDone from it if the action definitely did not happen. After any other
                error the outcome is unknown, and an outside effect pauses the run for a person.
            name: The action's name in the policy. The default is the function's.
            omit: Parameters that are no part of the action, such as a connection. They are passed on unseen.
        """
        if function is None:
            return functools.partial(self.gate, name=name, omit=omit)
        if not callable(function):
            raise TypeError(
                f"gate takes a function, not a {type(function).__name__}; put it below the tool's decorator"
            )
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError("a generator cannot be gated, because its body would run after its receipt")
        action = name or getattr(function, "__name__", "<lambda>")
        if action == "<lambda>":
            raise TypeError("this function has no name for its action; pass name=")
        signature = Signature(function, omit)
        self._tools[action] = (inspect.getdoc(function) or "", signature)

        async def perform(caller: Caller, args: tuple[object, ...], kwargs: Mapping[str, object]) -> object:
            call, arguments = signature.bind(args, kwargs)
            try:
                permit = await get_permit(caller, self._session, action, arguments)
            except NotPermitted as refusal:
                return refusal.tell
            return await use_permit(caller, permit, lambda: function(*call.args, **call.kwargs))

        async def awaited(*args: object, **kwargs: object) -> object:
            return await perform(Awaiting(), args, kwargs)

        def blocked(*args: object, **kwargs: object) -> object:
            return Blocking.run(perform(Blocking(), args, kwargs))

        wrapper: Callable[..., object] = awaited if is_async(function) else blocked
        wrapper.__name__ = action  # It stands if the function has no name of its own, as a partial has none.
        return functools.wraps(function)(wrapper)

    async def acall(self, action: str, arguments: Mapping[str, object], function: Callable[[], Awaitable[T]]) -> T:
        """Like `call`, for an async function."""
        return cast("T", await self._call(Awaiting(), action, arguments, function))

    def call(self, action: str, arguments: Mapping[str, object], function: Callable[[], T]) -> T:
        """Call a function at most once, with a permit for the action and arguments. Without one, raise NotPermitted."""
        if is_async(function):
            raise TypeError("call takes a blocking function; use acall")
        return cast("T", Blocking.run(self._call(Blocking(), action, arguments, function)))

    async def _call(
        self, caller: Caller, action: str, arguments: Mapping[str, object], function: Callable[[], object]
    ) -> object:
        permit = await get_permit(caller, self._session, action, to_object(arguments, "arguments"))
        return await use_permit(caller, permit, function)

    @on_loop
    async def aask(self, question: str) -> str:
        """Put a question in the inbox, and return a person's answer."""
        return await self._session.ask(question)

    ask = blocking(aask)

    @on_loop
    async def acomplete(
        self, artifacts: Mapping[str, object] | None = None, usage: models.UsageInput | None = None, *, route: str = ""
    ) -> None:
        """Finish the run. If it is paused, wait for a person first."""
        produced = None if artifacts is None else to_object(artifacts, "artifacts")
        await self._session.end(
            "COMPLETED",
            lambda as_run: Queries(as_run).acomplete_run(
                models.RunCompleteInput(run_id=self.id, artifacts=produced, usage=usage, route=route or None)
            ),
        )

    complete = blocking(acomplete)

    @on_loop
    async def afail(self, code: str, message: str = "", usage: models.UsageInput | None = None) -> None:
        """End the run as a failure, with a code such as "RUNTIME_ERROR"."""
        await self._session.end(
            "FAILED",
            lambda as_run: Queries(as_run).afail_run(
                models.RunFailInput(run_id=self.id, code=code, message=message or None, usage=usage)
            ),
        )

    fail = blocking(afail)

    @on_loop
    async def adraft_policy(self) -> str:
        """Return a factory file, in YAML, that lists the functions gated so far and asks a person about every call."""
        start = self._session.start
        if start is None:
            raise ValueError("only a run from Andon.run() knows the factory and the policy to draft")
        tools = [
            {"name": name, "description": description, "inputSchema": signature.schema()}
            for name, (description, signature) in self._tools.items()
        ]
        body = {"factory": start["factory"], "policy": start["policy"], "tools": tools}
        return str((await self._session.transport.rest("/agent/policy-drafts", body))["definition"])

    draft_policy = blocking(adraft_policy)


def is_async(function: object) -> bool:
    """Report whether a function, a partial or a callable object is async."""
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
