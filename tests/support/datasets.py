"""A dataset, its manifest, and a local server for it."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CONTENT = b"".join(b"%.2f\n" % (1 + index % 7 / 10) for index in range(40))
SHA256 = hashlib.sha256(CONTENT).hexdigest()


def format_entry(name="gains", url="https://example.org/gains.csv", sha256=SHA256):
    return f"{name}:\n  url: {url}\n  sha256: {sha256}\n  license: CC0-1.0\n  source: LIT-1\n"


@contextmanager
def serve_dataset(content=CONTENT):
    """Yield the server's address and its requests.

    `/cut` ends early, `/unsized` states no length, and `/missing` is a 404.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(404 if self.path == "/missing" else 200)
            if self.path != "/unsized":
                self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[:50] if self.path == "/cut" else content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()
