"""What is known of an article's structure. Offsets count characters in its text, end exclusive."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.text.turns import Span

Heads = list[int | None]
"""For each EDU, the index of the EDU that it depends on, or None at a root."""


@dataclass(frozen=True)
class Layers:
    """What one annotator or file supplies. The built-in annotators fill in each layer that is None."""

    sentences: list[Span] | None = None
    edus: list[Span] | None = None
    heads: Heads | None = None
    entities: list[list[Span]] | None = None

    def over(self, other: "Layers") -> "Layers":
        """These layers, and the other's where these have none. Heads stay with their EDUs."""
        own: dict[str, Any] = {
            field.name: value for field in fields(self) if (value := getattr(self, field.name)) is not None
        }
        if self.edus is not None:
            own["heads"] = self.heads
        return replace(other, **own)


@dataclass(frozen=True)
class Annotation:
    """Spans are in order and do not overlap, and each sentence is a run of whole EDUs."""

    sentences: list[Span]
    edus: list[Span]
    heads: Heads
    entities: list[list[Span]]
    """Each has two or more mentions."""
    needs: list[tuple[int, int]]
    """(a, b): EDU a is not grammatical without EDU b of the same sentence."""

    def to_json(self) -> dict[str, Any]:
        """The layers as `negsum annotate --json` prints them."""
        edus = [{"start": s, "end": e, "head": head} for (s, e), head in zip(self.edus, self.heads, strict=True)]
        return {"sentences": self.sentences, "edus": edus, "entities": self.entities}


BLANK = Annotation([], [], [], [], [])


def require_no_cycle(heads: Sequence[int | None], place: str) -> None:
    rooted: set[int] = set()
    for start in range(len(heads)):
        path: set[int] = set()
        edu: int | None = start
        while edu is not None and edu not in rooted:
            if not 0 <= edu < len(heads):
                raise NegsumError(f"{place}: a head is not one of its {len(heads)} EDUs")
            if edu in path:
                raise NegsumError(f"{place}: the dependencies run in a circle through EDU number {edu + 1}")
            path.add(edu)
            edu = heads[edu]
        rooted |= path
