"""Keys for stored work, which differ whenever code could tell two values apart.

An object is taken apart as pickle would take it apart, so a type that this module has never heard
of still gives up its class and its whole state. Pickle's own bytes would not do: they depend on
the order of sets and on which equal strings are one object, and they name a function without
holding its code.
"""

import copyreg
import dis
import hashlib
import pickle
import sys
import uuid
import weakref
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePath
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claimbench.errors import DataError

SCALARS = frozenset([type(None), type(...), bool, int, float, complex, str])
BUFFERS = frozenset([bytes, bytearray, pickle.PickleBuffer])

# A class made inside a function has no name that another process could look up.
_local_classes: weakref.WeakKeyDictionary[type, str] = weakref.WeakKeyDictionary()
_frozen_arrays: dict[int, bytes] = {}


def cache_key(*values: object) -> str:
    """Hash everything about some values: content, types, labels, order and code.

    Equal values give the same key in every process. A function or class that can be imported
    counts by its name, and such a function by its own code and defaults too. Any other function
    also counts by the variables that it reads. A path counts by its name, not by its file.

    Parameters
    ----------
    *values
        Functions, and anything that can be pickled.

    Raises
    ------
    DataError
        If a value hides its state, as an open file or a generator does.

    Examples
    --------
    >>> cache_key([1, 2]) == cache_key([1, 2])
    True
    >>> cache_key([1, 2]) == cache_key((1, 2))
    False
    """
    try:
        return _Hasher().hash(values).hex()[:24]
    except RecursionError as error:
        raise DataError("Cannot fingerprint a value that is nested so deeply.") from error


class _Hasher:
    """Hashes each object once, however many others refer to it."""

    def __init__(self) -> None:
        # Holding an object keeps its id from passing to another.
        self._seen: dict[int, tuple[object, bytes]] = {}

    def hash(self, value: Any) -> bytes:
        if type(value) in SCALARS:
            return _sha256(repr(value).encode())
        if id(value) not in self._seen:
            self._seen[id(value)] = value, _sha256(b"cycle to %d" % len(self._seen))
            self._seen[id(value)] = value, self._hash_object(value)
        return self._seen[id(value)][1]

    def _hash_object(self, value: Any) -> bytes:
        kind = type(value)
        if kind in BUFFERS:
            content = memoryview(value).tobytes()
        elif kind in (list, tuple) and set(map(type, value)) <= SCALARS:
            content = b"scalars" + repr(value).encode()
        elif kind in (list, tuple):
            content = b"objects" + b"".join(map(self.hash, value))
        elif kind in (set, frozenset):
            content = b"".join(sorted(_Hasher().hash(member) for member in value))
        elif kind is np.ndarray:
            content = self._hash_array(value)
        else:
            return _sha256(b"state" + self.hash(_state(value)))
        return _sha256(kind.__name__.encode() + _sha256(content))

    def _hash_array(self, array: NDArray[Any]) -> bytes:
        # Sums round differently by row and by column, so the order in memory counts.
        header = _sha256(
            repr((_dtype_name(array.dtype), array.shape, np.isfortran(array))).encode()
        )
        if array.dtype.hasobject:
            return header + self.hash(array.ravel().tolist())
        return header + _hash_content(array)


@lru_cache(maxsize=64)
def _dtype_name(dtype: np.dtype[Any]) -> str:
    """Slow to work out, and a list of images asks for the same one thousands of times."""
    return repr(dtype)


def _hash_content(array: NDArray[Any]) -> bytes:
    """An array that cannot change is hashed once, as a split is an argument of many stages."""
    if not _is_frozen(array):
        _frozen_arrays.pop(id(array), None)
    elif id(array) in _frozen_arrays:
        return _frozen_arrays[id(array)]
    content = hashlib.sha256(array.ravel("A").view(np.uint8).data).digest()
    if _is_frozen(array):
        _frozen_arrays[id(array)] = content
        weakref.finalize(array, _frozen_arrays.pop, id(array), None)
    return content


def _is_frozen(array: object) -> bool:
    """Whether an array is read-only, and so is the memory that it is a view of."""
    while type(array) is np.ndarray and not array.flags.writeable:
        array = array.base
    return array is None or type(array) is bytes


def _sha256(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


def _state(value: Any) -> tuple[object, ...]:
    """What an object is made of, in simpler objects."""
    if type(value) in (dict, MappingProxyType):
        return type(value).__name__, list(value), list(value.values())
    if isinstance(value, type):
        return "class", value.__module__, value.__qualname__, _class_token(value)
    if isinstance(value, ModuleType):
        return "module", value.__name__
    if isinstance(value, FunctionType):
        return _function_state(value)
    if isinstance(value, CodeType):
        names = value.co_names, value.co_varnames, value.co_freevars
        signature = value.co_argcount, value.co_kwonlyargcount, value.co_flags
        return "code", value.co_code, value.co_exceptiontable, value.co_consts, names, signature
    if isinstance(value, PurePath):
        return type(value), str(value)
    if isinstance(value, np.ndarray) and not isinstance(value, np.ma.MaskedArray):
        # numpy pickles a subclass without its attributes.
        attributes = None if isinstance(value, np.memmap) else getattr(value, "__dict__", None)
        return type(value), np.asarray(value), attributes
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        return _tensor_state(value, torch)
    return _pickled_state(value)


def _is_importable(value: type | FunctionType) -> bool:
    found: object = sys.modules.get(value.__module__)
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value


def _class_token(kind: type) -> str | None:
    if kind.__module__ == "builtins" or _is_importable(kind):
        return None
    return _local_classes.setdefault(kind, uuid.uuid4().hex)


def _function_state(function: FunctionType) -> tuple[object, ...]:
    defaults = function.__defaults__, function.__kwdefaults__
    own = "function", function.__module__, function.__qualname__, function.__code__, defaults
    if _is_importable(function):
        return own
    cells = [_cell_content(cell) for cell in function.__closure__ or ()]
    names = sorted(set(_global_names(function.__code__)) & function.__globals__.keys())
    return *own, vars(function), cells, {name: function.__globals__[name] for name in names}


def _cell_content(cell: CellType) -> list[object]:
    try:
        return [cell.cell_contents]
    except ValueError:  # the variable is not assigned yet
        return []


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _tensor_state(tensor: Any, torch: Any) -> tuple[object, ...]:
    """A pickled tensor holds the address of its storage, and leaves out its gradient."""
    if tensor.layout != torch.strided or tensor.is_quantized or tensor.is_nested:
        return _pickled_state(tensor)
    values = tensor.detach().cpu().resolve_conj().resolve_neg()
    content = values.clone(memory_format=torch.contiguous_format).view(-1).view(torch.uint8).numpy()
    form = str(tensor.dtype), str(tensor.device), tuple(tensor.shape), tensor.stride()
    gradient = tensor.grad if tensor.is_leaf else None
    return type(tensor), form, content, tensor.requires_grad, gradient, vars(tensor)


def _pickled_state(value: Any) -> tuple[object, ...]:
    reducer = copyreg.dispatch_table.get(type(value))
    try:
        recipe = reducer(value) if reducer else value.__reduce_ex__(5)
    except Exception as error:  # a class may refuse with any exception
        raise DataError(
            f"Cannot fingerprint a {type(value).__name__}. Use arrays, tables or lists."
        ) from error
    if isinstance(recipe, str):  # the name of a global, such as a function written in C
        return type(value), getattr(value, "__module__", None), recipe
    parts = [list(part) if isinstance(part, Iterator) else part for part in recipe]
    # The recipes of some subclasses, such as those of Counter and defaultdict, omit attributes.
    is_container = isinstance(value, dict | list | set)
    return type(value), parts, getattr(value, "__dict__", None) if is_container else None
