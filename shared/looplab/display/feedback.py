"""Feedback on an exercise: what was tried, what happened, and what to look at."""

from collections.abc import Sequence
from html import escape
from textwrap import indent
from typing import TYPE_CHECKING

from looplab.display.output import BLUE, GREEN, GREY, MONO, RED, WRAP, panel
from looplab.display.text import prose_html, shorten
from looplab.display.timeline import steps_html, steps_text

if TYPE_CHECKING:
    from looplab.checks.results import CaseResult, ExerciseResult

NOT_STARTED = "Put your code where it says `Your answer goes here`, run that cell, and check again."
HIDDEN = "This is a hidden case. It tests something that the exercise states: read it once more."
COLOURS = {"passed": GREEN, "failed": RED, "not started": GREY}


def headline(result: ExerciseResult) -> str:
    total = len(result.cases)
    verdict = {
        "not started": "not started",
        "passed": f"passed, {total} of {total} cases",
        "failed": f"{result.cases_passed} of {total} cases pass",
    }[result.status]
    return f"{result.name}: {verdict}"


def feedback_text(result: ExerciseResult, *, reveal_hidden: bool = False) -> str:
    if not result.started:
        return f"{headline(result)}\n{NOT_STARTED}"
    failure = result.first_failure
    if failure is None:
        return headline(result)
    secret = failure.hidden and not reveal_hidden
    detail = f"FAILED  {failure.name}\n\n{HIDDEN}" if secret else case_text(failure)
    others = [f"Also fails: {c.name}" for c in result.cases if not c.passed and c is not failure]
    return "\n".join([headline(result), "", detail, _nudge(result), *others])


def case_text(case: CaseResult) -> str:
    """All that is known of a failed case, hidden or not."""
    parts = [f"{label + ':':<10}{text}" for label, text in case.notes]
    parts += [steps_text(case.steps)] if case.steps else []
    parts += [f"{label}:\n{indent(text, '  ')}" for label, text in _extras(case)]
    return "\n".join([f"FAILED  {case.name}", *(indent(p, "  ") for p in parts), "", case.message])


def feedback_html(result: ExerciseResult, *, reveal_hidden: bool = False) -> str:
    body = f"<b>{escape(headline(result))}</b>"
    if not result.started:
        return panel(GREY, f"{body}<div>{prose_html(NOT_STARTED)}</div>")
    for case in result.cases:
        mark, colour = ("ok", GREEN) if case.passed else ("FAILED", RED)
        body += (
            f'<div style="display:flex"><b style="flex:0 0 4.8em;color:{colour}">{mark}</b>'
            f"<span>{prose_html(case.name)}{' (hidden)' * case.hidden}</span></div>"
        )
        if case is result.first_failure:
            detail = HIDDEN if case.hidden and not reveal_hidden else _case_html(case)
            body += f'<div style="margin:4px 0 8px 4.8em">{detail}</div>'
    if result.first_failure:
        body += (
            f'<div style="margin-top:6px">For a nudge: <code>{escape(_hint(result))}</code></div>'
        )
    return panel(COLOURS[result.status], body)


def _case_html(case: CaseResult) -> str:
    return (
        "".join(_labelled(label, text) for label, text in case.notes)
        + steps_html(case.steps)
        + "".join(_labelled(label, text) for label, text in _extras(case))
        + f'<div style="margin-top:6px;font-weight:600;{WRAP}">{prose_html(case.message)}</div>'
    )


def _labelled(label: str, text: str) -> str:
    return (
        f'<div style="display:flex;gap:8px;{MONO}"><span style="flex:0 0 6em;color:{GREY}">'
        f'{escape(label)}</span><span style="min-width:0;{WRAP}">{escape(text)}</span></div>'
    )


def _extras(case: CaseResult) -> list[tuple[str, str]]:
    printed = shorten("\n".join(case.printed.splitlines()[:12]), 800)
    extras = {"Printed": printed, "Your code": case.traceback}
    return [(label, text) for label, text in extras.items() if text.strip()]


def _hint(result: ExerciseResult) -> str:
    return f'hint("{result.name}")'


def _nudge(result: ExerciseResult) -> str:
    return f"For a nudge: {_hint(result)}"


def hints_text(name: str, taken: Sequence[str], total: int) -> str:
    lines = [f"Hint {number} of {total}: {text}" for number, text in enumerate(taken, 1)]
    more = [f'Run hint("{name}") again for the next one.'] if len(taken) < total else []
    return "\n".join(lines + more)


def hints_html(name: str, taken: Sequence[str], total: int) -> str:
    return panel(BLUE, f'<div style="{WRAP}">{prose_html(hints_text(name, taken, total))}</div>')
