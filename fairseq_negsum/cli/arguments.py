"""Arguments that several subcommands share."""

import argparse
import json
from collections.abc import Callable
from typing import Any, TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

DIALOGUE_FILE = "a corpus (JSON, JSON Lines, CSV, TSV), one chat of `Name: text` lines, or - for standard input"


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


def whole_number(least: int, most: int = 2**31 - 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"expected a whole number from {least}, not {text!r}")
        return int(text)

    return parse


def add_dialogue_field(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dialogue-field", metavar="NAME", help="the dialogues' field, if not a usual one")


def add_summary_field(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--summary-field", metavar="NAME", help="the summaries' field, if not a usual one")


def add_keep_speakers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keep-speakers", action="store_true", help="noun-drop leaves the speakers' labels")


def print_json(value: dict[str, Any]) -> None:
    # These three are legal inside a JSON string, but many readers of JSON Lines break lines at them.
    escapes = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
    print(json.dumps(value, ensure_ascii=False).translate(escapes))
