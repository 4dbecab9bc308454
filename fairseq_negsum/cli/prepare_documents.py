"""`negsum prepare documents`."""

import argparse
import re
from itertools import chain
from pathlib import Path
from typing import Any

from fairseq_negsum.base.requirements import require_fairseq
from fairseq_negsum.base.terminal import show
from fairseq_negsum.cli import arguments


def add_command(kinds: arguments.Commands) -> None:
    parser = arguments.new_command(
        kinds,
        "documents",
        "annotate articles, and write their tokens, graphs and oracle labels",
        "negsum prepare documents --train train.jsonl --valid valid.jsonl --test test.jsonl \\\n"
        "      --encoder allenai/longformer-base-4096 --out data/cnndm",
        _run,
    )
    helps = ("corpus files with summaries, or folders of .story files", None, "may be without summaries")
    for split, text in zip(arguments.SPLITS, helps, strict=True):
        parser.add_argument(
            f"--{split}", required=split != "test", nargs="+", action="extend", metavar="FILE", help=text
        )
    parser.add_argument("--encoder", required=True, metavar="NAME", help="a Hugging Face model's name or folder")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR")
    parser.add_argument(
        "--max-positions",
        type=arguments.whole_number(8),
        default=1024,
        metavar="N",
        help="tokens kept of each article (default: %(default)s)",
    )
    parser.add_argument(
        "--annotation-store",
        type=Path,
        metavar="DIR",
        help="where annotations are kept for later runs and other encoders (default: negsum-annotations beside --out)",
    )
    parser.add_argument(
        "--shard",
        type=_shard,
        metavar="I/N",
        help="annotate one of N parts, counted from 0 or from 1. The shard that finishes last writes --out",
    )
    arguments.add_workers(parser)
    arguments.add_split_options(parser)
    arguments.add_annotators(parser)
    arguments.add_fields(parser)


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,6})/([1-9]\d{0,5})", text)
    if match is None or int(match[1]) > int(match[2]):
        raise argparse.ArgumentTypeError(f"expected I/N with I at most N, such as 3/8, not {text!r}")
    return int(match[1]), int(match[2])


def _run(args: argparse.Namespace) -> None:
    require_fairseq()
    from fairseq_negsum.base.errors import NegsumError
    from fairseq_negsum.base.staging import BusyError, require_outside, require_replaceable
    from fairseq_negsum.discourse.formats.index import AnnotationIndex
    from fairseq_negsum.extractor.encoder_spec import EncoderSpec
    from fairseq_negsum.plugin.data.document_folder import KIND
    from fairseq_negsum.prepare import documents
    from fairseq_negsum.prepare.annotation_store import AnnotationStore

    paths = {split: getattr(args, split) for split in arguments.SPLITS if getattr(args, split)}
    require_outside(args.out, [*chain(*paths.values()), *args.annotations, args.encoder, args.annotator_weights])
    require_replaceable(args.out, KIND)
    annotators, kept_in = arguments.annotators(args), args.annotation_store or args.out.parent / "negsum-annotations"
    if kept_in.resolve().is_relative_to(args.out.resolve()):
        raise NegsumError(f"--annotation-store {kept_in}: it must lie outside --out, which is replaced as a whole")
    store = AnnotationStore(kept_in, annotators, annotators.fingerprint())
    limits = {split: getattr(args, f"limit_{split}") for split in paths}
    corpus = documents.Corpus(paths, limits, arguments.fields(args), AnnotationIndex(args.annotations))
    found, encoder = documents.survey(corpus, args.keep_overlap), EncoderSpec.fetch(args.encoder)
    workers = annotators.workers(args.workers)
    if args.shard is not None:
        shard, shards = args.shard
        documents.annotate_shard(corpus, found, store, shard, shards, workers)
        if missing := documents.unfinished_shards(corpus, store, shards):
            names = ", ".join(
                f"{number}/{shards}" if number else f"0/{shards} (or {shards}/{shards})" for number in missing
            )
            show(f"shard {shard}/{shards} is in {kept_in}. {args.out} is written when these are too: {names}")
            return
    try:
        manifest = documents.prepare_documents(corpus, found, store, encoder, args.max_positions, args.out, workers)
    except BusyError:
        if args.shard is None:
            raise
        show(f"every shard is done, and another is writing {args.out}")
        return
    _print_report(manifest)
    show(f"annotations are kept in {kept_in}\ntrain with: --task edu_extraction --arch edu_gat")


def _print_report(manifest: dict[str, Any]) -> None:
    for name, split in manifest["splits"].items():
        arguments.print_counts(name, split)
        show(f"  truncated to {manifest['max_positions']:,} tokens: {split['truncated']:,}")
        sentences, edus, entities = (split[nodes] / split["examples"] for nodes in ("sentences", "edus", "entities"))
        show(f"  an article has on average {sentences:.1f} sentences, {edus:.1f} EDUs and {entities:.1f} entities")
