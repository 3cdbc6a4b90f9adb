"""Draw OpenTelemetry spans as a waterfall: a row for each span, with time running to the right."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from typing import TYPE_CHECKING

from looplab.display.output import BLUE, GREEN, GREY, RED, panel, show
from looplab.display.text import shorten

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import ReadableSpan

WIDTH, BARS_LEFT, BARS_WIDTH, NOTES_LEFT = 880, 270, 250, 596
ROW, ERROR_ROW, INDENT, LETTER = 23, 17, 14, 7
MOST_SPANS, DEEPEST_INDENT = 80, 10
NOTHING = "There are no spans to draw. A span reaches the exporter only when it ends."

# OpenTelemetry's names for the kinds of step, then Langfuse's.
KIND_ATTRIBUTES = ("gen_ai.operation.name", "langfuse.observation.type")
COLOURS = {"chat": BLUE, "generation": BLUE, "execute_tool": GREEN, "tool": GREEN}
NOTES = {
    "gen_ai.tool.call.arguments": "{}",
    "gen_ai.usage.input_tokens": "{} tokens in",
    "gen_ai.usage.output_tokens": "{} out",
}


def waterfall(spans: Iterable[ReadableSpan]) -> None:
    """Show finished spans. Pointing at a row shows that span's attributes."""
    spans = list(spans)
    colour = RED if any(map(_error, spans)) else GREY
    show(outline(spans), panel(colour, picture(spans) if spans else NOTHING))


def outline(spans: list[ReadableSpan]) -> str:
    """The tree as text. It leaves out the times, which differ on every run."""
    lines = [
        "  " * depth + "  ".join(filter(None, (span.name, _note(span), _error(span))))
        for depth, span in _rows(spans)
    ]
    return "\n".join(lines + _left_out(spans)) or NOTHING


def picture(spans: list[ReadableSpan]) -> str:
    start = min(span.start_time or 0 for span in spans)
    length = max(max(span.end_time or 0 for span in spans) - start, 1)
    parts, y = [], ROW
    for depth, span in _rows(spans):
        left = ((span.start_time or start) - start) / length
        row = "".join(_row(span, depth, left, _nanoseconds(span) / length))
        parts.append(f'<g transform="translate(0 {y})">{row}</g>')
        y += ROW + (ERROR_ROW if _error(span) else 0)
    right = BARS_LEFT + BARS_WIDTH
    parts += [
        f'<path d="M{BARS_LEFT} {ROW}V{y}M{right} {ROW}V{y}" stroke="{GREY}" opacity="0.3"/>',
        _label(BARS_LEFT, 14, "0", GREY, "middle"),
        _label(right, 14, _milliseconds(length), GREY, "middle"),
    ]
    for line in _left_out(spans):
        parts.append(_label(0, y + 15, line, GREY))
        y += ROW
    return (
        f'<svg viewBox="0 0 {WIDTH} {y}" role="img" aria-label="{escape(outline(spans))}" '
        f'font-size="13" style="display:block;width:100%;max-width:{WIDTH}px;height:auto">'
        f"{''.join(parts)}</svg>"
    )


def _rows(spans: list[ReadableSpan]) -> list[tuple[int, ReadableSpan]]:
    """Each span and its depth, under its parent. One whose parent is missing stands as a root."""
    known = {span.context.span_id for span in spans}
    children: dict[int | None, list[ReadableSpan]] = defaultdict(list)
    for span in sorted(spans, key=lambda span: span.start_time or 0):
        parent = span.parent.span_id if span.parent else None
        children[parent if parent in known else None].append(span)

    rows: list[tuple[int, ReadableSpan]] = []
    waiting = [(0, span) for span in reversed(children[None])]
    while waiting and len(rows) < MOST_SPANS:
        depth, span = waiting.pop()
        rows.append((depth, span))
        waiting += [(depth + 1, child) for child in reversed(children[span.context.span_id])]
    return rows


def _row(span: ReadableSpan, depth: int, left: float, share: float) -> Iterator[str]:
    """`left` and `share` are parts of the whole trace's length."""
    attributes = span.attributes or {}
    tip = [span.name, *(shorten(f"{key} = {value!s}", 300) for key, value in attributes.items())]
    kind = next((str(attributes[key]) for key in KIND_ATTRIBUTES if key in attributes), "")
    error, indent = _error(span), min(depth, DEEPEST_INDENT) * INDENT
    colour = RED if error else COLOURS.get(kind or span.name.partition(" ")[0], GREY)
    yield "<title>" + escape("\n".join(tip)) + "</title>"
    yield f'<rect width="{WIDTH}" height="{ROW}" fill="transparent"/>'
    yield f'<path d="M0 0H{WIDTH}" stroke="{GREY}" opacity="0.2"/>'
    yield _label(indent, 16, shorten(span.name, (BARS_LEFT - indent) // LETTER))
    yield (
        f'<rect x="{BARS_LEFT + left * BARS_WIDTH:.1f}" y="5" height="13" rx="2" '
        f'width="{max(share * BARS_WIDTH, 2):.1f}" fill="{colour}"/>'
    )
    yield _label(NOTES_LEFT - 12, 16, _milliseconds(_nanoseconds(span)), anchor="end")
    yield _label(NOTES_LEFT, 16, shorten(_note(span), 42), GREY)
    if error:
        yield _label(indent, 16 + ERROR_ROW, shorten(error, (WIDTH - indent) // LETTER), RED)


def _error(span: ReadableSpan) -> str:
    if span.status.is_ok:
        return ""
    return shorten(" ".join(["FAILED", *(span.status.description or "").split()]), 200)


def _note(span: ReadableSpan) -> str:
    attributes = span.attributes or {}
    notes = [form.format(attributes[key]) for key, form in NOTES.items() if key in attributes]
    return shorten(", ".join(notes), 120)


def _left_out(spans: list[ReadableSpan]) -> list[str]:
    return [f"... and {len(spans) - MOST_SPANS} more"] if len(spans) > MOST_SPANS else []


def _nanoseconds(span: ReadableSpan) -> int:
    return span.end_time - span.start_time if span.end_time and span.start_time else 0


def _milliseconds(nanoseconds: int) -> str:
    return f"{nanoseconds / 1e6:,.{1 if nanoseconds < 1e7 else 0}f} ms"


def _label(x: int, y: int, text: str, colour: str = "currentColor", anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(text)}</text>'
