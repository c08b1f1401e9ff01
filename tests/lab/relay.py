"""A loopback TCP relay that can cut or freeze its connections."""

import select
import socket
import threading
from contextlib import ExitStack, suppress


class Relay:
    def __init__(self, to_port):
        self._to_port = to_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._peers = {}
        self._frozen = self._cut = self._closed = False
        self._thread = threading.Thread(target=self._pump, daemon=True)
        self._thread.start()

    def freeze(self):
        self._frozen = True

    def cut(self):
        self._cut = True

    def drop_connections(self):
        """Like `cut`, but new connections still get through."""
        for connection in list(self._peers):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._closed = True
        self._thread.join()

    def _pump(self):
        with ExitStack() as sockets:
            sockets.enter_context(self._listener)
            while not (self._closed or self._cut):
                watched = [] if self._frozen else [self._listener, *self._peers]
                for ready in select.select(watched, [], [], 0.02)[0]:
                    if ready is self._listener:
                        near = sockets.enter_context(ready.accept()[0])
                        far = sockets.enter_context(
                            socket.create_connection(("127.0.0.1", self._to_port))
                        )
                        self._peers |= {near: far, far: near}
                    else:
                        self._forward(ready)

    def _forward(self, source):
        with suppress(OSError):
            if data := source.recv(65536):
                self._peers[source].sendall(data)
                return
        with suppress(OSError):
            self._peers.pop(source).shutdown(socket.SHUT_WR)
