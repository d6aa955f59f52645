"""Loops that numba compiles to machine code, where array operations would spend their time on overhead.

A kernel's annotations give its one signature, so it compiles once and never in the middle of a search.
Indices are checked: a damaged model or a plugin's wrong id raises IndexError. The code is cached on disk
until the kernel's own file changes, so a kernel must not use functions or constants of other modules.
numba compiles neither `:=` nor `zip(strict=True)`. Each numpy function that a kernel calls, and each
assignment to a slice, is compiled apart and slows a machine's first start, so plain loops are preferred.
"""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import closing
from functools import cache, wraps
from importlib import import_module
from typing import Annotated, Any, TypeVar, cast, get_type_hints

import numpy as np
from numpy.typing import DTypeLike, NDArray

from dcproxy.kernels.sharing import share_out, take_share

Bytes = Annotated[NDArray[Any], np.uint8, 1]
ByteRows = Annotated[NDArray[Any], np.int8, 2]
Flags = Annotated[NDArray[Any], np.bool, 1]
Ints = Annotated[NDArray[Any], np.int32, 1]
IntRows = Annotated[NDArray[Any], np.int32, 2]
Hashes = Annotated[NDArray[Any], np.uint64, 1]
Floats = Annotated[NDArray[Any], np.float32, 1]
FloatRows = Annotated[NDArray[Any], np.float32, 2]
Doubles = Annotated[NDArray[Any], np.float64, 1]
DoubleRows = Annotated[NDArray[Any], np.float64, 2]

WRITTEN = "written"
"""Ends the annotation of an array that the kernel changes. The caller must pass it in that very type."""

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
_OPTIONS["no_cfunc_wrapper"] = True
_COMPILING = "compiling for this machine, {} of {}; later starts reuse it"
_unloaded: dict[str, tuple[int, Callable[[], Any]]] = {}
"""By `module:function`, the size of each kernel's code and what compiles or loads it."""


def record(fields: type) -> np.dtype[np.void]:
    """The type of an array whose items have the fields of a NamedTuple. A kernel reads them as attributes.

    There an item points into its array and does not keep it alive, so the array must be used again later.
    """
    types = {bool: np.bool, int: np.int32, float: np.float32}
    return np.dtype([(name, types.get(hint, hint)) for name, hint in get_type_hints(fields).items()], True)


def kernel(function: _Function) -> _Function:
    """The function, compiled at its first call. Arguments are positional, and are cast to their types."""
    return _kernel(function, checked=True)


def unchecked_kernel(function: _Function) -> _Function:
    """A kernel whose indices cannot come from a model or a plugin. Its inner loops vectorise better."""
    return _kernel(function, checked=False)


def offline_kernel(function: _Function) -> _Function:
    """An unchecked kernel that only a build calls, so `compile_kernels` spends no time on it."""
    return _kernel(function, checked=False, offline=True)


def compile_kernels(progress: Callable[[str], None] | None = None) -> None:
    """Compile or load the kernels of all imported modules now. On a new machine, several processes do."""
    kernels = dict(sorted(_unloaded.copy().items(), key=lambda item: -item[1][0]))
    # The smallest kernel shows whether the cache is empty and can be filled. The largest are given out first.
    own = [name for name in kernels if name.startswith(("dcproxy.", "dcproxy_plugins."))]
    if len(own) > 1 and (stats := kernels[own.pop()][1]().stats).cache_misses and stats.cache_path:
        with closing(share_out(own)) as share:
            for name in share:
                if progress:
                    progress(_COMPILING.format(own.index(name) + 1, len(own)))
                kernels[name][1]()
        progress = None
    for number, (_, compiled) in enumerate(kernels.values(), 1):
        if progress:
            progress(_COMPILING.format(number, len(kernels)))
        compiled()


def compile_share() -> None:
    """The program of a process that `share_out` starts."""
    for name in take_share(sys.stdin.fileno(), sys.argv[1:]):
        import_module(name.partition(":")[0])
        _unloaded[name][1]()


def _kernel(function: _Function, checked: bool, offline: bool = False) -> _Function:
    hints = get_type_hints(function, include_extras=True)
    del hints["return"]
    forms = [getattr(hint, "__metadata__", (hint, 0)) for hint in hints.values()]
    casts = [form[0] if form[1:] in ((1,), (2,)) else None for form in forms]
    name = f"{function.__module__}:{function.__qualname__}"

    @cache
    def compiled() -> Any:
        code = _compile(function, tuple(_numba_type(*form) for form in forms), checked)
        _unloaded.pop(name, None)
        return code

    @wraps(function)
    def call(*arguments: Any) -> Any:
        pairs = zip(arguments, casts, strict=True)
        return compiled()(*[value if to is None else np.ascontiguousarray(value, to) for value, to in pairs])

    if not offline:
        _unloaded[name] = len(function.__code__.co_code), compiled
    return cast(_Function, call)


@cache
def _numba() -> Any:
    """Imported on first use, because that is slow."""
    import numba

    if folder := os.environ.get("DCPROXY_KERNELS"):
        from dcproxy.kernels.prebuilt import keep_kernels_in

        keep_kernels_in(folder)
    return numba


def _numba_type(dtype: DTypeLike, dimensions: int, written: str = "") -> Any:
    numba = _numba()
    element = numba.from_dtype(np.dtype(dtype))
    return numba.types.Array(element, dimensions, "C", readonly=not written) if dimensions else element


def _compile(function: Callable[..., Any], signature: tuple[Any, ...], checked: bool) -> Any:
    """numba makes millions of objects, and collecting them meanwhile would take a fifth of the time."""
    numba, collecting = _numba(), gc.isenabled()
    gc.disable()
    try:
        return numba.njit(signature, cache=True, boundscheck=checked, **_OPTIONS)(function)
    except (RuntimeError, OSError):  # No folder for the cache can be written.
        return numba.njit(signature, boundscheck=checked, **_OPTIONS)(function)
    finally:
        if collecting:
            gc.enable()
