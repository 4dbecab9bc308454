"""`negsum summarize`."""

import argparse
import sys

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.terminal import show
from fairseq_negsum.cli import arguments, decoding
from fairseq_negsum.inference.engine import Item
from fairseq_negsum.outputs.reporting import reported
from fairseq_negsum.outputs.results import Result, line
from fairseq_negsum.readers.inputs import ReadArguments, read_inputs


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "summarize",
        "print one line for each chat or article, in input order",
        "negsum summarize chat.txt\n  negsum summarize article.txt --max-words 60\n"
        "  negsum summarize tickets.csv --check --out summarized.csv",
        _run,
    )
    parser.add_argument("--json", action="store_true", help="one object a line: id, summary, and its evidence")
    arguments.add_out(parser)
    decoding.add_model_and_inputs(parser)


def _run(args: argparse.Namespace) -> None:
    options, summarizer = decoding.options(args).given(), decoding.summarizer(args)
    if args.out:
        options |= {name: getattr(args, name) for name in ReadArguments.__annotations__}
        written = summarizer.summarize_file(args.files, args.out, overwrite=args.overwrite, **options)
        arguments.require_no_failure(sum("error" in result for result in written), len(written))
        return
    results = summarizer.results(read_inputs(args.files, arguments.fields(args), args.limit), **options)
    count = failed = 0
    # On one terminal, the summaries show the progress themselves.
    for result in reported(results, "summarized", with_bar=not sys.stdout.isatty()):
        count, failed = count + 1, failed + ("error" in result)
        _print(result, args.json)
    if not count:
        raise NegsumError(f"{', '.join(args.files)}: there is nothing to summarize")
    arguments.require_no_failure(failed, count)


def _print(result: Result, as_json: bool) -> None:
    if as_json:
        arguments.print_json(result)
    else:
        show(line(result))
        if result.get("sections") and sys.stdout.isatty():
            for name, items in result["sections"].items():
                show(f"\n{name.capitalize()}")
                for item in items:
                    show(f"- {Item(**item)}")
            show()
    sys.stdout.flush()
