"""Set a submission beside the untouched lab, to tell the student's code from the course's."""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from looplab.grading.running.notebook.facts import Facts, facts_of
from looplab.grading.running.notebook.needs import needed
from looplab.grading.running.protocol import Course

Parse = Callable[[str], list[ast.stmt]]


@dataclass
class Step:
    """What is to be run of one cell."""

    source: str
    facts: Sequence[Facts] = ()
    stubs: list[Facts] = field(default_factory=list)  # those that come after an answer
    error: Exception | None = None  # from parsing it

    def statements(self, namespace: dict[str, Any]) -> Iterator[ast.stmt]:
        for facts in self.facts:
            is_late_stub = any(facts is stub for stub in self.stubs)
            if not (is_late_stub and _exists(facts, namespace)):
                yield facts.node


class Original:
    """An untouched lab, parsed once for all its submissions."""

    def __init__(self, course: Course, parse: Parse) -> None:
        self._parse = parse
        self._given = {_tidy(source): self._read(source) for source in course.given}
        self._exercises = {_tidy(source): self._read(source) for source in course.exercises}
        stubs = [step.facts for step in self._exercises.values()]
        self._stub_cells = {tuple(_shape(facts) for facts in cell) for cell in stubs}
        self._stubs = {_shape(facts) for cell in stubs for facts in cell if facts.has_stub}
        self._stub_lengths = {len(cell) for cell in stubs if not any(f.has_stub for f in cell)}

    def missing_start(self, cells: Sequence[str]) -> list[str]:
        """The lab's first cell, if it was deleted. The student's kernel still had its imports."""
        return [] if any("setup(" in cell for cell in cells) else list(self._given)[:1]

    def steps(self) -> list[Step]:
        return [*self._given.values(), *self._exercises.values()]

    def files(self) -> set[str]:
        return {facts.writes for step in self.steps() for facts in step.facts if facts.writes}

    def trees(self) -> list[ast.AST]:
        """Its statements, and those of the Python files that it writes."""
        steps = self.steps()
        trees: list[ast.AST] = [facts.node for step in steps for facts in step.facts]
        for step in steps:
            if any(facts.writes.endswith(".py") for facts in step.facts):
                trees += [f.node for f in self._read(step.source.partition("\n")[2]).facts]
        return trees

    def plan(self, cells: Sequence[str], answers: Sequence[str]) -> list[Step | None]:
        """A step for each cell, or None where there is nothing to run."""
        steps, own, answered = [], set(), set[str]()
        for index, source in enumerate(cells):
            tidy = _tidy(source)
            known = self._given.get(tidy) or self._exercises.get(tidy) or self._read(source)
            step = Step(known.source, known.facts, error=known.error)
            if tidy not in self._given:
                own.add(index)
                untouched = tidy in self._exercises or self._differs_only_in_comments(step)
                for facts in step.facts:
                    if not (untouched or self._is_stub(facts)):
                        answered |= facts.binds
                    elif facts.binds and facts.binds <= answered:
                        step.stubs.append(facts)
            steps.append(step)
        counts = needed([step.facts for step in steps], own, answers)
        for step, count in zip(steps, counts, strict=True):
            step.facts = step.facts[:count]
        return [step if step.facts or step.error else None for step in steps]

    def _read(self, source: str) -> Step:
        try:
            return Step(source, [facts_of(statement) for statement in self._parse(source)])
        except (SyntaxError, ValueError) as error:
            return Step(source, error=error)
        except RecursionError, MemoryError:
            return Step(source, error=RecursionError("this cell is nested too deeply"))

    def _differs_only_in_comments(self, step: Step) -> bool:
        could_be = len(step.facts) in self._stub_lengths or any(f.has_stub for f in step.facts)
        return could_be and tuple(_shape(facts) for facts in step.facts) in self._stub_cells

    def _is_stub(self, facts: Facts) -> bool:
        return facts.has_stub and (_shape(facts) in self._stubs or _only_raises(facts.node))


def _tidy(source: str) -> str:
    """Editors differ over line ends, and over blank space at the end of a cell."""
    return source.replace("\r\n", "\n").strip()


def _shape(facts: Facts) -> str:
    shape = ast.dump(facts.node)
    return shape.replace("\\n", "").replace(" ", "") if facts.writes else shape


def _only_raises(node: ast.stmt) -> bool:
    """A stub function, even one from an earlier version of the lab."""
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return False
    body = node.body[1:] if ast.get_docstring(node) else node.body
    return len(body) == 1 and isinstance(body[0], ast.Raise)


def _exists(facts: Facts, namespace: dict[str, Any]) -> bool:
    """The cell with the answer may have failed before it came to it."""
    return bool(facts.writes) or facts.binds <= namespace.keys()
