"""A model on loopback that gives a case's replies in order, and keeps the requests."""

import contextlib
import json
import socket
import socketserver
import struct
import threading
from http.server import BaseHTTPRequestHandler

# How long a reply that fails this way stays open before the reset. Even a plain reset lets the client read first.
_SECONDS_BEFORE_RESET = {"reset": 0.5, "hang": 120}


class ScriptedModel(socketserver.ThreadingTCPServer):
    """`progress` is a condition, notified at each turn of the conversation."""

    daemon_threads = True

    def __init__(self, wire, progress):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.wire, self.replies, self.requests = wire, [], []
        self.closing = threading.Event()
        self._progress = progress
        self._acceptor = threading.Thread(target=self._accept, daemon=True)

    def __enter__(self):
        self._acceptor.start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        socket.create_connection(self.server_address).close()  # Wakes the acceptor; serve_forever would poll.
        self._acceptor.join()
        self.server_close()

    def take_turn(self, request):
        """The number of this turn, from 1, and its reply. The last reply repeats."""
        with self._progress:
            self.requests.append(request)
            number = len(self.requests)
            self._progress.notify_all()
        replies = self.replies or [{"text": "OK"}]
        return number, replies[min(number, len(replies)) - 1]

    def _accept(self):
        while not self.closing.is_set():
            self.handle_request()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with contextlib.suppress(OSError):  # Cases interrupt and kill their clients.
            super().handle()

    def log_message(self, *_):
        pass

    def do_POST(self):
        wire, body = self.server.wire, json.loads(self._read_body() or "{}")
        if answer := wire.side_answer(self.path, body):
            self._send(*answer)
            return
        request = wire.request(self.path, body)
        number, reply = self.server.take_turn(request)
        if "status" in reply:
            self._send(reply["status"], reply.get("body") or wire.error(reply), reply.get("headers"))
        elif wire.wants_stream(request):
            self._stream(wire.events(reply, request, number), reply.get("fail"))
        else:
            self._send(200, wire.response(reply, request, number))

    do_GET = do_HEAD = do_POST

    def _read_body(self):
        if self.headers.get("transfer-encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()
        return body

    def _send(self, status, body, headers=None):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self._send_head(status, {"content-type": "application/json", "content-length": len(data), **(headers or {})})
        if self.command != "HEAD":
            self.wfile.write(data)

    def _stream(self, events, failure):
        self._send_head(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self._send_chunk(f"{name}data: {json.dumps(event)}\n\n".encode())
        if failure in _SECONDS_BEFORE_RESET:
            self.server.closing.wait(_SECONDS_BEFORE_RESET[failure])
            self._reset()
        else:
            self._send_chunk(b"")

    def _send_head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _send_chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _reset(self):
        """A close that does not linger sends RST, but only once the reader has let go of the socket too."""
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close_connection = True
        self.rfile.close()
        self.connection.close()
