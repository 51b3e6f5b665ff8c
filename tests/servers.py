"""A loopback web server for pages that tests write."""

import mimetypes
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class Server:
    """Each file is text, bytes, or a function of the request that gives those or
    (status, headers, body). `?delay=MS` holds a reply back."""

    def __init__(self, files):
        self.files = files
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.owner = self
        self._server.handle_error = lambda *_: None  # a closed tab drops its connections
        self.port = self._server.server_port
        self.url = f"http://localhost:{self.port}/"
        self.cross_site_url = f"http://127.0.0.1:{self.port}/"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        owner, address = self.server.owner, urlsplit(self.path)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.query = dict(parse_qsl(address.query))
        self.form = dict(parse_qsl(self.body.decode(errors="replace")))
        name = address.path[1:] or "index.html"
        owner.requests.append(f"{self.command} {self.path}")
        time.sleep(int(self.query.get("delay", 0)) / 1000)
        reply = owner.files.get(name, (404, {}, "Not found"))
        reply = reply(self) if callable(reply) else reply
        status, headers, body = reply if isinstance(reply, tuple) else (200, {}, reply)
        body = body.encode() if isinstance(body, str) else body
        kind = f"{mimetypes.guess_type(name)[0] or 'text/html'}; charset=utf-8"
        self.send_response(status)
        for header, value in {"Content-Type": kind, "Content-Length": len(body), **headers}.items():
            self.send_header(header, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_OPTIONS = do_GET

    def log_message(self, *_):
        pass
