"""Compiles the engines' inner loops with numba."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Counting references to the arrays that are passed around would take most of the time.
_OPTIONS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}


def inner(function: _Function) -> _Function:
    """For what only compiled code calls. Without a wrapper it compiles in half the time."""
    return cast(_Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def compiled(function: _Function) -> _Function:
    """It can make no arrays. The code is kept beside the source, or else in the user's cache."""
    try:
        return cast(_Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # neither place can be written to
        return cast(_Function, numba.njit(**_OPTIONS)(function))
