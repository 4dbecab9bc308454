"""`negsum prepare dialogues` and `negsum prepare cues`."""

import argparse
import re
import shlex
from pathlib import Path
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.requirements import require_fairseq, require_spacy_model
from fairseq_negsum.base.staging import require_outside
from fairseq_negsum.base.terminal import show
from fairseq_negsum.cli import arguments
from fairseq_negsum.cues import CUES, Cue, build_cues
from fairseq_negsum.writers.options import Options


def add_commands(kinds: arguments.Commands) -> None:
    dialogues = arguments.new_command(
        kinds,
        "dialogues",
        "binarize dialogues, their summaries and their negatives, for a pretrained model",
        "negsum prepare dialogues --train train.json --valid val.json --test test.json \\\n"
        "      --pretrained chat-small --out data/samsum",
        _run_dialogues,
    )
    dialogues.add_argument("--train", required=True, metavar="FILE", help="a corpus of dialogues with summaries")
    held_out = dialogues.add_mutually_exclusive_group(required=True)
    held_out.add_argument("--valid", metavar="FILE")
    held_out.add_argument(
        "--hold-out",
        type=_share,
        metavar="SHARE",
        help="take this share of --train, such as 0.1, for validation, and as much for testing if there is no --test",
    )
    dialogues.add_argument("--test", metavar="FILE", help="may be without summaries")
    dialogues.add_argument("--out", required=True, type=Path, metavar="DIR")
    model = dialogues.add_mutually_exclusive_group(required=True)
    model.add_argument(
        "--pretrained",
        metavar="NAME",
        help="a ready model, a Hugging Face encoder-decoder's name or folder, or a fairseq BART's folder",
    )
    model.add_argument(
        "--sentencepiece",
        type=arguments.whole_number(1),
        metavar="SIZE",
        help="train a vocabulary instead, for a model trained from scratch",
    )
    dialogues.add_argument(
        "--prompt", metavar="TEXT", help='such as "summarize: {text}" (default: the pretrained model\'s own, if any)'
    )
    dialogues.add_argument(
        "--name-speakers", action="store_true", help="give speakers such as #Person1# a first name, as ready models do"
    )
    _add_cue_arguments(dialogues, default="noun-drop,salient-drop")
    arguments.add_cue_options(dialogues, "of --hold-out, and of the cues' draws")
    dialogues.add_argument(
        "--keep-both-ends", action="store_true", help="a dialogue that is too long loses its middle, not its end"
    )
    arguments.add_split_options(dialogues)
    arguments.add_fields(dialogues)

    cues = arguments.new_command(
        kinds,
        "cues",
        "add cues to a prepared folder of dialogues, or redo them",
        "negsum prepare cues data/samsum --cues salient-drop",
        _run_cues,
    )
    cues.add_argument("folder", type=Path, metavar="DIR")
    _add_cue_arguments(cues, default=None)
    arguments.add_cue_options(cues)


def _add_cue_arguments(parser: argparse.ArgumentParser, default: str | None) -> None:
    parser.add_argument(
        "--cues",
        default=default,
        required=default is None,
        help=f"comma-separated among {', '.join(CUES)}, or none" + (" (default: %(default)s)" if default else ""),
    )
    arguments.add_workers(parser)


def _share(text: str) -> float:
    if not re.fullmatch(r"0?\.\d+", text) or not 0 < float(text) < 0.5:
        raise argparse.ArgumentTypeError(f"expected a share above 0 and under 0.5, not {text!r}")
    return float(text)


def _cues(args: argparse.Namespace) -> list[Cue]:
    cues = build_cues(args.cues, arguments.cue_options(args))
    require_fairseq()
    if any(cue.needs_spacy for cue in cues):
        require_spacy_model()
    return cues


def _run_dialogues(args: argparse.Namespace) -> None:
    if (Options(prompt=args.prompt).prompt is not None or args.name_speakers) and args.sentencepiece:
        raise NegsumError("--prompt and --name-speakers need --pretrained")
    cues = _cues(args)
    from fairseq_negsum.prepare.dialogue_corpus import read_splits, without_overlap
    from fairseq_negsum.prepare.dialogues import prepare_dialogues

    paths = {name: path for name in arguments.SPLITS if (path := getattr(args, name)) is not None}
    limits = {name: getattr(args, f"limit_{name}") for name in arguments.SPLITS}
    require_outside(args.out, [*paths.values(), args.pretrained, *args.cue_module])
    splits = read_splits(paths, limits, arguments.fields(args), args.hold_out, args.seed)
    splits = without_overlap(splits, args.keep_overlap)
    model = args.sentencepiece or args.pretrained
    manifest = prepare_dialogues(
        splits,
        args.out,
        model=model,
        cues=cues,
        workers=args.workers,
        keep_both_ends=args.keep_both_ends,
        prompt=args.prompt,
        name_speakers=args.name_speakers,
    )
    _print_report(manifest, args.out)


def _run_cues(args: argparse.Namespace) -> None:
    cues = _cues(args)
    from fairseq_negsum.prepare.dialogues import add_cues

    _print_report(add_cues(args.folder, cues, args.workers), args.folder)


def _print_report(manifest: dict[str, Any], out: Path) -> None:
    for name, split in manifest["splits"].items():
        arguments.print_counts(name, split)
        show(
            f"  truncated to {manifest['max_positions']:,} tokens: "
            f"{split['truncated_sources']:,} dialogues, {split['truncated_targets']:,} summaries"
        )
        if split.get("references", 0) > split["examples"]:
            show(f"  {split['references']:,} references: all are kept for scoring, and the loss takes each one's first")
        if useless := ", ".join(f"{count:,} {cue}" for cue, count in split["useless_negatives"].items()):
            show(f"  useless negatives: {useless}")
    show(f"vocabulary: {manifest['vocabulary']['size']:,} entries")
    if (pretrained := manifest["pretrained"]) and "prompt" in pretrained:
        show(f"model: {pretrained['name']}, with the prompt {pretrained['prompt']!r}")
        show(f"train with: --arch {pretrained['arch']}, and for adapters alone --lora-rank 8")
    elif pretrained:
        difference = pretrained["logit_difference"]
        checked = "" if difference is None else f", logits within {difference:.1e} of transformers'"
        show(f"model: {pretrained['name']}{checked}")
        show(f"train with: --arch {pretrained['arch']} --finetune-from-model {shlex.quote(str(out / 'pretrained.pt'))}")
