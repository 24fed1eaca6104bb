"""A gateway on loopback that does to ids and headers what real ones do."""

import re
import threading
import urllib.error
import urllib.request
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

_CALL_ID = re.compile(rb'"(toolu_|call_|)(?:simdry[0-9a-f]{18}|[0-9a-f]{24})"')
_ALWAYS_PASSED = ("content-type", "authorization", "x-api-key", "x-goog-api-key", "anthropic-version")
_NEVER_PASSED = ("host", "content-length", "transfer-encoding", "connection")


@contextmanager
def gateway(upstream, drops=(), edit=lambda body: body):
    """It renames every call. `drops` holds "request" or "response", for the headers that it does not know."""
    origin = f"http://{urlsplit(upstream).netloc}"
    names = {}

    def passed(headers, direction):
        return {
            name: value
            for name, value in headers.items()
            if name.lower() in _ALWAYS_PASSED or not (direction in drops or name.lower() in _NEVER_PASSED)
        }

    def rename(found):
        return b'"%sgateway%d"' % (found[1], names.setdefault(found[0], len(names)))

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            request = urllib.request.Request(origin + self.path, body, passed(self.headers, "request"))
            try:
                answer = urllib.request.urlopen(request)
            except urllib.error.HTTPError as error:
                answer = error
            with answer:
                data = edit(_CALL_ID.sub(rename, answer.read()))
            assert b"simdry" not in data
            self.send_response(answer.status)
            for name, value in (passed(answer.headers, "response") | {"content-length": len(data)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}{urlsplit(upstream).path}"
        server.shutdown()
