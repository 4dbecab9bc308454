#!/usr/bin/env bash
# Builds .venv in the repository, with the tested versions, fairseq and the spaCy model.
# Does nothing when it is current. PYTHON=/path/to/python chooses the interpreter.
set -euo pipefail
cd "$(dirname "$0")/.."
fail() { echo "run/setup.sh: $*" >&2; exit 1; }
supported() { "$1" -c 'import sys; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 12)))' 2>/dev/null; }

# The path counts too, since a virtual environment does not survive a move.
wanted=$({ pwd -P; cat pyproject.toml setup.py run/constraints.txt run/setup.sh fairseq_negsum/cli/setup/*.py; } | cksum)
stamp=.venv/negsum-setup-done
if [[ -z ${PYTHON:-} && -f $stamp && $(<"$stamp") == "$wanted" ]] && supported .venv/bin/python; then
    exit 0
fi

if [[ -n ${PYTHON:-} ]]; then
    python=$PYTHON
    supported "$python" || fail "PYTHON=$python is $("$python" --version 2>&1 | tail -1), but Python 3.11 or 3.12 is needed."
else
    for python in .venv/bin/python python3 python3.12 python3.11 python ""; do
        supported "$python" && break
    done
    [[ -n $python ]] || fail "Python 3.11 or 3.12 is needed, and neither is on PATH. Install one, or name it with PYTHON=/path/to/python."
fi
python=$("$python" -c 'import os, sys; print(os.path.realpath(sys.executable))')
if [[ $(realpath -m .venv/bin/python) == "$python" ]] && grep -qsF "$(pwd -P)/.venv" .venv/bin/activate && [[ -x .venv/bin/pip ]]; then
    [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && exit 0
    fresh=
else
    fresh=1
fi

# Before the downloads, not after them.
if [[ -n $fresh || ! -x .venv/bin/fairseq-train ]]; then
    problem=$("$python" -I fairseq_negsum/cli/setup/toolchain.py) || fail "$problem"
fi
if [[ -n $fresh ]]; then
    [[ ! -e .venv || -f .venv/pyvenv.cfg ]] || fail ".venv is not a virtual environment. Move it away."
    echo "Creating .venv with $("$python" --version). The first set-up takes a few minutes."
    "$python" -m venv --clear "$(pwd -P)/.venv" || fail "Python's venv module failed. On Debian and Ubuntu: apt install python3-venv"
fi
rm -f "$stamp"
pip=(.venv/bin/python -m pip install --disable-pip-version-check --no-warn-conflicts --constraint run/constraints.txt)
"${pip[@]}" --editable '.[audio,dev,serve]' || fail "pip could not install the dependencies. Its messages are above."
.venv/bin/negsum setup
echo "$wanted" >"$stamp"
