"""Writes greedily for many prompts at once. A prompt that is done makes room for the next."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, pairwise
from pathlib import Path

import torch
from torch import Tensor

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.writers.instruction.conversion import OTHER_WAY
from fairseq_negsum.writers.instruction.frame import Frame, Pieces
from fairseq_negsum.writers.instruction.memories import Memories
from fairseq_negsum.writers.instruction.network import ROWS, Memory, Network
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.writer import NO_SOURCE, Prompt, Reply

_LONGEST = 6144  # Of a prompt and its answer. Reading gets slower with length, and a small model loses the thread.
_USUAL_ANSWER = 96
_CONTRAST, _PLAUSIBLE = 0.5, math.log(0.1)


@dataclass
class _Answer:
    memories: list[Memory]
    """With the source, and for a grounded prompt also without."""
    most: int
    ids: list[int] = field(default_factory=list)
    is_over: bool = False

    @property
    def goes_on(self) -> bool:
        return not self.is_over and len(self.ids) < self.most


class Local:
    follows_instructions, defaults = True, Options(max_len=320)
    options: tuple[str, ...] = ("max_len",)

    def __init__(self, name: str, folder: Path, hardware: Hardware) -> None:
        self.name, device = name, hardware.for_torch()
        try:
            self._frame, self._network = Frame(folder), Network(folder, device)
            if self._frame.vocabulary > self._network.config.vocab_size:
                raise NegsumError("its tokenizer has more tokens than it knows")
        except Exception as error:  # Each architecture and each back end has its own.
            raise NegsumError(f"{name}: it cannot run on {device} ({first_line(error)[:200]}). {OTHER_WAY}") from error
        self._memories, self._positions = Memories(self._network), min(_LONGEST, self._network.context)

    def can_spell(self, character: str) -> bool:
        return True

    def size(self, text: str) -> int:
        return len(self._frame.encode(text))

    def room(self, prompt: Prompt) -> int:
        around = sum(map(len, self._frame.pieces(replace(prompt, source=""))))
        return self._positions - around - (self.defaults.max_len or 0)

    def write(self, prompts: Sequence[Prompt], options: Options) -> Iterator[list[Reply]]:
        """An answer's source stays remembered until the next is asked for."""
        most, waiting, answers = self.defaults.updated(options).max_len or 0, deque(prompts), deque[_Answer]()

        def unfinished() -> list[_Answer]:
            return [own for own in answers if own.goes_on]

        for prompt in prompts:
            while not answers or answers[0].goes_on:
                while waiting and (not answers or self._has_room(waiting[0], unfinished())):
                    answers.append(self._begun(waiting.popleft(), most))
                self._advance(unfinished())
            text = self._frame.decode((*self._frame.encode(prompt.start), *answers[0].ids))
            yield [Reply(text.strip(), was_cut=not answers[0].is_over)]
            answers.popleft()

    def weigh(self, prompts: Sequence[Prompt], words: Sequence[str]) -> Iterator[list[float]]:
        tokens = [self._frame.encode(word)[0] for word in words]
        for prompt in prompts:
            yield self._logits([self._read(self._frame.pieces(prompt), 0)])[0, tokens].tolist()

    def scores(self, prompts: Sequence[Prompt], sentences: Sequence[str]) -> Iterator[tuple[int, list[float]]]:
        said = [self._frame.encode(" " * bool(number) + sentence) for number, sentence in enumerate(sentences)]
        ids, bounds = tuple(chain(*said)), list(pairwise(accumulate(map(len, said), initial=0)))
        for number, pieces in enumerate(map(self._frame.pieces, prompts)):
            hidden = self._network.read(self._memories.opened(pieces, len(ids)), pieces[-1] + ids[:-1])[-len(ids) :]
            found = self._network.logits(hidden).log_softmax(1)[range(len(ids)), ids].tolist()
            yield number, [sum(found[start:end]) for start, end in bounds]

    def _has_room(self, prompt: Prompt, active: Sequence[_Answer]) -> bool:
        rows = sum(len(own.memories) for own in active) + 2
        return rows <= ROWS and self._memories.has_room(self._frame.pieces(prompt), 2 * _USUAL_ANSWER)

    def _begun(self, prompt: Prompt, most: int) -> _Answer:
        memories = [self._read(self._frame.pieces(prompt), _USUAL_ANSWER)]
        if prompt.is_grounded:
            before, *rest = self._frame.pieces(replace(prompt, source=NO_SOURCE))
            memories.append(self._read((before, tuple(chain(*rest)), ()), _USUAL_ANSWER))
        left = self._network.context - max(own.position for own in memories)
        return _Answer(memories, max(1, min(most, left, _LONGEST)))

    def _read(self, pieces: Pieces, more: int) -> Memory:
        memory = self._memories.opened(pieces, more)
        if pieces[-1]:
            self._network.read(memory, pieces[-1])
        return memory

    def _advance(self, answers: Sequence[_Answer]) -> None:
        rows = self._logits([own for answer in answers for own in answer.memories])
        for answer, own in zip(answers, rows.split([len(answer.memories) for answer in answers]), strict=True):
            id_ = _chosen(own)
            answer.is_over = id_ in self._frame.marks
            answer.ids += [] if answer.is_over else [id_]
        if going := [(own, answer.ids[-1]) for answer in answers if answer.goes_on for own in answer.memories]:
            self._network.step(*zip(*going, strict=True))

    def _logits(self, memories: Sequence[Memory]) -> Tensor:
        return self._network.logits(torch.stack([own.last for own in memories if own.last is not None]))


def _chosen(logits: Tensor) -> int:
    """The first paper's idea at decoding: a word should be unlikely given the negative, here no source at all.

    This form of it is the context-aware decoding of Shi et al. (2023), among the words that are plausible anyway.
    """
    given, without = logits[0], logits[-1]
    plausible = (given >= given.max() + _PLAUSIBLE).nonzero()[:, 0]
    return int(plausible[(given[plausible] + _CONTRAST * (given[plausible] - without[plausible])).argmax()])
