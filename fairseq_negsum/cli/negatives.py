"""`negsum negatives`."""

import argparse
import os
import re
import sys
from collections import Counter
from dataclasses import asdict, replace
from itertools import chain, pairwise

from fairseq_negsum.cli import arguments
from fairseq_negsum.corpus.dialogues import Dialogue, read_dialogues
from fairseq_negsum.corpus.sources import display_name
from fairseq_negsum.corpus.turns import Turn, fold_spaces
from fairseq_negsum.cues import CUES, CueOptions
from fairseq_negsum.cues.base import Edit, negative_of
from fairseq_negsum.errors import NegsumError
from fairseq_negsum.parallel import chunked

_TOKEN = re.compile(r"\w+|\S")


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "negatives",
        "show what a cue removes from each dialogue, marked [-like this-]",
        "negsum negatives val.json --cue salient-drop --limit 3",
        _run,
    )
    parser.add_argument("file", metavar="FILE", help=arguments.DIALOGUE_FILE)
    parser.add_argument("--cue", choices=list(CUES), default="noun-drop", help="default: %(default)s")
    arguments.add_keep_speakers(parser)
    parser.add_argument("--summary", metavar="TEXT", help="the summary of a single chat, for salient-drop")
    parser.add_argument("--limit", type=arguments.whole_number(1), metavar="N", help="only the first N records")
    parser.add_argument("--json", action="store_true", help="one object a line: id, turns, negative")
    arguments.add_fields(parser)


def _run(args: argparse.Namespace) -> None:
    cue, name = CUES[args.cue](CueOptions(keep_speakers=args.keep_speakers)), display_name(args.file)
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
        for dialogue, edit in zip(chunk, cue.edit(chunk), strict=True):
            (_print_json if args.json else _print_marked)(dialogue, edit)


def _print_json(dialogue: Dialogue, edit: Edit) -> None:
    negative = negative_of(dialogue, edit)
    arguments.print_json(
        {
            "id": dialogue.id,
            "turns": [asdict(turn) for turn in dialogue.turns],
            "negative": None if negative is None else [asdict(turn) for turn in negative],
        }
    )


def _print_marked(dialogue: Dialogue, edit: Edit) -> None:
    print(f"# {dialogue.id}")
    for turn, edited in zip(dialogue.turns, edit, strict=True):
        if edited is None:
            print(_mark(str(turn)))
        elif edited.speaker != turn.speaker:
            print(_mark(f"{turn.speaker}:"), _mark_removed(turn.text, edited.text))
        else:
            print(Turn(turn.speaker, _mark_removed(turn.text, edited.text)))
    if dialogue.summary:
        print(f"=> {fold_spaces(dialogue.summary)}")
    if negative_of(dialogue, edit) is None:
        print(f"(no negative: the cue removes {'nothing' if tuple(edit) == dialogue.turns else 'everything'})")
    print()


def _mark_removed(before: str, after: str) -> str:
    """`after` is `before` with tokens left out, so one pass finds them."""
    kept, ahead = _TOKEN.findall(after)[::-1], Counter(_TOKEN.findall(before))
    removed: list[list[int]] = []
    for token in _TOKEN.finditer(before):
        start, end = token.span()
        ahead[token[0]] -= 1
        wanted = kept[-1] if kept else None
        # spaCy splits some runs of letters, such as 5pm, so that a part of one may stay.
        if wanted is not None and (wanted == token[0] or not ahead[wanted]):
            if token[0].startswith(wanted):
                start += len(kept.pop())
            elif token[0].endswith(wanted):
                end -= len(kept.pop())
        if start < end:
            if removed and not before[removed[-1][1] : start].strip():
                removed[-1][1] = end
            else:
                removed.append([start, end])
    cuts = [0, *chain.from_iterable(removed), len(before)]
    return "".join(_mark(before[a:b]) if n % 2 else before[a:b] for n, (a, b) in enumerate(pairwise(cuts)))


def _mark(text: str) -> str:
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return f"\033[31m[-{text}-]\033[0m" if coloured else f"[-{text}-]"
