"""Saves a model as one private file that holds only data, and maps it back into memory.

The file holds the arrays, then a table of contents, and then a trailer with a checksum.
"""

import json
import mmap
import os
import stat
import threading
import weakref
import zlib
from pathlib import Path

import msgspec
import numpy as np

from sorterd.errors import ModelError
from sorterd.model.model import Model
from sorterd.model.serialisation import decode, encode
from sorterd.system.files import replacing

FORMAT = 19
"""Raise it whenever a class that is saved with the model changes its attributes."""

_TRAILER_SIZE = 128
_ALIGNMENT = 64
_CHECKED_AT_A_TIME = 1 << 24
_mapped: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()
_mapped_lock = threading.Lock()


class _Contents(msgspec.Struct):
    """The contents describe the model, and follow its arrays in the file."""

    description: bytes
    extents: list[tuple[int, int]]
    """Where in the file each array starts and ends."""


class _Trailer(msgspec.Struct):
    """The trailer ends the file, and is read first."""

    format: int
    checksum: int
    contents_start: int = 0


def save(model: Model, path: Path) -> None:
    """Replace the file at once and durably. A failure leaves the old one as it was."""
    model.prepare_to_save()
    description, arrays = encode(model)
    with replacing(path) as draft, draft.open("r+b") as file:
        extents = []
        for array in arrays:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            extents.append((file.tell(), file.tell() + array.nbytes))
            file.write(np.ravel(array).data)
        contents_start = file.tell()
        file.write(msgspec.msgpack.encode(_Contents(description, extents)))
        file.flush()
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as written:
            trailer = _Trailer(FORMAT, _checksum(written, len(written)), contents_start)
        file.write(json.dumps(msgspec.to_builtins(trailer)).encode().ljust(_TRAILER_SIZE))


def load(path: Path) -> Model:
    """Return the saved model, with its arrays mapped from the file, or raise `ModelError`."""
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            _check_status(path, os.fstat(file.fileno()))
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        model = _read(path, mapped)
    except FileNotFoundError:
        raise ModelError(path, "does not exist") from None
    except OSError as error:
        raise ModelError(path, f"cannot be read: {error.strerror}") from error
    except (ImportError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise ModelError(path, f"is damaged: it does not hold a model ({error})") from error
    with _mapped_lock:
        _mapped.add(mapped)
    mapped.madvise(mmap.MADV_DONTNEED)  # Decoding has checked every index.
    return model


def give_back_pages() -> None:
    """Release the memory of every loaded model. Its pages return from the file as they are read."""
    with _mapped_lock:
        for mapped in _mapped:
            mapped.madvise(mmap.MADV_DONTNEED)


def _check_status(path: Path, status: os.stat_result) -> None:
    """Whoever can write the model decides where documents go."""
    if status.st_uid != os.geteuid():
        raise ModelError(path, "belongs to another user")
    if status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise ModelError(path, "can be written by other users")
    if status.st_size <= _TRAILER_SIZE:
        raise ModelError(path, "is damaged: it is cut short")


def _checksum(mapped: mmap.mmap, size: int) -> int:
    """Return the CRC of the first bytes, without having all their pages in memory at once."""
    checksum = 0
    with memoryview(mapped) as whole:
        for start in range(0, size, _CHECKED_AT_A_TIME):
            checksum = zlib.crc32(whole[start : min(start + _CHECKED_AT_A_TIME, size)], checksum)
            mapped.madvise(mmap.MADV_DONTNEED)
    return checksum


def _read(path: Path, mapped: mmap.mmap) -> Model:
    whole = memoryview(mapped)
    body = whole[:-_TRAILER_SIZE]
    trailer = msgspec.json.decode(whole[-_TRAILER_SIZE:], type=_Trailer)
    if trailer.format != FORMAT:
        cause = f"has format {trailer.format}, and this sorterd reads format {FORMAT}"
        raise ModelError(path, cause)
    if _checksum(mapped, len(body)) != trailer.checksum:
        raise ModelError(path, "is damaged: wrong checksum")
    contents = msgspec.msgpack.decode(body[trailer.contents_start :], type=_Contents)
    model = decode(contents.description, [body[start:end] for start, end in contents.extents])
    if not isinstance(model, Model):
        raise TypeError(f"it holds a {type(model).__name__}")
    return model
