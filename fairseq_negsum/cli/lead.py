"""`negsum lead`."""

import argparse

from fairseq_negsum.cli import arguments
from fairseq_negsum.corpus.dialogues import read_dialogues


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "lead",
        "print each dialogue's first turns on one line: the Lead-3 baseline",
        "negsum lead test.json | negsum score --hypotheses - --references test.json",
        _run,
    )
    parser.add_argument("file", metavar="FILE", help=arguments.DIALOGUE_FILE)
    parser.add_argument("--turns", type=arguments.whole_number(1), default=3, metavar="N", help="default: 3")
    parser.add_argument("--json", action="store_true", help="one object a line: id, summary")
    arguments.add_fields(parser)


def _run(args: argparse.Namespace) -> None:
    for dialogue in read_dialogues(args.file, arguments.fields(args)):
        summary = " ".join(map(str, dialogue.turns[: args.turns]))
        if args.json:
            arguments.print_json({"id": dialogue.id, "summary": summary})
        else:
            print(summary)
