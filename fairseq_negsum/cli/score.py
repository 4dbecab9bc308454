"""`negsum score`."""

import argparse
from dataclasses import asdict

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.terminal import show
from fairseq_negsum.cli import arguments, evaluation
from fairseq_negsum.metrics.results import Scores


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "score",
        "compute ROUGE as files2rouge does, and other metrics on request, with intervals",
        "negsum score --hypotheses generate-test.txt --references test.json",
        _run,
    )
    parser.add_argument(
        "--hypotheses",
        required=True,
        metavar="FILE",
        help="fairseq-generate's output as it is, one summary a line, or JSON Lines; - for standard input",
    )
    evaluation.add_files(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--per-example", action="store_true", help="print one JSON object for each example instead")
    parser.add_argument(
        "--backend", choices=("negsum", "files2rouge"), default="negsum", help="files2rouge runs your installed one"
    )
    evaluation.add_metrics(parser)


def _run(args: argparse.Namespace) -> None:
    from fairseq_negsum.evaluation.scoring import score

    files = evaluation.files(args)
    hypotheses = files.hypotheses(args.hypotheses)
    if args.backend == "files2rouge":
        from fairseq_negsum.metrics.base import Examples
        from fairseq_negsum.metrics.files2rouge import run_files2rouge

        if args.per_example or (args.metrics, args.tokenizer) != ("rouge", "rouge"):
            raise NegsumError("--backend files2rouge takes no --per-example, --metrics or --tokenizer")
        scores = run_files2rouge(hypotheses, Examples(files.references))
    else:
        scores = score(hypotheses, files.references, **evaluation.options(args, files))
    if args.per_example:
        for number, id_ in enumerate(files.ids):
            own = {measure: values[number] for measure, values in scores.examples.items()}
            arguments.print_json({"id": id_, **own, "signature": scores.signature})
    elif args.json:
        arguments.print_json({name: asdict(s) for name, s in scores.measures.items()} | {"signature": scores.signature})
    else:
        _print_table(scores)


def _print_table(scores: Scores) -> None:
    show(f"{'':10}  {'F1':>6}  {'95% interval':>16}  {'precision':>9}  {'recall':>6}")
    for measure, score in scores.measures.items():
        parts = "" if score.precision is None else f"  {score.precision:9.2f}  {score.recall:6.2f}"
        show(f"{measure:10}  {score.f:6.2f}  {f'{score.low:.2f} to {score.high:.2f}':>16}{parts}")
    show(scores.signature)
