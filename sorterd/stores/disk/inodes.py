"""Recognises a file after an edit and a rename, by its inode."""

import ctypes
import fcntl
import os

_FS_IOC_GETVERSION = 0x80087601
_AT_EMPTY_PATH = 0x1000
_STATX_BTIME = 0x800
_statx = getattr(ctypes.CDLL(None), "statx", None)


class _Statx(ctypes.Structure):
    """These are the 256 bytes that statx(2) fills, with names for the two fields that we read."""

    _fields_ = (
        ("mask", ctypes.c_uint32),
        ("before", ctypes.c_uint8 * 76),
        ("birth_time", ctypes.c_uint8 * 12),
        ("after", ctypes.c_uint8 * 164),
    )


def inode_identity(descriptor: int, found: os.stat_result) -> str:
    """Return the inode's number with its generation or birth time, or "" if it has neither.

    The number alone will not do, since a deleted file's number goes to the very next new file.
    """
    try:
        generation = fcntl.ioctl(descriptor, _FS_IOC_GETVERSION, bytes(8))[:4].hex()
    except OSError:
        generation = _birth_time(descriptor)
    return generation and f"{found.st_dev}:{found.st_ino}:{generation}"


def _birth_time(descriptor: int) -> str:
    answer = _Statx()
    if not _statx or _statx(descriptor, b"", _AT_EMPTY_PATH, _STATX_BTIME, ctypes.byref(answer)):
        return ""
    return bytes(answer.birth_time).hex() if answer.mask & _STATX_BTIME else ""
