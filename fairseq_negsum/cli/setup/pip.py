"""Runs pip in this environment."""

import subprocess
import sys

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.requirements import is_installed


def last_lines(output: str, count: int) -> str:
    return "\n".join(f"  {line}" for line in output.strip().splitlines()[-count:])


def run_python(what: str, *arguments: str) -> None:
    """Quiet, unless it fails."""
    result = subprocess.run(
        [sys.executable, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    if result.returncode != 0:
        raise NegsumError(f"{what} failed:\n{last_lines(result.stdout, 15)}")


def pip_install(*arguments: str) -> None:
    if not is_installed("pip"):
        raise NegsumError(f"this environment has no pip. Add it with `{sys.executable} -m ensurepip`")
    run_python(
        f"`pip install {' '.join(arguments)}`", "-m", "pip", "install", "--disable-pip-version-check", *arguments
    )
