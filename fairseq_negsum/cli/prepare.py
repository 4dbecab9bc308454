"""`negsum prepare`."""

from fairseq_negsum.cli import arguments, prepare_dialogues, prepare_documents


def add_command(commands: arguments.Commands) -> None:
    parser = commands.add_parser(
        "prepare",
        help="write a corpus as a folder for fairseq-train",
        description="Write a corpus as a folder for fairseq-train.",
        epilog="example: negsum prepare dialogues --help",
    )
    kinds = parser.add_subparsers(title="what to prepare", metavar="KIND", required=True)
    prepare_dialogues.add_commands(kinds)
    prepare_documents.add_command(kinds)
