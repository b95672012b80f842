"""The one place where a function becomes a Numba kernel."""

from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """`numba.njit` with its result cached on disk, keeping the function's type for the type checker."""
    compile_ = numba.njit(cache=True, **options)
    return compile_ if function is None else cast(Any, compile_)(function)
