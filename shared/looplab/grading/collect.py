"""Turn the paths on the command line into one claim for each student and lab."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from looplab.grading.errors import CannotGrade
from looplab.grading.notebook import Cells
from looplab.grading.recognise import NO_CODE
from looplab.grading.spool import Spool
from looplab.grading.students import Student, Upload, identify, stem
from looplab.grading.survey import Kind, examine
from looplab.grading.walk import is_zip, readable_name, walk


@dataclass(frozen=True, slots=True)
class Claim:
    """The files that could be one student's work on one lab."""

    student: Student
    lab: str  # empty for a file whose lab is not known
    uploads: list[Upload]
    set_aside: list[Upload] = field(default_factory=list)  # earlier attempts and exact copies


def collect(paths: Sequence[Path], cells: Spool[Cells], skip: Path | None = None) -> list[Claim]:
    paths = list({path.resolve(): path for path in paths}.values())
    # In `grade ada/ bo/` or `grade */01_scripted_brain.ipynb`, the PATHs are what name people.
    several_owners = len({_owner(path) for path in paths}) > 1
    uploads: list[Upload] = []
    for path in paths:
        files = [examine(file, cells) for file in walk(path, skip)]
        zip_name = path.name if path.is_file() and is_zip(path.name) else ""
        if zip_name and len(paths) == 1 and files[0].parts == (zip_name,):
            raise CannotGrade(f"{path} is {files[0].problem}.")
        if path.is_file() and not zip_name:  # asked for by name, so it gets a row whatever it is
            files = [replace(found, kind=Kind.NOTEBOOK) for found in files]
        uploads += identify(files, zip_name, _owner(path) if several_owners else "")
    return claims(uploads)


def claims(uploads: Iterable[Upload]) -> list[Claim]:
    by_student = _group(uploads, lambda upload: upload.student)
    return [
        claim for student in sorted(by_student) for claim in _claims(student, by_student[student])
    ]


def _owner(path: Path) -> str:
    path = path.resolve()
    if path.is_file() and is_zip(path.name):
        return readable_name(path.stem)
    folder = path if path.is_dir() else path.parent
    return readable_name((folder.parent if folder.name == "labs" else folder).name)


def _claims(student: Student, uploads: list[Upload]) -> Iterator[Claim]:
    by_lab = _group(_worth_a_row(uploads), lambda upload: upload.found.lab)
    last_attempt = {upload.series: upload.attempt for upload in sorted(uploads, key=_attempt)}
    for lab, copies in sorted(by_lab.items()):
        if lab:
            yield Claim(student, lab, *_current(copies))
    for upload in by_lab.get("", []):
        if not by_lab.keys() - {""} or upload.attempt == last_attempt[upload.series]:
            yield Claim(student, "", [upload])


def _worth_a_row(uploads: list[Upload]) -> list[Upload]:
    """Notebooks, and whatever else may have been meant as one. Nobody is left without a row."""
    notebooks = [
        upload
        for upload in uploads
        if upload.found.kind is Kind.NOTEBOOK and upload.found.problem != NO_CODE
    ]
    stems = {_own_stem(upload) for upload in notebooks}
    labs = {upload.found.lab for upload in notebooks} - {""}
    exports = [
        upload
        for upload in uploads
        if upload.found.kind is Kind.EXPORT
        and _own_stem(upload) not in stems
        and upload.found.lab not in labs
    ]
    return notebooks + exports or [min(uploads, key=_least_like_work)]


def _least_like_work(upload: Upload) -> tuple[bool, bool]:
    return upload.found.kind is not Kind.NOTEBOOK, bool(upload.found.receipt)


def _own_stem(upload: Upload) -> str:
    return upload.series or stem(upload.found.parts[-1])


def _current(copies: list[Upload]) -> tuple[list[Upload], list[Upload]]:
    """Those still in the running, and those that a later attempt or an exact copy replaces."""
    kept: dict[bytes | int, Upload] = {}
    set_aside = []
    latest: dict[str, int] = {}
    for number, copy in enumerate(sorted(copies, key=lambda c: (-c.attempt, len(c.file), c.file))):
        content = copy.found.digest or number
        if copy.attempt < latest.setdefault(copy.series, copy.attempt) or content in kept:
            set_aside.append(copy)
        else:
            kept[content] = copy
    return list(kept.values()), set_aside


def _attempt(upload: Upload) -> int:
    return upload.attempt


def _group[Key: Hashable](
    uploads: Iterable[Upload], key: Callable[[Upload], Key]
) -> dict[Key, list[Upload]]:
    groups = defaultdict(list)
    for upload in uploads:
        groups[key(upload)].append(upload)
    return dict(groups)
