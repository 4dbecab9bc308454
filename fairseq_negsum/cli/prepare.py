"""`negsum prepare`."""

from fairseq_negsum.cli import arguments, prepare_dialogues, prepare_documents, prepare_meetings


def add_command(commands: arguments.Commands) -> None:
    kinds = arguments.new_group(
        commands, "prepare", "write a corpus as a folder for fairseq-train", "KIND", "dialogues"
    )
    prepare_dialogues.add_commands(kinds)
    prepare_documents.add_command(kinds)
    prepare_meetings.add_command(kinds)
