import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import stand_in_uv

ROOT = Path(__file__).parents[2]


class Clone:
    def __init__(self, tmp_path):
        self.folder = tmp_path / os.fsdecode("Año 1".encode()) / "loop lab"
        self.environment = stand_in_uv.put_on_path(tmp_path / "bin")
        (self.folder / "shared/looplab").mkdir(parents=True)
        for name in (
            "start.py",
            "requirements.txt",
            "pyproject.toml",
            "shared/looplab/bootstrap.py",
        ):
            shutil.copy(ROOT / name, self.folder / name)
        echo = "import sys; print(*sys.argv[1:]); sys.exit(7 if 'fail' in sys.argv else 0)"
        (self.folder / "shared/looplab/__main__.py").write_text(echo, encoding="utf-8")

    def start(self, *arguments, uv="working"):
        return subprocess.run(
            [sys.executable, "start.py", *arguments],
            cwd=self.folder,
            env=self.environment | {"STAND_IN_UV": uv},
            capture_output=True,
            encoding="utf-8",
        )

    def installs(self):
        """How many the present .venv has had."""
        return len((self.folder / ".venv/installs.log").read_bytes().splitlines())

    def change_pins(self):
        with (self.folder / "requirements.txt").open("a", encoding="utf-8") as pins:
            pins.write("six==1.17.0\n")


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


def test_it_installs_once_and_passes_commands_on(clone):
    assert clone.start().stdout == "start\n"
    assert clone.start("--port", "9000").stdout == "start --port 9000\n"
    assert clone.start("--help").stdout == "--help\n"
    failed = clone.start("grade", "fail")
    assert (failed.returncode, failed.stdout, failed.stderr) == (7, "grade fail\n", "")
    assert clone.installs() == 1


def test_changed_pins_are_installed_and_a_failed_try_keeps_the_environment(clone):
    clone.start()
    clone.change_pins()
    offline = clone.start(uv="offline")
    assert offline.returncode == 1
    assert "run this again" in offline.stderr
    assert clone.start().stdout == "start\n"
    assert clone.installs() == 3


def test_an_install_that_was_cut_short_starts_over(clone):
    clone.start()
    clone.change_pins()
    assert clone.start(uv="power cut").returncode != 0
    assert clone.start().stdout == "start\n"
    assert clone.installs() == 1


def test_a_moved_folder_is_set_up_again(clone):
    clone.start()
    clone.folder = clone.folder.rename(clone.folder.with_name("moved"))
    assert clone.start().stdout == "start\n"
    assert "moved" in (clone.folder / ".venv/installs.log").read_text(encoding="utf-8")


def test_an_environment_that_lost_its_python_is_made_again(clone):
    clone.start()
    for python in clone.folder.glob(".venv/*/python*"):
        if python.is_file():
            python.unlink()
    assert clone.start().stdout == "start\n"


@pytest.mark.skipif(sys.platform == "win32", reason="the older Python is a shell script")
def test_an_environment_of_an_older_python_is_made_again(clone):
    clone.start()
    python = clone.folder / ".venv/bin/python"
    python.unlink()
    older = "import sys; sys.version_info = (3, 11); exec(sys.argv[-1])"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "{older}" "$@"\n', encoding="utf-8")
    python.chmod(0o755)
    assert clone.start().stdout == "start\n"
    assert python.is_symlink()


def test_the_link_to_the_kit_reads_the_same_in_any_locale(clone):
    clone.start("setup")
    [link] = (clone.folder / ".venv").rglob("*looplab.pth")
    assert link.read_bytes().isascii()


def test_an_old_python_gets_one_sentence(clone):
    old = "import sys; sys.version_info = (3, 14); sys.version = '3.14.4 (main)'; "
    command = [sys.executable, "-c", old + "exec(open('start.py', 'rb').read())"]
    result = subprocess.run(command, cwd=clone.folder, capture_output=True, encoding="utf-8")
    [sentence] = result.stderr.splitlines()
    assert "needs Python 3.15 or newer, and this is Python 3.14.4" in sentence
    assert result.returncode == 1
    assert not (clone.folder / ".venv").exists()
