"""How every Numba kernel is compiled."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba

F = TypeVar("F", bound=Callable[..., Any])


@cache
def _stamps(folder: str) -> tuple:
    return tuple((file.stat().st_mtime, file.stat().st_size) for file in sorted(Path(folder).glob("*.py")))


def kernel(function: F) -> F:
    """Compile at the first call, release the GIL, and cache the machine code where that is possible."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    # Inside a zip, Numba caches in the home folder and fails at the first call if it is read-only.
    if os.path.isfile(function.__code__.co_filename):
        with suppress(RuntimeError):  # no writable cache folder
            compiled.enable_caching()
            # Numba would miss a change to a helper in another file, and go on running the old code.
            compiled._cache._cache_file._source_stamp = _stamps(os.path.dirname(function.__code__.co_filename))
    return compiled


def inlined(function: F) -> F:
    """A helper of kernels, merged into its caller so that passing arrays costs no reference counting."""
    return numba.njit(inline="always")(function)


def lean(function: F, inline: bool = False) -> F:
    """A helper that only kernels call and that allocates nothing, so it needs no reference counts or wrappers."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": inline}
    compiled = numba.njit(error_model="numpy", **options)(function)
    # Numba would compile it again for each constant that it is called with.
    template = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: template(tuple(map(numba.types.unliteral, kinds)), named)
    return compiled


def hot(function: F) -> F:
    """A lean helper in an inner loop, which LLVM merges into its callers."""
    return lean(function, inline=True)
