import os
import re
import sys
from pathlib import Path
lazy from urllib.parse import quote

import typer
lazy from jupyterlab.labapp import LabApp

from looplab.commands.errors import plain_errors
lazy from looplab.authoring.course import KIT, course_root, notebooks_in
lazy from looplab.authoring.fresh import corrected_labs


def start(context: typer.Context) -> None:
    """Open JupyterLab on the first lab. Further options go to JupyterLab."""
    with plain_errors():
        root = course_root()
        for name in corrected_labs(root / "labs"):
            typer.echo(f"{name} has been corrected. To get it, run the command `fresh {name[:2]}`.")
    first = next(iter(notebooks_in(root / "labs").values()), None)
    page = f"/lab/tree/labs/{quote(first.name)}" if first else "/lab"

    os.chdir(root)
    # These settings keep the server on loopback, and stop it asking the web for news and updates.
    prepend("JUPYTER_CONFIG_PATH", KIT / "jupyter")
    # The `python3` kernel and a terminal's `looplab` are this environment's, whatever else exists.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    prepend("PATH", Path(sys.executable).parent)

    LabApp.launch_instance([f"--LabApp.default_url={page}", *codespace_options(), *context.args])


def prepend(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


def codespace_options() -> list[str]:
    """A codespace's browser reaches loopback through a forwarding address, which must be let in."""
    name = os.environ.get("CODESPACE_NAME")
    domain = os.environ.get("GITHUB_CODESPACES_PORT_FORWARDING_DOMAIN")
    if not (name and domain):
        return []
    origin = rf"https://{re.escape(name)}-\d+\.{re.escape(domain)}$"
    return [f"--ServerApp.allow_origin_pat={origin}", "--ServerApp.allow_remote_access=True"]
