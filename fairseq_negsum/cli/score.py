"""`negsum score`."""

import argparse
import logging
from dataclasses import asdict

from fairseq_negsum.cli import arguments
from fairseq_negsum.corpus.summaries import Summaries, pair_summaries, read_hypotheses, read_references
from fairseq_negsum.errors import NegsumError

logger = logging.getLogger(__name__)


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "score",
        "compute ROUGE as files2rouge does, with 95%% intervals",
        "negsum score --hypotheses generate-test.txt --references test.json",
        _run,
    )
    parser.description = "Compute ROUGE as files2rouge does, with 95% intervals."
    parser.add_argument(
        "--hypotheses",
        required=True,
        metavar="FILE",
        help="fairseq-generate's output as it is, one summary a line, or JSON Lines; - for standard input",
    )
    parser.add_argument("--references", required=True, metavar="FILE", help="the corpus file, or one summary a line")
    parser.add_argument("--hypothesis-field", metavar="NAME", help="the hypotheses' field, if not a usual one")
    parser.add_argument("--summary-field", metavar="NAME", help="the references' field, if not a usual one")
    parser.add_argument(
        "--seed", type=arguments.whole_number(0), default=0, metavar="N", help="of the intervals (default: 0)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def _run(args: argparse.Namespace) -> None:
    from fairseq_negsum.metrics.corpus_rouge import score_corpus, signature

    if args.hypotheses == args.references == "-":
        raise NegsumError("only one of --hypotheses and --references can be standard input")
    hypotheses = read_hypotheses(args.hypotheses, args.hypothesis_field)
    references = read_references(args.references, args.summary_field)
    pairs = pair_summaries(hypotheses, references)
    for summaries in (hypotheses, references):
        _warn_of_unscorable(summaries)
    scores, signed = score_corpus(pairs, args.seed), signature(len(pairs), args.seed)
    if args.json:
        arguments.print_json({measure: asdict(score) for measure, score in scores.items()} | {"signature": signed})
        return
    print(f"{'':9}  {'F1':>6}  {'95% interval':>16}  {'precision':>9}  {'recall':>6}")
    for measure, score in scores.items():
        interval = f"{score.low:.2f} to {score.high:.2f}"
        print(f"{measure:9}  {score.f:6.2f}  {interval:>16}  {score.precision:9.2f}  {score.recall:6.2f}")
    print(signed)


def _warn_of_unscorable(summaries: Summaries) -> None:
    def mostly_foreign(text: str) -> bool:
        letters = [character for character in text if character.isalpha()]
        return 2 * sum(letter.isascii() for letter in letters) < len(letters)

    for numbers, what in (
        ([n for n, text in enumerate(summaries.texts, 1) if not text.strip()], "empty, scoring 0"),
        (
            [n for n, text in enumerate(summaries.texts, 1) if not text.isascii() and mostly_foreign(text)],
            "mostly in letters other than A to Z, which ROUGE-1.5.5 discards",
        ),
    ):
        if numbers:
            total = len(summaries.texts)
            logger.warning(
                "%s: %d of %d summaries %s (first: number %d)",
                summaries.file,
                len(numbers),
                total,
                what,
                numbers[0],
            )
