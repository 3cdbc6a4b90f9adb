import subprocess
import sys

PROGRAM = """
import gc, sys, weakref
from looplab.grading.running.sharing import freeze_heap

class Note: pass

shelf = []
freeze_heap()
assert all(map(sys._is_immortal, (shelf, Note, freeze_heap, freeze_heap.__code__)))

shelf.append(Note())
shelf[0].cycle = shelf[0]
alive = weakref.ref(shelf[0])
gc.collect()
assert alive()
shelf.clear()
gc.collect()
assert not alive()
"""


def test_old_objects_last_and_new_ones_are_still_collected():
    run = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
