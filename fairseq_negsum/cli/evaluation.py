"""The flags and the files that `score`, `compare` and `study` share."""

import argparse
import glob
import logging
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fairseq_negsum.cli import arguments
from fairseq_negsum.corpus.fields import Fields
from fairseq_negsum.corpus.records import Record, read_records
from fairseq_negsum.corpus.summaries import Summaries, in_order_of, read_hypotheses, read_references
from fairseq_negsum.corpus.turns import source_text
from fairseq_negsum.errors import NegsumError

if TYPE_CHECKING:
    from fairseq_negsum.metrics.scoring import ScoringOptions

logger = logging.getLogger(__name__)

_WITH_MODELS = {
    "bertscore": "default: FacebookAI/roberta-large",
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


@dataclass
class Files:
    """Everything in the order of the first file of references."""

    args: argparse.Namespace

    def __post_init__(self) -> None:
        named = [*self.args.references, self.args.sources, *getattr(self.args, "systems", [])]
        if [*named, getattr(self.args, "hypotheses", None)].count("-") > 1:
            raise NegsumError("only one of the files can be standard input")
        self._first, *others = (read_references(path, arguments.fields(self.args)) for path in self.args.references)
        self.references = [list(own) for own in self._first.alternatives]
        for other in others:
            for own, more in zip(self.references, in_order_of(self._first, other, other.alternatives), strict=True):
                own += more
        self.references = [[text for text in own if text.strip()] or [""] for own in self.references]
        _warn_of_empty(self._first.file, [own[0] for own in self.references])
        self.ids = self._first.ids or list(map(str, range(len(self.references))))
        self.references, self.ids = self.references[: self.args.limit], self.ids[: self.args.limit]

    def hypotheses(self, path: str) -> list[str]:
        summaries = read_hypotheses(path, self.args.hypothesis_field, self.args.id_field)
        _warn_of_empty(summaries.file, summaries.texts)
        texts = in_order_of(self._first, summaries, summaries.texts)
        if texts == self._first.texts:
            logger.warning("%s: every summary equals its reference. Is --hypothesis-field needed?", summaries.file)
        return texts[: self.args.limit]

    def systems(self) -> dict[str, list[list[str]]]:
        parsed = list(map(_system, self.args.systems))
        repeated = Counter(name for name, _ in parsed)
        names = [paths[0] if repeated[name] > 1 and Path(paths[0]).stem == name else name for name, paths in parsed]
        if len(set(names)) < len(names):
            raise NegsumError(f"two systems are called {Counter(names).most_common(1)[0][0]!r}. Name them: NAME=FILE")
        return {name: list(map(self.hypotheses, paths)) for name, (_, paths) in zip(names, parsed, strict=True)}

    @cached_property
    def records(self) -> list[Record] | None:
        """The sources, where they were given."""
        if self.args.sources is None:
            return self._first.records and self._first.records[: self.args.limit]
        fields: Fields = arguments.fields(self.args)
        records = list(read_records(self.args.sources, fields))
        if len(records) == 1 < len(self._first.texts):
            raise NegsumError(
                f"{self.args.sources}: this is one text. For one source a line, give it the suffix .source"
            )
        has_ids = any(record.id != str(position) for position, record in enumerate(records))
        listed = Summaries(self.args.sources, [[r.text] for r in records], [r.id for r in records] if has_ids else None)
        return in_order_of(self._first, listed, records)[: self.args.limit]

    @cached_property
    def sources(self) -> list[str] | None:
        return self.records and [source_text(r.turns) if r.kind == "dialogue" else r.text for r in self.records]  # type: ignore[return-value]

    def options(self) -> "ScoringOptions":
        from fairseq_negsum.metrics.scoring import NEED_SOURCES

        args = self.args
        metrics = [name.strip().lower() for name in args.metrics.split(",")]
        return {
            "sources": self.sources if set(metrics) & set(NEED_SOURCES) else None,
            "metrics": metrics,
            "models": {metric: model for metric in _WITH_MODELS if (model := getattr(args, f"{metric}_model"))},
            "tokenizer": args.tokenizer,
            "best_reference": args.best_reference,
            "seed": args.seed,
            "device": str(arguments.device(args)) if set(metrics) & set(_WITH_MODELS) else None,
        }


def _system(argument: str) -> tuple[str, list[str]]:
    """A file whose name holds `=` or `,` is still a file."""
    name, _, files = ("", "", argument) if Path(argument).exists() or "=" not in argument else argument.partition("=")
    patterns = [files] if Path(files).exists() else files.split(",")
    paths = [path for p in patterns for path in ([p] if Path(p).exists() else sorted(glob.glob(p)) or [p])]  # noqa: PTH207
    return name or Path(paths[0]).stem, paths


def _warn_of_empty(file: str, texts: list[str]) -> None:
    if numbers := [number for number, text in enumerate(texts, 1) if not text.strip()]:
        logger.warning(
            "%s: %d of %d summaries empty, scoring 0 (first: number %d)", file, len(numbers), len(texts), numbers[0]
        )
