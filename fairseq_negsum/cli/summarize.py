"""`negsum summarize`."""

import argparse
import logging
import sys
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import chain, islice
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.terminal import show
from fairseq_negsum.cli import arguments, decoding, verdicts
from fairseq_negsum.inference.engine import Item, Summary
from fairseq_negsum.text.records import Failure, Record

logger = logging.getLogger(__name__)


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "summarize",
        "print one line for each chat or article, in input order",
        "negsum summarize chat.txt\n  negsum summarize article.txt --max-words 60\n"
        "  negsum summarize chats.csv --model my-model --json",
        _run,
    )
    parser.add_argument("--json", action="store_true", help="one object a line: id, summary, spans or sections")
    decoding.add_model_and_inputs(parser)


def _run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    options, inputs = decoding.options(args), islice(decoding.inputs(args, arguments.fields(args)), args.limit)
    count = failed = 0
    # The model is loaded for the first input that can be read, so that a mistyped name fails at once.
    while isinstance(first := next(inputs, None), Failure):
        count, failed = count + 1, failed + 1
        _print(first, first.error, args.json)
    if first is not None:
        waiting: deque[Record | Failure] = deque()  # `tee` would not do, since another thread reads the inputs.
        items = (waiting.append(item) or item for item in chain([first], inputs))  # type: ignore[func-returns-value]
        # On one terminal, the summaries show the progress themselves.
        with tqdm(desc="summarized", unit=" inputs", delay=5, disable=sys.stdout.isatty()) as progress:
            for result in decoding.summarizer(args).attempt(items, **options.given()):
                count, failed = count + 1, failed + isinstance(result, NegsumError)
                _print(waiting.popleft(), result, args.json)
                if count > 1:
                    progress.update(count - progress.n)
    if not count:
        raise NegsumError(f"{', '.join(args.files)}: there is nothing to summarize")
    arguments.require_no_failure(failed, count)


def _print(item: Record | Failure, result: Summary | NegsumError, as_json: bool) -> None:
    line: dict[str, Any] = {"id": item.id, "summary": ""}
    more = ""
    if isinstance(result, NegsumError):
        logger.error("%s", result)
        line["error"] = str(result)
    else:
        line["summary"] = result.summary
        if result.spans is not None and isinstance(item, Record):
            line |= {"spans": result.spans} | decoding.converted_text(item)
        if result.sections is not None and isinstance(item, Record):
            line["sections"] = {name: list(map(asdict, items)) for name, items in result.sections.items()}
            line |= decoding.converted_text(item)
        if result.check is not None and isinstance(item, Record):
            line |= asdict(result.check) | decoding.converted_text(item)
            more = f"\t{result.check.score:.2f}\t{verdicts.doubts(result.check)}"
    if as_json:
        arguments.print_json(line)
    else:
        show(line["summary"] + more)
        if isinstance(result, Summary) and result.sections and sys.stdout.isatty():
            _print_sections(result.sections)
    sys.stdout.flush()


def _print_sections(sections: Mapping[str, Sequence[Item]]) -> None:
    for name, items in sections.items():
        show(f"\n{name.capitalize()}")
        for item in items:
            show(f"- {item.text} ({item.place})" if item.turns else f"- {item.text}")
    show()
