"""Where an answer leaves something to chance, its score must not depend on that."""

import asyncio
from pathlib import Path

import pytest

from looplab.checks.catalog import load_lab
from looplab.checks.runner import run_exercise
from looplab.checks.samples import read_samples

SOLUTIONS = Path(__file__).parents[2] / "solutions"
LAB = "13_multi_agent"


@pytest.mark.parametrize("by_way_of", ["asyncio.as_completed(", "for task in done"])
def test_the_order_of_a_set_of_tasks_is_not_left_to_their_addresses(by_way_of):
    samples = read_samples(SOLUTIONS / "samples" / f"lab{LAB}.py")
    (source,) = (sample.source for sample in samples if by_way_of in sample.source)
    exercise = load_lab(LAB, SOLUTIONS / "cases").exercises["consult_all"]
    namespace = {"asyncio": asyncio}
    exec(source, namespace)
    results = [run_exercise(exercise, namespace, "seed") for _ in range(40)]
    assert len({tuple(case.passed for case in result.cases) for result in results}) == 1
    assert not results[0].cases[0].passed
