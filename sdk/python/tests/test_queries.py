import asyncio
import itertools
import json
from collections.abc import AsyncIterator
from datetime import UTC, datetime, timedelta

import httpx
import pydantic
import pytest
import standardwebhooks

import andon
from andon import models
from conftest import Shop


class OneEvent(httpx.AsyncByteStream):
    """Breaks a stream in the middle of its second event."""

    def __init__(self, response: httpx.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for line in self._response.aiter_lines():
            if line.startswith("data:"):
                yield f'event: next\n{line}\n\nevent: next\ndata: {{"da'.encode()
                raise httpx.ReadError("cut")

    async def aclose(self) -> None:
        await self._response.aclose()


class Flaky(httpx.AsyncHTTPTransport):
    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        response = await super().handle_async_request(request)
        if "event-stream" not in response.headers["Content-Type"]:
            return response
        return httpx.Response(200, headers=response.headers, stream=OneEvent(response))


def test_a_list_is_read_to_its_end(shop: Shop) -> None:
    titles = [f"t{n}" for n in range(60)]
    shop.order(*titles)
    assert sorted(card.title for card in shop.owner.list_cards(models.CardFilter(factory=shop.name))) == sorted(titles)


def test_a_feed_resumes_with_no_gap_or_repeat(shop: Shop) -> None:
    for title in "abc":
        shop.order(title)
    whole = list(itertools.islice(shop.owner.watch_orders(shop.name, shop.cursor), 3))
    assert [event.type for event in whole] == ["order.created"] * 3
    flaky = andon.Andon(http=httpx.AsyncClient(transport=Flaky()))
    assert list(itertools.islice(flaky.watch_orders(shop.name, shop.cursor), 3)) == whole

    async def rest() -> list[models.WatchOrdersEvent]:
        events = flaky.awatch_orders(shop.name, after=whole[0].cursor)
        return [await anext(events), await anext(events)]

    assert asyncio.run(rest()) == whole[1:]


def test_a_feed_that_is_refused_ends_with_the_code(shop: Shop) -> None:
    for client, code in ((shop.worker, "FORBIDDEN"), (andon.Andon(token="unknown"), "UNAUTHENTICATED")):
        with pytest.raises(andon.AndonError) as refusal:
            next(client.watch_inbox(after=shop.cursor))
        assert refusal.value.code == code


def test_a_later_enum_value_is_taken_and_a_misspelt_filter_is_not() -> None:
    assert models.Message.model_validate({"kind": "NEW", "text": "", "author": "", "createdAt": 0}).kind == "NEW"
    with pytest.raises(pydantic.ValidationError, match="factry"):
        models.RunFilter.model_validate({"factry": "shop"})


def test_only_a_genuine_and_recent_webhook_is_read() -> None:
    secret = "whsec_c2VjcmV0IG9mIHRoZSB0ZXN0IG9ubHkh"
    body = json.dumps({"type": "action.approved", "timestamp": "2030-01-07T09:00:00Z", "data": {"id": "run_1"}})

    def signed(at: datetime) -> dict[str, str]:
        signature = standardwebhooks.Webhook(secret).sign("m", at, body)
        return {"Webhook-Id": "m", "Webhook-Timestamp": str(int(at.timestamp())), "Webhook-Signature": signature}

    now = datetime.now(UTC)
    event = andon.verify_webhook(secret, body.encode(), signed(now))
    assert (event.type, event.data["id"]) == ("action.approved", "run_1")
    for text, headers in [
        (body.replace("run_1", "run_2"), signed(now)),
        (body, signed(now - timedelta(hours=1))),
        (body, signed(now) | {"Webhook-Signature": "junk"}),
        (body, {}),
    ]:
        with pytest.raises(andon.AndonError, match="not genuine"):
            andon.verify_webhook(secret, text, headers)
