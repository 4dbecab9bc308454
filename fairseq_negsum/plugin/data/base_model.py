"""Everything about a Hugging Face encoder-decoder but its weights. It travels in folders and checkpoints."""

import json
import tempfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.hub import from_pretrained, load_model, quiet_transformers

FILE = "base_model.json"
AUTO_CLASS = "AutoModelForSeq2SeqLM"


@dataclass(frozen=True)
class BaseModel:
    name: str
    """On the hub, or an absolute path."""
    revision: str | None
    checksum: int
    ready: str | None
    """The ready model that it is, or was trained from."""
    start: int
    """The decoder's first input."""
    source_positions: int
    target_positions: int
    tied: bool
    rows: list[int | None]
    """For each id of the fairseq dictionary, the model's. None for a special that it lacks."""
    files: dict[str, str]
    """Its configuration and tokenizer, as transformers saves them."""
    names_speakers: bool = False
    """It is trained on dialogues in which speakers without a name were given one."""

    @classmethod
    def from_json(cls, text: str | bytes) -> "BaseModel":
        return cls(**json.loads(text))

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    def write_files(self, folder: Path) -> None:
        for name, text in self.files.items():
            (folder / Path(name).name).write_text(text, encoding="utf-8")

    def pretrained(self, elsewhere: str | None = None) -> Any:
        """Adapters over other weights than their own would write nonsense without an error."""
        name, advice = elsewhere or self.name, "Name the model that training started from with --base-model"
        if Path(name).is_absolute() and not Path(name).is_dir():
            raise NegsumError(f"{name}: the base model's folder is gone. {advice}")
        network = load_model(AUTO_CLASS, name, revision=None if elsewhere else self.revision)
        if weights_checksum(network) != self.checksum:
            raise NegsumError(f"{name}: these are not the weights that the data was prepared with. {advice}")
        return network

    def blank(self) -> Any:
        """For a checkpoint that holds all weights. Nothing is fetched."""
        with tempfile.TemporaryDirectory() as folder:
            self.write_files(Path(folder))
            config = from_pretrained("AutoConfig", folder)
        network = getattr(quiet_transformers(), AUTO_CLASS).from_config(config, dtype=torch.float32)
        if not self.tied:  # transformers would tie a T5's, whatever its configuration says.
            output = network.get_output_embeddings()
            output.weight = torch.nn.Parameter(output.weight.detach().clone())
        return network


def weights_checksum(network: Any) -> int:
    """Of a sample of each tensor, which any training changes."""
    samples = (weight.detach().flatten()[:: 1 + weight.numel() // 4099] for weight in network.parameters())
    return sum(zlib.crc32(sample.numpy().tobytes()) for sample in samples)
