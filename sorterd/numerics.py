"""Importing numpy without the parts that ranking never uses."""

import importlib.util
import sys

_UNUSED = ("f2py", "testing", "polynomial")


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
