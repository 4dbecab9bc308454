"""`negsum annotate`."""

import argparse
import logging
from bisect import bisect
from itertools import islice, tee

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.terminal import show
from fairseq_negsum.base.workers import chunked, parallel_map
from fairseq_negsum.cli import arguments
from fairseq_negsum.discourse.annotation import BLANK, Annotation
from fairseq_negsum.readers.sources import display_name
from fairseq_negsum.text.records import Failure
from fairseq_negsum.text.turns import fold_spaces

logger = logging.getLogger(__name__)


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "annotate",
        "show each article's EDUs, discourse dependencies and entities",
        "negsum annotate article.txt",
        _run,
    )
    parser.add_argument("file", metavar="FILE", help=f"{arguments.ARTICLE_FILE}; or an annotation file, to convert it")
    parser.add_argument("--limit", type=arguments.whole_number(1), metavar="N", help="only the first N records")
    parser.add_argument("--json", action="store_true", help="one object a line: id, text, sentences, edus, entities")
    arguments.add_workers(parser)
    arguments.add_annotators(parser)
    arguments.add_fields(parser)


def _run(args: argparse.Namespace) -> None:
    from fairseq_negsum.discourse.formats.index import AnnotationIndex
    from fairseq_negsum.discourse.pipeline import read_articles

    annotators, index = arguments.annotators(args), AnnotationIndex(args.annotations)
    annotators.fingerprint()  # It checks that all is installed, before any worker starts.
    to_print, to_annotate = tee(
        chunked(islice(read_articles(args.file, arguments.fields(args), index), args.limit), 25)
    )
    count, failed, workers = 0, 0, annotators.workers(args.workers)
    for block, results in zip(to_print, parallel_map(annotators.annotate_all, to_annotate, workers), strict=True):
        for item, result in zip(block, results, strict=True):
            count += 1
            id_, text = (item.id, "") if isinstance(item, Failure) else (item.record.id, item.record.text)
            if index.paths and not isinstance(item, Failure) and not item.entries:
                logger.warning("%s has no annotation among --annotations, and gets the built-in one", id_)
            if isinstance(result, str):
                failed += 1
                logger.error("%s", result if isinstance(item, Failure) else f"article {id_}: {result}")
                if args.json:
                    arguments.print_json({"id": id_, "text": text, **BLANK.to_json(), "error": result})
            elif args.json:
                arguments.print_json({"id": id_, "text": text, **result.to_json()})
            else:
                _print_view(id_, text, result)
    if not count:
        raise NegsumError(f"{display_name(args.file)}: there is no article in it")
    arguments.require_no_failure(failed, count)


def _print_view(id_: str, text: str, annotation: Annotation) -> None:
    show(f"# {id_}\n EDU  head")
    openings = {start for start, _ in annotation.sentences}
    for number, ((start, end), head) in enumerate(zip(annotation.edus, annotation.heads, strict=True)):
        indent = "" if start in openings else "  "
        show(f"{number:4}  {'root' if head is None else head:>4}  {indent}{fold_spaces(text[start:end])}")
    show("\nentities, with each mention's EDU:" if annotation.entities else "\nno entities")
    starts = [start for start, _ in annotation.edus]
    for mentions in annotation.entities:
        show("  " + " | ".join(f"{fold_spaces(text[a:b])} ({max(bisect(starts, a) - 1, 0)})" for a, b in mentions))
    show()
