"""Notice what a cell or an answer leaves behind, that other exercises would have to pay for."""

import errno
import os
import sys
import threading
import time
import traceback
from contextlib import suppress

import psutil

from looplab.checks.results import ExerciseResult
from looplab.checks.stopwatch import descendants
from looplab.checks.student_code import is_students
from looplab.grading.running.memory import claimed_memory
from looplab.grading.running.protocol import STOPPED
from looplab.grading.running.watchdog import MOST_PROCESSES, TOO_MANY_PROCESSES, TOO_MUCH_MEMORY

MOST_KEPT_MEMORY = 1 << 30
MOMENT = 0.05
EXHAUSTED = {
    errno.ENOSPC: "filled its disk",
    errno.EFBIG: "wrote too large a file",
    errno.EMFILE: "opened too many files",
    errno.EAGAIN: TOO_MANY_PROCESSES,
    errno.ENOMEM: TOO_MUCH_MEMORY,
}
RUNAWAY_SIGNS = (STOPPED, "MemoryError", *(f"[Errno {number}]" for number in EXHAUSTED))


class Leftovers:
    def __init__(self) -> None:
        self._memory_at_first = claimed_memory()
        self._running: set[int] = set()

    def offence_of_cell(self, error: BaseException | None) -> str:
        """Why the cell has to be left out, if it has. Waits until all that it started is idle."""
        if isinstance(error, MemoryError) or self._hoards():
            return TOO_MUCH_MEMORY
        if isinstance(error, OSError) and error.errno in EXHAUSTED:
            return EXHAUSTED[error.errno]
        before, self._running = self._running, _started()
        if len(descendants(os.getpid())) > MOST_PROCESSES:
            return TOO_MANY_PROCESSES
        while self._running - before and _is_busy():  # if for ever, the cell's time runs out
            pass
        return ""

    def spoilt_by(self, result: ExerciseResult) -> bool:
        ran_away = any(sign in case.message for case in result.cases for sign in RUNAWAY_SIGNS)
        return ran_away or self._hoards() or not _started() <= self._running

    def _hoards(self) -> bool:
        return claimed_memory() - self._memory_at_first > MOST_KEPT_MEMORY


def _started() -> set[int]:
    """The processes under this one, and the other threads that are in the student's code."""
    threads = {
        thread
        for thread, top in sys._current_frames().items()
        if thread != threading.get_ident()
        and any(is_students(frame) for frame, _ in traceback.walk_stack(top))
    }
    return threads.union(descendants(os.getpid()))


def _is_busy() -> bool:
    others = time.process_time() - time.thread_time()
    time.sleep(MOMENT)
    if time.process_time() - time.thread_time() - others > MOMENT / 20:
        return True
    for pid in descendants(os.getpid()):
        with suppress(psutil.Error):
            if psutil.Process(pid).status() == psutil.STATUS_RUNNING:
                return True
    return False
