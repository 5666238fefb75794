"""A model as one private file: a joblib pickle, then a trailer that is checked before loading."""

import fcntl
import mmap
import os
import stat
from pathlib import Path

import joblib
import msgspec
from zlib_ng.zlib_ng import crc32

from sorterd.errors import ModelError
from sorterd.model.model import Model

FORMAT = 4
"""Raise it whenever a class that is saved with the model changes its attributes."""

_TRAILER_SIZE = 128


class _Trailer(msgspec.Struct):
    format: int
    checksum: int
    scikit_learn: str | None


def save(model: Model, path: Path) -> None:
    """Replace the file at once and durably. A failure leaves the old one as it was."""
    model.drop_unused_terms()
    _ = model.classifier(), model.trials  # Both are made when first asked for.
    temporary = path.with_name(path.name + ".new")
    folder = os.open(path.parent, os.O_RDONLY | os.O_DIRECTORY)
    try:
        # Savers share the temporary name, so that one that was killed leaves no litter.
        fcntl.flock(folder, fcntl.LOCK_EX)
        temporary.unlink(missing_ok=True)
        _write(model, temporary)
        temporary.replace(path)
        os.fsync(folder)
    finally:
        temporary.unlink(missing_ok=True)
        os.close(folder)


def load(path: Path) -> Model:
    """Map the file's arrays into memory. Unpickling runs code, so the file is vetted first."""
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            if cause := _distrust(file.fileno()) or _defect(file.fileno()):
                raise ModelError(path, cause)
            # joblib opens the name again for each array, and a retrain may replace the file.
            model: Model = joblib.load(f"/proc/self/fd/{file.fileno()}", mmap_mode="r")
    except FileNotFoundError:
        raise ModelError(path, "does not exist") from None
    except OSError as error:
        raise ModelError(path, f"cannot be read: {error.strerror}") from error
    except (ImportError, AttributeError) as error:
        raise ModelError(path, f"was saved by other versions of the libraries ({error})") from error
    return model


def _write(model: Model, path: Path) -> None:
    with open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600), "r+b") as file:
        joblib.dump(model, file)
        file.flush()
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as pickled:
            version = _scikit_learn_version() if pickled.find(b"sklearn.") >= 0 else None
            trailer = _Trailer(FORMAT, crc32(pickled), version)
        file.write(msgspec.json.encode(trailer).ljust(_TRAILER_SIZE))
        file.flush()
        os.fsync(file.fileno())


def _distrust(descriptor: int) -> str | None:
    status = os.fstat(descriptor)
    if status.st_uid != os.geteuid():
        return "belongs to another user"
    if status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        return "can be written by other users"
    return None


def _defect(descriptor: int) -> str | None:
    size = os.fstat(descriptor).st_size - _TRAILER_SIZE
    if size <= 0:
        return "is damaged: it is cut short"
    try:
        trailer = msgspec.json.decode(os.pread(descriptor, _TRAILER_SIZE, size), type=_Trailer)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return "is damaged: it does not end as a model does"
    if trailer.format != FORMAT:
        return f"has format {trailer.format}, and this sorterd reads format {FORMAT}"
    if trailer.scikit_learn and trailer.scikit_learn != _scikit_learn_version():
        return f"was saved with scikit-learn {trailer.scikit_learn}, not {_scikit_learn_version()}"
    with mmap.mmap(descriptor, size, access=mmap.ACCESS_READ) as pickled:
        return None if crc32(pickled) == trailer.checksum else "is damaged: wrong checksum"


def _scikit_learn_version() -> str:
    from importlib.metadata import version

    return version("scikit-learn")
