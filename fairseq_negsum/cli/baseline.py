"""`negsum baseline`."""

import argparse
import logging
from pathlib import Path

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.requirements import require_fairseq
from fairseq_negsum.cli import arguments

logger = logging.getLogger(__name__)


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "baseline",
        "print the lead or the oracle extract of each article in a prepared folder",
        "negsum baseline data/cnndm oracle-edus | negsum score --hypotheses - --references data/cnndm/test.jsonl",
        _run,
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="the --out folder of `negsum prepare documents`")
    parser.add_argument("which", choices=("lead-sentences", "lead-edus", "oracle-sentences", "oracle-edus"))
    parser.add_argument("--split", choices=arguments.SPLITS, default="test", help="default: %(default)s")
    parser.add_argument(
        "--count",
        type=arguments.whole_number(1),
        metavar="N",
        help="of the lead (default: 3 sentences, or the number of EDUs that is best on the validation split)",
    )
    parser.add_argument("--json", action="store_true", help="one object a line: id, summary")


def _run(args: argparse.Namespace) -> None:
    require_fairseq()
    from fairseq_negsum.plugin.data.document_folder import DocumentFolder, DocumentSplit
    from fairseq_negsum.prepare.baselines import baseline, best_lead

    folder, count, sentences = DocumentFolder(args.folder), args.count, args.which.endswith("sentences")
    split = DocumentSplit(folder, args.split)
    if args.which.startswith("oracle"):
        if count is not None or not split.labelled:
            raise NegsumError(f"{args.which} needs a split with summaries, and takes no --count")
    elif count is None and sentences:
        count = 3
    elif count is None:
        count = best_lead(DocumentSplit(folder, "valid"))
        logger.info("The best lead on the validation split has %d EDUs", count)
    for record, summary in baseline(split, sentences=sentences, count=count):
        arguments.print_summary(record["id"], summary, args.json)
