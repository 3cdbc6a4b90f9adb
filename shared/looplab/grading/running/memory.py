"""How much memory a worker has claimed. It asks after every cell and every exercise."""

import mmap
import os
import sys
from functools import cache

import psutil

DATA = 5  # its place among the numbers in `statm`


def claimed_memory() -> int:
    if sys.platform != "linux":
        return psutil.Process().memory_info().rss
    return int(os.pread(_statm(), 200, 0).split()[DATA]) * mmap.PAGESIZE


@cache
def _statm() -> int:
    """Kept open, as the student's code may leave no file to spare."""
    return os.open("/proc/self/statm", os.O_RDONLY)
