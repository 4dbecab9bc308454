"""`negsum check`."""

import argparse
import heapq
import logging
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.terminal import show
from fairseq_negsum.checking.results import CHECK_MODELS, THRESHOLD
from fairseq_negsum.cli import arguments, decoding, results
from fairseq_negsum.cli.outputs import Output, add_out
from fairseq_negsum.cli.results import Result
from fairseq_negsum.evaluation.summary_files import in_order_of, of_sources, read_hypotheses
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
    add_out(parser)
    parser.add_argument("--model", choices=CHECK_MODELS, help="default: chat")
    arguments.add_kind_and_limit(parser)
    arguments.add_device(parser)
    arguments.add_fields(parser)


def _run(args: argparse.Namespace) -> None:
    tally = Counter[str]()

    def counted(result: Result) -> Result:
        tally.update(inputs=1, failed="error" in result, flagged="error" not in result and result["score"] < THRESHOLD)
        return result

    inputs = islice(_inputs(args), args.limit)
    with Output(args, [args.summaries]) if args.out else nullcontext() as output:
        if output:
            for item, result in _checks(output.missing(inputs), args):
                output.add(item, result)
            written = list(map(counted, output.finish()))
            shown: Iterable[tuple[Record | Failure | None, Result]] = [(None, own) for own in written if args.worst]
        else:
            shown = ((item, counted(result)) for item, result in _checks(inputs, args))
        if args.worst:
            shown = heapq.nsmallest(
                args.worst, (own for own in shown if "error" not in own[1]), lambda own: own[1]["score"]
            )
        for source, result in shown:
            _print(source, result, args.json)
    if not tally["inputs"]:
        raise NegsumError(f"{', '.join(args.files)}: there is nothing to check")
    if (checked := tally["inputs"] - tally["failed"]) > 1:
        logger.info("%s of %s summaries are not supported", f"{tally['flagged']:,}", f"{checked:,}")
    arguments.require_no_failure(tally["failed"], tally["inputs"])


def _checks(inputs: Iterable[Record | Failure], args: argparse.Namespace) -> Iterator[tuple[Record | Failure, Result]]:
    from tqdm import tqdm

    from fairseq_negsum.api import check

    # On one terminal, the verdicts show the progress themselves.
    quiet = sys.stdout.isatty() and not (args.worst or args.out)
    for item in tqdm(inputs, "checked", unit=" summaries", delay=5, disable=quiet):
        if isinstance(item, Record) and item.summary is not None:
            found = check(
                item, item.summary, model=args.model, kind=args.kind, device=args.device, threads=args.threads
            )
            is_elsewhere = (
                args.out and (args.summary or args.summaries) and args.out.suffix.lower() not in (".jsonl", ".txt")
            )
            yield item, results.of_check(item, found) | ({"summary": item.summary} if is_elsewhere else {})
            continue
        hint = "Give it in a field 'summary', or with --summary-field, --summary or --summaries"
        error = (
            item.error
            if isinstance(item, Failure)
            else NegsumError(f"{item.place}: there is no summary to check. {hint}")
        )
        logger.error("%s", error)
        yield item, results.of_check(item, error)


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


def _print(source: Record | Failure | None, result: Result, as_json: bool) -> None:
    result = {key: value for key, value in result.items() if key != "summary"}
    if as_json:
        arguments.print_json(result)
    else:
        show(results.line(result))
        if sys.stdout.isatty() and isinstance(source, Record):
            doubted = (own for own in result["sentences"] if not own["supported"])
            for start, end in sorted({span for own in doubted for span in own["evidence"]}):
                show(f"\t> {fold_spaces(source.text[start:end])}")
    sys.stdout.flush()
