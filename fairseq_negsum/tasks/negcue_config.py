"""The settings of the task `negcue_summarization`."""

from dataclasses import dataclass, field
from typing import Optional

from omegaconf import II

from fairseq_negsum.tasks.common_config import CommonConfig


@dataclass
class NegcueSummarizationConfig(CommonConfig):
    cues: str = field(
        default="noun-drop",
        metadata={"help": "negative cues to train with, comma-separated, or none"},
    )
    sample_cues: bool = field(
        default=False, metadata={"help": "draw one of the cues for each example and epoch, at the cost of one cue"}
    )
    valid_cues: str = field(
        default="none", metadata={"help": "more cues whose wins and gap validation is to log. They add no loss"}
    )
    freeze_embeddings: bool = field(default=False, metadata={"help": "train neither token nor position embeddings"})
    freeze_encoder_layers: int = field(default=0, metadata={"help": "how many of the lowest layers are not trained"})
    freeze_decoder_layers: int = field(default=0, metadata={"help": "how many of the lowest layers are not trained"})
    cpu_bfloat16: bool = field(
        default=False, metadata={"help": "train with matrix products in bfloat16, on a CPU that is made for it"}
    )
    max_source_positions: int = field(default=1024, metadata={"help": "longer dialogues are truncated"})
    max_target_positions: int = field(default=1024, metadata={"help": "longer summaries are truncated"})
    from_scratch: bool = field(default=False, metadata={"help": "confirm that a BART is to start from random weights"})
    base_model: Optional[str] = field(  # noqa: UP045
        default=None, metadata={"help": "where hf_seq2seq's starting weights are, if not where `prepare` found them"}
    )
    eval_rouge_args: str = field(
        default='{"beam": 4, "lenpen": 0.5, "min_len": 3, "max_len_b": 100, "no_repeat_ngram_size": 3}',
        metadata={"help": "fairseq-generate's options for --eval-rouge, as JSON"},
    )

    seed: int = II("common.seed")
    train_subset: str = II("dataset.train_subset")
    reset_optimizer: bool = II("checkpoint.reset_optimizer")
