"""`negsum read`."""

import argparse
import logging
from pathlib import Path

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.terminal import show
from fairseq_negsum.cli import arguments
from fairseq_negsum.outputs.transcripts import save_transcript
from fairseq_negsum.readers.inputs import read_inputs
from fairseq_negsum.text.language import warn_if_foreign
from fairseq_negsum.text.records import Failure, Kind, Record
from fairseq_negsum.text.turns import fold_spaces

logger = logging.getLogger(__name__)


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "read",
        "show what the other commands read from a file, without summarizing it",
        "negsum read export.zip\n  negsum read tickets.csv --limit 3 --json\n  negsum read call.m4a --out call.vtt",
        _run,
    )
    parser.add_argument("files", nargs="*", default=["-"], metavar="FILE", help="or a folder (default: standard input)")
    parser.add_argument("--json", action="store_true", help="one object a line: id, kind, text, turns")
    parser.add_argument("--out", type=Path, metavar="FILE.vtt", help="save one recording's transcript, to be corrected")
    arguments.add_overwrite(parser)
    arguments.add_kind_and_limit(parser)
    arguments.add_device(parser)
    arguments.add_fields(parser)


def _run(args: argparse.Namespace) -> None:
    if args.out:
        save_transcript(args.files, args.out, vars(args), overwrite=args.overwrite)
        return
    count = failed = 0
    for item in read_inputs(args.files, arguments.fields(args), args.limit):
        count += 1
        if isinstance(item, Failure):
            failed += 1
            logger.error("%s", item.error)
            if args.json:
                arguments.print_json({"id": item.id, "error": str(item.error)})
        else:
            warn_if_foreign(item)
            (_print_json if args.json else _print)(item, args.kind or item.kind)
    if not count:
        raise NegsumError(f"{', '.join(args.files)}: there is no dialogue or article in it")
    arguments.require_no_failure(failed, count)


def _print_json(record: Record, kind: Kind) -> None:
    line: dict[str, object] = {"id": record.id, "kind": kind, "text": record.text, "format": record.format}
    if kind == "dialogue":
        line["turns"] = [{"speaker": turn.speaker, "text": turn.text} for turn in record.turns]
        if any(times := [turn.time for turn in record.turns]):
            line["times"] = times
    arguments.print_json(line | ({"summary": record.summary} if record.summary else {}))


def _print(record: Record, kind: Kind) -> None:
    show(f"== {fold_spaces(record.id)} ({kind})")
    for turn in record.turns if kind == "dialogue" else ():
        show(f"[{turn.time}] {turn}" if turn.time else turn)
    if kind == "article":
        show(record.text.strip())
    show(f"-- summary: {record.summary}\n" if record.summary else "")
