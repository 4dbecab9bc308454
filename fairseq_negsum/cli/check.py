"""`negsum check`."""

import argparse
import heapq
import logging
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.staging import require_outside
from fairseq_negsum.base.terminal import show
from fairseq_negsum.checking.results import CHECK_MODELS, THRESHOLD
from fairseq_negsum.cli import arguments, decoding
from fairseq_negsum.evaluation.summary_files import in_order_of, of_sources, read_hypotheses
from fairseq_negsum.outputs.files import Output
from fairseq_negsum.outputs.reporting import reported
from fairseq_negsum.outputs.results import Result, line
from fairseq_negsum.readers.inputs import read_inputs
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
    arguments.add_out(parser)
    parser.add_argument(
        "--model", choices=CHECK_MODELS, help="who judges (default: both Flan-T5, which is chat, and the writer)"
    )
    decoding.add_writer(parser)
    arguments.add_kind_and_limit(parser)
    arguments.add_device(parser)
    arguments.add_fields(parser)


def _run(args: argparse.Namespace) -> None:
    tally = Counter[str]()

    def counted(result: Result) -> Result:
        tally.update(inputs=1, failed="error" in result, flagged="error" not in result and result["score"] < THRESHOLD)
        return result

    shown: Iterable[tuple[Record | Failure | None, Result]]
    if args.out:
        written = list(map(counted, _write(args)))
        shown = [(None, own) for own in written if args.worst]
    else:
        shown = ((item, counted(result)) for item, result in _checks(_inputs(args), args))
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


def _options(args: argparse.Namespace) -> dict[str, Any]:
    return {
        name: getattr(args, name) for name in ("model", "writer", "endpoint", "kind", "masking", "device", "threads")
    }


def _write(args: argparse.Namespace) -> list[Result]:
    is_elsewhere = (args.summary or args.summaries) and args.out.suffix.lower() not in (".jsonl", ".txt")

    def work(items: Iterator[Record | Failure]) -> Iterator[Result]:
        for item, result in _checks(items, args):
            yield result | ({"summary": item.summary} if is_elsewhere and isinstance(item, Record) else {})

    require_outside(args.out, [args.summaries])
    output = Output(args.out, args.files, overwrite=args.overwrite, encoding=args.encoding)
    return output.write(_inputs(args), work, ("check", _options(args) | {"threads": None}, bool(is_elsewhere)))


def _checks(inputs: Iterable[Record | Failure], args: argparse.Namespace) -> Iterator[tuple[Record | Failure, Result]]:
    from fairseq_negsum.api import check_result

    pairs, again = tee(check_result(item, **_options(args)) for item in inputs)
    # On one terminal, the verdicts show the progress themselves.
    with_bar = bool(args.worst or args.out) or not sys.stdout.isatty()
    results = reported((result for _, result in again), "checked", with_bar=with_bar)
    return (pair for _, pair in zip(results, pairs, strict=True))


def _inputs(args: argparse.Namespace) -> Iterable[Record | Failure]:
    fields = replace(arguments.fields(args), of_a_system=True)
    if args.summary is None and args.summaries is None:
        return read_inputs(args.files, fields, args.limit)
    if [*args.files, args.summaries].count("-") > 1:
        raise NegsumError("only one of the files can be standard input")
    sources, names = list(read_inputs(args.files, fields)), ", ".join(args.files)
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
    return [replace(item, summary=text) if isinstance(item, Record) else item for item, text in pairs][: args.limit]


def _print(source: Record | Failure | None, result: Result, as_json: bool) -> None:
    result = {key: value for key, value in result.items() if key != "summary"}
    if as_json:
        arguments.print_json(result)
    else:
        show(line(result))
        if sys.stdout.isatty() and isinstance(source, Record):
            doubted = (own for own in result["sentences"] if not own["supported"])
            for start, end in sorted({span for own in doubted for span in own["evidence"]}):
                show(f"\t> {fold_spaces(source.text[start:end])}")
    sys.stdout.flush()
