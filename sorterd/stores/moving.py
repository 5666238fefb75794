"""Moving one file so that nothing is replaced or lost, wherever the process dies.

The two hidden names that a move may use follow from its source and target, so `settle_file` can
find them again with nothing but the journal's intent.
"""

import contextlib
import ctypes
import errno
import hashlib
import os
import shutil
from collections.abc import Iterable

from sorterd.stores.names import numbered
from sorterd.stores.stamps import fingerprint_of

_AT_FDCWD = -100
_RENAME_NOREPLACE = 1
_UNSUPPORTED = frozenset({errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP})
_COARSEST_MTIME_SECONDS = 2
_renameat2 = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None)


class SourceChangedError(OSError):
    """The file was edited or replaced before it could be moved. It is still in its folder."""


def move_file(source: str, target: str) -> None:
    """Move a file, or raise `OSError` and leave it. The caller syncs the two directories."""
    try:
        try:
            _rename_without_replacing(source, target)
        except OSError as error:
            if error.errno not in _UNSUPPORTED:
                raise
            _move_by_way_of_hidden_name(source, target)
    except OSError as error:
        # Bind mounts and subvolumes give EXDEV even where st_dev is equal, so we try first.
        if error.errno != errno.EXDEV:
            raise
        _move_across_filesystems(source, target)


def settle_file(source: str, target: str, fingerprint: str | None = None) -> bool:
    """Finish or take back an interrupted move, and say whether the file has left its source.

    `fingerprint` is the source's, for where another file may since have taken its name.
    """
    taken, copy = _hidden_names(source, target)
    if os.path.lexists(copy):
        _remove_placeholder(target)
        os.unlink(copy)
    if os.path.lexists(taken):
        if _is_copy(taken, target):
            os.unlink(taken)
            return True
        _remove_placeholder(target)
        _put_back(taken, source)
        return False
    try:
        found = fingerprint_of(os.lstat(source))
    except (FileNotFoundError, NotADirectoryError):
        return True
    if fingerprint not in (None, found):
        return os.path.lexists(target)
    if not _is_copy(source, target):
        return False
    _remove_source(source, target, found)
    return True


def sync_directories(paths: Iterable[str]) -> None:
    for path in set(paths):
        try:
            _sync(path)
        except OSError as error:
            # Some filesystems cannot sync a directory, and one that is gone has nothing to sync.
            if error.errno not in {*_UNSUPPORTED, errno.ENOENT, errno.EACCES}:
                raise


def _rename_without_replacing(source: str, target: str) -> None:
    if _renameat2 is None:
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))
    old, new = os.fsencode(source), os.fsencode(target)
    if _renameat2(_AT_FDCWD, old, _AT_FDCWD, new, _RENAME_NOREPLACE):
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number), source, None, target)


def _hidden_names(source: str, target: str) -> tuple[str, str]:
    """Where the source is taken aside, and where its copy is written."""
    mark = hashlib.sha256(os.fsencode(f"{source}\0{target}")).hexdigest()[:16]
    return (
        os.path.join(os.path.dirname(source), f".sorterd-{mark}.original"),
        os.path.join(os.path.dirname(target), f".sorterd-{mark}.copy"),
    )


def _move_by_way_of_hidden_name(source: str, target: str) -> None:
    # Linking the source and then unlinking it would lose a file renamed onto it in between.
    taken, _ = _hidden_names(source, target)
    os.rename(source, taken)
    try:
        _publish(taken, target)
    except OSError:
        _put_back(taken, source)
        raise


def _publish(hidden: str, name: str) -> None:
    """Give a file under one of our hidden names a public one, by the best means there is."""
    try:
        _rename_without_replacing(hidden, name)
        return
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
    try:
        os.link(hidden, name)
    except OSError as error:
        if error.errno not in {*_UNSUPPORTED, errno.EPERM}:
            raise
        # No hard links either: claim the name with an empty file, and replace only that.
        os.close(os.open(name, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        try:
            os.rename(hidden, name)
        except OSError:
            _remove_placeholder(name)
            raise
    else:
        os.unlink(hidden)


def _put_back(taken: str, source: str) -> None:
    folder, name = os.path.split(source)
    if os.path.lexists(source) and os.path.samestat(os.lstat(taken), os.lstat(source)):
        os.unlink(taken)  # An earlier try got as far as the link.
        return
    for free in numbered(name):
        with contextlib.suppress(FileExistsError):
            _publish(taken, os.path.join(folder, free))
            return


def _remove_placeholder(path: str) -> None:
    if os.path.isfile(path) and not os.lstat(path).st_size:
        os.unlink(path)


def _move_across_filesystems(source: str, target: str) -> None:
    _, copy = _hidden_names(source, target)
    before = os.lstat(source)
    try:
        _copy(source, copy, before)
        if not _same_bytes(source, copy):
            raise SourceChangedError("it changed while it was being copied")
        _publish(copy, target)
    except OSError:
        with contextlib.suppress(OSError):
            os.unlink(copy)
        raise
    _remove_source(source, target, fingerprint_of(before))


def _copy(source: str, copy: str, original: os.stat_result) -> None:
    os.close(os.open(copy, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    shutil.copyfile(source, copy)
    with contextlib.suppress(OSError):  # Only root may give a file away.
        os.chown(copy, original.st_uid, original.st_gid)
    os.utime(copy, ns=(original.st_atime_ns, original.st_mtime_ns))
    with contextlib.suppress(PermissionError):  # FAT and many shares have no modes.
        shutil.copystat(source, copy)
    _sync(copy)


def _remove_source(source: str, target: str, fingerprint: str) -> None:
    """Remove a source whose copy is at the target or, if it must stay, that copy instead."""
    taken, _ = _hidden_names(source, target)
    try:
        sync_directories([os.path.dirname(target)])
        os.rename(source, taken)
    except OSError:
        os.unlink(target)
        raise
    if fingerprint_of(os.lstat(taken)) != fingerprint:
        os.unlink(target)
        _put_back(taken, source)
        raise SourceChangedError("it changed while it was being copied")
    os.unlink(taken)


def _is_copy(original: str, target: str) -> bool:
    if os.path.islink(target) or not os.path.isfile(target):
        return False
    apart = abs(os.lstat(original).st_mtime - os.lstat(target).st_mtime)
    return apart <= _COARSEST_MTIME_SECONDS and _same_bytes(original, target)


def _same_bytes(one: str, other: str) -> bool:
    with open(one, "rb") as first, open(other, "rb") as second:
        digests = {hashlib.file_digest(file, "sha256").digest() for file in (first, second)}
    return len(digests) == 1


def _sync(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
