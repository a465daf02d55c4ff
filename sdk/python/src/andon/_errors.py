"""What the package raises, and what a tool or a handler raises to it."""

from ._rest import StopContext


class AndonError(Exception):
    """A request that was refused or not answered. `code` is the server's, such as "FORBIDDEN", or empty."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code

    @property
    def temporary(self) -> bool:
        """Whether the same request might succeed later. It may also have succeeded already."""
        return isinstance(self, Unreachable) or self.code in ("UNAVAILABLE", "INTERNAL", "RATE_LIMITED")


class Unreachable(AndonError):
    """A request that got no answer, and may have been carried out."""


class ArgumentError(AndonError, ValueError):
    """A value that JSON cannot hold faithfully. Nothing was sent, and nothing was called."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "INVALID_INPUT")


class NotPermitted(AndonError):
    """An action that was not carried out. `tell` says why, in words for the model."""

    def __init__(self, tell: str, code: str = "") -> None:
        super().__init__(tell, code)
        self.tell = tell


class Stopped(NotPermitted):
    """A run in which nothing more can be done."""


class Paused(AndonError):
    """A run that waits for a person, and was told not to wait. Go on later with `Andon.resume(run_id)`."""

    def __init__(self, run_id: str, stop: StopContext) -> None:
        super().__init__(f"{run_id} waits for a person ({stop['reasonCode']}): {stop['message']}")
        self.run_id, self.stop = run_id, stop

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.run_id, self.stop)


class ReceiptError(AndonError):
    """An action that was tried, and whose receipt the server did not take. Do not repeat it: a person will be asked."""


class NotDone(Exception):
    """Raise this from a tool whose action definitely did not happen. A time-out is no proof."""

    _spent = False
    """Set once it has ended an action. It proves nothing about a gated function that called that one."""


class Failure(Exception):
    """Raise this from a worker's handler to fail its run with a code, such as "CHECK_FAILED"."""

    def __init__(self, code: str, message: str = "") -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"
