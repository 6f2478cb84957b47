"""How every Numba kernel is compiled."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile at the first call, release the GIL, and cache the machine code where that is possible."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    # Inside a zip, Numba caches in the home folder and fails at the first call if it is read-only.
    if os.path.isfile(function.__code__.co_filename):
        with suppress(RuntimeError):  # no writable cache folder
            compiled.enable_caching()
    return compiled


def inlined(function: F) -> F:
    """A helper of kernels, merged into its caller so that passing arrays costs no reference counting."""
    return numba.njit(inline="always")(function)
