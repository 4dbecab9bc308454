"""`negsum lead`."""

import argparse
from dataclasses import replace
from itertools import islice

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.cli import arguments
from fairseq_negsum.readers.records import read_records
from fairseq_negsum.readers.sources import display_name
from fairseq_negsum.text.records import lead


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "lead",
        "print each dialogue's first turns, or article's first sentences, on one line: the Lead-3 baseline",
        "negsum lead test.json | negsum score --hypotheses - --references test.json",
        _run,
    )
    parser.add_argument("file", metavar="FILE", help="a corpus, a chat, an article, a folder, or - for standard input")
    parser.add_argument("--count", type=arguments.whole_number(1), default=3, metavar="N", help="default: 3")
    parser.add_argument("--json", action="store_true", help="one object a line: id, summary")
    arguments.add_kind_and_limit(parser)
    arguments.add_fields(parser)


def _run(args: argparse.Namespace) -> None:
    record = None
    for record in islice(read_records(args.file, arguments.fields(args), prefer=args.kind or "dialogue"), args.limit):
        arguments.print_summary(
            record.id, lead(replace(record, known_kind=args.kind or record.kind), args.count), args.json
        )
    if record is None:
        raise NegsumError(f"{display_name(args.file)}: there is no dialogue or article in it")
