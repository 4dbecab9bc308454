"""Installs what pip cannot declare, and checks the result."""

import importlib
import logging
import subprocess
import sys

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.requirements import SPACY_MODEL, is_installed
from fairseq_negsum.cli.setup import spacy_model
from fairseq_negsum.cli.setup.pip import last_lines, pip_install
from fairseq_negsum.cli.setup.toolchain import toolchain_problem

logger = logging.getLogger(__name__)

FAIRSEQ = "fairseq==0.12.2"


def set_up(with_fairseq: bool) -> str:
    """Leaves alone what is installed already, such as conda-forge's fairseq. Returns the versions."""
    if with_fairseq and not is_installed("fairseq"):
        if problem := toolchain_problem():
            raise NegsumError(f"{problem} To summarize and score without training, use `negsum setup --no-fairseq`.")
        logger.info("Building %s, which takes about a minute", FAIRSEQ)
        # Its metadata pins an omegaconf that pip 24.1 and later reject. We declare what it needs.
        pip_install("--no-deps", "--use-pep517", FAIRSEQ)
    if not is_installed(SPACY_MODEL):
        spacy_model.install()
    importlib.invalidate_caches()
    return _check(with_fairseq)


def _check(with_fairseq: bool) -> str:
    """In a new process, which starts as `fairseq-train` does."""
    logger.info("Checking the installation")
    first = "import fairseq; " if with_fairseq else ""
    command = [
        sys.executable,
        "-c",
        f"{first}import fairseq_negsum.cli.setup.check as check; check.main({with_fairseq})",
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise NegsumError(
            "the installation does not work. Run `pip uninstall fairseq en_core_web_sm` and then "
            f"`negsum setup` again, or start from a new virtual environment. The cause:\n{last_lines(result.stderr, 3)}"
        )
    return result.stdout.strip().splitlines()[-1]
