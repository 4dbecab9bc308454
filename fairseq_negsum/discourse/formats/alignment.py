"""Finds another tool's tokens in an article's own characters."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.discourse.annotation import Heads, Layers, require_no_cycle
from fairseq_negsum.text.plain_text import TREEBANK_ESCAPES, plain_text
from fairseq_negsum.text.turns import Span

_LEAST_AGREEMENT = 0.9
_QUOTES = str.maketrans("“”„‘’`–—", "\"\"\"'''--")


@dataclass(frozen=True)
class Tokenized:
    """One document of an annotation file. The spans of its layers count tokens, end exclusive."""

    place: str
    tokens: list[str]
    layers: Layers
    text: str | None = None
    """Where the file records more of it than the tokens."""
    summary: str = ""
    id: str = ""
    """Where the file names its documents."""

    def own_text(self) -> str:
        return " ".join(self.tokens) if self.text is None else self.text

    def aligned(self, article: str) -> Layers:
        """The layers in the article's characters. What a tokenizer added or respelled is tolerated."""
        found = _token_spans(self.tokens, article, self.place)
        if any(first[1] > second[0] for first, second in pairwise(self.layers.edus or [])):
            raise NegsumError(f"{self.place}: its EDUs overlap, or are out of order")

        def characters(span: Span) -> Span | None:
            if not 0 <= span[0] < span[1] <= len(found):
                raise NegsumError(f"{self.place}: a span lies outside its {len(found):,} tokens")
            present = [token for token in found[span[0] : span[1]] if token is not None]
            return (present[0][0], present[-1][1]) if present else None

        def each(spans: Sequence[Span]) -> list[Span]:
            return [span for span in map(characters, spans) if span is not None]

        sentences, edus, heads, entities = (getattr(self.layers, n) for n in ("sentences", "edus", "heads", "entities"))
        if heads is not None:
            require_no_cycle(heads, self.place)
            heads = _without(heads, [characters(edu) is None for edu in edus])
        return Layers(
            None if sentences is None else each(sentences),
            None if edus is None else each(edus),
            heads,
            None if entities is None else list(map(each, entities)),
        )


def runs(lengths: Sequence[int]) -> list[Span]:
    """Spans of these lengths, one after another."""
    ends = np.cumsum(lengths, dtype=np.int64).tolist()
    return list(zip([0, *ends], ends, strict=False))


def _without(heads: Heads, gone: Sequence[bool]) -> Heads:
    """What depended on an EDU that is gone depends on that one's head."""
    number = np.cumsum(np.logical_not(gone)) - 1
    kept: Heads = []
    for edu, head in enumerate(heads):
        if not gone[edu]:
            while head is not None and gone[head]:
                head = heads[head]
            kept.append(None if head is None else int(number[head]))
    return kept


def _comparable(text: str) -> str:
    """Of the same length."""
    return "".join(character.lower()[0] for character in text.translate(_QUOTES))


def _token_spans(tokens: Sequence[str], article: str, place: str) -> list[Span | None]:
    plain = plain_text(article)
    visible = [offset for offset, character in enumerate(plain.text) if character != " "]
    words = ["".join(TREEBANK_ESCAPES.get(token.upper(), token).split()) for token in tokens]
    if "@highlight" not in article:  # A tool that ran on a whole .story file has its summary too.
        end = next(
            (n for n, pair in enumerate(pairwise([*words, ""])) if "@highlight" in (pair[0], "".join(pair))), None
        )
        words = words if end is None else [*words[:end], *[""] * (len(words) - end)]
    theirs, ours = _comparable("".join(words)), _comparable(plain.text.replace(" ", ""))
    match, agreeing = np.full(len(theirs), -1), 0
    for change in Levenshtein.opcodes(theirs, ours, score_hint=64):
        if change.tag in ("equal", "replace"):
            match[change.src_start : change.src_end] = visible[change.dest_start : change.dest_end]
            agreeing += (change.tag == "equal") * (change.src_end - change.src_start)
    if agreeing < _LEAST_AGREEMENT * max(len(theirs), len(ours)):
        share = agreeing / max(len(theirs), len(ours))
        raise NegsumError(f"{place}: this is not the article's text (only {share:.0%} of the characters agree)")
    spans: list[Span | None] = []
    for start, end in runs(list(map(len, words))):
        offsets = [offset for offset in match[start:end].tolist() if offset >= 0]
        spans.append((int(plain.starts[offsets[0]]), int(plain.ends[offsets[-1]])) if offsets else None)
    return spans
