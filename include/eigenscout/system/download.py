"""Fetch a URL whole or not at all."""

import logging
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx
import tenacity

from eigenscout import __version__
from eigenscout.errors import InputError, TransientError
from eigenscout.system.locations import check_size, display

ATTEMPTS = 4
SILENCE_SECONDS = 30
TOTAL_SECONDS = 3600
LONGEST_WAIT_SECONDS = 120  # a server that asks for more is left to the scheduler's retries
FIRST_WAIT_SECONDS = 1.0

_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class _BusyError(TransientError):
    def __init__(self, message: str, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def download(url: str, target: Path, *, limit: int, conditions: dict[str, str] | None = None) -> dict[str, str] | None:
    """Save `url` and return the conditions for next time, or None if it is unchanged since `conditions`."""
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_worth_waiting_for),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=_pause,
        reraise=True,
    )
    # httpx logs each URL whole, signature and all.
    log, unlogged = logging.getLogger("httpx"), logging.Filter("nothing")
    log.addFilter(unlogged)
    try:
        return retrying(_attempt, url, target, limit, conditions or {})
    finally:
        log.removeFilter(unlogged)


def _attempt(url: str, target: Path, limit: int, conditions: dict[str, str]) -> dict[str, str] | None:
    headers = {"User-Agent": f"eigenscout/{__version__}", "Accept-Encoding": "identity", **conditions}
    try:
        with httpx.stream("GET", url, headers=headers, timeout=SILENCE_SECONDS, follow_redirects=True) as response:
            if response.status_code == httpx.codes.NOT_MODIFIED and conditions:
                return None
            _check_status(url, response)
            _save(url, response, target, limit)
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects) as error:
        raise InputError(f"Cannot download {display(url)}: {type(error).__name__}. Check the URL.") from None
    except httpx.HTTPError as error:
        raise TransientError(
            f"Cannot download {display(url)}: {error or type(error).__name__}. "
            "Check the network and run again, or give a local copy."
        ) from None
    return {header: response.headers[name] for name, header in _CONDITIONS.items() if name in response.headers}


def _check_status(url: str, response: httpx.Response) -> None:
    if response.status_code == httpx.codes.OK:
        return
    message = f"{display(url)} answered with status {response.status_code}."
    if response.is_server_error or response.status_code in (httpx.codes.TOO_MANY_REQUESTS, httpx.codes.REQUEST_TIMEOUT):
        raise _BusyError(f"{message} Run again later.", _seconds(response.headers.get("retry-after", "0")))
    raise InputError(f"{message} Check the URL.")


def _save(url: str, response: httpx.Response, target: Path, limit: int) -> None:
    check_size(url, int(response.headers.get("content-length", 0)), limit)
    deadline = time.monotonic() + TOTAL_SECONDS
    with target.open("w+b") as file:
        for chunk in response.iter_bytes():
            file.write(chunk)
            check_size(url, file.tell(), limit)
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout(f"still unfinished after {TOTAL_SECONDS} s")
        file.seek(0)
        if file.read(512).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            raise TransientError(f"{display(url)} sent a web page in place of the file. Check the URL, or run again.")


def _seconds(retry_after: str) -> float:
    """Retry-After is a count of seconds or a date."""
    try:
        if retry_after.isdecimal():
            return float(retry_after)
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError):
        return 0


def _asked_wait(error: BaseException | None) -> float:
    return error.retry_after if isinstance(error, _BusyError) else 0


def _worth_waiting_for(error: BaseException) -> bool:
    return isinstance(error, TransientError) and _asked_wait(error) <= LONGEST_WAIT_SECONDS


def _pause(state: tenacity.RetryCallState) -> float:
    backoff = FIRST_WAIT_SECONDS * 2.0 ** (state.attempt_number - 1)
    return max(backoff, _asked_wait(state.outcome.exception() if state.outcome else None))
