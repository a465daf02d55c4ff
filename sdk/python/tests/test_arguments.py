import dataclasses
import datetime
import enum
import uuid
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from typing import Annotated, Any, Literal

import pydantic
import pytest

import andon
from conftest import Shop


class Currency(enum.Enum):
    EURO = "EUR"


@dataclasses.dataclass
class Money:
    amount: Decimal
    currency: Currency


class Card(pydantic.BaseModel):
    kind: Literal["card"] = "card"
    last_digits: str = pydantic.Field(default="4242", alias="lastDigits")


class Account(pydantic.BaseModel):
    kind: Literal["account"] = "account"
    iban: str = pydantic.Field(default="DE02", exclude=True)


def endless() -> list[object]:
    items: list[object] = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("value", "sent"),
    [
        (Decimal("19.90"), 19.9),
        (Money(Decimal(5), Currency.EURO), {"amount": 5, "currency": "EUR"}),
        (Account(), {"kind": "account", "iban": "DE02"}),
        (pydantic.RootModel[list[int]]([1]), [1]),
        ({"b", "c", "a"}, ["a", "b", "c"]),
        ({1: (True, None)}, {"1": [True, None]}),
        (datetime.datetime(2030, 1, 7, tzinfo=datetime.UTC), "2030-01-07T00:00:00Z"),
        (uuid.UUID(int=0), "00000000-0000-0000-0000-000000000000"),
        ("<é\u2028😀>", "<é\u2028😀>"),
    ],
)
def test_a_permit_covers_all_that_the_function_gets(shop: Shop, value: object, sent: object) -> None:
    run, got = shop.run(), list[object]()

    @run.gate
    def tool(value: object) -> None:
        got.append(value)

    tool(value)
    assert got == [value]
    assert type(got[0]) is type(value)
    assert shop.actions(run) == [({"value": sent}, "SUCCEEDED", None)]


@pytest.mark.parametrize(
    "value",
    [
        float("nan"),
        Decimal("Infinity"),
        Decimal("sNaN"),
        Decimal("0.1000000000000000000001"),
        2**53 + 1,
        "\ud800",
        b"bytes",
        pydantic.SecretStr("hidden"),
        iter([1]),
        (n for n in [1]),
        {1: "a", "1": "b"},
        [object()],
        endless(),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_json_cannot_hold_is_refused_before_anything_happens(shop: Shop, value: object) -> None:
    run = shop.run()

    @run.gate
    def tool(value: object) -> None:
        pytest.fail("it was called")

    with pytest.raises(andon.ArgumentError, match="arguments"):
        tool(value)
    assert run.id == ""


def test_defaults_are_sent_and_omitted_parameters_are_not(shop: Shop) -> None:
    run, connection = shop.run(), object()

    class Desk:
        @run.gate(name="note", omit=["db"])
        def write(self, db: object, first: int, /, *rest: int, urgent: bool = False, **labels: str) -> bool:
            return db is connection

    assert Desk().write(connection, 1, 2, 3, team="a") is True
    assert shop.actions(run) == [({"first": 1, "rest": [2, 3], "urgent": False, "team": "a"}, "SUCCEEDED", True)]
    with pytest.raises(andon.ArgumentError, match="two arguments are named first"):
        Desk().write(connection, 1, first="again")


def test_changing_an_argument_during_an_approval_changes_nothing(shop: Shop, threads: ThreadPoolExecutor) -> None:
    payees = ["Ada"]
    run = shop.run(on_pause=lambda _: payees.append("Mallory"))

    @run.gate
    def held(payees: list[str]) -> list[str]:
        return payees

    call = threads.submit(held, payees)
    shop.approve_next()
    assert call.result() == ["Ada"]
    assert shop.actions(run) == [({"payees": ["Ada"]}, "SUCCEEDED", ["Ada"])]


def test_a_receipt_neither_drains_a_result_nor_shows_its_excluded_fields(shop: Shop) -> None:
    run = shop.run()
    assert list(run.call("list", {}, lambda: iter([1, 2]))) == [1, 2]
    run.call("account", {}, Account)
    assert [result for _, _, result in shop.actions(run)] == [None, {"kind": "account"}]


def test_a_draft_policy_takes_what_the_wrapper_sends(shop: Shop, threads: ThreadPoolExecutor) -> None:
    run = shop.run()

    @run.gate
    def pay(
        money: Money,
        to: Annotated[Card | Account, pydantic.Field(discriminator="kind")],
        due: datetime.date | None = None,
        copies: Annotated[int, pydantic.Field(le=3)] = 1,
        memo: Any = None,
    ) -> str:
        """Pay someone."""
        return "paid"

    shop.apply(run.draft_policy())
    call = threads.submit(pay, Money(Decimal("1.5"), Currency.EURO), Card(), datetime.date(2030, 1, 7))
    shop.approve_next()
    assert call.result() == "paid"
    assert "copies" in pay(Money(Decimal(1), Currency.EURO), Card(), copies=4)
