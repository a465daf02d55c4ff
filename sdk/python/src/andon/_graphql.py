"""What the generated operations are built on: one request, the pages of a list, and a feed that resumes."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

import pydantic

from ._errors import AndonError
from ._loop import blocking, blocking_iterator, iterate_on_loop, on_loop
from ._transport import Transport, delays
from .models import Page

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Variables = Mapping[str, object]

log = logging.getLogger("andon")
_VARIABLES: pydantic.TypeAdapter[dict[str, Any]] = pydantic.TypeAdapter(dict[str, Any])


class _Connection(Protocol[T_co]):
    @property
    def nodes(self) -> Sequence[T_co]: ...
    @property
    def page_info(self) -> Page: ...


class GraphQL:
    """Runs operations that are given as text."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    @on_loop
    async def aquery(self, text: str, variables: Variables | None = None) -> Any:
        """Run any query or mutation once, and return its data."""
        return (await self._transport.post("/graphql", _request(text, variables or {})))["data"]

    query = blocking(aquery)

    def awatch(self, text: str, variables: Variables | None = None) -> AsyncGenerator[Any, None]:
        """Follow any subscription to a feed that takes `$after` and selects `cursor`, and yield its data.

        A connection that is lost is made again, and no event is missed or repeated.
        """
        return self._follow(text, variables or {}, lambda data: data)

    watch = blocking_iterator(awatch)

    async def _pages(
        self, text: str, variables: Variables, read: Callable[[Any], _Connection[T]]
    ) -> AsyncGenerator[T, None]:
        while True:
            page = read(await self.aquery(text, variables))
            for node in page.nodes:
                yield node
            if not page.page_info.has_next_page:
                return
            variables = {**variables, "after": page.page_info.end_cursor}

    def _follow(self, text: str, variables: Variables, read: Callable[[Any], T]) -> AsyncGenerator[T, None]:
        async def events() -> AsyncGenerator[T, None]:
            # Without a cursor, what happened during a disconnect before the first event would be lost.
            after = variables.get("after") or (await self.aquery("{feedCursor}"))["feedCursor"]
            opened, pauses = asyncio.Event(), delays()
            while True:
                connection = self._transport.events(_request(text, {**variables, "after": after}), opened.set)
                try:
                    async with contextlib.aclosing(connection):
                        async for data in connection:
                            after, pauses = _cursor(data), delays()
                            yield read(data)
                except AndonError as error:
                    if not (error.temporary and opened.is_set()):
                        raise
                    log.warning("A feed lost its connection, and will resume: %s", error)
                await asyncio.sleep(next(pauses))

        if "$after" not in text:
            raise ValueError("the subscription must take $after, so that it can resume")
        return iterate_on_loop(events())


def _cursor(data: Mapping[str, Any]) -> str:
    match list(data.values()):
        case [{"cursor": str(cursor)}]:
            return cursor
    raise ValueError("the subscription must select cursor, so that it can resume")


def _request(text: str, variables: Variables) -> dict[str, object]:
    plain = _VARIABLES.dump_python(dict(variables), mode="json", by_alias=True, exclude_none=True)
    return {"query": text, "variables": plain}
