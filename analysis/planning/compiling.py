"""Inner loops as machine code, by numba. They get their arrays from Python, and allocate none."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.core.cgutils import true_bit
from numba.extending import intrinsic, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime, passing an array on counts no reference, which halves a scan's time.
_OPTIONS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """Compile at the first call, and keep the machine code for later runs."""
    try:
        return cast(Function, njit(function, cache=True, nogil=True, **_OPTIONS))
    except RuntimeError:  # neither the install folder nor the user's cache can be written
        return cast(Function, njit(function, nogil=True, **_OPTIONS))


def compiled_part(function: Function) -> Function:
    """For a function that only compiled ones call."""
    return register_jitable(**_OPTIONS)(function)


def _instruction(build: Callable[[Any, Any], Any]) -> Callable[[Any], int]:
    """One processor instruction on a 64-bit mask, which numba does not offer by itself."""

    def typed(context: Any, mask: Any) -> Any:
        return types.int64(types.uint64), lambda _, builder, __, masks: build(builder, masks[0])

    return cast(Callable[[Any], int], intrinsic(typed))


lowest_bit = _instruction(lambda builder, mask: builder.cttz(mask, true_bit))
bit_count = _instruction(lambda builder, mask: builder.ctpop(mask))
