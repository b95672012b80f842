"""The one place where a function becomes a Numba kernel."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, overload

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """`numba.njit` with its result cached on disk, keeping the function's type for the type checker."""
    if function is None:
        return partial(kernel, **options)
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # Neither the package's folder nor the user's can be written, as in a locked container.
        return numba.njit(**options)(function)
