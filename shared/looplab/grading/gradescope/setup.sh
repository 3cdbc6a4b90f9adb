#!/usr/bin/env bash
# Gradescope runs this once, to build the image. Its own Python may be too old, so uv finds one.
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

command -v git >/dev/null || { apt-get update && apt-get install -y git; }
if ! command -v uv >/dev/null; then
    python3 -m pip install --target "$root/uv" uv
    PATH="$root/uv/bin:$PATH"
fi
export UV_PYTHON_INSTALL_DIR="$root/python"
uv venv --no-project --python 3.15 "$root/venv"
python="$root/venv/bin/python"
uv pip install --python "$python" --compile-bytecode -r "$root/source/requirements.txt"
packages="$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
cp -R "$root/source/kit/." "$packages"
"$python" -m compileall -q "$packages/looplab"
