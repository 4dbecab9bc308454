"""`negsum demo` and its samples. A language model wrote the sample for this project; its people are invented."""

import argparse
from pathlib import Path

from fairseq_negsum.cli import arguments


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "demo",
        "run every stage on a small bundled sample, printing each command",
        "negsum demo --out /tmp/negsum-demo",
        _run,
    )
    parser.add_argument("--out", type=Path, default=Path("negsum-demo"), metavar="DIR", help="default: %(default)s")
    parser.add_argument("--pretrained", default="facebook/bart-base", metavar="NAME", help="default: %(default)s")


def _run(args: argparse.Namespace) -> None:
    from fairseq_negsum.cli.demo.pipeline import run_demo

    run_demo(args.out, args.pretrained)
