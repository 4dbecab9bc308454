"""A BART's tokens, and what else its two engines have in common. It needs no torch."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.inference.options import Options
from fairseq_negsum.text.turns import fold_spaces

_USUAL_MAX_LEN = 100


class BartText(ABC):
    def __init__(self, tokenizer: Any, config: Any) -> None:
        """`config` has the ids and the positions, under transformers' names."""
        self._tokenizer, self._config = tokenizer, config
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # Text such as </s> stays text.
        self.room: int = config.max_position_embeddings - 2
        """How many tokens of a source it reads."""

    @abstractmethod
    def generate(self, sources: Sequence[str], options: Options) -> list[str]: ...

    def log_likelihoods(self, sources: Sequence[str], summary: str) -> Iterator[tuple[int, list[float]]]:
        """For each source, in any order: its number, and the log-probability of each token of the summary."""
        raise NegsumError("a summary is explained without fast mode")

    def token_ends(self, summary: str) -> list[int]:
        """Where each of those tokens ends in the summary."""
        return [end for _, end in self._tokenizer.encode(summary, add_special_tokens=False).offsets][: self.room]

    def lengths(self, texts: Sequence[str]) -> list[int]:
        return [len(encoding) for encoding in self._tokenizer.encode_batch(list(texts), add_special_tokens=False)]

    def _ids(self, text: str) -> list[int]:
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids[: self.room]
        return [self._config.bos_token_id, *ids, self._config.eos_token_id]

    def _text(self, ids: list[int]) -> str:
        return fold_spaces(self._tokenizer.decode(ids, skip_special_tokens=True))


def set_generation(config: Any, options: Options, positions: int) -> None:
    """fairseq's settings in transformers' terms, which count the decoder's start token and the end token too."""
    settings = {
        "num_beams": options.beam,
        "length_penalty": options.lenpen,
        "no_repeat_ngram_size": options.no_repeat_ngram_size,
        "min_length": None if options.min_len is None else options.min_len + 1,
        "max_length": None if options.max_len is None else options.max_len + 2,
    }
    for name, value in settings.items():
        if value is not None:
            setattr(config, name, value)
    if options.max_len is None:
        config.max_length = max(config.max_length or _USUAL_MAX_LEN + 2, (config.min_length or 0) + 1)
    config.max_length = min(config.max_length, positions)
    config.min_length = min(config.min_length or 0, config.max_length - 1)
    if (config.num_beams or 1) == 1:
        config.length_penalty, config.early_stopping = None, None
