"""`negsum check`."""

import argparse
import heapq
import logging
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import islice

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.terminal import show
from fairseq_negsum.cli import arguments, decoding, verdicts
from fairseq_negsum.evaluation.summary_files import in_order_of, of_sources, read_hypotheses
from fairseq_negsum.inference.checking.results import CHECK_MODELS, Check
from fairseq_negsum.text.records import Failure, Record
from fairseq_negsum.text.turns import fold_spaces

logger = logging.getLogger(__name__)


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "check",
        "say which summaries do not follow from their sources, and why",
        "negsum check summaries.csv --worst 50\n  negsum check chat.txt --summary 'Omar will drive.'\n"
        "  negsum check test.json --summaries generated.txt --json",
        _run,
    )
    parser.add_argument(
        "files", nargs="*", default=["-"], metavar="FILE", help="rows with a source and a summary (default: -)"
    )
    given = parser.add_mutually_exclusive_group()
    given.add_argument("--summary", metavar="TEXT", help="the summary of a single source")
    given.add_argument("--summaries", metavar="FILE", help="one a line, fairseq-generate's output, or rows with ids")
    parser.add_argument("--json", action="store_true", help="one object a line: id, score, sentences")
    parser.add_argument("--worst", type=arguments.whole_number(1), metavar="N", help="only the N lowest, lowest first")
    parser.add_argument("--model", choices=CHECK_MODELS, help="default: chat")
    arguments.add_kind_and_limit(parser)
    arguments.add_device(parser)
    arguments.add_fields(parser)


def _run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from fairseq_negsum.api import check

    count = failed = flagged = 0

    def results() -> Iterator[tuple[Record, Check]]:
        nonlocal count, failed, flagged
        quiet = sys.stdout.isatty() and not args.worst  # On one terminal, the verdicts show the progress themselves.
        for item in tqdm(islice(_inputs(args), args.limit), "checked", unit=" summaries", delay=5, disable=quiet):
            count += 1
            if isinstance(item, Record) and item.summary is not None:
                result = check(
                    item, item.summary, model=args.model, kind=args.kind, device=args.device, threads=args.threads
                )
                flagged += not result.supported
                yield item, result
                continue
            failed += 1
            _print_failure(item, args)

    found: Iterable[tuple[Record, Check]] = results()
    for record, result in heapq.nsmallest(args.worst, found, lambda pair: pair[1].score) if args.worst else found:
        _print(record, result, args.json)
    if not count:
        raise NegsumError(f"{', '.join(args.files)}: there is nothing to check")
    if count - failed > 1:
        logger.info("%s of %s summaries are not supported", f"{flagged:,}", f"{count - failed:,}")
    arguments.require_no_failure(failed, count)


def _inputs(args: argparse.Namespace) -> Iterable[Record | Failure]:
    fields = replace(arguments.fields(args), of_a_system=True)
    items = decoding.inputs(args, fields)
    if args.summary is None and args.summaries is None:
        return items
    if [*args.files, args.summaries].count("-") > 1:
        raise NegsumError("only one of the files can be standard input")
    sources, names = list(items), ", ".join(args.files)
    if len(sources) == 1 and isinstance(sources[0], Failure):
        return sources
    if args.summary is not None and len(sources) != 1:
        raise NegsumError(f"{names}: --summary is for one source, and these are {len(sources):,}. Use --summaries")
    if args.summary is not None:
        texts = [args.summary.encode(errors="replace").decode()]
    elif (given := read_hypotheses(args.summaries, args.summary_field, fields)).ids is None and len(sources) == 1:
        texts = ["\n".join(given.texts)]
    else:
        texts = in_order_of(of_sources(names, sources), given, given.texts)
    pairs = zip(sources, texts, strict=True)
    return [replace(item, summary=text) if isinstance(item, Record) else item for item, text in pairs]


def _print(record: Record, result: Check, as_json: bool) -> None:
    if as_json:
        arguments.print_json({"id": record.id} | asdict(result) | decoding.converted_text(record))
    else:
        show(f"{result.score:.2f}\t{fold_spaces(record.id)}\t{verdicts.doubts(result)}")
        if sys.stdout.isatty():
            for start, end in sorted({span for own in result.sentences if not own.supported for span in own.evidence}):
                show(f"\t> {fold_spaces(record.text[start:end])}")
    sys.stdout.flush()


def _print_failure(item: Record | Failure, args: argparse.Namespace) -> None:
    hint = "Give it in a field 'summary', or with --summary-field, --summary or --summaries"
    error = str(item.error) if isinstance(item, Failure) else f"{item.place}: there is no summary to check. {hint}"
    logger.error("%s", error)
    if args.json and not args.worst:
        arguments.print_json({"id": item.id, "score": None, "sentences": [], "error": error})
    elif not args.worst:
        show(f"\t{fold_spaces(item.id)}\tnot checked")
