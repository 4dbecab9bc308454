"""The flags of `hf_seq2seq`. fairseq reads the annotations at run time, so they cannot be postponed here."""

from dataclasses import dataclass, field
from typing import Optional

from fairseq.dataclass import FairseqDataclass


@dataclass
class HfSeq2SeqConfig(FairseqDataclass):
    lora_rank: int = field(default=0, metadata={"help": "train only adapters of this rank. With 0, all weights"})
    dropout: Optional[float] = field(  # noqa: UP045
        default=None, metadata={"help": "in place of each of the model's own rates"}
    )
