"""What every writer does. It speaks text, so whoever asks it need not know which one it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from fairseq_negsum.text.model_tokens import TEXT
from fairseq_negsum.writers.options import Options


NO_SOURCE = "…"


@dataclass(frozen=True)
class Prompt:
    template: str
    """What is asked, with `{text}` in the source's place."""
    source: str = ""
    start: str = ""
    """The answer's first words."""
    system: str = ""
    """Only an instruction model reads it."""
    is_grounded: bool = False
    """Where it can, the writer prefers words that are likelier with the source than without it."""

    def messages(self, asked: str | None = None) -> list[dict[str, str]]:
        said = (("system", self.system), ("user", asked or self.template.replace(TEXT, self.source)))
        return [{"role": role, "content": content} for role, content in said if content]


@dataclass(frozen=True)
class Reply:
    text: str
    """With the prompt's `start`."""
    was_cut: bool = False
    """By the limit on tokens."""
    is_padded: bool = False
    """The model's own least length is too much for this source, so it may have invented the end."""


class Writer(Protocol):
    name: str
    follows_instructions: bool
    """Else it is an encoder-decoder, which answers only the short questions that it was trained on."""
    defaults: Options
    options: tuple[str, ...]
    """The fields of `Options` that `write` heeds."""

    def can_spell(self, character: str) -> bool: ...

    def size(self, text: str) -> int:
        """In tokens."""

    def room(self, prompt: Prompt) -> int:
        """How many tokens of a source it reads there."""

    def write(self, prompts: Sequence[Prompt], options: Options) -> Iterator[list[Reply]]:
        """For each prompt its answers, best first. They do not depend on the other prompts."""

    def weigh(self, prompts: Sequence[Prompt], words: Sequence[str]) -> Iterator[list[float]]:
        """For each prompt, how likely its answer is to begin with each word, in nats above some level."""

    def scores(self, prompts: Sequence[Prompt], sentences: Sequence[str]) -> Iterator[tuple[int, list[float]]]:
        """For each prompt, in any order: its number, and the log-likelihood of each sentence of this answer."""
