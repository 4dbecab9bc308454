"""Text as a Hugging Face model's tokens, inside its prompt. Training and summarizing share it, and so agree."""

from functools import cache
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.text.turns import fold_spaces

TEXT = "{text}"
"""Where the source stands in a prompt."""
_LEAST_ROOM = 8
_UNKNOWN = ("<unk>", "[UNK]")


class ModelTokens:
    def __init__(self, tokenizer: Any, bos: int | None, eos: int, positions: int) -> None:
        """`tokenizer` is one of the tokenizers library."""
        self._tokenizer, self._all_positions = tokenizer, positions
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # Text such as </s> stays text.
        self._unknown = {tokenizer.token_to_id(name) for name in _UNKNOWN}
        self._special = {
            id_ for id_, token in tokenizer.get_added_tokens_decoder().items() if token.special
        } - self._unknown
        probe = tokenizer.encode("a")
        first, last = (marks.index(0) for marks in (probe.special_tokens_mask, probe.special_tokens_mask[::-1]))
        self._opening, self._closing = probe.ids[:first], probe.ids[len(probe) - last :]
        if not self._closing:  # A tokenizer that adds nothing.
            self._opening, self._closing = [] if bos is None else [bos], [eos]
        self._positions = positions - len(self._opening + self._closing)
        self.can_spell = cache(lambda character: self._unknown.isdisjoint(self.encode(character)))

    def room(self, prompt: str) -> int:
        """How many tokens of a text it reads."""
        around = sum(map(len, map(self.encode, prompt.split(TEXT)))) + 2 * (prompt != TEXT)
        room = self._positions - around
        if room < _LEAST_ROOM:
            raise NegsumError(f"the prompt leaves no room for a text in the model's {self._all_positions} tokens")
        return room

    def source(self, prompt: str, text: str) -> list[int]:
        """A text that is too long loses its end. The prompt stays whole."""
        before, after = prompt.split(TEXT)
        ids = self.encode(before + text + after)
        if len(ids) > self._positions:
            tail = self.encode(after)
            ids = ids[: self._positions - len(tail)] + tail
        return [*self._opening, *ids, *self._closing]

    def closing(self, prompt: str) -> int:
        """How many of a source's tokens follow its text."""
        return len(self.encode(prompt.split(TEXT)[1]) + self._closing)

    def encode(self, text: str) -> list[int]:
        return self.tokens(text)[0]

    def tokens(self, text: str) -> tuple[list[int], list[int]]:
        """The ids, and where each token ends. T5 would still read the text </s> as its end token."""
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        kept = [pair for pair in zip(encoding.ids, encoding.offsets, strict=True) if pair[0] not in self._special]
        return [id_ for id_, _ in kept], [end for _, (_, end) in kept]

    def decode(self, ids: list[int]) -> str:
        """Pegasus writes a line break as <n>."""
        return fold_spaces(self._tokenizer.decode(ids, skip_special_tokens=True).replace("<n>", " "))
