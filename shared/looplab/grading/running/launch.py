"""Start the process for a submission: a fork of the nursery, or a new Python."""

import json
import os
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO

from looplab.authoring.course import KIT, original_labs
from looplab.authoring.notebooks import source_of, tags_of
from looplab.grading.running.protocol import (
    COURSE,
    FORK,
    NEED,
    SETUP,
    Course,
    Need,
    Setup,
    encode,
    for_worker,
)
from looplab.live.environ import NO_CALLS_HOME

# Anything else might be a secret, and a variable that is removed later is still in /proc.
INHERITED = (
    *("PATH", "PYTHONPATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX", "LD_LIBRARY_PATH"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT"),
)
START = (
    "import gc, sys; gc.disable(); "  # all that is made before a submission arrives is kept
    f"sys.path.append({for_worker(KIT.parent)!a}); "
    "from looplab.grading.running import nursery"
)

Pipes = tuple[IO[bytes], IO[bytes]]  # to the process, and from it


class Launcher:
    def __init__(self, setup: Setup, folder: Path, fresh: bool) -> None:
        self.setup, self.folder, self.fresh = setup, folder, fresh
        self._lock = threading.Lock()
        self._nursery: subprocess.Popen[bytes] | None = None
        self._introduced: set[str] = set()
        self._needed: list[str] = []
        self._closed = False

    def warm_up(self, labs: Sequence[str]) -> None:
        if labs and not self.fresh:
            with self._lock, suppress(OSError):  # the first job will meet the same trouble
                self._start_nursery()
                for lab in labs:
                    self._introduce(lab)

    def provide(self, library: str) -> None:
        """Every process from now on is to start with this library imported."""
        with self._lock:
            if library not in self._needed:
                self._needed.append(library)

    @contextmanager
    def process(self, lab: str) -> Iterator[Pipes]:
        """A process that waits for its order. It ends itself when the pipe to it is closed."""
        if self.fresh:
            with self._python("serve_one", subprocess.PIPE, subprocess.PIPE) as process:
                assert process.stdin and process.stdout
                process.stdin.write(encode(self.setup) + encode(course_of(lab)))
                yield process.stdin, process.stdout
            return
        (their_input, orders), (reports, their_output) = os.pipe(), os.pipe()
        with open(orders, "wb") as to_them, open(reports, "rb") as from_them:
            try:
                self._ask_for_fork(lab, [their_input, their_output])
            finally:
                os.close(their_input)
                os.close(their_output)
            yield to_them, from_them

    def last_complaint(self) -> str:
        """The last line that a nursery wrote to its standard error."""
        lines = (self.folder / "errors").read_bytes().strip().splitlines()
        return lines[-1].decode(errors="replace") if lines else ""

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._end_nursery()

    def _end_nursery(self) -> None:
        if self._nursery:
            self._socket.close()
            with suppress(subprocess.TimeoutExpired):  # it may be busy with imports
                self._nursery.wait(2)
            self._nursery.kill()
            self._nursery.wait()
            self._nursery = None

    def _ask_for_fork(self, lab: str, pipes: list[int]) -> None:
        if sys.platform == "linux":
            # If the nursery has died, the pipes just close, and the next attempt starts another.
            with self._lock:
                self._start_nursery()
                try:
                    self._introduce(lab)
                    socket.send_fds(self._socket, [FORK], pipes)
                except ConnectionError:
                    self._end_nursery()

    def _start_nursery(self) -> None:
        if self._closed:
            raise OSError("grading was stopped")
        if self._nursery and self._nursery.poll() is None:
            return
        self._end_nursery()
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._nursery = self._python("serve", theirs.fileno(), subprocess.DEVNULL)
        self._introduced.clear()
        self._tell(SETUP, self.setup)

    def _introduce(self, lab: str) -> None:
        """Tell the nursery of this lab and of the needed libraries, unless it has been told."""
        if lab not in self._introduced:
            self._tell(COURSE, course_of(lab))
        for library in self._needed:
            if library not in self._introduced:
                self._tell(NEED, Need(library))
        self._introduced |= {lab, *self._needed}

    def _tell(self, kind: bytes, message: Setup | Course | Need) -> None:
        # By way of a file, so that this never has to wait for a nursery that is busy.
        if sys.platform == "linux":
            with tempfile.TemporaryFile(dir=self.folder) as file:
                file.write(encode(message))
                file.seek(0)
                socket.send_fds(self._socket, [kind], [file.fileno()])

    def _python(self, function: str, stdin: int, stdout: int) -> subprocess.Popen[bytes]:
        with (self.folder / "errors").open("ab") as errors:
            return subprocess.Popen(
                [sys.executable, "-P", "-c", f"{START}; nursery.{function}()"],
                stdin=stdin,
                stdout=stdout,
                stderr=errors,
                cwd=self.folder,
                env=_environment(self.folder),
                start_new_session=True,  # Ctrl-C is for the grader, which then clears up
            )


def _environment(home: Path) -> dict[str, str]:
    variables = {name: os.environ[name] for name in INHERITED if name in os.environ}
    return {
        **variables,
        **NO_CALLS_HOME,
        **dict.fromkeys(("HOME", "USERPROFILE", "IPYTHONDIR"), str(home)),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.getenv("PATH", os.defpath)]),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",  # the order of a set is the same in every regrade
        "PYTHONUTF8": "1",
        "LANG": "C.UTF-8",
        "NO_PROXY": "*",
        "LOOPLAB_FORCE_FAKE": "1",
    }


@cache
def course_of(lab: str) -> Course:
    original = original_labs(only=lab).get(lab)
    cells = json.loads(original)["cells"] if original else []
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    return Course(
        lab,
        given=[source_of(cell) for cell in code if "exercise" not in tags_of(cell)],
        exercises=[source_of(cell) for cell in code if "exercise" in tags_of(cell)],
    )
