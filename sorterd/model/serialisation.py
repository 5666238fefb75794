"""Turns a model into MessagePack and raw arrays, and back, without running code from the data.

Decoding can make only numbers, strings, containers, arrays and instances of the classes of this
package. It sets an instance's attributes and calls none of its methods.
"""

import importlib
import math
from functools import cache
from typing import Any

import numpy as np
from msgspec import msgpack
from numpy.typing import NDArray
from scipy import sparse

_PACKAGE = "sorterd.model."
_TEXT_ERRORS = "surrogatepass"  # A folder's name need not be valid UTF-8.
_CONTAINERS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_SPARSE = {"csr": sparse.csr_array, "csc": sparse.csc_array}

_Positions = dict[int, tuple[int, NDArray[Any]]]
"""The position of each array that has been described, by its id."""


def encode(root: object) -> tuple[bytes, list[NDArray[Any]]]:
    """Return a description of the object, and the arrays that it refers to by their position.

    Each part that is not a number becomes a list that begins with its kind. An array that several
    parts share is stored once.
    """
    arrays: list[NDArray[Any]] = []
    return msgpack.encode(_described(root, arrays, {})), arrays


def decode(description: bytes, buffers: list[memoryview]) -> Any:
    """Return the object that `encode` described. Its arrays of numbers are views of the buffers."""

    return _built(buffers, msgpack.decode(description))


def _described(value: Any, arrays: list[NDArray[Any]], positions: _Positions) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, str):
        return value.encode(errors=_TEXT_ERRORS)
    if isinstance(value, np.ndarray):
        if id(value) not in positions:
            positions[id(value)] = len(arrays), value  # The reference keeps its id in use.
            arrays.append(np.packbits(value) if value.dtype == np.bool_ else value)
        position, _ = positions[id(value)]
        return ["array", position, value.dtype.str, value.shape]
    parts: Any
    if sparse.issparse(value):
        kind, parts = value.format, [value.data, value.indices, value.indptr, value.shape]
    elif isinstance(value, dict):
        kind, parts = "dict", list(value.items())
    elif type(value) in _CONTAINERS.values():
        kind, parts = type(value).__name__, value
    else:
        kind = f"{type(value).__module__}:{type(value).__name__}"
        _own_class(kind)
        parts = value if isinstance(value, tuple) else list(vars(value).items())
    return [kind, *(_described(part, arrays, positions) for part in parts)]


def _built(buffers: list[memoryview], value: Any) -> Any:
    """Build one part. A recursive closure would be a cycle, and keep the model's file mapped."""
    if not isinstance(value, list):
        return value.decode(errors=_TEXT_ERRORS) if isinstance(value, bytes) else value
    kind, *parts = value
    if kind == "array":
        position, dtype, shape = parts
        if np.dtype(dtype) == np.bool_:
            bits = np.unpackbits(np.frombuffer(buffers[position], np.uint8))
            return bits[: math.prod(shape)].view(np.bool_).reshape(shape)
        return np.frombuffer(buffers[position], dtype).reshape(shape)
    contents: Any = [each if type(each) is float else _built(buffers, each) for each in parts]
    if kind in _CONTAINERS:
        return _CONTAINERS[kind](contents)
    if kind == "dict":
        return dict(contents)
    if kind in _SPARSE:
        *arrays, shape = contents
        matrix = _SPARSE[kind](tuple(arrays), shape)
        matrix.check_format()  # scipy's compiled code trusts the indices.
        return matrix
    made = _own_class(kind)
    if issubclass(made, tuple):
        return tuple.__new__(made, contents)
    instance: object = object.__new__(made)
    vars(instance).update(contents)
    return instance


@cache
def _own_class(name: str) -> type:
    module, _, attribute = name.partition(":")
    if module.startswith(_PACKAGE):
        found = getattr(importlib.import_module(module), attribute)
        if isinstance(found, type) and found.__module__ == module:
            return found
    raise TypeError(f"{name} is no part of a model")
