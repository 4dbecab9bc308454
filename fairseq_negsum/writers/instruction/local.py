"""Writes greedily for many prompts at once. A prompt that is done makes room for the next."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, pairwise
from pathlib import Path

import torch

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.writers.instruction.frame import Frame, Ids
from fairseq_negsum.writers.instruction.network import ROWS, Memory, Network
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.writer import Prompt, Reply

_LONGEST = 6144  # Of a prompt and its answer. Reading gets slower with length, and a small model loses the thread.
_REMEMBERED = 11_000  # Tokens, at 72 KB each for SmolLM3.


@dataclass(eq=False)
class _Answer:
    memory: Memory
    ids: list[int] = field(default_factory=list)
    chances: list[float] = field(default_factory=list)


class Local:
    follows_instructions, defaults = True, Options(max_len=256)
    options: tuple[str, ...] = ("max_len",)

    def __init__(self, name: str, folder: Path, hardware: Hardware) -> None:
        self.name, self._frame, self._network = name, Frame(folder), Network(folder, hardware.for_torch())
        self._positions = min(_LONGEST, self._network.config.max_position_embeddings)
        self._remembered: dict[tuple[Ids, ...], Memory] = {}
        """The beginnings of recent prompts, oldest first."""

    def can_spell(self, character: str) -> bool:
        return True

    def size(self, text: str) -> int:
        return len(self._frame.encode(text))

    def room(self, prompt: Prompt) -> int:
        before, _, after = self._frame.pieces(prompt)
        return self._positions - len(before + after) - (self.defaults.max_len or 0)

    def write(self, prompts: Sequence[Prompt], options: Options) -> Iterator[list[Reply]]:
        most = self.defaults.updated(options).max_len or 0
        waiting = deque(enumerate(map(self._frame.pieces, prompts)))
        active, done = dict[int, _Answer](), dict[int, Reply]()
        for due in range(len(prompts)):
            while due not in done:
                while waiting and len(active) < ROWS and self._make_room(waiting[0][1], most, active):
                    number, pieces = waiting.popleft()
                    active[number] = _Answer(self._read(pieces, most))
                logits = self._network.logits(torch.stack([own.memory.last for own in active.values()]))
                for (number, answer), id_, row in zip(list(active.items()), logits.argmax(1).tolist(), logits):
                    is_over = id_ in self._frame.marks
                    answer.ids += [] if is_over else [id_]
                    answer.chances.append(float(row.log_softmax(0)[id_]))
                    if is_over or len(answer.ids) == most:
                        ids = (*self._frame.encode(prompts[number].start), *active.pop(number).ids)
                        done[number] = Reply(self._frame.decode(ids).strip(), was_cut=not is_over, chances=tuple((self._frame.decode([i]), c) for i, c in zip(answer.ids, answer.chances)))
                if active:
                    self._network.step([own.memory for own in active.values()], [a.ids[-1] for a in active.values()])
            yield [done.pop(due)]

    def scores(self, prompts: Sequence[Prompt], sentences: Sequence[str]) -> Iterator[tuple[int, list[float]]]:
        said = [self._frame.encode(" " * bool(number) + sentence) for number, sentence in enumerate(sentences)]
        ids, bounds = tuple(chain(*said)), list(pairwise(accumulate(map(len, said), initial=0)))
        for number, pieces in enumerate(map(self._frame.pieces, prompts)):
            self._make_room(pieces, len(ids), {})
            memory = self._memory(pieces, len(ids))
            hidden = self._network.read(memory, pieces[2] + ids[:-1])[-len(ids) :]
            found = self._network.logits(hidden).log_softmax(1)[range(len(ids)), ids].tolist()
            yield number, [sum(found[start:end]) for start, end in bounds]

    def _read(self, pieces: tuple[Ids, Ids, Ids], more: int) -> Memory:
        self._network.read(memory := self._memory(pieces, more), pieces[2])
        return memory

    def _memory(self, pieces: tuple[Ids, Ids, Ids], more: int) -> Memory:
        """Each piece is read by itself, and so gives the same whether or not it was remembered."""
        before = None
        for key in (pieces[:1], pieces[:2]):
            if (memory := self._remembered.pop(key, None)) is None:
                memory = self._network.memory(before, len(key[-1]))
                if key[-1]:
                    self._network.read(memory, key[-1])
            memory.before = before
            before = self._remembered[key] = memory
        return self._network.memory(before, len(pieces[2]) + more)

    def _make_room(self, pieces: tuple[Ids, Ids, Ids], more: int, active: dict[int, _Answer]) -> bool:
        """Forgets old prompts. False if this one must wait."""
        keys = (pieces[:1], pieces[:2])
        kept = {own for answer in active.values() for own in answer.memory.chain}
        kept |= {self._remembered[key] for key in keys if key in self._remembered}
        new = len(pieces[2]) + more + sum(len(key[-1]) for key in keys if key not in self._remembered)
        left = _REMEMBERED - new - sum(own.states.size(3) for own in kept)
        if left < 0 and active:
            return False
        for key, own in reversed(list(self._remembered.items())):
            if own not in kept and (left := left - own.length) < 0:
                del self._remembered[key]
        return True
