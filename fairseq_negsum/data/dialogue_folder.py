"""Reads the folder that `negsum prepare dialogues` writes."""

from functools import cached_property
from pathlib import Path
from typing import Any

from fairseq.data.indexed_dataset import MMapIndexedDataset

from fairseq_negsum.data.manifest import checked_path, read_manifest
from fairseq_negsum.errors import NegsumError
from fairseq_negsum.vocabulary import Vocabulary, load_vocabulary

KIND = "dialogues"
FORMAT_VERSION = 1
PRETRAINED_FILE = "pretrained.pt"


class DialogueFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.manifest = read_manifest(self.path, KIND, FORMAT_VERSION)

    def file(self, name: str) -> Path:
        return checked_path(self.path, self.manifest, name)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        names = self.manifest["vocabulary"]["files"]
        return load_vocabulary({name: self.file(name).read_bytes() for name in names})

    def sources(self, split: str) -> MMapIndexedDataset:
        return self._binary(self._split(split)["source"])

    def targets(self, split: str) -> MMapIndexedDataset | None:
        """None for a test split without summaries."""
        prefix = self._split(split)["target"]
        return None if prefix is None else self._binary(prefix)

    def negatives(self, split: str, cue: str) -> MMapIndexedDataset:
        prepared = self._split(split)["negatives"]
        if cue not in self.manifest["cues"]:
            raise NegsumError(
                f"{self.path}: the cue {cue} was not prepared. Add it with "
                f"`negsum prepare cues {self.path} --cues {cue}`, or use --cues {','.join(prepared) or 'none'}"
            )
        if cue not in prepared:
            raise NegsumError(f"{self.path}: the {split} split has no summaries, and so no loss")
        return self._binary(prepared[cue])

    def _split(self, split: str) -> dict[str, Any]:
        splits: dict[str, dict[str, Any]] = self.manifest["splits"]
        if split not in splits:
            raise NegsumError(
                f"{self.path}: there is no split {split!r}, only {', '.join(splits)}. "
                "Choose one with --gen-subset or --valid-subset"
            )
        return splits[split]

    def _binary(self, prefix: str) -> MMapIndexedDataset:
        self.file(f"{prefix}.idx")
        self.file(f"{prefix}.bin")
        return MMapIndexedDataset(str(self.path / prefix))
