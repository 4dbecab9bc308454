"""Arguments that several subcommands share."""

import argparse
import json
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from fairseq_negsum.base.errors import NegsumError, ReportedError
from fairseq_negsum.base.terminal import show
from fairseq_negsum.base.workers import available_cores
from fairseq_negsum.cues import CueOptions, import_cues
from fairseq_negsum.outputs.files import SUFFIXES
from fairseq_negsum.readers.fields import Fields
from fairseq_negsum.readers.inputs import given_fields
from fairseq_negsum.speech.settings import DEFAULT_WHISPER

if TYPE_CHECKING:
    from fairseq_negsum.discourse.pipeline import Annotators

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

SPLITS = ("train", "valid", "test")
DIALOGUE_FILE = (
    "a corpus, one chat (`Name: text` lines, WhatsApp, captions, a recording), a folder, or - for standard input"
)
ARTICLE_FILE = "a corpus, one article (text, Markdown, HTML, .docx, PDF), a folder, or - for standard input"


def new_command(
    commands: Commands, name: str, summary: str, example: str, run: Callable[[argparse.Namespace], None]
) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=f"example:\n  {example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,  # An abbreviation that works today would break when a flag is added.
    )
    parser.set_defaults(run=run)
    return parser


def new_group(commands: Commands, name: str, summary: str, metavar: str, example: str) -> Commands:
    description, epilog = f"{summary[0].upper()}{summary[1:]}.", f"example: negsum {name} {example} --help"
    parser = commands.add_parser(name, help=summary, description=description, epilog=epilog)
    return parser.add_subparsers(metavar=metavar, required=True)


def whole_number(least: int, most: int = 2**31 - 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"expected a whole number from {least}, not {text!r}")
        return int(text)

    return parse


def add_fields(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("fields and encoding, where a file's are not the usual ones")
    group.add_argument("--text-field", metavar="NAME")
    group.add_argument("--summary-field", metavar="NAME")
    group.add_argument("--id-field", metavar="NAME", help="in a table of messages, the conversation's")
    group.add_argument("--speaker-field", metavar="NAME")
    group.add_argument("--turn-separator", metavar="TEXT", help="what stands between turns on one line")
    add_encoding(group)
    group = parser.add_argument_group("recordings")
    told = f"tiny, base, small, another on the hub, or a folder (default: {DEFAULT_WHISPER})"
    group.add_argument("--whisper", metavar="NAME", help=told)
    group.add_argument("--spoken-language", metavar="CODE", help="such as en or de (default: detected)")


def add_encoding(parser: argparse._ActionsContainer) -> None:
    def known(name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise argparse.ArgumentTypeError(f"there is no encoding {name!r}") from None
        return name

    parser.add_argument("--encoding", type=known, metavar="NAME", help="such as windows-1250 (default: detected)")


def fields(args: argparse.Namespace) -> Fields:
    return given_fields(vars(args))


def add_out(parser: argparse.ArgumentParser) -> None:
    told = f"by its name: {', '.join(SUFFIXES)}. A table keeps its rows and columns"
    parser.add_argument("--out", type=Path, metavar="FILE", help=told)
    add_overwrite(parser)


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="let --out replace a file")


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers", type=whole_number(1), default=available_cores(), metavar="N", help="default: one for each core"
    )


def add_cue_options(parser: argparse.ArgumentParser, seed_help: str = "of the cues' draws") -> None:
    parser.add_argument("--keep-speakers", action="store_true", help="noun-drop leaves the speakers' labels")
    parser.add_argument("--seed", type=whole_number(0), default=1, metavar="N", help=seed_help)
    parser.add_argument(
        "--cue-module",
        action="append",
        default=[],
        metavar="FILE",
        help="a Python file or module with cues of your own; may be repeated",
    )


def cue_options(args: argparse.Namespace) -> CueOptions:
    """Also registers the user's cues."""
    for module in args.cue_module:
        import_cues(module)
    return CueOptions(args.keep_speakers, args.seed)


def print_json(value: dict[str, Any]) -> None:
    show(json.dumps(value, ensure_ascii=False))


def add_split_options(parser: argparse.ArgumentParser) -> None:
    for split in SPLITS:
        parser.add_argument(f"--limit-{split}", type=whole_number(1), metavar="N", help="only the first N records")
    parser.add_argument(
        "--keep-overlap", action="store_true", help="train also on sources that stand in the validation or test split"
    )


def add_annotators(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("other annotators than the built-in ones")
    group.add_argument(
        "--annotations",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="your own, as a file or a folder, matched to articles by id; may be repeated",
    )
    group.add_argument("--stanza", action="store_true", help="sentences and coreference from stanza")
    group.add_argument("--annotator-weights", type=Path, metavar="FILE", help="as run/annotators.sh writes them")


def annotators(args: argparse.Namespace) -> "Annotators":
    from fairseq_negsum.discourse.pipeline import BUNDLED_WEIGHTS, Annotators

    return Annotators(args.annotator_weights or BUNDLED_WEIGHTS, args.stanza)


def print_counts(name: str, split: dict[str, Any]) -> None:
    skipped = sum(map(len, split["skipped"].values()))
    show(f"{name}: {split['examples'] + skipped:,} read, {skipped:,} skipped, {split['examples']:,} written")
    for reason, ids in islice(split["skipped"].items(), 10):
        more = f" and {len(ids) - 5:,} more, listed in manifest.json" if len(ids) > 5 else ""
        show(f"  skipped, {reason}: {', '.join(ids[:5])}{more}")
    if len(split["skipped"]) > 10:
        show(f"  {len(split['skipped']) - 10:,} more reasons are listed in manifest.json")


def require_no_failure(failed: int, count: int) -> None:
    """Each failure has been reported. This sets the exit status."""
    if failed:
        raise NegsumError(f"{failed:,} of {count:,} inputs failed") if count > 1 else ReportedError


def add_kind_and_limit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kind", choices=("dialogue", "article"), help="default: told from each input")
    parser.add_argument("--limit", type=whole_number(1), metavar="N", help="only the first N inputs")


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="such as cpu or cuda:1 (default: a GPU where one works)")
    parser.add_argument(
        "--threads",
        type=whole_number(1),
        metavar="N",
        help="on a CPU (default: one for each core), or requests to an endpoint (8)",
    )


def print_summary(id_: str, summary: str, as_json: bool) -> None:
    if as_json:
        print_json({"id": id_, "summary": summary})
    else:
        show(summary)
