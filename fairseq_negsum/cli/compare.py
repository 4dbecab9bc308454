"""`negsum compare`."""

import argparse
import logging
from pathlib import Path

from fairseq_negsum.base.terminal import show
from fairseq_negsum.cli import arguments, evaluation
from fairseq_negsum.text.records import lead

logger = logging.getLogger(__name__)

_LEAD = "Lead-3"


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "compare",
        "put systems and the lead baseline in one table, each tested against the first",
        "negsum compare --references test.json BART=none.txt 'Noun Drop=seed1.txt,seed2.txt' --format latex",
        _run,
    )
    evaluation.add_systems(parser, "; several runs as NAME=FILE,FILE or NAME='run*.txt' are averaged")
    evaluation.add_files(parser)
    parser.add_argument("--format", choices=("text", "markdown", "latex", "csv", "json"), default="text")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="the same as --format json")
    parser.add_argument("--no-lead", action="store_true", help=f"leave out {_LEAD}")
    parser.add_argument(
        "--page",
        type=Path,
        metavar="PAGE.html",
        help="also write a page with a plot, and the examples that differ most",
    )
    evaluation.add_metrics(parser)


def _run(args: argparse.Namespace) -> None:
    from fairseq_negsum.evaluation.comparison import compare

    if args.page is not None:
        from fairseq_negsum.outputs.pages import require_page_path

        require_page_path(args.page)
    files = evaluation.files(args)
    systems = files.systems(args.systems)
    if not args.no_lead and _LEAD not in systems:
        if files.records is None:
            logger.info("There is no %s row, which needs the corpus as --references or as --sources", _LEAD)
        else:
            systems[_LEAD] = [list(map(lead, files.records))]
    comparison = compare(systems, files.references, **evaluation.options(args, files))
    show(comparison.table(args.format))
    if args.page is not None:
        from fairseq_negsum.outputs.pages.comparison import write_comparison

        write_comparison(args.page, comparison, systems, files.ids, files.references, files.sources)
