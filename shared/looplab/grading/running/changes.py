"""Tell which of many dicts or functions have changed, without touching them.

In a forked process, merely to look at an object writes to its reference count, and so copies its
page. This reads one word of each object's memory instead. The layout is tried first, and on a
Python where it does not hold, every object counts as changed.
"""

import ctypes
import struct
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, pairwise
from operator import ne
from types import FunctionType
from typing import Any

WORD = ctypes.sizeof(ctypes.c_size_t)
DICT_VERSION = 3  # `ma_version_tag`, which each change renews, up to Python 3.13
FUNCTION_CODE = 6  # `func_code`

Suspects = Callable[[], Iterable[int]]  # the indexes of those that may have changed


def watch_dicts(dicts: Sequence[dict[str, Any]]) -> Suspects:
    probe = {"name": 1}
    return _watch_if_it_works(dicts, DICT_VERSION, probe, lambda: probe.update(name=2))


def watch_code(functions: Sequence[FunctionType]) -> Suspects:
    def probe() -> None: ...

    other = probe.__code__.replace(co_name="other")
    return _watch_if_it_works(
        functions, FUNCTION_CODE, probe, lambda: setattr(probe, "__code__", other)
    )


def _watch_if_it_works(
    objects: Sequence[object], word: int, probe: object, change: Callable[[], None]
) -> Suspects:
    trial = _watch([probe], word)
    change()
    everything = range(len(objects))
    return _watch(objects, word) if objects and list(trial()) else lambda: everything


def _watch(objects: Sequence[object], word: int) -> Suspects:
    """What it returns uses no global name, as the guard may not."""
    index_at = {id(each) + word * WORD: index for index, each in enumerate(objects)}
    addresses = sorted(index_at)
    gaps = (later - earlier - WORD for earlier, later in pairwise(addresses))
    words = struct.Struct("P" + "".join(f"{gap}xP" for gap in gaps))
    read, memory = words.unpack, (ctypes.c_char * words.size).from_address(addresses[0])
    before, indexes = read(memory), [index_at[address] for address in addresses]
    select, each, differs = compress, map, ne

    def suspects(kept_alive: object = tuple(objects)) -> Iterable[int]:
        now = read(memory)
        return () if now == before else select(indexes, each(differs, now, before))

    return suspects
