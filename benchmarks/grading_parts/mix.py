"""A class's worth of submissions, put together from the model-written sample answers."""

import copy
import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from looplab.authoring.build import build_lab
from looplab.authoring.notebooks import source_of, tags_of
from looplab.checks.catalog import load_lab
from looplab.checks.samples import read_samples

SOLUTIONS = Path(__file__).resolve().parents[2] / "solutions"
HIDDEN = SOLUTIONS / "cases"

UNFINISHED = 0.25  # of the notebooks
WRONG, OTHERWISE_RIGHT = 0.25, 0.25  # of the answers given; the rest are the solution's

Notebook = dict[str, Any]


def untouched(lab: str) -> Notebook:
    notebook: Notebook = json.loads(build_lab(SOLUTIONS / f"{lab}.ipynb"))
    return notebook


def solution(lab: str) -> Notebook:
    notebook: Notebook = json.loads((SOLUTIONS / f"{lab}.ipynb").read_bytes())
    return notebook


def code_of(notebook: Notebook) -> tuple[str, ...]:
    return tuple(source_of(cell) for cell in notebook["cells"] if cell["cell_type"] == "code")


def answer_cells(notebook: Notebook) -> dict[str, dict[str, Any]]:
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return {
        source_of(check).split('"')[1]: cell
        for cell, check in zip(code, code[1:], strict=False)
        if "exercise" in tags_of(cell)
    }


def code_cell(source: str, cell_id: str) -> dict[str, Any]:
    empty: dict[str, Any] = {"metadata": {}, "outputs": [], "execution_count": None}
    return {"cell_type": "code", "id": cell_id, "source": source, **empty}


def submissions(lab: str, count: int) -> Iterator[Notebook]:
    """No two are alike, and the first few are the same whatever the count."""
    blank, exercises = untouched(lab), load_lab(lab).exercises
    solved = answer_cells(solution(lab))
    samples = read_samples(SOLUTIONS / "samples" / f"lab{lab}.py")
    for number in range(count):
        rng = random.Random(f"{lab}/{number}")
        notebook = copy.deepcopy(blank)
        cells = list(answer_cells(notebook).items())
        for name, cell in cells[: rng.randrange(len(cells)) if rng.random() < UNFINISHED else None]:
            draw = rng.random()
            source = source_of(solved[name])
            if draw < WRONG + OTHERWISE_RIGHT:
                kind = [s for s in samples if s.exercise == name and s.is_right == (draw >= WRONG)]
                source = rng.choice(kind).cell(exercises[name].file)
            cell["source"] = f"{source}\n# Answer of student {number}\n"
        notebook["cells"].append(code_cell(f'print("Student", {number})', "signature"))
        yield notebook


def unsigned(cells: Sequence[str]) -> tuple[str, ...]:
    """The code of a submission from the mix, without the student's number."""
    return tuple(cell.partition("\n# Answer of student ")[0] for cell in cells[:-1])
