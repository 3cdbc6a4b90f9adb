"""What start.py does. It runs before anything is installed: standard library only."""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[2]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
# Two lines: the folder that .venv was set up for, and the pins that it holds.
RECEIPT = VENV / "looplab-receipt.txt"
UNFINISHED = "unfinished"
MAX_TEST_WORKERS = 4


class SetupError(Exception):
    pass


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def set_up(dev: bool) -> None:
    folder = digest(os.fsencode(ROOT))
    pins = digest(b"".join((ROOT / n).read_bytes() for n in ("requirements.txt", "pyproject.toml")))
    found = RECEIPT.read_text(encoding="ascii") if RECEIPT.exists() else None
    # An install that was cut short leaves packages that only look whole, and the scripts of a
    # .venv that was moved point at its old place. A .venv that the user made has no receipt.
    reusable = (found is None or found.startswith(folder)) and python_runs()
    if reusable and found == f"{folder}\n{pins}" and not dev:
        return
    say("Setting up Loop Lab in .venv. The first time, this takes a few minutes.")
    if not reusable:
        venv.create(VENV, clear=True, symlinks=sys.platform != "win32")
    RECEIPT.write_text(UNFINISHED, encoding="ascii")
    extras = ["-e", ".[dev]"] if dev else []
    status = install(["-r", "requirements.txt", *extras])
    if status:
        if reusable and status > 0:  # it gave up by itself: keep what works, for a user offline
            RECEIPT.write_text(folder, encoding="ascii")
        raise SetupError("The install failed; see above. Check your connection and run this again.")
    link_kit()
    RECEIPT.write_text(f"{folder}\n{pins}", encoding="ascii")


def python_runs() -> bool:
    """Not if the Python that .venv was made from is gone, or is older than this one."""
    too_old = f"import sys; sys.exit(sys.version_info < {sys.version_info[:2]})"
    command = [str(PYTHON), "-S", "-c", too_old]
    return PYTHON.exists() and subprocess.call(command, stderr=subprocess.DEVNULL) == 0


def install(what: list[str]) -> int:
    if uv := shutil.which("uv"):
        command = [uv, "pip", "install", "--compile-bytecode", "--python", str(PYTHON), *what]
        # In a locale that is not UTF-8, uv misreads a path with an accent.
        return subprocess.call(command, cwd=ROOT, env=os.environ | {"LC_ALL": "C.UTF-8"})
    if subprocess.call([str(PYTHON), "-m", "ensurepip"], stdout=subprocess.DEVNULL):
        raise SetupError(
            "This Python cannot install pip. On Debian or Ubuntu, run "
            "`sudo apt install python3-venv`, then run this again."
        )
    command = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", *what]
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr)


def link_kit() -> None:
    """Point .venv at the kit by a relative path.

    The installer writes an absolute one in UTF-8, and Python reads it in the locale's encoding,
    which on Windows loses any folder with an accent in its name.
    """
    for pattern in ("lib/python*/site-packages/*looplab*.pth", "Lib/site-packages/*looplab*.pth"):
        for link in VENV.glob(pattern):
            link.write_text(os.path.relpath(ROOT / "shared", link.parent) + "\n", encoding="ascii")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(*arguments: str) -> NoReturn:
    command = [str(PYTHON), "-m", *arguments]
    if sys.platform != "win32":
        os.execv(PYTHON, command)
    # Otherwise Windows reads and writes text in a code page that lacks most characters.
    process = subprocess.Popen(command, env=os.environ | {"PYTHONUTF8": "1"})
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the command to answer
    sys.exit(process.wait())


def main(arguments: list[str]) -> None:
    try:
        with (ROOT / "requirements.txt").open("rb") as lock:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_EX)  # a second terminal waits for the first's install
            set_up(dev=arguments == ["setup", "--dev"])
    except (SetupError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped. Run this again to finish setting up.")
    match arguments:
        case ["setup"] | ["setup", "--dev"]:
            say("Loop Lab is set up.")
        case ["test", *options]:
            os.chdir(ROOT)
            workers = ["-n", "auto", f"--maxprocesses={MAX_TEST_WORKERS}", "--dist=worksteal"]
            run("pytest", *workers, *options)
        case [command, *_] if command == "--help" or not command.startswith("-"):
            run("looplab", *arguments)
        case _:
            os.chdir(ROOT)
            run("looplab", "start", *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
