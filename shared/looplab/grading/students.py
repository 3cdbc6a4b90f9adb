"""Tell whose file it is: the id in an LMS download, else its folder, else its own name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from looplab.grading.recognise import known_labs
from looplab.grading.survey import Found, Kind
from looplab.grading.walk import Parts

CANVAS = re.compile(
    r"(?!\d|(?i:lab|hw|homework|assignment|week)_\d)"  # a class's own scheme: lab_1_4711_ada
    r"(?P<name>.*?)(?P<late>_LATE|_late)?"
    r"_(?!20\d\d_\d\d?_)"  # a date, as in ada_2027_10_31.ipynb
    r"(?P<id>[1-9]\d*)_(?P<attempt>[1-9]\d*)_(?P<file>.+)"
)
CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?anon_(?P<id>[^\W_]+)_(?:(?P<attempt>[1-9]\d*)_)?(?P<file>.+)"
)
# A quiz's file upload has the question's number where an assignment has the user id.
CANVAS_QUIZ = re.compile(r"(?P<name>.*?)_?(?P<id>\d+)_question_\d+_(?P<attempt>\d+)_(?P<file>.+)")
CANVAS_TYPED = re.compile(  # text or a link, handed in instead of a file
    r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*)_(?P<file>(?:text|link)\.html)"
)
CANVAS_NAMES = (CANVAS_ANONYMOUS, CANVAS_QUIZ, CANVAS, CANVAS_TYPED)
MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_.*")
BLACKBOARD = re.compile(r"(?P<head>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:[_.].*)?")
EXTENSION = re.compile(r"(\.ipynb)?\.[a-z0-9]{1,5}$", re.IGNORECASE)


@dataclass(frozen=True, order=True, slots=True)
class Student:
    id: str
    name: str = ""
    lms: str = ""


@dataclass(frozen=True, slots=True)
class Upload:
    found: Found
    student: Student
    attempt: int = 0  # later ones are higher; 0 where the download does not say
    series: str = ""  # an attempt replaces the earlier ones of its series
    late: bool = False

    @property
    def file(self) -> str:
        return "/".join(self.found.parts)


def identify(files: Sequence[Found], zip_name: str = "", owner: str = "") -> Iterator[Upload]:
    """The uploads in one PATH. `owner` gets the files whose own paths name nobody."""
    canvas_folders = _canvas_folders(files)
    usernames = _blackboard_usernames(files)
    wrapper = _wrapper(files, zip_name)
    tops = {found.parts[0] for found in files if found.kind is Kind.NOTEBOOK}
    # In one person's copy of the course, the other folders are not students.
    is_class = not tops or not all(map(_names_nobody, tops))
    for found in files:
        below = found.parts[1:] if wrapper else found.parts
        if len(below) > 1 and below[0] in known_labs():  # a folder for each lab
            below = below[1:]
        if upload := _from_lms(found, canvas_folders, usernames):
            yield upload
        elif found.kind is not Kind.OTHER or (is_class and len(below) > 1):
            name = below[0].removesuffix(".zip") if len(below) > 1 else stem(below[0])
            name = (wrapper or owner or name) if _names_nobody(name) else name
            yield Upload(found, Student(name))


def stem(file_name: str) -> str:
    return EXTENSION.sub("", file_name) or file_name


def _names_nobody(name: str) -> bool:
    return name == "labs" or stem(name) in known_labs()


def _from_lms(
    found: Found, canvas_folders: set[Parts], usernames: dict[str, Student]
) -> Upload | None:
    # The outermost name wins: the LMS wrote that one, and the student wrote those inside it.
    for depth, part in enumerate(found.parts):
        if match := BLACKBOARD.fullmatch(part):
            return Upload(found, usernames[match["head"]], int(match["time"].replace("-", "")))
        if match := MOODLE.fullmatch(part):
            return Upload(found, Student(match["id"], match["name"], "moodle"))
        if found.parts[:depth] in canvas_folders and (match := _canvas(part)):
            fields = match.groupdict()
            name = fields.get("name")
            lms = "canvas anonymous" if name is None else "canvas"
            # Canvas adds -1, -2 and so on to a file that is handed in again.
            series = re.sub(r"-\d+$", "", stem(match["file"]))
            student = Student(match["id"], name or "", lms)
            attempt = int(fields.get("attempt") or 0)
            return Upload(found, student, attempt, series, bool(fields.get("late")))
    return None


def _canvas(name: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(name) for pattern in CANVAS_NAMES)), None)


def _canvas_folders(files: Sequence[Found]) -> set[Parts]:
    """The top, and any folder with several people's files: one name may fit by chance."""
    people: dict[Parts, set[str]] = defaultdict(set)
    for found in files:
        for depth, part in enumerate(found.parts):
            if match := _canvas(part):
                people[found.parts[:depth]].add(part[: match.start("id")])
    return {()} | {folder for folder, names in people.items() if len(names) > 1}


def _blackboard_usernames(files: Sequence[Found]) -> dict[str, Student]:
    """Split each "<assignment>_<username>", though both halves may hold underscores."""
    heads, noted = set(), {}
    for found in files:
        for match in filter(None, map(BLACKBOARD.fullmatch, found.parts)):
            heads.add(match["head"])
            # Only the note that Blackboard wrote has nothing after the time.
            if found.receipt and found.parts[-1].endswith(f"{match['time']}.txt"):
                name, username = found.receipt
                if match["head"].endswith(f"_{username}"):
                    noted[match["head"]] = Student(username, name, "blackboard")
    columns = zip(*(head.split("_")[:-1] for head in heads), strict=False)
    shared = takewhile(lambda words: len(set(words)) == 1, columns)
    assignment = "_".join(words[0] for words in shared)

    def split(head: str) -> Student:
        username = head[len(assignment) + 1 :] if assignment else head.split("_", 1)[-1]
        return Student(username, "", "blackboard")

    return {head: noted.get(head) or split(head) for head in heads}


def _wrapper(files: Sequence[Found], zip_name: str) -> str:
    """The one folder around a whole class, which zipping a folder leaves."""
    tops = {found.parts[0] for found in files}
    if not zip_name or len(tops) != 1 or any(len(found.parts) == 1 for found in files):
        return ""
    notebooks = [found.parts for found in files if found.kind is Kind.NOTEBOOK]
    folders = {parts[1] for parts in notebooks if len(parts) > 2}
    # Files directly inside are people if there are several for one lab, none named after it.
    labs = Counter(
        found.lab
        for found in files
        if found.lab and len(found.parts) == 2 and not _named_after_lab(found)
    )
    is_class = len(folders) > 1 or max(labs.values(), default=0) > 1
    return tops.pop() if is_class or tops == {stem(zip_name)} else ""


def _named_after_lab(found: Found) -> bool:
    return found.parts[-1].startswith((found.lab, "Untitled", "Copy of"))
