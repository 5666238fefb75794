"""Runs a command on a terminal, where it may ask questions."""

import contextlib
import os
import pty
import subprocess

from tests.home import PROGRAM


def on_a_terminal(typed, *words, status=0):
    """Run a command with these lines typed ahead, and return what the terminal showed."""
    ours, theirs = pty.openpty()
    with subprocess.Popen([PROGRAM, *words], stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        os.write(ours, "".join(f"{line}\n" for line in typed).encode() + b"\x04")
        shown = b""
        with contextlib.suppress(OSError):  # The terminal is closed when the program ends.
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert process.returncode == status, shown.decode()
    return shown.decode()
