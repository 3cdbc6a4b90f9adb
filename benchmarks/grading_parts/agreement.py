"""Grade one class by the fast runner, the fresh-process runner and a real kernel, and compare."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from grading_parts.kernel import Verdicts, kernel_verdicts, verdicts_of
from grading_parts.mix import HIDDEN, unsigned
from looplab.grading.job import Job
from looplab.grading.running.pool import Runner


def differences(jobs: list[Job], kept: Path, cores: int) -> Iterator[str]:
    """The slow ways run one of those submissions that differ only in the student's number."""
    models = {unsigned(job.cells): job for job in reversed(jobs)}
    fast = _by_runner(jobs, cores, fresh=False)
    fresh = _by_runner(models.values(), cores, fresh=True)
    with ThreadPoolExecutor(cores) as pool:
        kernel = dict(zip(models, pool.map(partial(by_kernel, kept), models.values()), strict=True))
    for job in jobs:
        code = unsigned(job.cells)
        found = [kernel[code], fast[job.key], fresh[models[code].key]]
        if found.count(found[0]) < len(found):
            heading = f"{job.lab}, submission {job.key}: kernel, fast, fresh"
            yield "\n  ".join([heading, *map(str, found)])


def _by_runner(jobs: Iterable[Job], cores: int, fresh: bool) -> dict[int, Verdicts]:
    with Runner(HIDDEN, workers=cores, fresh=fresh) as runner:
        return {outcome.key: verdicts_of(outcome) for outcome in runner.run(jobs)}


def by_kernel(kept: Path, job: Job) -> Verdicts:
    file = kept / f"{job.lab}-{hashlib.sha256(ascii(job.cells).encode()).hexdigest()[:16]}.json"
    if not file.exists():
        file.write_text(json.dumps(kernel_verdicts(job.lab, job.cells)), encoding="utf-8")
    verdicts: Verdicts = json.loads(file.read_bytes())
    return verdicts
