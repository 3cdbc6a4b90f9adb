"""Keep the nursery's memory shared with its workers, who copy every page that they write to."""

import ctypes
import gc
from types import FunctionType


def freeze_heap() -> None:
    """Keep the objects that exist now for good, so that using one writes nothing to it.

    An immortal object has no reference count to update, and the collector does not visit it.
    """
    # Its public twin takes only an object that nothing else refers to. Without it, time is lost.
    if make_immortal := getattr(ctypes.pythonapi, "_Py_SetImmortalUntracked", None):
        make_immortal.argtypes, make_immortal.restype = [ctypes.c_void_p], None
        for each in gc.get_objects():
            make_immortal(id(each))
            if type(each) is FunctionType:
                make_immortal(id(each.__code__))
    gc.freeze()
