"""`negsum export`."""

import argparse
from pathlib import Path

from fairseq_negsum.cli import arguments, decoding
from fairseq_negsum.corpus.text import read_text
from fairseq_negsum.requirements import require_fairseq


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
    decoding.add_decoding(parser)


def _run(args: argparse.Namespace) -> None:
    require_fairseq()
    options, notes = decoding.options(args), read_text(args.notes) if args.notes else ""
    from fairseq_negsum.convert.export import export

    export(args.checkpoints, args.out, options, with_encoder=not args.without_encoder, notes=notes)
    print(args.out)
