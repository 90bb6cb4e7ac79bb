"""Inner loops as machine code, by numba. They get their arrays from Python, and allocate none."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit, types
from numba.core.cgutils import true_bit
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

Numbers = NDArray[np.int32]
Hashes = NDArray[np.uint64]
Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime, passing an array on counts no reference, which saves a third of a scan.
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


# A hash table on plain arrays, which takes keys with the same 64-bit FNV-1a hash for equal.
HASH_START, _HASH_FACTOR = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)


@compiled_part
def hashed(key: np.uint64, value: int) -> np.uint64:
    """Unsigned, since numba takes it that a signed product never overflows."""
    return (key ^ np.uint64(value)) * _HASH_FACTOR


def new_numbering(most: int) -> tuple[Numbers, Hashes]:
    """An empty hash table for `number_of`: its slots, and by number the key."""
    return np.zeros(1 << (2 * most).bit_length(), np.int32), np.empty(most + 2, np.uint64)


@compiled_part
def number_of(key: np.uint64, unused: int, slots: Numbers, keys: Hashes) -> int:
    """A new key gets the number `unused`, which is above 0."""
    slot = np.int64(key ^ key >> np.uint64(32)) & (len(slots) - 1)
    while slots[slot] and keys[slots[slot]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    if not slots[slot]:
        slots[slot], keys[unused] = unused, key
    return int(slots[slot])
