"""`negsum export`."""

import argparse
from pathlib import Path

from fairseq_negsum.base.requirements import require_fairseq
from fairseq_negsum.base.staging import require_outside
from fairseq_negsum.base.terminal import show
from fairseq_negsum.cli import arguments, decoding
from fairseq_negsum.readers.text import read_text


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "export",
        "turn a checkpoint into a model folder, which loads without fairseq and without the data",
        "negsum export checkpoints/checkpoint_best.pt --out my-model",
        _run,
    )
    parser.add_argument("checkpoints", nargs="+", type=Path, metavar="CHECKPOINT", help="several are averaged")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR")
    parser.add_argument("--notes", metavar="FILE", help="Markdown for the model card, such as its data and scores")
    parser.add_argument(
        "--without-encoder", action="store_true", help="leave out an extractor's frozen encoder, to be fetched by name"
    )
    parser.add_argument("--fast", action="store_true", help="add an 8-bit copy for `negsum summarize --fast`")
    parser.add_argument(
        "--base-model", metavar="NAME", help="where the weights under adapters are, if not where `prepare` found them"
    )
    parser.add_argument(
        "--revise", action="store_true", help="for a model that a writer taught: quote the turns where it strays"
    )
    decoding.add_decoding(parser)


def _run(args: argparse.Namespace) -> None:
    require_fairseq()
    require_outside(args.out, [args.notes])
    options, notes = decoding.options(args), read_text(args.notes) if args.notes else ""
    from fairseq_negsum.prepare.export import Request, export

    request = Request(
        args.checkpoints, options, not args.without_encoder, notes, args.fast, args.base_model, args.revise
    )
    export(request, args.out)
    show(args.out)
