"""A slow library is imported when it is first needed, and nobody's score can tell when that was."""

import sys

import pytest
from grading_parts import mix

from looplab.grading.job import Job

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture
def runner(make_runner):
    with make_runner() as runner:  # a new one, which has imported nothing for anyone
        yield runner


def told(runner, lab, code):
    cells = (*mix.code_of(mix.untouched(lab)), f"{code}\nraise LookupError(told)")
    (outcome,) = runner.run([Job(0, lab, cells)])
    return [problem.message for problem in outcome.problems]


def test_an_sdk_that_only_demonstrations_use_is_not_imported(runner):
    look = "from sys import modules\ntold = 'openai' in modules"
    assert told(runner, "00_getting_started", look) == ["LookupError: False"]


@pytest.mark.parametrize(
    "code",
    [
        "import langchain\ntold = langchain.agents.create_agent.__name__",
        "import langchain as lc\ndef f(): return lc.agents.create_agent\ntold = f().__name__",
    ],
)
def test_a_submodule_that_only_the_lab_imports_is_there_as_in_a_kernel(runner, code):
    assert told(runner, "15_tracing_and_evals", code) == ["LookupError: create_agent"]


def test_the_first_to_import_a_library_in_a_late_case_is_judged_as_the_second_is(submission):
    submission.cells.append("""
asked, right_word, right_tool = [], longest_word, run_tool
def longest_word(text):
    asked.append(text)
    return right_word(text)
def run_tool(*args, **kwargs):
    import jsonschema
    assert asked
    return right_tool(*args, **kwargs)
""")
    first = submission.grade()
    assert submission.results["run_tool"].status == "passed"
    assert submission.grade() == first


def test_a_forked_child_can_import_a_library_that_is_missing(submission):
    code = """
import os
if (child := os.fork()) == 0:
    import jsonschema
    os._exit(7)
told = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
"""
    assert submission.tells(code) == "7"


def test_a_notebooks_own_file_is_imported_whether_or_not_its_namesake_is_loaded(submission):
    own = ["%%writefile jsonschema.py\nMINE = 1", "from jsonschema import MINE"]
    for cells in (own, ["from jsonschema import validate"], own):
        submission.cells = cells
        submission.grade()
        assert submission.problems == []


def test_asking_for_a_library_again_and_again_comes_to_an_end(runner):
    lab = "00_getting_started"
    (outcome,) = runner.run([Job(0, lab, ("import sys\nsys.meta_path[0].ask('jsonschema')",))])
    assert "interfered" in outcome.failure
