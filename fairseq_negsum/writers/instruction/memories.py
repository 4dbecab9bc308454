"""Remembers how recent prompts begin, so that a second question about a source costs only its own words."""

from weakref import WeakSet

from fairseq_negsum.writers.instruction.frame import Pieces
from fairseq_negsum.writers.instruction.network import Memory, Network

_TOKENS = 12_000  # At 72 KB each for SmolLM3.


class Memories:
    def __init__(self, network: Network) -> None:
        self._network, self._in_use = network, WeakSet[Memory]()
        self._recent: dict[Pieces, Memory] = {}
        """Oldest first."""

    def has_room(self, pieces: Pieces, more: int) -> bool:
        return self._left(pieces, more)[0] >= 0

    def opened(self, pieces: Pieces, more: int) -> Memory:
        """After all pieces but the last, with room for that and `more`. It is kept while it is referred to.

        Each piece is read by itself, and so gives the same whether or not it was remembered.
        """
        (left, kept), before = self._left(pieces, more), None
        for key, own in reversed(list(self._recent.items())):
            if own not in kept and (left := left - own.length) < 0:
                del self._recent[key]
        for key in [own for own in self._recent if not all(map(self._recent.__contains__, _beginnings(own)))]:
            del self._recent[key]  # It would keep alive what stands before it.
        for key in _beginnings(pieces):
            if (memory := self._recent.pop(key, None)) is None:
                memory = self._network.memory(before, len(key[-1]))
                if key[-1]:
                    self._network.read(memory, key[-1])
            memory.before = before
            before = self._recent[key] = memory
        self._in_use.add(memory := self._network.memory(before, len(pieces[-1]) + more))
        return memory

    def _left(self, pieces: Pieces, more: int) -> tuple[int, set[Memory]]:
        keys = _beginnings(pieces)
        kept = {own for memory in self._in_use for own in memory.chain}
        kept |= {self._recent[key] for key in keys if key in self._recent}
        new = len(pieces[-1]) + more + sum(len(key[-1]) for key in keys if key not in self._recent)
        return _TOKENS - new - sum(own.states.size(3) for own in kept), kept


def _beginnings(pieces: Pieces) -> list[Pieces]:
    return [pieces[:end] for end in range(1, len(pieces))]
