"""Reads the server's webhooks."""

import dataclasses
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import standardwebhooks

from ._errors import AndonError


@dataclasses.dataclass(frozen=True)
class WebhookEvent:
    """An event such as "action.approved". In an event of a run, `data["id"]` is the run's ID."""

    type: str
    timestamp: datetime
    data: dict[str, Any]


def verify_webhook(secret: str, body: bytes | str, headers: Mapping[str, str]) -> WebhookEvent:
    """Return the event in a request's body, exactly as it came. An event may be delivered more than once.

    Raises:
        AndonError: With the code UNAUTHENTICATED, if it was not signed with the secret in the last five minutes.
    """
    webhook = standardwebhooks.Webhook(secret)
    try:
        event = webhook.verify(body, dict(headers))
    except (standardwebhooks.WebhookVerificationError, ValueError) as error:
        raise AndonError(f"the webhook is not genuine: {error}", "UNAUTHENTICATED") from error
    return WebhookEvent(event["type"], datetime.fromisoformat(event["timestamp"]), event["data"])
