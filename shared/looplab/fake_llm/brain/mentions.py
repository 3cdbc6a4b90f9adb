"""Finds the values that a text mentions: numbers, quotations, dates, names and so on."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from looplab.fake_llm.brain.vocabulary import FILLER, OPENERS

MOST_MENTIONS = 100
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: n for n, word in enumerate(_SMALL.split())}
NUMBER_WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_MONTHS = "january february march april may june july august september october november december"
MONTHS = [month[:3] for month in _MONTHS.split()]
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]

_WORD = rf"(?:{'|'.join([*NUMBER_WORDS, *SCALES])})\b"
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d{1,40})(?:\.\d{1,40})?(?:e[-+]?\d\d?)?"
UNSIGNED = (
    rf"(?:(?:{_DIGITS}|\.\d{{1,40}})(?: (?:{'|'.join(SCALES)})\b)?"
    rf"|\b{_WORD}(?:(?:[- ]|(?:(?<=hundred)|(?<=thousand)) and ){_WORD}){{0,9}})"
)
_MONTH = rf"(?:{'|'.join([*_MONTHS.split(), *MONTHS])})\b"
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_CAPITALISED = (
    r"(?:(?:[A-Z]\.){2,4}|(?:(?:Dr|Mrs?|Ms|St)\. )?[A-ZÀ-Þ](?:[\w&#+-]|['’](?=[A-Z])){0,40}+)"
)
_PARTICLES = r"(?:(?:of|the|de|du|da|la|del|van|von) ){0,2}"
QUOTED = (
    r'```[\s\S]*?```|`[^`\n]+`|"[^"]*"|“[^“”]*”'
    r"|(?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,500}['’](?!\w)"
)
# What follows a colon or "saying" is text to pass on, up to a "then" or an "also".
TAIL = (
    r"(?:(?<=\D:)|(?<=\d:)(?=\s)|(?<=\bsaying)|(?<=\bthat says))(?<!\n)\s{1,9}+(?![\"'“‘`])"
    r"(?:(?![.?!,;] (?:and )?(?:[Tt]hen|[Aa]lso)\b| and then "
    r"| to [\w/@.-]{1,80}\.[a-z]{2,7}\W?$)[\s\S])+"
)
# Where two kinds start at the same place, the first one here counts.
PATTERNS = {
    "sql": r"(?:SELECT .{1,200}? FROM|INSERT INTO|DELETE FROM|DROP TABLE|UPDATE \w+ SET) .+",
    "python": r"print\(.+\)",
    "list": r"\[(?:[^\[\]]|\[[^\[\]]{0,500}\]){1,1000}\]",
    "url": r"https?://[^\s<>\"']*[\w/]"
    r"|(?:[\w-]{1,60}\.){1,4}(?:com|org|net|io|edu|gov)\b(?![@.]\w)",
    "email": r"[\w.+-]{1,64}@[\w-]{1,60}(?:\.[\w-]{1,60}){1,5}",
    "date": r"\d{4}-\d\d-\d\d(?:T[\d:]+Z?)?|\d\d?[-/]\d\d?[-/]\d{4}"
    rf"|(?i:(?:{_MONTH} {_DAY}|{_DAY} (?:of )?{_MONTH})(?:,? \d{{4}})?"
    r"|(?:next|this|last) (?:weekend|week|month|year)"
    rf"|(?:today|tonight|tomorrow|yesterday|(?:next )?(?:{'|'.join(WEEKDAYS)}))\b)",
    "time": r"(?i:\d\d?(?::\d\d)? ?[ap]m\b|\d\d?:\d\d\b|noon\b|midnight\b)",
    "phone": r"\+\d[\d -]{6,16}\d|\(?\d{3}\)?[ -](?:\d{3}-)?\d{4}\b",
    "path": r"(?<![./\\-])[\w~./\\-]{0,200}\w\w\.[a-z]\w{0,6}\b|\w\.[a-z]{2,5}\b"
    r"|[~.]{0,2}/[\w./-]{0,200}\w|[a-z]{2}[\w-]{0,60}/[\w./-]{0,200}\w",
    "address": r"\d{1,5}\w? (?:[A-Z]\w+ ){1,3}(?:St|Street|Road|Rd|Ave|Avenue|Lane|Drive|Way)\b",
    "id": r"[A-Za-z][A-Za-z_#-]{0,30}\d(?:[\w.-]{0,60}\w)?|v?\d{1,9}(?:\.\d{1,9}){2,3}"
    r"|\d{1,30}[A-Z][A-Z\d-]{0,60}\b|\d{1,9}(?:-\d{1,9}){2,5}|\d{1,9}[a-f]+\d\w*"
    r"|[#@][a-z][\w-]{0,60}|[a-z]{1,30}_\w{1,60}",
    "number": rf"(?<!\^)-?(?i:{UNSIGNED})",
    "name": rf"{_CAPITALISED}(?: {_PARTICLES}{_CAPITALISED}){{0,7}}",
}
_EACH_KIND = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in PATTERNS.items())
PLAIN_VALUE = re.compile(rf"(?:(?<!\w)|(?<=\dx))(?:(?P<quoted>{QUOTED})|{_EACH_KIND})")
LITERAL = re.compile(f"{QUOTED}|{TAIL}|(?<!\\w){PATTERNS['sql']}")
PYTHON_LITERAL = re.compile(r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|True|False|None""")
REGION = re.compile(
    rf", (?>{PATTERNS['name']})(?!,? (?:and|or) [A-Z]|, [A-Z]| [A-Z])|, [A-Z]{{2,3}}\b"
)
SUBJECT = r"['’]s|, [A-Z]\w| (?:is|was|has|wants|needs|got|\w{3,}ed (?:\d|an? |the )|and [A-Z])"


@dataclass(frozen=True)
class Mention:
    kind: str
    value: Any
    start: int
    end: int

    def overlaps(self, other: Mention) -> bool:
        return self.start < other.end and other.start < self.end


def find_mentions(text: str) -> list[Mention]:
    """The values in the text. They may overlap, as `Paris` and `Paris, France` do."""
    return list(_mentions(text) if len(text) < 400 else _mentions.__wrapped__(text))


@lru_cache(maxsize=256)
def _mentions(text: str) -> list[Mention]:
    found: list[Mention] = []
    position = 0
    while len(found) < MOST_MENTIONS and (match := PLAIN_VALUE.search(text, position)):
        kind, written, position = match.lastgroup or "", match[0], match.end()
        value: Any = written
        if kind == "name" and not _is_name(text, match):
            position = match.start() + len(written.split()[0])
            continue
        if kind == "quoted":
            value = re.sub(r"^``(?:\w*\n)?|\n?``$", "", written[1:-1])
        elif kind == "number":
            value = to_number(written)
        elif kind == "list" and not isinstance(value := parse_json(written), list):
            position = match.start() + 1
            continue
        found.append(Mention(kind, value, *match.span()))
        found += _other_readings(found[-1], text)
    for match in LITERAL.finditer(text):
        if match[0][0].isspace():
            found.append(Mention("tail", match[0].strip(), match.start() + 1, match.end()))
    return found


def _other_readings(mention: Mention, text: str) -> Iterator[Mention]:
    start, end, written = mention.start, mention.end, text[mention.start : mention.end]
    if mention.kind == "quoted" and (inner := PLAIN_VALUE.fullmatch(mention.value[:300])):
        if inner.lastgroup in ("email", "url", "path", "date", "time", "id"):
            yield Mention(inner.lastgroup, mention.value, start, end)
    elif mention.kind == "name" and (region := REGION.match(text, end)):
        yield Mention("place", written + region[0], start, region.end())


def _is_name(text: str, match: re.Match[str]) -> bool:
    """A capital letter at the start of a sentence shows nothing, unless a verb follows."""
    first = match[0].split()[0]
    before = text[max(0, match.start() - 3) : match.start()].rstrip(" ")
    if before and before[-1] not in ".?!\n":
        return first != "I"
    is_subject = re.match(SUBJECT, text[match.end() : match.end() + 20])
    is_plain_word = first.lower() in FILLER or first.lower() in OPENERS
    return not is_plain_word and bool(is_subject or first.isupper())


def to_number(written: str) -> int | float:
    """The value of `1,200`, `2.5 million` or `forty-two`."""
    total: int | float = 0
    group: int | float = 0
    for word in re.split(r" and | |(?<=[a-z]{2})-", written.lower().lstrip("-").replace(",", "")):
        if word in SCALES:
            group = (group or 1) * SCALES[word]
            if SCALES[word] >= 1000:
                total, group = total + group, 0
        elif word in NUMBER_WORDS:
            group += NUMBER_WORDS[word]
        else:
            group += int(word) if word.isdecimal() else float(word)
    return -(total + group) if written.startswith("-") else total + group


def iso_date(written: str, prompt: str) -> str:
    """YYYY-MM-DD where that can be told. The brain has no clock: today is a date in the prompt."""
    lower = written.lower()
    numbers = [int(digits) for digits in re.findall(r"\d+", lower)]
    month = next((n for n, name in enumerate(MONTHS, 1) if name in lower), 0)
    try:
        if month and len(numbers) == 2:
            return date(numbers[1], month, numbers[0]).isoformat()
        if not (stated := re.search(r"\d{4}-\d\d-\d\d", prompt)):
            return written
        today = date.fromisoformat(stated[0])
        if month:
            return date(today.year, month, numbers[0]).isoformat()
        days = {"today": 0, "tonight": 0, "tomorrow": 1, "yesterday": -1}
        days |= {name: (n - today.weekday() - 1) % 7 + 1 for n, name in enumerate(WEEKDAYS)}
        return (today + timedelta(days[lower.removeprefix("next ")])).isoformat()
    except ValueError, KeyError, OverflowError:
        return written


def clock_time(written: str) -> str:
    """`3pm` as `15:00`."""
    lower = {"noon": "12pm", "midnight": "12am"}.get(written.lower(), written.lower())
    hour, minute = [*map(int, re.findall(r"\d+", lower)), 0, 0][:2]
    if lower.endswith("m"):
        hour = hour % 12 + (12 if lower.endswith("pm") else 0)
    return f"{hour:02}:{minute:02}"


def parse_json(text: str) -> Any:
    """The data in JSON text, or in what `str()` makes of a dict or a list. Otherwise None."""
    if not text.startswith(("{", "[", '"')):
        return None
    try:
        return json.loads(PYTHON_LITERAL.sub(_as_json, text), parse_constant=str)
    except ValueError, RecursionError:
        return None


def _as_json(match: re.Match[str]) -> str:
    if match[0].startswith("'"):
        return '"' + match[0][1:-1].replace("\\'", "'").replace('"', '\\"') + '"'
    return {"True": "true", "False": "false", "None": "null"}.get(match[0], match[0])
