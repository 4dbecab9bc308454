"""`negsum explain`."""

import argparse
import logging
from itertools import islice
from pathlib import Path

from fairseq_negsum.base.errors import ModelError, NegsumError
from fairseq_negsum.base.terminal import show
from fairseq_negsum.cli import arguments, decoding
from fairseq_negsum.text.records import Failure

logger = logging.getLogger(__name__)


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "explain",
        "write one page that shows each summary with its evidence",
        "negsum explain chat.txt --out chat.html",
        _run,
    )
    parser.add_argument("--out", required=True, type=Path, metavar="PAGE.html")
    decoding.add_model_and_inputs(parser)


def _run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from fairseq_negsum.cli.pages import require_page_path, write_page
    from fairseq_negsum.cli.pages.explanation import explanation_view

    require_page_path(args.out)
    options, inputs = decoding.options(args), list(islice(decoding.inputs(args, arguments.fields(args)), args.limit))
    if all(isinstance(item, Failure) for item in inputs):
        raise inputs[0].error if inputs else NegsumError(f"{', '.join(args.files)}: there is nothing to explain")  # type: ignore[union-attr]
    summarizer, items = decoding.summarizer(args), []
    for item in tqdm(inputs, "explained", unit=" inputs", delay=3, leave=False):
        view = {"id": item.id, "error": None, "extract": None, "parts": None, "minutes": None, "check": None}
        try:
            explanation = summarizer.explain(item, **options.given())
            view |= explanation_view(explanation) | {"check": explanation.summary.check}
        except ModelError:
            raise
        except NegsumError as error:
            logger.error("%s", error)
            view["error"] = str(error)
        items.append(view)
    model = "the ready one for each input" if args.model is None else Path(args.model).name
    write_page(args.out, "explain.html", title="Summaries and their evidence", model=model, items=items)
    show(args.out)
    arguments.require_no_failure(sum(view["error"] is not None for view in items), len(items))
