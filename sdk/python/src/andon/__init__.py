"""Gate an agent's tools with Andon: a permit before each action, and a receipt after.

run = Andon().run(factory="shop", policy="refunds", task="Settle ticket 7")

@run.gate
def refund(order: str, amount: int) -> str: ...
"""

from . import models
from ._client import Andon
from ._errors import (
    AndonError,
    ArgumentError,
    Failure,
    NotDone,
    NotPermitted,
    Paused,
    ReceiptError,
    Stopped,
    Unreachable,
)
from ._job import Job
from ._rest import StopContext
from ._run import Run
from ._webhook import WebhookEvent, verify_webhook
from ._worker import Worker

__all__ = [
    "Andon",
    "AndonError",
    "ArgumentError",
    "Failure",
    "Job",
    "NotDone",
    "NotPermitted",
    "Paused",
    "ReceiptError",
    "Run",
    "StopContext",
    "Stopped",
    "Unreachable",
    "WebhookEvent",
    "Worker",
    "models",
    "verify_webhook",
]
