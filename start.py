"""Set up Loop Lab on first use, then run it.

    python start.py           open JupyterLab on the first lab
    python start.py test      run the test suite; further options go to pytest
    python start.py setup     only set up; with --dev, add the maintainers' tools
    python start.py COMMAND   any looplab command: see python start.py --help

Even Python 2 must be able to read this file, to say that it is too old. The work is done in
shared/looplab/bootstrap.py.
"""

import os
import runpy
import sys

if sys.version_info < (3, 15):  # noqa: UP036
    sys.exit(
        "Loop Lab needs Python 3.15 or newer, and this is Python "
        + sys.version.split()[0]
        + ": install a newer one from python.org and run start.py with that."
    )

here = os.path.dirname(os.path.abspath(__file__))
runpy.run_path(os.path.join(here, "shared", "looplab", "bootstrap.py"), run_name="__main__")
