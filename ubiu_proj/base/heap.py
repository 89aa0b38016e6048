"""Fresh pages of memory cost a tenth of a short run. A command gets fewer and larger ones, where the system allows."""

import ctypes
import mmap
import platform

#: glibc keeps no block of more than 32 MB on its heap.
_BLOCK, _BLOCKS = 31 << 20, 4
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def reuse_memory() -> None:
    """By default glibc gives large blocks back to the system as soon as they are free."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, _BLOCK + mmap.PAGESIZE)
        libc.mallopt(_M_TRIM_THRESHOLD, (_BLOCKS + 1) * _BLOCK)


def ask_for_large_pages() -> None:
    """NumPy does so for a large array, and that part of the heap keeps them when the array is gone."""
    import numpy as np

    arrays = [np.empty(_BLOCK, np.uint8) for _ in range(_BLOCKS)]
    del arrays
