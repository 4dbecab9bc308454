"""The flags and the files that `score`, `compare` and `study` share."""

import argparse
from typing import TYPE_CHECKING

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.cli import arguments
from fairseq_negsum.evaluation.paired_files import PairedFiles

if TYPE_CHECKING:
    from fairseq_negsum.evaluation.scoring import ScoringOptions


_WITH_MODELS = {
    "bertscore": "default: FacebookAI/roberta-large",
    "check": "chat (the default) or chat-small. Take one that did not write the summaries",
    "entailment": "default: facebook/bart-large-mnli",
    "questeval": "one instruction-tuned T5 in place of the three published models",
}


def add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--references",
        required=True,
        action="append",
        metavar="FILE",
        help="the corpus file, or one summary a line; repeat it for several references",
    )
    parser.add_argument("--sources", metavar="FILE", help="the dialogues or articles, if --references lacks them")
    parser.add_argument("--hypothesis-field", metavar="NAME", help="the hypotheses' field, if not a usual one")
    parser.add_argument("--limit", type=arguments.whole_number(1), metavar="N", help="only the first N examples")
    parser.add_argument("--seed", type=arguments.whole_number(0), default=0, metavar="N", help="default: 0")
    arguments.add_fields(parser)


def add_metrics(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("metrics")
    group.add_argument(
        "--metrics", default="rouge", help=f"comma-separated: rouge (the default), {', '.join(_WITH_MODELS)}"
    )
    group.add_argument(
        "--tokenizer", choices=("rouge", "unicode"), default="rouge", help="unicode keeps other letters than A to Z"
    )
    group.add_argument("--best-reference", action="store_true", help="ROUGE takes the best of several references")
    for metric, text in _WITH_MODELS.items():
        group.add_argument(f"--{metric}-model", metavar="NAME", help=text)
    arguments.add_device(parser)


def add_systems(parser: argparse.ArgumentParser, several_runs: str) -> None:
    parser.add_argument("systems", nargs="+", metavar="SYSTEM", help=f"FILE or NAME=FILE{several_runs}")


def files(args: argparse.Namespace) -> PairedFiles:
    if [*args.references, args.sources, *getattr(args, "systems", []), getattr(args, "hypotheses", "")].count("-") > 1:
        raise NegsumError("only one of the files can be standard input")
    return PairedFiles(args.references, args.sources, arguments.fields(args), args.hypothesis_field, args.limit)


def options(args: argparse.Namespace, paired: PairedFiles) -> "ScoringOptions":
    from fairseq_negsum.evaluation.scoring import NEED_SOURCES

    metrics = [name.strip().lower() for name in args.metrics.split(",")]
    return {
        "sources": paired.sources if set(metrics) & set(NEED_SOURCES) else None,
        "metrics": metrics,
        "models": {metric: model for metric in _WITH_MODELS if (model := getattr(args, f"{metric}_model"))},
        "tokenizer": args.tokenizer,
        "best_reference": args.best_reference,
        "seed": args.seed,
        "device": args.device,
        "threads": args.threads,
    }
