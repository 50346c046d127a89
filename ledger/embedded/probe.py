"""Asking a server whether it takes connections.

The pid file still says "ready" while the server recovers from a backend's crash, and libpq's ping gives no answer if
one of the caller's PG* variables is invalid. So this sends the protocol's first message itself.
"""

import socket
import struct
from pathlib import Path

TIMEOUT_SECONDS = 5
PARAMETERS = b"user\0postgres\0database\0postgres\0\0"
STARTUP = struct.pack("!IHH", 8 + len(PARAMETERS), 3, 0) + PARAMETERS
TERMINATE = struct.pack("!cI", b"X", 4)
CANNOT_CONNECT_NOW = b"\0C57P03\0"


def accepts_connections(path: Path) -> bool:
    """Any other refusal, such as too many clients, comes from a server that is up. The real client will report it."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(TIMEOUT_SECONDS)
        try:
            connection.connect(str(path))
            connection.sendall(STARTUP + TERMINATE)
            reply = connection.recv(8192)
        except OSError:
            return False
    return bool(reply) and CANNOT_CONNECT_NOW not in reply
