"""The HTTP server of `predictive serve`: loopback only, with live reload."""

import mimetypes
import re
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, override
from urllib.parse import quote, unquote, urlsplit

from predictive.errors import PredictiveError
from predictive.site.output_directory import encode_content
from predictive.site.pages.base import TEMPLATES
from predictive.site.server.live_site import LiveSite
from predictive.site.server.run_endpoint import RUN_PATH, RunEndpoint
from predictive.site.server.watcher import FileWatcher

HOST = "127.0.0.1"

_HEARTBEAT_SECONDS = 15
_LOOPBACK_HOST_PATTERN = re.compile(
    r"(?:127\.0\.0\.1|localhost|\[::1\])(?::[0-9]+)?", re.IGNORECASE
)
_SEARCH_INDEX_PATH_PATTERN = re.compile(r"search/[0-9]+/(?:\w+/)?\w[\w.-]*")
# Python's built-in table. The Windows registry may map `.js` to `text/plain`.
_MIME_TYPES = mimetypes.MimeTypes()
_NOT_FOUND_HTML = "<!doctype html><title>Not found</title><body></body>"


def serve_site(
    root: Path, *, port: int = 8000, jobs: int | None = None, log: Callable[[str], None] = print
) -> None:
    """Serve the base at `root` on `port` until interrupted, without writing to `site_dir`."""
    try:
        server = ThreadingHTTPServer((HOST, port), BaseHTTPRequestHandler)
    except OSError as error:
        raise PredictiveError(
            f"Cannot listen on port {port}: {error.strerror}. Choose a different one with --port."
        ) from error
    # The watcher starts before the base is first read, so that no change is missed.
    with (
        server,
        suppress(KeyboardInterrupt),
        closing(FileWatcher(root)) as watcher,
        closing(RunEndpoint(root, server.server_port, jobs, log)) as run_endpoint,
    ):
        live_site = LiveSite(root, jobs, log)
        server.RequestHandlerClass = partial(_RequestHandler, live_site, run_endpoint)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        log(f"Serving at http://{HOST}:{server.server_port}/ until Ctrl-C.")
        while True:
            if paths := watcher.poll_changes():
                live_site.handle_changes(paths)


class _RequestHandler(BaseHTTPRequestHandler):
    def __init__(self, live_site: LiveSite, run_endpoint: RunEndpoint, *args: Any) -> None:
        self._live_site, self._run_endpoint = live_site, run_endpoint
        with suppress(ConnectionError):
            super().__init__(*args)

    @override
    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        path = unquote(url.path).lstrip("/")
        # Rejects DNS rebinding, by which another site could read the base.
        if not _LOOPBACK_HOST_PATTERN.fullmatch(self.headers.get("Host", HOST)):
            message = f"Invalid Host header: expected {HOST} or localhost"
            self.send_error(HTTPStatus.FORBIDDEN, message)
        elif path == ".changes":
            self._stream_versions()
        elif (content := self._read_search_index_file(path)) is not None:
            self._send_content(HTTPStatus.OK, path, content)
        else:
            self._send_route(path + "index.html" if path[-1:] in ("", "/") else path, url.query)

    def do_HEAD(self) -> None:
        self.do_GET()

    def do_POST(self) -> None:
        if self.path != RUN_PATH:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        status, content = self._run_endpoint.handle_request(
            self.headers, self.rfile, self.connection, self._live_site.version
        )
        self._send_content(status, "run.json", content)

    def _read_search_index_file(self, path: str) -> bytes | None:
        if _SEARCH_INDEX_PATH_PATTERN.fullmatch(path):
            with suppress(OSError):
                return (self._live_site.search_index_directory / path).read_bytes()
        return None

    def _send_route(self, path: str, query: str) -> None:
        live_site = self._live_site
        version, is_checking = live_site.version, live_site.is_checking
        content, errors = live_site.render_path(path)
        if content is None and live_site.render_path(f"{path}/index.html")[0]:
            location = f"/{quote(path)}/{query and '?'}{query}"
            self._send_content(HTTPStatus.FOUND, path, b"", Location=location)
        elif content is not None and not path.endswith(".html"):
            self._send_content(HTTPStatus.OK, path, encode_content(content))
        else:
            overlay = TEMPLATES.get_template("status.html").render(
                version=version,
                errors=errors,
                is_outdated=live_site.is_outdated,
                is_checking=is_checking,
                is_missing=content is None,
                run_path=RUN_PATH,
                # A link or a frame on another site must not start a run through the query string.
                is_foreign_link=self.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"),
            )
            start, end_tag, end = encode_content(content or _NOT_FOUND_HTML).rpartition(b"</body>")
            status = HTTPStatus.OK if content else HTTPStatus.NOT_FOUND
            self._send_content(status, "page.html", start + encode_content(overlay) + end_tag + end)

    def _send_content(self, status: HTTPStatus, path: str, content: bytes, **headers: str) -> None:
        content_type = _MIME_TYPES.guess_type(path)[0] or "application/octet-stream"
        self._send_headers(status, content_type, {"Content-Length": str(len(content)), **headers})
        if self.command != "HEAD":
            self.wfile.write(content)

    def _send_headers(self, status: HTTPStatus, content_type: str, headers: dict[str, str]) -> None:
        self.send_response(status)
        charset = "; charset=utf-8" if "text/" in content_type else ""
        self.send_header("Content-Type", content_type + charset)
        for name, value in {"Cache-Control": "no-store", **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def _stream_versions(self) -> None:
        """Send the site's version as a server-sent event, initially and after each change."""
        self._send_headers(HTTPStatus.OK, "text/event-stream", {})
        while self.command != "HEAD":
            version = self._live_site.version
            self.wfile.write(f"data: {version}\n\n".encode())
            # The periodic write detects a client that has disconnected.
            self._live_site.wait_for_change(version, _HEARTBEAT_SECONDS)
