"""`negsum explain`."""

import argparse
from pathlib import Path

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.staging import require_outside
from fairseq_negsum.base.terminal import show
from fairseq_negsum.cli import arguments, decoding
from fairseq_negsum.readers.inputs import read_inputs


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "explain",
        "write one page that shows each summary with its evidence",
        "negsum explain chat.txt --out chat.html",
        _run,
    )
    parser.add_argument("--out", required=True, type=Path, metavar="PAGE.html")
    arguments.add_overwrite(parser)
    decoding.add_model_and_inputs(parser)


def _run(args: argparse.Namespace) -> None:
    require_outside(args.out, [*args.files, args.model])
    options, inputs = decoding.options(args), list(read_inputs(args.files, arguments.fields(args), args.limit))
    if not inputs:
        raise NegsumError(f"{', '.join(args.files)}: there is nothing to explain")
    found = decoding.summarizer(args).explain_page(inputs, args.out, overwrite=args.overwrite, **options.given())
    show(args.out)
    arguments.require_no_failure(sum(isinstance(own, NegsumError) for own in found), len(found))
