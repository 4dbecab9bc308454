"""The steps of finetune.sh around the teacher. Nothing is written before its secrets are masked."""

import argparse
import json
import sys
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path

from fairseq_negsum import Dialogue, NegsumError
from fairseq_negsum.base.staging import staged_file
from fairseq_negsum.cli import arguments
from fairseq_negsum.prepare.overlap import hold_out
from fairseq_negsum.readers.records import read_dialogues
from fairseq_negsum.readers.references import summary_fields
from fairseq_negsum.text.masking import masked_dialogue

HELD_OUT, FEW, LEAST = 0.1, 0.1, 3


def write(path: Path, dialogues: Iterable[Dialogue]) -> None:
    with staged_file(path, only_writer=True) as partial, partial.open("w", encoding="utf-8") as file:
        for own in dialogues:
            summaries = summary_fields(own.summary, own.other_summaries) if own.summary else {}
            print(json.dumps({"id": own.id, "turns": list(map(asdict, own.turns)), **summaries}), file=file)


def results(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def lacking(dialogues: Iterable[Dialogue]) -> list[Dialogue]:
    return [own for own in dialogues if not own.summary and not own.is_empty]


def to_teach(dialogues: list[Dialogue]) -> int:
    """None where only a few lack a summary. Those are left out, and the model learns the style of the rest."""
    count = len(lacking(dialogues))
    return count if count > FEW * len(dialogues) else 0


def split(dialogues: list[Dialogue], out: Path, seed: int, sample: int) -> None:
    """The test is held out before the checker drops any, or the teacher could not fail it."""
    if not to_teach(dialogues):
        write(out / "chats.jsonl", dialogues)
        return
    if len({own.id for own in dialogues}) < len(dialogues):  # The teacher's summaries are matched by their ids.
        dialogues = [replace(own, id=f"{own.id}-{number}") for number, own in enumerate(dialogues)]
    splits = hold_out([own for own in dialogues if not own.is_empty], ["test"], HELD_OUT, seed)
    write(out / "held-out.jsonl", (Dialogue(own.id, own.turns) for own in splits["test"][:sample]))
    write(out / "given.jsonl", (own for own in splits["train"] if own.summary))
    write(out / "unsummarized.jsonl", lacking(splits["train"]))


def join(out: Path) -> None:
    """A summary is dropped whole, since one without its doubtful sentence would teach leaving things out."""
    given, asked = (
        read_dialogues(str(path)) if path.stat().st_size else []
        for path in (out / "given.jsonl", out / "unsummarized.jsonl")
    )
    answers = (results(out / name) if asked else [] for name in ("written.jsonl", "checked.jsonl"))
    kept = [
        replace(own, summary=written["summary"])
        for own, written, checked in zip(asked, *answers, strict=True)
        if written.get("summary") and checked.get("sentences") and all(s["supported"] for s in checked["sentences"])
    ]
    print(f"The checker keeps {len(kept):,} of the teacher's {len(asked):,} summaries, beside your {len(given):,}")
    if len(given) + len(kept) < LEAST:
        raise NegsumError(f"that is too few to train on. {out / 'checked.jsonl'} has the reasons")
    held_out = zip(read_dialogues(str(out / "held-out.jsonl")), results(out / "teacher.jsonl"), strict=True)
    write(out / "test.jsonl", (replace(own, summary=told["summary"]) for own, told in held_out if told.get("summary")))
    write(out / "chats.jsonl", [*given, *kept])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("step", choices=("survey", "split", "join"))
    parser.add_argument("chats")
    parser.add_argument("out", type=Path)
    parser.add_argument("seed", type=int)
    parser.add_argument("sample", type=int)
    parser.add_argument("--no-masking", action="store_true")
    arguments.add_fields(parser)
    args, others = parser.parse_known_args()
    if args.step == "join":
        return join(args.out)
    dialogues = read_dialogues(args.chats, arguments.fields(args), split="train")
    if args.step == "survey":  # How many the teacher writes, and the flags that are left for `negsum prepare`.
        return print(to_teach(dialogues), *others, sep="\n")
    return split(
        dialogues if args.no_masking else list(map(masked_dialogue, dialogues)), args.out, args.seed, args.sample
    )


if __name__ == "__main__":
    try:
        main()
    except NegsumError as error:
        sys.exit(str(error))
