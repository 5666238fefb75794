"""A worker process runs the jobs that its parent sends, under a memory cap."""

import os
import resource
import sys
from multiprocessing.connection import Connection

import msgspec

from sorterd.system.lifetime import serve_only


def serve(descriptor: int, parent: int, memory_mb: int, niceness: int) -> None:
    """Limit this process, and then run the jobs that come over a socket until it closes."""
    serve_only(parent)
    _, ceiling = resource.getrlimit(resource.RLIMIT_AS)
    cap = (
        memory_mb * 2**20 if ceiling == resource.RLIM_INFINITY else min(memory_mb * 2**20, ceiling)
    )
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold the document
    os.nice(niceness)
    connection = Connection(descriptor)
    connection.send_bytes(b"ready")
    while True:
        function, arguments = connection.recv()
        # The result is not pickled: the parent must not run what a subverted parser sends it.
        connection.send_bytes(msgspec.msgpack.encode(function(*arguments)))


if __name__ == "__main__":
    serve(*map(int, sys.argv[1:]))
