"""fakeredis on the Unix socket named by the first argument, for machines with no Redis."""

import itertools
import socket
import sys
from typing import Any

from fakeredis import TcpFakeServer


class UnixFakeServer(TcpFakeServer):
    address_family = socket.AF_UNIX
    request_queue_size = 128

    def __init__(self, path: Any) -> None:
        super().__init__(path)
        self.ports = itertools.count(1)
        base: Any = self.RequestHandlerClass

        class Handler(base):  # type: ignore[misc]
            def setup(self) -> None:
                super().setup()
                # The socket does not block, which would cut a long reply short.
                outgoing = self.connection.dup()
                outgoing.settimeout(60)
                self.writer.write = outgoing.sendall
                self.outgoing = outgoing

            def finish(self) -> None:
                self.outgoing.close()
                super().finish()

        self.RequestHandlerClass = Handler

    def get_request(self) -> tuple[Any, Any]:
        # fakeredis tells its clients apart by host and port.
        return self.socket.accept()[0], ("localhost", next(self.ports))


if __name__ == "__main__":
    UnixFakeServer(sys.argv[1]).serve_forever()
