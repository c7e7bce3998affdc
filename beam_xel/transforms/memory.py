"""Keeps the allocator and the garbage collector from doing a worker's work over and over."""

import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_KEPT_BYTES = 64 << 20
_LARGEST_KEPT_BLOCK = 32 << 20  # the most that glibc accepts


def keep_freed_memory() -> None:
    """Otherwise glibc hands each batch's arrays back, and the kernel zeroes them for the next."""
    if _GLIBC:
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, _KEPT_BYTES)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, _LARGEST_KEPT_BLOCK)


def release_freed_memory() -> None:
    """After work that needed far more than the next batch will."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)


@contextmanager
def long_lived() -> Iterator[None]:
    """Around imports and loading. No collection looks at what exists by the end of the block."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()
