"""Trains the built-in annotators on GUM, and scores them on its held-out documents."""

import argparse
import logging
import sys
from collections.abc import Sequence
from pathlib import Path

import torch

from fairseq_negsum.base.errors import exit_on_user_error
from fairseq_negsum.base.staging import staged_file
from fairseq_negsum.base.terminal import show
from fairseq_negsum.discourse.annotation import Layers
from fairseq_negsum.discourse.annotator import Annotator
from fairseq_negsum.discourse.builtin.chooser import Ensemble
from fairseq_negsum.discourse.builtin.weights import save_weights
from fairseq_negsum.discourse.pipeline import BUNDLED_WEIGHTS
from fairseq_negsum.discourse.training.examples import EXAMPLES
from fairseq_negsum.discourse.training.fitting import Settings, fit
from fairseq_negsum.discourse.training.gum import GoldDocument, read_gum
from fairseq_negsum.discourse.training.measures import coreference_scores, f1

logger = logging.getLogger(__name__)

TRAINING_GENRES = ("academic", "bio", "court", "interview", "news", "voyage")
# Chosen on held-out parts of the training documents.
SETTINGS = {
    "segmenter": Settings(epochs=16, dropout=0.3, least_documents=7, rate=6e-3, weight_decay=0.5, members=2, width=44),
    "parser": Settings(epochs=10, dropout=0.3, least_documents=3, rate=4e-3, weight_decay=0.2, members=4),
    "linker": Settings(epochs=10, dropout=0.3, least_documents=3, rate=3e-3, weight_decay=0.1, members=2),
    "spans": Settings(epochs=8, dropout=0.3, least_documents=3, rate=3e-3, weight_decay=0.1, members=1),
}


def train(documents: Sequence[GoldDocument], out: Path) -> None:
    choosers = {}
    for name, settings in SETTINGS.items():
        logger.info("Training the %s on %d documents", name, len(documents))
        examples = list(map(EXAMPLES[name], documents))
        choosers[name] = Ensemble([fit(examples, settings, seed) for seed in range(settings.members)])
    with staged_file(out) as partial:
        save_weights(choosers, partial)


def evaluate(annotator: Annotator, documents: Sequence[GoldDocument]) -> dict[str, float]:
    hits = found = wanted = attached = 0
    entities = []
    for gold in documents:
        raw = annotator.complete(gold.text, gold.tokens)
        on_gold_edus = annotator.complete(gold.text, gold.tokens, Layers(edus=gold.edus, entities=[]))
        hits += len({start for start, _ in raw.edus} & {start for start, _ in gold.edus})
        found, wanted = found + len(raw.edus), wanted + len(gold.edus)
        attached += sum(ours == right for ours, right in zip(on_gold_edus.heads, gold.heads, strict=True))
        entities.append((raw.entities, gold.entities))
    discourse = {"EDU F1": f1(hits, found, hits, wanted), "attachment": 100 * attached / wanted}
    return discourse | coreference_scores(entities)


@exit_on_user_error()
def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="run/annotators.sh", description=__doc__)
    parser.add_argument("gum", type=Path, metavar="GUM", help="a folder that holds train/ and dev/")
    parser.add_argument("out", type=Path, nargs="?", metavar="OUT", help="the file to write; without it, only score")
    parser.add_argument("--overwrite", action="store_true", help="let OUT replace a file")
    args = parser.parse_args(argv)
    if args.out is not None and (args.out.suffix != ".safetensors" or not args.out.parent.is_dir()):
        parser.error(f"{args.out}: name a .safetensors file in a folder that exists")
    if args.out is not None and args.out.exists() and not args.overwrite:
        parser.error(f"{args.out}: this file exists, so it is left as it is. Name another, or add --overwrite")
    logging.basicConfig(level=logging.INFO, format="%(message)s", stream=sys.stderr)
    torch.set_num_threads(1)
    held_out = read_gum(args.gum / "dev")
    if args.out is not None:
        train(read_gum(args.gum / "train"), args.out)
    annotator = Annotator(args.out or BUNDLED_WEIGHTS)
    groups = {
        "the six training genres": [gold for gold in held_out if gold.genre in TRAINING_GENRES],
        "the other genres": [gold for gold in held_out if gold.genre not in TRAINING_GENRES],
        "news alone": [gold for gold in held_out if gold.genre == "news"],
    }
    for name, documents in groups.items():
        if documents:
            scores = ", ".join(f"{measure} {value:.1f}" for measure, value in evaluate(annotator, documents).items())
            show(f"{name} ({len(documents)} documents): {scores}")


if __name__ == "__main__":
    main()
