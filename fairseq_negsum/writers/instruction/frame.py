"""A prompt as the tokens of the model's own chat template. Users' text can spell none of its special tokens."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.hub import load_tokenizer
from fairseq_negsum.text.model_tokens import TEXT
from fairseq_negsum.writers.writer import Prompt

Ids = tuple[int, ...]
Pieces = tuple[Ids, ...]
_SLOT, _TODAY = "NEGSUM_SLOT", "NEGSUM_TODAY"
_DATE_LINE = re.compile(rf"[^\n>\]]*{_TODAY}[^\n<\[]*\n?")


class Frame:
    def __init__(self, folder: Path) -> None:
        self._template = load_tokenizer(str(folder))
        self._tokenizer = tokenizer = self._template.backend_tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()
        added = tokenizer.get_added_tokens_decoder().items()
        self._marks = {own.content: id_ for id_, own in added if own.special or own.content[0] in "<["}
        self._mark = re.compile(f"({'|'.join(map(re.escape, sorted(self._marks, key=len, reverse=True))) or '(?!)'})")
        tokenizer.add_special_tokens(list(self._marks))
        tokenizer.encode_special_tokens = True
        self._around = lru_cache(64)(self._around_the_text)
        self.marks = frozenset(self._marks.values())
        """An answer holds none of these, so the first ends it."""
        self.vocabulary: int = tokenizer.get_vocab_size(with_added_tokens=False)
        self.pieces(Prompt(TEXT))  # A template that cannot work fails now.

    def pieces(self, prompt: Prompt) -> Pieces:
        """What other prompts may share: all before the source, the source, and a subject's question. Then the rest."""
        before, asked, end = self._around(Prompt(prompt.template, system=prompt.system))
        rest = (*self.encode(prompt.subject), *end, *self.encode(prompt.start))
        return (before, self.encode(prompt.source), *((asked, rest) if prompt.subject else (asked + rest,)))

    def encode(self, text: str) -> Ids:
        ids = self._tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False).ids
        return tuple(id_ for id_ in ids if id_ not in self.marks)

    def decode(self, ids: Ids) -> str:
        return str(self._tokenizer.decode(list(ids)))

    def _around_the_text(self, prompt: Prompt) -> tuple[Ids, Ids, Ids]:
        opening, closing = prompt.template.split(TEXT)
        try:
            rendered = self._rendered(prompt)
        except Exception:  # It may know no system message.
            try:
                rendered = self._rendered(replace(prompt, system=""))
            except Exception as error:  # A template is a program.
                raise NegsumError(f"the chat template fails: {first_line(error)}") from error
        before, _, after = (_DATE_LINE.sub("", own) for own in rendered.partition(_SLOT))
        if not after or _SLOT in after:
            raise NegsumError("the chat template does not hold the user's message once, and then ask for an answer")
        after += "\n</think>\n\n" * after.rstrip().endswith("<think>")
        return self._marked(before) + self.encode(opening), self.encode(closing), self._marked(after)

    def _rendered(self, prompt: Prompt) -> str:
        """With no thinking first, and with a mark for the date, by which a summary would change daily."""
        template = re.sub(r"strftime_now\([^()]*\)", f"'{_TODAY}'", self._template.get_chat_template())
        rendered = self._template.apply_chat_template(
            prompt.messages(_SLOT), chat_template=template, tokenize=False, add_generation_prompt=True,
            enable_thinking=False,
        )  # fmt: skip
        return str(rendered)

    def _marked(self, text: str) -> Ids:
        parts = self._mark.split(text)
        return tuple(id_ for own in parts for id_ in ((self._marks[own],) if own in self._marks else self.encode(own)))
