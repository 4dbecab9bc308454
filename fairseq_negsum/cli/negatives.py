"""`negsum negatives`."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.terminal import show
from fairseq_negsum.base.workers import chunked
from fairseq_negsum.cli import arguments
from fairseq_negsum.cli.marking import marked
from fairseq_negsum.cues import CUES
from fairseq_negsum.cues.base import Edit, edits, negative_of
from fairseq_negsum.readers.records import read_dialogues
from fairseq_negsum.readers.sources import display_name
from fairseq_negsum.text.turns import Dialogue, Turn, fold_spaces


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "negatives",
        "show what a cue does to each dialogue, marked [-removed-] and {+added+}",
        "negsum negatives val.json --cue salient-drop --limit 3",
        _run,
    )
    parser.add_argument("file", metavar="FILE", help=arguments.DIALOGUE_FILE)
    parser.add_argument("--cue", default="noun-drop", metavar="NAME", help=f"{', '.join(CUES)} (default: %(default)s)")
    arguments.add_cue_options(parser)
    parser.add_argument("--summary", metavar="TEXT", help="the summary of a single chat, for the cues that need one")
    parser.add_argument("--limit", type=arguments.whole_number(1), metavar="N", help="only the first N records")
    parser.add_argument("--json", action="store_true", help="one object a line: id, turns, negative")
    arguments.add_fields(parser)


def _run(args: argparse.Namespace) -> None:
    options = arguments.cue_options(args)
    if args.cue not in CUES:
        raise NegsumError(f"--cue {args.cue}: this is not a cue. Give one of {', '.join(CUES)}")
    cue, name = CUES[args.cue](options), display_name(args.file)
    dialogues = read_dialogues(args.file, arguments.fields(args))
    dialogues = dialogues[: args.limit]
    if args.summary is not None:
        if len(dialogues) > 1:
            raise NegsumError(f"--summary is for a single chat, but {name} holds {len(dialogues):,}")
        dialogues = [replace(dialogues[0], summary=args.summary)]
    if cue.needs_summary and not any(dialogue.summary for dialogue in dialogues):
        raise NegsumError(
            f"{name}: {cue.name} needs summaries, and there are none. Give a single chat's with --summary, "
            "or name their field with --summary-field"
        )
    for chunk in chunked(dialogues, 250):
        for dialogue, edit in zip(chunk, edits(cue, chunk), strict=True):
            (_print_json if args.json else _print_marked)(dialogue, edit)


def _print_json(dialogue: Dialogue, edit: Edit) -> None:
    negative = negative_of(dialogue, edit)
    arguments.print_json(
        {
            "id": dialogue.id,
            "turns": _listed(dialogue.turns),
            "negative": None if negative is None else _listed(negative),
        }
    )


def _print_marked(dialogue: Dialogue, edit: Edit) -> None:
    show(f"# {dialogue.id}")
    for turn, edited in zip(dialogue.turns, edit, strict=True):
        sys.stdout.write(f"{marked(turn, edited)}\n")
    if dialogue.summary:
        show(f"=> {fold_spaces(dialogue.summary)}")
    if negative_of(dialogue, edit) is None:
        show(f"(no negative: the cue {'changes nothing' if tuple(edit) == dialogue.turns else 'removes everything'})")
    show()


def _listed(turns: Sequence[Turn]) -> list[dict[str, str]]:
    return [{"speaker": turn.speaker, "text": turn.text} for turn in turns]
