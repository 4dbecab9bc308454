"""`negsum explain`."""

import argparse
import logging
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairseq_negsum.cli import arguments, decoding
from fairseq_negsum.corpus.records import Failure, Record
from fairseq_negsum.errors import NegsumError
from fairseq_negsum.inference.options import Options
from fairseq_negsum.requirements import require_spacy_model

if TYPE_CHECKING:
    from fairseq_negsum.inference.loading import Engine

logger = logging.getLogger(__name__)


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "explain",
        "write one page that shows each summary with its evidence",
        "negsum explain chat.txt --model my-model --out chat.html",
        _run,
    )
    parser.add_argument("--out", required=True, type=Path, metavar="PAGE.html")
    decoding.add_model_and_inputs(parser)


def _run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from fairseq_negsum.pages import require_page_path, write_page

    require_page_path(args.out)
    require_spacy_model()
    options, inputs = decoding.options(args), list(islice(decoding.inputs(args), args.limit))
    if all(isinstance(item, Failure) for item in inputs):
        raise inputs[0].error if inputs else NegsumError(f"{', '.join(args.files)}: there is nothing to explain")  # type: ignore[union-attr]
    engine, items = decoding.engine(args), []
    for item in tqdm(inputs, "explained", unit=" inputs", delay=3, leave=False):
        view = {"id": item.id, "error": None, "extract": None, "parts": None}
        try:
            if isinstance(item, Failure):
                raise item.error
            view |= _view(engine, item, options)
        except NegsumError as error:
            logger.error("%s", error)
            view["error"] = str(error)
        items.append(view)
    model = "the bundled extractor" if args.model is None else Path(args.model).name
    write_page(args.out, "explain.html", title="Summaries and their evidence", model=model, items=items)
    print(args.out)
    arguments.require_no_failure(sum(view["error"] is not None for view in items), len(items))


def _view(engine: "Engine", record: Record, options: Options) -> dict[str, Any]:
    from fairseq_negsum.inference.bart import Bart
    from fairseq_negsum.inference.evidence import part_evidence
    from fairseq_negsum.inference.extractive import Extractive
    from fairseq_negsum.pages.explanation import bart_view, extract_view

    if isinstance(engine, Extractive):
        scored = engine.score(record, options.kind or record.kind)
        chosen = engine.choose(scored, options)
        return {"summary": engine.summary(scored, chosen).summary, "extract": extract_view(scored, chosen)}
    assert isinstance(engine.bart, Bart)
    return {"parts": [bart_view(part_evidence(engine.bart, part, options)) for part in engine.parts(record, options)]}
