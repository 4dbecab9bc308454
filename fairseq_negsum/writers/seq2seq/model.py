"""What a model's two engines have in common. It needs no torch."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from fairseq_negsum.text.model_tokens import ModelTokens
from fairseq_negsum.writers.seq2seq.settings import Search, Settings

TOKENS_AT_ONCE = {"cpu": 2048, "cuda": 8192}


@dataclass(frozen=True)
class Request:
    source: list[int]
    search: Search
    start: tuple[int, ...]
    """The summary's first tokens."""


class Seq2Seq(ModelTokens, ABC):
    def __init__(self, tokenizer: Any, settings: Settings) -> None:
        super().__init__(tokenizer, settings.bos, settings.eos, settings.source_positions)
        self.settings = settings

    @abstractmethod
    def generate(self, requests: Sequence[Request]) -> list[list[list[int]]]:
        """For each request its beam's summaries, best first, with their start and without the end token."""

    @abstractmethod
    def log_probabilities(self, sources: Sequence[list[int]], target: list[int]) -> Iterator[tuple[int, list[float]]]:
        """For each source, in any order: its number, and the log-probability of each token of `target`."""

    def first_logits(self, source: list[int], tokens: Sequence[int]) -> list[float]:
        """Of these tokens, as the first of an answer."""
        return [next(self.log_probabilities([source], [*self.settings.forced, token]))[1][-1] for token in tokens]
