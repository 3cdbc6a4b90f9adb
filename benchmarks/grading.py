"""Time `looplab grade` beside nbval and nbgrader, on Linux.

    python -m pip install --target /tmp/nbgrader nbgrader    # apart from the course's own pins
    python benchmarks/grading.py --nbgrader /tmp/nbgrader

Each grader is held to one core. Loop Lab grades the whole class, confined, and its start-up and
reports are counted. The peers grade the first few of the same notebooks with the same cases, and
their start-up is spread over a class of the same size.

The part `agreement` is not run unless asked for. It grades the class by the fast runner, by the
fresh-process runner and in a real kernel, and compares the verdicts on every case. That takes
hours. With `--kept`, a folder that you empty when a lab or a check changes, the kernel runs once.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean, median

from grading_parts import graders
from grading_parts.agreement import differences
from grading_parts.mix import code_of, submissions
from grading_parts.timing import Cost

from looplab.authoring.course import lab_named
from looplab.checks.catalog import lab_names
from looplab.grading.job import Job


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def each(start: Cost, total: Cost, graded: int, size: int) -> Cost:
    """The cost of one submission in a class of `size`."""
    return Cost(
        wall=(total.wall - start.wall) / graded + start.wall / size,
        cpu=(total.cpu - start.cpu) / graded + start.cpu / size,
    )


def speed(options: argparse.Namespace) -> None:
    print(f"Seconds a submission on one core, in a class of {options.size}")
    print(f"{'lab':28}{'looplab':>9}{'nbval':>9}{'nbgrader':>9}{'ratio':>9}{'by CPU':>9}")
    ratios = []
    for lab in options.labs:
        notebooks = list(submissions(lab, options.size))
        sample = notebooks[: options.sample]
        with scratch() as folder:
            ours = each(Cost(0, 0), graders.looplab(notebooks, folder), options.size, options.size)
        with scratch() as folder:
            peers = [each(*graders.nbval(sample, folder), len(sample), options.size)]
        if options.nbgrader:
            with scratch() as folder:
                costs = graders.nbgrader(lab, sample, folder, options.nbgrader.resolve())
            peers.append(each(*costs, len(sample), options.size))
        by_wall = min(peer.wall for peer in peers) / ours.wall
        by_cpu = min(peer.cpu for peer in peers) / ours.cpu
        ratios.append((by_wall, by_cpu))
        theirs = "".join(f"{peer.wall:9.2f}" for peer in peers)
        print(f"{lab:28}{ours.wall:9.3f}{theirs:18}{by_wall:8.1f}x{by_cpu:8.1f}x", flush=True)
    means = "".join(f"{geometric_mean(column):8.1f}x" for column in zip(*ratios, strict=True))
    print(f"{'geometric mean':55}{means}\n")


def scaling(options: argparse.Namespace) -> None:
    """In turns, as a machine's speed can change more between two runs than a core adds."""
    ratios = []
    for _ in range(3):
        costs = []
        for cores in (1, 2):
            with scratch() as folder:
                costs.append(graders.looplab(submissions(options.on, 300), folder, cores))
        one, two = costs
        ratios.append(one.wall / two.wall)
        print(
            f"300 of {options.on}: {one.wall:.1f} s on one core, {two.wall:.1f} s on two, "
            f"of which {two.cpu / two.wall:.2f} were busy",
            flush=True,
        )
    print(f"Two cores against one, the median: {median(ratios):.2f}x")


def memory(options: argparse.Namespace) -> None:
    for count in (300, 3000):
        with scratch() as folder:
            cost = graders.looplab(submissions(options.on, count), folder, cores=2, memory=True)
        print(f"{count} of {options.on}: {cost.megabytes:.0f} MB at the peak, {cost.wall:.1f} s")


def agreement(options: argparse.Namespace) -> None:
    found = 0
    for lab in options.labs:
        jobs = [Job(n, lab, code_of(each)) for n, each in enumerate(submissions(lab, options.size))]
        with scratch() as folder:
            for difference in differences(jobs, options.kept or folder, options.jobs):
                found += 1
                print(difference)
        print(f"{lab}: {len(jobs)} compared, {found} differences so far", flush=True)
    if found:
        sys.exit(1)


PARTS = {"speed": speed, "scaling": scaling, "memory": memory, "agreement": agreement}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=["speed", "scaling", "memory"])
    parser.add_argument("--labs", nargs="+", default=lab_names(), help="numbers or names")
    parser.add_argument("--size", type=int, default=100, help="submissions of each lab")
    parser.add_argument("--sample", type=int, default=3, help="how many of them the peers grade")
    parser.add_argument("--on", default="04", metavar="LAB", help="the lab for scaling and memory")
    parser.add_argument("--nbgrader", type=Path, metavar="DIR", help="where it is installed")
    parser.add_argument("--jobs", type=int, default=2, help="notebooks at once, for agreement")
    parser.add_argument("--kept", type=Path, metavar="DIR", help="keeps the kernel's verdicts")
    options = parser.parse_args()
    options.labs = [lab_named(lab, lab_names()) for lab in options.labs]
    options.on = lab_named(options.on, lab_names())
    for part in options.parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
