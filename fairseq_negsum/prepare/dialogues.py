"""`negsum prepare dialogues` and `negsum prepare cues`."""

import logging
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fairseq_negsum.base.manifest import is_edited, write_manifest
from fairseq_negsum.base.staging import staged_folder
from fairseq_negsum.cues import Cue
from fairseq_negsum.plugin.data.dialogue_folder import FORMAT_VERSION, KIND, DialogueFolder
from fairseq_negsum.prepare.convert import gpt2_bpe
from fairseq_negsum.prepare.dialogue_corpus import Split, with_names
from fairseq_negsum.prepare.dialogue_splits import SplitWriter
from fairseq_negsum.prepare.starting_model import write_starting_model
from fairseq_negsum.readers.records import read_dialogues
from fairseq_negsum.text.turns import fold_spaces
from fairseq_negsum.text.vocabulary import Vocabulary
from fairseq_negsum.text.vocabulary.pretrained import PretrainedVocabulary
from fairseq_negsum.text.vocabulary.trained import SentencePieceVocabulary

logger = logging.getLogger(__name__)

_LIMIT_FROM_SCRATCH = 1024  # fairseq's default number of positions.


def prepare_dialogues(
    splits: Mapping[str, Split],
    out: Path,
    *,
    model: str | int,
    cues: Sequence[Cue],
    workers: int,
    keep_both_ends: bool = False,
    prompt: str | None = None,
    name_speakers: bool = False,
) -> dict[str, Any]:
    """`model` is a pretrained model's name or folder, or the size of a vocabulary to train.

    Returns the manifest's content.
    """
    with staged_folder(out, KIND) as folder:
        if isinstance(model, str):
            vocabulary, limit, pretrained = write_starting_model(model, prompt, name_speakers, folder)
        else:
            vocabulary, limit, pretrained = (_train_vocabulary(splits["train"], model), _LIMIT_FROM_SCRATCH, None)
        manifest: dict[str, Any] = {
            "vocabulary": _write_vocabulary(vocabulary, folder),
            "pretrained": pretrained,
            "max_positions": limit,
            "keep_both_ends": keep_both_ends,
            "cues": {cue.name: asdict(cue.options) for cue in cues},
            "splits": {},
        }
        for name, split in splits.items():
            writer = SplitWriter(folder, name, vocabulary, limit, keep_both_ends)
            dialogues = list(map(with_names, split.dialogues)) if name_speakers else split.dialogues
            entry = manifest["splits"][name] = writer.write_texts(dialogues) | {"skipped": split.skipped}
            for cue in cues:
                writer.add_negatives(entry, dialogues, cue, workers)
        write_manifest(folder, KIND, FORMAT_VERSION, manifest)
    return manifest


def add_cues(path: Path, cues: Sequence[Cue], workers: int) -> dict[str, Any]:
    """Add cues to a prepared folder, or redo them, from the records that it keeps."""
    prepared = DialogueFolder(path)
    manifest = prepared.manifest
    redone = {
        f"{entry['negatives'][cue.name]}.{suffix}"
        for entry in manifest["splits"].values()
        for cue in cues
        if cue.name in entry["negatives"]
        for suffix in ("bin", "idx")
    }
    kept = manifest["files"].keys() - redone
    with staged_folder(path, KIND, manifest["files"]) as folder:
        for name in kept:
            _link_or_copy(prepared.file(name), folder / name)
        for name, entry in manifest["splits"].items():
            dialogues = read_dialogues(str(prepared.file(entry["records"])))
            writer = SplitWriter(
                folder, name, prepared.vocabulary, manifest["max_positions"], manifest["keep_both_ends"]
            )
            for cue in cues:
                writer.add_negatives(entry, dialogues, cue, workers)
        manifest["cues"] |= {cue.name: asdict(cue.options) for cue in cues}
        write_manifest(folder, KIND, FORMAT_VERSION, manifest, [n for n in kept if is_edited(path, manifest, n)])
    return manifest


def _train_vocabulary(train: Split, size: int) -> Vocabulary:
    logger.info("Training a vocabulary of up to %d entries", size)
    lines = (
        line for dialogue in train.dialogues for line in (*map(str, dialogue.turns), fold_spaces(dialogue.summary))
    )
    return SentencePieceVocabulary.train(lines, size)


def _write_vocabulary(vocabulary: Vocabulary, folder: Path) -> dict[str, Any]:
    own = vocabulary.files()
    for_stock_fairseq = {f"dict.{side}.txt": vocabulary.dictionary_file() for side in ("source", "target")}
    if isinstance(vocabulary, PretrainedVocabulary):
        for_stock_fairseq |= gpt2_bpe.fairseq_files(vocabulary.tokenizer_json)
    for name, content in (own | for_stock_fairseq).items():
        (folder / name).write_bytes(content)
    return {"size": len(vocabulary), "files": list(own)}


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
