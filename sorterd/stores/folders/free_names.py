"""Chooses the name that a file gets in its new folder."""

import contextlib
import os
from collections.abc import Container, Sequence

from sorterd.console.terminal import short_path
from sorterd.errors import UsageError
from sorterd.stores.disk.files import open_plain
from sorterd.stores.disk.names import numbered
from sorterd.stores.folders.neighbours import companion_name, is_checksum, stem_of

_CHECKSUM_BYTES = 4096


def free_name(wanted: str, directory: str, taken: Container[str]) -> str:
    names = numbered(wanted)
    while (name := next(names)) in taken or os.path.lexists(f"{directory}/{name}"):
        pass
    return name


def free_name_for_all(
    source: str, companions: Sequence[str], wanted: str, directory: str, taken: Container[str]
) -> str:
    """Return a name for a file under which its companions' names are free too.

    A saved page refers to its folder by name, so it keeps its own name or raises `UsageError`.
    A file that its checksum names keeps its name too, unless that is taken.
    """
    inbox, old = os.path.split(source)
    present = os.listdir(directory) if os.access(directory, os.R_OK) else []
    # A sidecar such as `a.xmp` would belong to an `a.docx` there just as much as to our `a.pdf`.
    stems = set(map(stem_of, present)) if any(old not in name for name in companions) else set()

    def is_free(name: str) -> bool:
        names = (name, *(companion_name(companion, old, name) for companion in companions))
        clash = any(n in taken or os.path.lexists(f"{directory}/{n}") for n in names)
        return not clash and stem_of(name) not in stems

    folder = next((name for name in companions if os.path.isdir(f"{inbox}/{name}")), None)
    if folder is None:
        checksums = (f"{inbox}/{name}" for name in companions if is_checksum(name))
        is_named_there = any(_mentions(checksum, old) for checksum in checksums)
        return next(filter(is_free, numbered(old if is_named_there else wanted)))
    if _device_of(directory) != _device_of(inbox):
        raise UsageError(f"its folder {folder} cannot go to another filesystem with it")
    if not is_free(old):
        raise UsageError(f"a saved page needs its own name, and {short_path(directory)} has that")
    return old


def _mentions(checksum: str, name: str) -> bool:
    with contextlib.suppress(OSError), open_plain(checksum) as file:
        return os.fsencode(name) in file.read(_CHECKSUM_BYTES)
    return False


def _device_of(directory: str) -> int:
    while not os.path.isdir(directory):
        directory = os.path.dirname(directory)
    return os.stat(directory).st_dev
