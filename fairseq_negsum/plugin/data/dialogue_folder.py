"""Reads the folder that `negsum prepare dialogues` writes."""

from functools import cached_property
from pathlib import Path

from fairseq.data.indexed_dataset import MMapIndexedDataset

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.plugin.data import base_model
from fairseq_negsum.plugin.data.prepared_folder import PreparedFolder
from fairseq_negsum.readers.records import read_dialogues
from fairseq_negsum.text.vocabulary import Vocabulary, load_vocabulary

KIND = "dialogues"
FORMAT_VERSION = 2
PRETRAINED_FILE = "pretrained.pt"


class DialogueFolder(PreparedFolder):
    def __init__(self, path: str | Path | None) -> None:
        super().__init__(path, KIND, FORMAT_VERSION)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        names = self.manifest["vocabulary"]["files"]
        return load_vocabulary({name: self.file(name).read_bytes() for name in names})

    @cached_property
    def base_model(self) -> base_model.BaseModel:
        if base_model.FILE not in self.manifest["files"]:
            raise NegsumError(
                f"{self.path}: it names no Hugging Face model, which --arch hf_seq2seq needs. Prepare it again, with "
                "one as --pretrained"
            )
        return base_model.BaseModel.from_json(self.file(base_model.FILE).read_bytes())

    @cached_property
    def training_checksum(self) -> int:
        """Without the negatives, so that a cue can be added while a run is under way."""
        return self.checksum(*(f"{self.split('train')[column]}.bin" for column in ("source", "target")))

    def split_checksum(self, split: str) -> int:
        entry = self.split(split)
        return self.checksum(entry["records"], f"{entry['source']}.bin")

    def references(self, split: str) -> list[tuple[str, ...]]:
        """Each dialogue's, whole and as they were written."""
        return [(d.summary, *d.other_summaries) for d in read_dialogues(str(self.file(self.split(split)["records"])))]

    def sources(self, split: str) -> MMapIndexedDataset:
        return self.binary(self.split(split)["source"])

    def targets(self, split: str) -> MMapIndexedDataset | None:
        """None for a test split without summaries."""
        prefix = self.split(split)["target"]
        return None if prefix is None else self.binary(prefix)

    def negatives(self, split: str, cue: str) -> MMapIndexedDataset:
        prepared = self.split(split)["negatives"]
        if cue not in self.manifest["cues"]:
            raise NegsumError(
                f"{self.path}: the cue {cue} was not prepared. Add it with "
                f"`negsum prepare cues {self.path} --cues {cue}`, or use --cues {','.join(prepared) or 'none'}"
            )
        if cue not in prepared:
            raise NegsumError(f"{self.path}: the {split} split has no summaries, and so no loss")
        return self.binary(prepared[cue])
