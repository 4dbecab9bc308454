"""Runs the demo's commands as a user would type them."""

import os
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.terminal import tell
from fairseq_negsum.cli.setup.pip import last_lines

_NEWS = re.compile(r"\| (train_inner|valid|train) \| |\| WARNING \|")
_COLUMNS = re.compile(r"(?:, | \| )(?:ppl|wps|ups|wpb|bsz|gnorm|clip|train_wall|wall|best_\w+)[= ][^ ,]+")


def announce(title: str) -> None:
    tell(f"\n== {title}")


def run(*command: str | Path, log: Path | None = None) -> None:
    """With `log`, the output goes to that file and only the lines of progress are shown."""
    words = list(map(str, command))
    tell(f"$ {shlex.join(words)}" + (f" > {shlex.quote(str(log))} 2>&1" if log else ""))
    # This environment's commands come first, also when it has not been activated.
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    environment = os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
    try:
        if log is None:
            status = subprocess.run(words, env=environment, check=False).returncode
        else:
            status = _run_logged(words, environment, log)
    except OSError as error:
        raise NegsumError(f"{words[0]} could not be run ({error})") from error
    if status != 0:
        detail = f". The end of {log}:\n{last_lines(log.read_text(encoding='utf-8'), 3)}" if log else ""
        raise NegsumError(f"{words[0]} failed with status {status}{detail}")


def _run_logged(words: list[str], environment: dict[str, str], log: Path) -> int:
    with (
        log.open("w", encoding="utf-8", buffering=1) as file,
        subprocess.Popen(
            words,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        for line in process.stdout or ():
            file.write(line)
            if _NEWS.search(line):
                tell("  " + _COLUMNS.sub("", line.split(" | ", 3)[-1].strip()))
    return process.returncode
