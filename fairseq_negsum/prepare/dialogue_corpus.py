"""Which dialogues go into which split."""

from collections.abc import Mapping
from dataclasses import dataclass

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.prepare.overlap import IN_OTHER_SPLIT, Overlap, hold_out
from fairseq_negsum.readers.fields import Fields
from fairseq_negsum.readers.records import read_dialogues
from fairseq_negsum.readers.sources import display_name
from fairseq_negsum.text.turns import Dialogue, source_text
from fairseq_negsum.writers.spelling import Spelling


@dataclass(frozen=True)
class Split:
    dialogues: list[Dialogue]
    skipped: dict[str, list[str]]
    """The ids that were left out, by reason."""


def read_splits(
    paths: Mapping[str, str], limits: Mapping[str, int | None], fields: Fields, share: float | None, seed: int
) -> dict[str, Split]:
    """With `share`, each split that has a limit's entry but no path is held out of train."""
    splits = {name: _read_split(name, path, limits[name], fields) for name, path in paths.items()}
    if share:
        missing, skipped = [name for name in limits if name not in splits], splits["train"].skipped
        for name, own in hold_out(splits["train"].dialogues, missing, share, seed).items():
            splits[name] = Split(own[: limits[name]], skipped if name == "train" else {})
    return splits


def _read_split(name: str, path: str, limit: int | None, fields: Fields) -> Split:
    """A test split with no summary at all is kept, for decoding."""
    records = read_dialogues(path, fields, need_summaries=name != "test", split=name)[:limit]
    labelled = name != "test" or any(dialogue.summary for dialogue in records)
    split = Split([], {})
    for dialogue in records:
        if dialogue.is_empty:
            split.skipped.setdefault("empty dialogue", []).append(dialogue.id)
        elif labelled and not dialogue.summary:
            split.skipped.setdefault("empty summary", []).append(dialogue.id)
        else:
            split.dialogues.append(dialogue)
    if not split.dialogues:
        raise NegsumError(f"{display_name(path)}: every record has an {' or an '.join(split.skipped)}")
    return split


def without_overlap(splits: Mapping[str, Split], keep: bool) -> dict[str, Split]:
    """Train loses the dialogues that stand in another split, unless they are to be kept."""
    overlap, train = Overlap(), splits["train"]
    for name, split in splits.items():
        for dialogue in split.dialogues:
            overlap.add(name, dialogue.id, source_text(dialogue.turns))
    left_out = overlap.settle(keep)
    kept = [dialogue for number, dialogue in enumerate(train.dialogues) if number not in left_out]
    skipped = {IN_OTHER_SPLIT: [train.dialogues[number].id for number in sorted(left_out)]} if left_out else {}
    return {**splits, "train": Split(kept, train.skipped | skipped)}


def with_names(dialogue: Dialogue) -> Dialogue:
    """A speaker such as `#Person1#` gets the first name that the ready models would read."""
    spelling = Spelling(dialogue.turns, lambda _: True, name_speakers=True)
    summary, *others = map(spelling.summary, (dialogue.summary, *dialogue.other_summaries))
    return Dialogue(dialogue.id, tuple(map(spelling.turn, dialogue.turns)), summary, tuple(others))
