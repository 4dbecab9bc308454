"""`negsum prepare meetings`."""

import argparse
from itertools import chain
from pathlib import Path

from fairseq_negsum.base.requirements import require_fairseq
from fairseq_negsum.base.terminal import show
from fairseq_negsum.cli import arguments


def add_command(kinds: arguments.Commands) -> None:
    parser = arguments.new_command(
        kinds,
        "meetings",
        "write the graphs of meetings, with the lines that people chose for their minutes",
        "negsum prepare meetings --train ami/train.jsonl --valid ami/valid.jsonl \\\n"
        "      --encoder sentence-transformers/all-MiniLM-L6-v2 --out data/meetings",
        _run,
    )
    for split in arguments.SPLITS:
        parser.add_argument(f"--{split}", required=split != "test", nargs="+", action="extend", metavar="FILE")
    parser.add_argument("--encoder", required=True, metavar="NAME", help="a Hugging Face model's name or folder")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR")


def _run(args: argparse.Namespace) -> None:
    require_fairseq()
    from fairseq_negsum.base.staging import require_outside
    from fairseq_negsum.extractor.encoder_spec import EncoderSpec
    from fairseq_negsum.prepare.meetings import prepare_meetings

    paths = {split: getattr(args, split) for split in arguments.SPLITS if getattr(args, split)}
    require_outside(args.out, [*chain(*paths.values()), args.encoder])
    for name, split in prepare_meetings(paths, EncoderSpec.fetch(args.encoder), args.out)["splits"].items():
        arguments.print_counts(name, split)
    show("train with: --task edu_extraction --arch edu_gat --sections")
