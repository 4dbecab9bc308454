"""`negsum summarize`."""

import argparse
import logging
import sys
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import chain, islice

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.terminal import show
from fairseq_negsum.cli import arguments, decoding, results
from fairseq_negsum.cli.outputs import Output, add_out
from fairseq_negsum.inference.engine import Item, Summary
from fairseq_negsum.text.records import Failure, Record

logger = logging.getLogger(__name__)


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "summarize",
        "print one line for each chat or article, in input order",
        "negsum summarize chat.txt\n  negsum summarize article.txt --max-words 60\n"
        "  negsum summarize tickets.csv --check --out summarized.csv",
        _run,
    )
    parser.add_argument("--json", action="store_true", help="one object a line: id, summary, spans or sections")
    add_out(parser)
    decoding.add_model_and_inputs(parser)


def _run(args: argparse.Namespace) -> None:
    inputs = islice(decoding.inputs(args, arguments.fields(args)), args.limit)
    count = failed = 0
    with Output(args) if args.out else nullcontext() as output:
        for item, result in _summaries(output.missing(inputs) if output else inputs, args):
            count, failed = count + 1, failed + isinstance(result, NegsumError)
            if isinstance(result, NegsumError):
                logger.error("%s", result)
            if output:
                output.add(item, results.of_summary(item, result))
            else:
                _print(item, result, args.json)
        count = len(output.finish()) if output else count
    if not count:
        raise NegsumError(f"{', '.join(args.files)}: there is nothing to summarize")
    arguments.require_no_failure(failed, count)


def _summaries(
    inputs: Iterator[Record | Failure], args: argparse.Namespace
) -> Iterator[tuple[Record | Failure, Summary | NegsumError]]:
    """The model is loaded for the first input that can be read, so that a mistyped name fails at once."""
    from tqdm import tqdm

    options = decoding.options(args)
    while isinstance(first := next(inputs, None), Failure):
        yield first, first.error
    if first is not None:
        waiting: deque[Record | Failure] = deque()  # `tee` would not do, since another thread reads the inputs.
        items = (waiting.append(item) or item for item in chain([first], inputs))  # type: ignore[func-returns-value]
        # On one terminal, the summaries show the progress themselves.
        with tqdm(desc="summarized", unit=" inputs", delay=5, disable=sys.stdout.isatty() and not args.out) as progress:
            for count, result in enumerate(decoding.summarizer(args).attempt(items, **options.given()), 1):
                yield waiting.popleft(), result
                if count > 1:
                    progress.update(count - progress.n)


def _print(item: Record | Failure, result: Summary | NegsumError, as_json: bool) -> None:
    if as_json:
        arguments.print_json(results.of_summary(item, result))
    else:
        show(results.line(results.of_summary(item, result)))
        if isinstance(result, Summary) and result.sections and sys.stdout.isatty():
            _print_sections(result.sections)
    sys.stdout.flush()


def _print_sections(sections: Mapping[str, Sequence[Item]]) -> None:
    for name, items in sections.items():
        show(f"\n{name.capitalize()}")
        for item in items:
            show(f"- {item}")
    show()
