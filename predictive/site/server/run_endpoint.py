"""The endpoint through which the server's own pages run a check at another setting."""

import select
import socket
import threading
import time
from collections.abc import Callable
from email.message import Message
from http import HTTPStatus
from io import BufferedIOBase
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from predictive.checks.cache.fingerprints import Fingerprinter
from predictive.checks.cache.result_cache import load_cached_sweeps, open_result_cache
from predictive.checks.core.declaration import CheckDefinition, format_params
from predictive.checks.core.results import CheckResult, Sweep
from predictive.checks.snapshot import Snapshot
from predictive.checks.sweep.settings import parse_setting
from predictive.errors import PredictiveError
from predictive.site.allow_list import find_private_paths
from predictive.site.pages.explorer import Explorer

if TYPE_CHECKING:
    from predictive.checks.exploration import SettingRunner

RUN_PATH = "/.run"
MAX_BODY_BYTES = 16_384
MAX_PENDING_REQUEST_COUNT = 8
MAX_CHECK_SECONDS = 120  # that the check's own calls took
MAX_RUN_SECONDS = 180  # from the request to the reply

_BODY_TIMEOUT_SECONDS = 5.0
_HOST_NAMES = ("127.0.0.1", "localhost")


class _RunRequest(msgspec.Struct, forbid_unknown_fields=True):
    check: str
    setting: dict[str, str]


class _RefusalError(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class RunEndpoint:
    """Answers `POST /.run` on `port`. Closing the connection cancels the run."""

    def __init__(self, root: Path, port: int, jobs: int | None, log: Callable[[str], None]) -> None:
        self._root, self._jobs, self._log = root, jobs, log
        self._hosts = [name if port == 80 else f"{name}:{port}" for name in _HOST_NAMES]
        self._runner: SettingRunner | None = None
        self._runner_lock = threading.Lock()
        self._request_slots = threading.BoundedSemaphore(MAX_PENDING_REQUEST_COUNT)
        self._snapshot, self._snapshot_version = Snapshot(root), -1

    def close(self) -> None:
        if self._runner:
            self._runner.close()

    def handle_request(
        self, headers: Message, body: BufferedIOBase, connection: socket.socket, base_version: int
    ) -> tuple[HTTPStatus, bytes]:
        """Return the status and JSON of the reply: a point's file, or `{"error": message}`."""
        try:
            self._verify_origin(headers)
            request = _read_request(headers, body, connection)
            if not self._request_slots.acquire(blocking=False):
                message = f"{MAX_PENDING_REQUEST_COUNT} runs are already waiting. Try again."
                raise _RefusalError(HTTPStatus.TOO_MANY_REQUESTS, message)
            try:
                return HTTPStatus.OK, self._run_request(request, connection, base_version).encode()
            finally:
                self._request_slots.release()
        except _RefusalError as error:
            return error.status, msgspec.json.encode({"error": str(error)})
        except PredictiveError as error:  # such as an unreadable lock
            return HTTPStatus.CONFLICT, msgspec.json.encode({"error": str(error)})

    def _get_runner(self) -> SettingRunner:
        from predictive.checks.exploration import SettingRunner  # imports NumPy and SciPy

        with self._runner_lock:
            self._runner = self._runner or SettingRunner(self._root, self._jobs)
            return self._runner

    def _verify_origin(self, headers: Message) -> None:
        hosts = headers.get_all("Host", [])
        if len(hosts) != 1 or hosts[0] not in self._hosts:
            message = f"Invalid Host header: expected {' or '.join(self._hosts)}."
            raise _RefusalError(HTTPStatus.FORBIDDEN, message)
        if headers.get_all("Origin") != [f"http://{hosts[0]}"]:
            message = f"Invalid Origin header: only pages of http://{hosts[0]} can start a run."
            raise _RefusalError(HTTPStatus.FORBIDDEN, message)

    def _run_request(
        self, request: _RunRequest, connection: socket.socket, base_version: int
    ) -> str:
        deadline = time.monotonic() + MAX_RUN_SECONDS

        def raise_if_cancelled() -> None:
            if _is_closed(connection):
                raise ConnectionAbortedError
            if time.monotonic() > deadline:
                message = f"The run was stopped at the limit of {MAX_RUN_SECONDS} s."
                raise _RefusalError(HTTPStatus.SERVICE_UNAVAILABLE, message)

        definition, result = self._load_check(request.check, base_version)
        assert result.declaration
        try:
            params = parse_setting(result.declaration, request.setting)
        except PredictiveError as error:
            raise _RefusalError(HTTPStatus.UNPROCESSABLE_CONTENT, str(error)) from None
        point = self._get_runner().run_setting(
            definition,
            result,
            params,
            base_version=base_version,
            raise_if_cancelled=raise_if_cancelled,
        )
        if point.verdict == "error":
            self._log(f"{definition.name} at {format_params(params)}: {point.reason}")
        [point] = Sweep(result.name, result.seed, {}, {}, (point,)).to_public().points
        sweep = load_cached_sweeps(self._root, [definition], seed=result.seed).get(result.name)
        return Explorer(definition, result, sweep).serialize_point(point)

    def _load_check(self, name: str, base_version: int) -> tuple[CheckDefinition, CheckResult]:
        """Return the definition and the up-to-date result of `name`, if a page may run it."""
        if base_version != self._snapshot_version:
            self._snapshot, self._snapshot_version = Snapshot(self._root), base_version
        snapshot = self._snapshot
        definition = next((item for item in snapshot.definitions if item.name == name), None)
        if definition is None or find_private_paths(self._root, [definition.path]):
            raise _RefusalError(HTTPStatus.NOT_FOUND, f"The site has no check named {name!r}.")
        cache = open_result_cache(Fingerprinter(self._root))
        result = cache.look_up_entry(definition, snapshot.lock.seed).value
        if definition.rerun == "manual":
            reason = 'it has rerun="manual", so it runs only when a command names it'
        elif result is None:
            reason = "it has not run since its files changed. The page reloads once it has"
        elif result.run_info.absent_data:
            reason = "its data is absent. `predictive fetch` downloads it"
        elif result.verdict == "error" or not result.declaration:
            reason = "it ends in an error at its own setting"
        elif not result.declaration.vary:
            reason = "it declares no `vary`"
        elif result.run_info.seconds > MAX_CHECK_SECONDS:
            reason = f"its own run took over {MAX_CHECK_SECONDS} s. Use `predictive sweep`"
        else:
            return definition, result
        raise _RefusalError(HTTPStatus.CONFLICT, f"A page cannot run this check: {reason}.")


def _read_request(headers: Message, body: BufferedIOBase, connection: socket.socket) -> _RunRequest:
    if headers.get_content_type() != "application/json":
        message = "Invalid Content-Type header: expected application/json."
        raise _RefusalError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, message)
    length = headers.get("Content-Length", "")
    if not (length.isascii() and length.isdigit()):
        message = "Invalid Content-Length header: expected the body's number of bytes."
        raise _RefusalError(HTTPStatus.LENGTH_REQUIRED, message)
    if float(length) > MAX_BODY_BYTES:
        message = f"The request's body exceeds {MAX_BODY_BYTES:,} bytes."
        raise _RefusalError(HTTPStatus.CONTENT_TOO_LARGE, message)
    connection.settimeout(_BODY_TIMEOUT_SECONDS)
    try:
        return msgspec.json.decode(body.read(int(float(length))), type=_RunRequest)
    except (msgspec.DecodeError, UnicodeDecodeError, TimeoutError) as error:
        raise _RefusalError(HTTPStatus.BAD_REQUEST, f"Invalid request body: {error}") from None


def _is_closed(connection: socket.socket) -> bool:
    """Return True if the client has closed `connection`, as a page does for a superseded run."""
    is_readable = bool(select.select([connection], [], [], 0)[0])
    return is_readable and not connection.recv(1, socket.MSG_PEEK)
