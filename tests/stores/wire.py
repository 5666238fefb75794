"""A relay in front of a test's own server, which records commands and can cut the line."""

import contextlib
import re
import socket
import threading


class Wire:
    def __init__(self, server_port):
        self._server_port = server_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.commands = []
        self.connections = []
        self._cut = None
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cut()
        _shut(self._listener)

    def sent(self, pattern):
        return [command for command in self.commands if re.match(pattern, command, re.IGNORECASE)]

    def cut(self):
        for connection in self.connections:
            _shut(connection)

    def cut_at(self, command, carried_out):
        """Drop the line at the next such command, before or after the server gets it."""
        self._cut = command, carried_out

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self.connections.append(client)
                threading.Thread(target=self._upstream, args=[client], daemon=True).start()

    def _upstream(self, client):
        with (
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", self._server_port)) as server,
            client.makefile("rb") as lines,
        ):
            for each in (client, server):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            replies = threading.Thread(target=_downstream, args=[server, client], daemon=True)
            replies.start()
            for line in lines:
                command = line.decode().strip().partition(" ")[2]
                if command:
                    self.commands.append(command)
                if self._cut and command.startswith(self._cut[0]):
                    carried_out, self._cut = self._cut[1], None
                    _shut(client)
                    if carried_out:
                        server.sendall(line)
                        replies.join()
                    break
                server.sendall(line)
            server.shutdown(socket.SHUT_WR)


def _downstream(server, client):
    with contextlib.suppress(OSError):
        while data := server.recv(65536):
            client.sendall(data)
    _shut(client)


def _shut(connection):
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()
