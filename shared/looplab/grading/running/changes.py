"""Tell which of many dicts or functions have changed, without touching them.

In a forked process, merely to look at an object writes to its reference count, and so copies its
page. This reads the objects' memory instead. The layout is tried first, and on a Python where it
does not hold, every object counts as changed.
"""

import ctypes
import struct
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, compress, pairwise
from operator import ne, not_
from types import FunctionType
from typing import Any

WORD = ctypes.sizeof(ctypes.c_size_t)
DICT_TABLE = 4  # `ma_keys`, the address of the names and their values
TABLE_HEAD = 2 * WORD  # it holds a version number, which changes when the dict is only read
FUNCTION_CODE = 6  # `func_code`

Suspects = Callable[[], Iterable[int]]  # the indexes of those that may have changed


def watch_dicts(dicts: Sequence[dict[str, Any]]) -> Suspects:
    """Not for the `__dict__` of an instance, which keeps its values elsewhere."""
    probe = {"name": 1}
    moved = _watch_word([probe], DICT_TABLE)
    probe.update(filler := dict.fromkeys("outgrows its table", 1))
    for name in filler:  # so that a word which holds its length cannot pass for the table
        del probe[name]
    if _finds(moved) and dicts:
        trial = _watch_tables([probe])
        probe["name"] = 2
        if _finds(trial):
            return _watch_tables(dicts)
    return _suspect_all(dicts)


def watch_code(functions: Sequence[FunctionType]) -> Suspects:
    def probe() -> None: ...

    trial = _watch_word([probe], FUNCTION_CODE)
    probe.__code__ = probe.__code__.replace(co_name="other")
    if _finds(trial) and functions:
        return _watch_word(functions, FUNCTION_CODE)
    return _suspect_all(functions)


def _finds(suspects: Suspects) -> bool:
    return bool(list(suspects()))


# The functions that are made below use no global name, as the guard may not.


def _suspect_all(objects: Sequence[object]) -> Suspects:
    everything = range(len(objects))
    return lambda: everything


def _watch_word(objects: Sequence[object], word: int) -> Suspects:
    index_at = {id(each) + word * WORD: index for index, each in enumerate(objects)}
    addresses = sorted(index_at)
    gaps = (later - earlier - WORD for earlier, later in pairwise(addresses))
    words = struct.Struct("P" + "".join(f"{gap}xP" for gap in gaps))
    read, memory = words.unpack, _memory(addresses[0], words.size)
    before, indexes = read(memory), [index_at[address] for address in addresses]
    select, each, differs = compress, map, ne

    def suspects(kept_alive: object = tuple(objects)) -> Iterable[int]:
        now = read(memory)
        return () if now == before else select(indexes, each(differs, now, before))

    return suspects


def _watch_tables(dicts: Sequence[dict[str, Any]]) -> Suspects:
    moved, tables = _watch_word(dicts, DICT_TABLE), [_table(each) for each in dicts]
    is_at, places = b"".join(tables).startswith, [*accumulate(map(len, tables), initial=0)]
    everything, select, each, differs = range(len(dicts)), compress, map, not_

    def suspects() -> Iterable[int]:
        for _ in moved():
            return everything  # an outgrown table has been freed, and must not be read
        return [*select(everything, each(differs, each(is_at, tables, places)))]

    return suspects


def _table(of: dict[str, Any]) -> memoryview:
    address = ctypes.c_size_t.from_address(id(of) + DICT_TABLE * WORD).value
    size = of.__sizeof__() - dict.__basicsize__  # 0 for the table that empty dicts share
    return _memory(address, size)[TABLE_HEAD:]


def _memory(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_char * size).from_address(address))
