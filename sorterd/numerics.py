"""Setting a process up for numpy."""

import ctypes
import importlib.util
import sys

_UNUSED = ("f2py", "testing", "polynomial")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_mallopt = getattr(ctypes.CDLL(None), "mallopt", None)


def import_numpy() -> None:
    """Call it before scipy is imported, whose `from numpy import *` would load them all.

    That is a third of the time that it takes to load a model. They still load if they are used.
    """
    import numpy

    for name in _UNUSED:
        if name in vars(numpy) or not (spec := importlib.util.find_spec(f"numpy.{name}")):
            continue
        assert spec.loader is not None
        spec.loader = importlib.util.LazyLoader(spec.loader)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(numpy, name, module)


def reuse_freed_memory() -> None:
    """glibc gives large blocks back at once, so each batch's arrays would be paged in anew."""
    if _mallopt:
        _mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)  # The most that it accepts.
        _mallopt(_M_TRIM_THRESHOLD, 256 * 2**20)
