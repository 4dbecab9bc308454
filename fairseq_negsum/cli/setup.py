"""`negsum setup`."""

import argparse

from fairseq_negsum.cli import arguments


def add_command(commands: arguments.Commands) -> None:
    arguments.new_command(
        commands,
        "setup",
        "install what pip cannot declare (fairseq, the spaCy model), and check the result",
        "negsum setup",
        _run,
    )


def _run(args: argparse.Namespace) -> None:
    from fairseq_negsum.install import set_up

    print(f"Ready: {set_up()}")
