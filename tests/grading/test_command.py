"""`looplab grade` from end to end, on a real lab."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from grading.handins import (
    LAB,
    SOLUTIONS,
    lay_out,
    read_csv,
    snapshot,
    solved,
    untouched,
    with_cells,
    wrong_sample,
    zipped,
)
from looplab.checks import catalog
from looplab.cli import app
from looplab.grading.running import pool
from looplab.grading.running.confinement import NoConfinement

FIRST = "00_getting_started"
FULL = catalog.load_lab(LAB).points
SEED = catalog.grading_seed(SOLUTIONS / "cases")
WRONG = wrong_sample()


def grade(*arguments):
    return CliRunner().invoke(app, ["grade", *map(str, arguments)], catch_exceptions=False)


def mistaken():
    return with_cells(solved(), WRONG.source)


@pytest.fixture(scope="module")
def graded_class(tmp_path_factory):
    download = {
        "ada_1_101_renamed.ipynb": b"\xef\xbb\xbf" + solved().replace(b"\n", b"\r\n"),
        "ada_1_102_blank.ipynb": untouched(),
        "bo_LATE_2_103_lab.ipynb": mistaken(),
        "cy_3_104_lab.ipynb": untouched(),
        "di_4_105_lab.ipynb": solved()[:-500],
        "ed_5_106_lab.pdf": b"%PDF-1.7",
        "__MACOSX/._ada_1_101_renamed.ipynb": b"\0",
    }
    folder = lay_out(tmp_path_factory.mktemp("class"), {"download.zip": zipped(download)})
    # Confinement has tests of its own, and these must run where there is none.
    arguments = ["--out", folder / "results", "--unconfined"]
    return grade(folder / "download.zip", *arguments), folder / "results"


def test_a_class_is_graded_whatever_is_in_the_download(graded_class):
    run, out = graded_class
    assert run.exit_code == 0
    ada, bo, cy, di, ed = read_csv(out / "grades.csv")
    assert list(ada.values())[:6] == ["1", LAB, str(FULL), str(FULL), "graded", "ada"]
    assert 0 < float(bo["score"]) < FULL and bo["late"] == "late"
    assert (cy["score"], cy["status"]) == ("0", "graded")
    assert (di["lab"], di["score"], di["status"]) == (LAB, "", "unreadable: the file is cut short")
    assert (ed["score"], ed["status"]) == ("", "unreadable: a PDF, not a notebook")
    assert "3 graded, 2 without a score" in run.output
    assert "1 ada" in run.output and "5 ed" in run.output


def test_a_class_is_graded_with_the_hidden_cases_and_students_never_see_the_seed(graded_class):
    run, out = graded_class
    document = json.loads((out / "results.json").read_bytes())
    assert (document["hidden_cases"], document["seed"]) == (True, SEED)
    assert any(case["hidden"] for case in document["submissions"][0]["exercises"][0]["cases"])
    assert "Public and hidden cases" in run.output and "confinement: none" in run.output
    pages = snapshot(out / "feedback")
    assert len(pages) == 5 and b"FAILED" in pages["2.html"] and b"FAILED" not in pages["1.html"]
    assert not any(SEED.encode() in page for page in pages.values())


def test_a_class_is_confined_by_default_and_out_may_lie_inside_it(tmp_path):
    try:
        confinement = pool.Runner().confinement
    except NoConfinement as reason:
        pytest.skip(str(reason))
    lay_out(tmp_path, {"ada/x.ipynb": solved(), "bo/x.ipynb": mistaken()})
    out = tmp_path / "results"
    assert f"confinement: {confinement}." in grade(tmp_path, "--out", out).output
    first = (out / "grades.csv").read_bytes()
    assert grade(tmp_path, "--out", out, "--fail-under", 100).exit_code == 1
    assert (out / "grades.csv").read_bytes() == first
    assert [row["score"] == str(FULL) for row in read_csv(out / "grades.csv")] == [True, False]


@pytest.fixture
def course(tmp_path, monkeypatch):
    labs = {f"labs/{lab}.ipynb": untouched(lab) for lab in (FIRST, LAB)}
    monkeypatch.chdir(
        lay_out(tmp_path / "course", labs | {"labs/Untitled.ipynb": b'{"cells": []}'})
    )
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    return tmp_path / "course"


@pytest.fixture
def no_confinement(monkeypatch):
    def runner(*, confine, real=pool.Runner, **settings):
        if confine:
            raise NoConfinement("it is not Linux.")
        return real(confine=False, **settings)

    monkeypatch.setattr("looplab.grading.batch.Runner", runner)


def test_labs_not_started_are_not_failures(course):
    run = grade("--fail-under", 100)
    assert run.exit_code == 0
    assert f"Next: open labs/{FIRST}.ipynb" in run.output
    summary = (course.parent / "summary.md").read_text(encoding="utf-8")
    assert f"| {LAB} | 0 / {FULL} | not started |" in summary


def test_a_students_own_progress_works_everywhere_and_writes_nothing(course, no_confinement):
    files = {f"labs/{LAB}_fresh.ipynb": mistaken(), f"labs/{FIRST}.ipynb": solved(FIRST)}
    before = snapshot(lay_out(course, files))
    run = grade("--fail-under", 100)
    assert run.exit_code == 1
    assert f"Next: {WRONG.exercise} in labs/{LAB}_fresh.ipynb" in run.output
    assert "Public cases only" in run.output
    assert WRONG.says in run.output
    assert WRONG.says in (course.parent / "summary.md").read_text(encoding="utf-8")
    assert snapshot(course) == before


def test_an_answer_with_a_syntax_error_is_a_failure_and_not_a_lab_left_alone(course):
    broken = untouched().replace(
        b"def run_tool(decision, tools):", b"def run_tool(decision, tools)"
    )
    lay_out(course, {f"labs/{LAB}.ipynb": broken})
    assert grade("--fail-under", 50).exit_code == 1
    run = grade("labs", "--out", "results")
    assert "worth a look" in run.output
    row = next(row for row in read_csv(course / "results" / "grades.csv") if row["lab"] == LAB)
    assert row["score"] == "0" and "did not run to its end" in row["review"]
    page = (course / "results" / row["feedback"]).read_text(encoding="utf-8")
    assert "Your answer is in code cell" in page and "SyntaxError" in page
    assert "worth a look" in (course / "results" / "report.html").read_text(encoding="utf-8")


def test_a_lab_that_cannot_be_read_is_what_to_do_next(course):
    lay_out(course, {f"labs/{LAB}.ipynb": b"<<<<<<< HEAD\n" + solved()})
    run = grade()
    assert run.exit_code == 0
    assert f"Next: labs/{LAB}.ipynb has no score" in run.output and "merge conflict" in run.output


@pytest.mark.parametrize("inside", ["class", "labs/class"])
def test_other_peoples_notebooks_are_not_run_without_confinement(course, no_confinement, inside):
    lay_out(course, {f"{inside}/ada.ipynb": solved()})
    run = grade(inside.split("/")[0], "--out", "results")
    assert run.exit_code == 2
    assert run.output.index("CI") < run.output.index("--unconfined")
    assert not list(course.glob("*results*"))


def test_a_folder_without_notebooks_leaves_earlier_results_alone(graded_class, tmp_path):
    _, out = graded_class
    before = snapshot(out)
    run = grade(tmp_path, "--out", out)
    assert (run.exit_code, snapshot(out)) == (2, before)
    assert "no notebooks" in run.output


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to catch")
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGHUP"])
def test_an_interrupted_run_leaves_earlier_results_whole(graded_class, tmp_path, stop):
    _, out = graded_class
    lay_out(tmp_path, {f"{number}.ipynb": solved() for number in range(200)})
    before = snapshot(out.parent)
    command = [sys.executable, "-m", "looplab", "grade", tmp_path, "--out", out, "--unconfined"]

    def as_in_a_terminal():  # the tests themselves may run under nohup
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=as_in_a_terminal) as process:
        assert process.stderr.readline().startswith(b"Graded 0 of 200")
        process.send_signal(signal.Signals[stop])
        assert process.wait(timeout=60) == 130
    assert snapshot(out.parent) == before
    assert not list(out.parent.glob(".*"))


@pytest.mark.skipif(not shutil.which("localedef"), reason="it has to make a locale")
def test_accented_paths_work_under_a_locale_that_is_not_utf_8(tmp_path):
    made = ["localedef", "-i", "fr_FR", "-f", "ISO-8859-1", tmp_path / "latin"]
    if subprocess.run(made, capture_output=True).returncode:
        pytest.skip("the sources of locales are not installed")
    folder = tmp_path / os.fsdecode("Été".encode())
    shutil.copytree(SOLUTIONS / "cases", folder / "cases")
    (folder / "ada.ipynb").write_bytes(solved())
    latin = {"LOCPATH": str(tmp_path), "LC_ALL": "latin", "PYTHONUTF8": "0"}
    variables = os.environ | latin | dict.fromkeys(["TMPDIR", "PYTHONPATH"], str(folder / "own"))
    (folder / "own").mkdir()
    command = ["-m", "looplab", "grade", "ada.ipynb", "--cases", "cases", "--out", "results"]
    subprocess.run([sys.executable, *command], cwd=folder, env=variables, check=True)
    (row,) = read_csv(folder / "results/grades.csv")
    assert (row["status"], float(row["score"])) == ("graded", FULL)
