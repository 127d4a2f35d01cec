"""Call the Guardian's content API within its limits, and never show the key."""

import logging
import re
import time
from typing import Any
from urllib.parse import quote_plus

import httpx
from pydantic import BaseModel, Field, ValidationError
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from dpe_spark import __version__
from dpe_spark.errors import DpeError, InputError

log = logging.getLogger(__name__)

# Six doubling waits outlast a limit that is counted by the minute.
_ATTEMPTS = 7
_PASSING_STATUSES = frozenset((408, 429, 500, 502, 503, 504, 509))
_LONGEST_WAIT_SECONDS = 300
_TIMEOUT_SECONDS = 60
_SPEAKS_OF_QUOTA = re.compile(r"quota|daily|per day", re.IGNORECASE)


class QuotaError(DpeError):
    """The key has no calls left today. The exit code is the usual one for "try again later"."""

    exit_code = 75

    def __init__(self) -> None:
        super().__init__(
            "The key has used up its calls for today. All that was fetched is saved: run the same "
            "command tomorrow to go on from here."
        )


class RefusedQuery(InputError):
    """The API answered 400, as it does to a page that is too deep or past the end."""


class Item(BaseModel, extra="allow"):
    id: str


class Page(BaseModel):
    total: int
    pages: int
    results: list[Item]


class _Reply(BaseModel):
    page: Page = Field(alias="response")


class _PassingFault(Exception):
    def __init__(self, cause: str, status: int | None = None, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.status, self.retry_after = status, retry_after


class GuardianApi:
    def __init__(self, address: str, key: str, calls_per_second: float) -> None:
        if not re.match(r"https?://[^/]", address):
            raise InputError("--api takes an address that begins with https:// or http://.")
        self._search = f"{address.rstrip('/')}/search"
        self._key, self._interval = key, 1 / calls_per_second
        self._next_call = 0.0
        self._client = httpx.Client(
            headers={"User-Agent": f"dpe-spark/{__version__}"}, timeout=_TIMEOUT_SECONDS
        )
        # httpx logs each address that it calls, and the key is part of it.
        logging.getLogger("httpx").setLevel(logging.WARNING)

    def close(self) -> None:
        self._client.close()

    def search(self, query: dict[str, Any]) -> Page:
        retrying = Retrying(
            retry=retry_if_exception_type(_PassingFault),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=self._backoff,
            before_sleep=_log_retry,
            reraise=True,
        )
        try:
            return retrying(self._call, query)
        except _PassingFault as fault:
            if fault.status == httpx.codes.TOO_MANY_REQUESTS:
                raise QuotaError from None
            raise DpeError(
                f"The API failed {_ATTEMPTS} times running ({fault}). All that was fetched is "
                "saved: run the same command to go on from here."
            ) from None

    def _call(self, query: dict[str, Any]) -> Page:
        time.sleep(max(0, self._next_call - time.monotonic()))
        try:
            reply = self._client.get(self._search, params=query | {"api-key": self._key})
        except httpx.InvalidURL as error:
            raise InputError(f"--api is not an address: {self._hidden(str(error))}") from None
        except httpx.RequestError as error:
            raise _PassingFault(self._hidden(f"{type(error).__name__}: {error}")) from None
        finally:
            self._next_call = time.monotonic() + self._interval
        if reply.status_code != httpx.codes.OK:
            raise self._error(reply)
        try:
            body = reply.text.replace(f"api-key={quote_plus(self._key)}", "api-key=")
            return _Reply.model_validate_json(body).page
        except ValidationError:
            raise _PassingFault("a reply was cut off, or not a page of results") from None

    def _error(self, reply: httpx.Response) -> Exception:
        status, message = reply.status_code, self._hidden(_message_of(reply))[:300]
        said = f"{status}: {message!r}"
        seconds = reply.headers.get("Retry-After", "")
        retry_after = int(seconds) if seconds.isdecimal() else 0
        if status in (403, 429) and (
            _SPEAKS_OF_QUOTA.search(message)
            or reply.headers.get("X-RateLimit-Remaining-Day") == "0"
            or retry_after > _LONGEST_WAIT_SECONDS
        ):
            return QuotaError()
        if status in _PASSING_STATUSES:
            return _PassingFault(said, status, min(retry_after, _LONGEST_WAIT_SECONDS))
        if status in (401, 403):
            return InputError(f"The API refused the key in GUARDIAN_API_KEY ({said}).")
        kind = RefusedQuery if status == httpx.codes.BAD_REQUEST else DpeError
        return kind(f"The API refused the request ({said}).")

    def _backoff(self, state: RetryCallState) -> float:
        doubling = self._interval * 2 ** (state.attempt_number - 1)
        return max(doubling, _fault_of(state).retry_after)

    def _hidden(self, text: str) -> str:
        return text.replace(self._key, "***").replace(quote_plus(self._key), "***")


def _message_of(reply: httpx.Response) -> str:
    """The API puts it inside `response`, and its gateway at the top."""
    try:
        body = reply.json()
        return str(body.get("response", body)["message"])
    except (ValueError, LookupError, AttributeError, TypeError):
        return reply.reason_phrase


def _fault_of(state: RetryCallState) -> _PassingFault:
    fault = state.outcome.exception() if state.outcome else None
    assert isinstance(fault, _PassingFault)
    return fault


def _log_retry(state: RetryCallState) -> None:
    log.info(f"Trying again in {state.upcoming_sleep:.0f} s ({_fault_of(state)}).")
