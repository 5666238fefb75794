"""Measures the process's memory, and returns what is free to the operating system."""

import ctypes
import mmap
from pathlib import Path

_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


def trim_heap() -> None:
    """Release freed memory. glibc keeps that of small arrays, and cannot use it for large ones."""
    if _malloc_trim:
        _malloc_trim(0)
