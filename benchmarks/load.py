"""A client that does as little as it can, so that it leaves the processor to the server."""

import re
import selectors
import socket
import time

_PATIENCE_SECONDS = 60
_LAST_CHUNK = b"\r\n0\r\n\r\n"


class _Connection:
    def __init__(self, port):
        self.socket = socket.socket()
        self.began = time.perf_counter()
        self.socket.connect(("127.0.0.1", port))

    def send(self, request):
        self.socket.sendall(request)
        self._tail, self._missing = None, None

    def receive(self):
        """Whether the response is now whole. Any status but 200 is an error."""
        data = self.socket.recv(2**16)
        if not data or (self._tail is None and not data.startswith(b"HTTP/1.1 200")):
            raise ConnectionError(f"the server answered {data[:500]!r}")
        if self._tail is None:
            head, _, data = data.partition(b"\r\n\r\n")
            length = re.search(rb"(?i)content-length: (\d+)", head)
            self._tail, self._missing = b"", length and int(length[1])
        if self._missing is not None:
            self._missing -= len(data)
            return self._missing == 0
        self._tail = (self._tail + data[-len(_LAST_CHUNK) :])[-len(_LAST_CHUNK) :]
        return self._tail == _LAST_CHUNK


def send(port, workload, count, connections=16):
    """Sends so many requests. Gives the seconds from each connection's opening to its last answer."""
    requests, lifetimes = workload.requests(), []
    with selectors.DefaultSelector() as selector:
        for _ in range(min(connections, count)):
            connection = _Connection(port)
            selector.register(connection.socket, selectors.EVENT_READ, connection)
            connection.send(next(requests))
            count -= 1
        while selector.get_map():
            if not (ready := selector.select(_PATIENCE_SECONDS)):
                raise TimeoutError("the server has stopped answering")
            for connection in [key.data for key, _ in ready if key.data.receive()]:
                if count:
                    connection.send(next(requests))
                    count -= 1
                else:
                    lifetimes.append(time.perf_counter() - connection.began)
                    selector.unregister(connection.socket)
                    connection.socket.close()
    return lifetimes
