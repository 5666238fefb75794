"""Giving back memory that an idle daemon has no use for."""

import ctypes
import gc
import mmap

import numpy as np

_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


def give_back_memory() -> None:
    """What has been freed, and the mapped pages of models, which return as they are read."""
    gc.collect()
    for each in gc.get_objects():
        if type(each) is np.memmap and each.mode == "r" and isinstance(each.base, mmap.mmap):
            each.base.madvise(mmap.MADV_DONTNEED)
    if _malloc_trim:
        _malloc_trim(0)
