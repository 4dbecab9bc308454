"""`negsum setup`."""

import argparse

from fairseq_negsum.base.terminal import show
from fairseq_negsum.cli import arguments


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "setup",
        "install what pip cannot declare (fairseq, the spaCy model), and check the result",
        "negsum setup",
        _run,
    )
    parser.add_argument("--no-fairseq", action="store_true", help="enough to summarize and score; needs no compiler")


def _run(args: argparse.Namespace) -> None:
    from fairseq_negsum.cli.setup.steps import set_up

    show(f"Ready: {set_up(not args.no_fairseq)}")
