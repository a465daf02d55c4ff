"""One claimed permit, from the attempt that gets it to its receipt. The coroutines run on the package's loop."""

import asyncio
import contextlib
import dataclasses
import time
import uuid
from collections.abc import Mapping

import pydantic_core

from ._errors import AndonError, NotDone, NotPermitted, ReceiptError
from ._json import to_json
from ._loop import GRACE_SECONDS
from ._rest import AttemptSubmitResponse, PermitReceiptRequest
from ._transport import ATTEMPT_TIMEOUT, Transport, may_have_arrived


@dataclasses.dataclass
class Attempt:
    """One request to the gate, with the credential that must also send its receipt."""

    as_run: Transport
    key: str = dataclasses.field(default_factory=lambda: uuid.uuid4().hex)
    permit_id: str = ""
    start_by: float = 0
    settled: asyncio.Event = dataclasses.field(default_factory=asyncio.Event)

    async def submit(self, body: Mapping[str, object]) -> AttemptSubmitResponse:
        """Send the attempt until it is answered. A permit that it may have claimed unseen is taken back."""
        lost, sent_at = False, 0.0

        async def send() -> AttemptSubmitResponse:
            nonlocal lost, sent_at
            sent_at = time.time()  # The monotonic clock stands still while a machine sleeps.
            try:
                answer: AttemptSubmitResponse = await self.as_run.post(
                    "/api/v1/agent/attempts", body, self.key, ATTEMPT_TIMEOUT
                )
            except BaseException as error:
                lost = lost or may_have_arrived(error)
                raise
            return answer

        try:
            answer = await self.as_run.resend(send)
        except BaseException:
            if lost:
                await self.take_back()
            raise
        match answer:
            case {"verdict": "PERMITTED", "permit": {"id": str(permit_id), "claimed": True}, "startWithinMs": int(ms)}:
                self.permit_id, self.start_by = permit_id, sent_at + ms / 1000
            case {"verdict": "REJECTED", "tell": str(tell)}:
                raise NotPermitted(tell)
            case {"verdict": "STOPPED"}:
                pass
            case _:
                await self.take_back()
                raise AndonError(f"{self.as_run.server} is not an Andon server, or is older than this package")
        return answer

    async def take_back(self) -> None:
        """Say that the action was not tried. If this is lost too, a person is asked."""
        # The fingerprint keeps two of these from looking like one failure that repeats.
        receipt: PermitReceiptRequest = {"status": "FAILED", "fingerprint": self.key}
        with contextlib.suppress(ReceiptError):
            await self.report(receipt, GRACE_SECONDS)

    async def report(self, receipt: PermitReceiptRequest, within: float | None = None) -> None:
        """Send the receipt. A result that the server refuses is left out, so that the status still arrives."""
        try:
            async with asyncio.timeout(within):
                try:
                    await self._send(receipt)
                except AndonError as error:
                    if "result" not in receipt or error.code not in ("LIMIT_EXCEEDED", "INVALID_INPUT"):
                        raise
                    await self._send({"status": receipt["status"]})
        except (AndonError, TimeoutError) as error:
            message = f"the {receipt['status']} receipt for {self.permit_id} was not recorded: {error!s}"
            raise ReceiptError(message, getattr(error, "code", "")) from error
        finally:
            self.settled.set()

    async def _send(self, receipt: PermitReceiptRequest) -> None:
        if self.permit_id:
            await self.as_run.rest(f"/agent/permits/{self.permit_id}/receipt", receipt)
        else:
            await self.as_run.rest("/agent/attempts/receipt", receipt, self.key)


def receipt_for_result(result: object) -> PermitReceiptRequest:
    """Return the receipt of an action that returned. A result that is not JSON is left out."""
    try:
        to_json(result, "the result")  # It refuses an iterator, which the next line would drain.
        return {"status": "SUCCEEDED", "result": pydantic_core.to_jsonable_python(result)}
    except Exception:
        return {"status": "SUCCEEDED"}


def receipt_for_error(error: BaseException) -> PermitReceiptRequest:
    """Return the receipt of an action that raised. Only NotDone proves that nothing happened."""
    result = {"error": str(error) or type(error).__name__}
    if isinstance(error, NotDone) and not error._spent:
        error._spent = True
        return {"status": "FAILED", "result": result}
    return {"status": "UNKNOWN", "result": result}
