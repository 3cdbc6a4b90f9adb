"""Replace the results in a folder all at once, and touch nothing else in it."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from looplab.grading.errors import CannotGrade

MANIFEST = ".looplab-results"  # the name and checksum of each file that the grader wrote
FEEDBACK = "feedback"
RESULT_NAMES = ("grades.csv", "canvas.csv", "results.json", "report.html", FEEDBACK)


@contextmanager
def replacing_results(out: Path) -> Iterator[Path]:
    """Give an empty folder to write in. If the block finishes, its files take over in `out`."""
    out = out.resolve()
    if out.exists() and not out.is_dir():
        raise CannotGrade(f"{out} is a file. Give --out a folder.")
    _earlier_results(out, [name for name in RESULT_NAMES if name != FEEDBACK])  # refuse early
    out.parent.mkdir(parents=True, exist_ok=True)
    # A rename cannot cross file systems.
    beside = not out.exists() or (os.access(out.parent, os.W_OK) and not os.path.ismount(out))
    work = Path(tempfile.mkdtemp(prefix=f".{out.name}-", dir=out.parent if beside else out))
    try:
        (work / "new" / FEEDBACK).mkdir(parents=True)
        yield work / "new"
        _swap(out, work / "new", work / "old")
        shutil.rmtree(work / "old", ignore_errors=True)
    finally:
        # If a failed swap could not be undone, these are the only copy of the earlier results.
        if not any(path.is_file() for path in work.glob("old/**/*")):
            shutil.rmtree(work, ignore_errors=True)


def _swap(out: Path, new: Path, old: Path) -> None:
    names = [path.relative_to(new).as_posix() for path in new.rglob("*") if path.is_file()]
    manifest = {"format": 1, "files": {name: _checksum(new / name) for name in sorted(names)}}
    (new / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")
    if not out.exists():
        new.rename(out)
        return
    earlier = _earlier_results(out, names)
    (old / FEEDBACK).mkdir(parents=True)
    pages = {f"{FEEDBACK}/{path.name}" for path in out.glob(f"{FEEDBACK}/*")}
    if pages <= set(earlier) and not (out / FEEDBACK).is_symlink():  # one move for all the pages
        (old / FEEDBACK).rmdir()
        earlier = list(RESULT_NAMES)
        names = [name for name in RESULT_NAMES if (new / name).exists()]
    # In this order old and new never mix, and the manifest always covers what is there.
    leaving = [(out / name, old / name) for name in [*earlier, MANIFEST] if (out / name).exists()]
    _move_all(leaving + [(new / name, out / name) for name in [MANIFEST, *names]])


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.rename(target)
    except BaseException:  # Ctrl-C, or a file that Excel holds open
        for source, target in reversed(begun):
            if not source.exists():
                target.rename(source)
        raise


def _earlier_results(out: Path, needed: list[str]) -> list[str]:
    """The grader's own files in `out`. Refuses if that is not all that would be replaced."""
    try:
        recorded = dict(json.loads((out / MANIFEST).read_bytes())["files"])
    except FileNotFoundError, ValueError, LookupError, TypeError:
        recorded = {}
    present = [out / name for name in RESULT_NAMES] + list(out.glob(f"{FEEDBACK}/*"))
    wanted = {name.casefold() for name in needed}
    ours = []
    for path in filter(os.path.lexists, present):
        name = path.relative_to(out).as_posix()
        if name in recorded and path.is_file() and recorded[name] == _checksum(path):
            ours.append(name)
        elif name in recorded or name.casefold() in wanted or (name == FEEDBACK and path.is_file()):
            story = "was changed after grading" if name in recorded else "is not the grader's"
            raise CannotGrade(
                f"{path} {story}, and new results would replace it. "
                "Move or rename it, or give --out another folder."
            )
    return ours


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
