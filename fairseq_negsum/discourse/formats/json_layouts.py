"""Two layouts in JSON: what `negsum annotate --json` prints, and DiscoBERT's."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.discourse.annotation import Heads, Layers, require_no_cycle
from fairseq_negsum.discourse.formats.alignment import Tokenized, runs
from fairseq_negsum.readers.row import Row
from fairseq_negsum.readers.rows import read_rows
from fairseq_negsum.text.turns import Span


@dataclass(frozen=True)
class WithOffsets:
    """One document whose spans count the characters of `text`."""

    place: str
    id: str
    text: str | None
    layers: Layers
    summary: str = ""

    def own_text(self) -> str:
        return self.text or ""

    def aligned(self, article: str) -> Layers:
        if self.text is not None and self.text != article:
            raise NegsumError(f"{self.place}: its text is not the article's, so its offsets do not fit")
        layers = self.layers
        in_order = {"sentences": layers.sentences or [], "edus": layers.edus or []}
        for name, spans in (in_order | {"entities": [span for e in layers.entities or [] for span in e]}).items():
            for start, end in spans:
                if not 0 <= start < end <= len(article) or article[start:end].isspace():
                    raise NegsumError(f"{self.place}: [{start}, {end}] in {name!r} is blank or outside the text")
            if name in in_order and any(first[1] > second[0] for first, second in pairwise(spans)):
                raise NegsumError(f"{self.place}: its {name!r} overlap, or are out of order")
        require_no_cycle(layers.heads or [], self.place)
        return layers


def is_layout(row: Row) -> bool:
    return row.find(("disco_span", "edus", "entities", "sentences")) is not None


def read_json(path: Path) -> Iterator[Tokenized | WithOffsets]:
    for row in read_rows(str(path), ["id", "doc_id"]):
        if not is_layout(row):
            raise NegsumError(f"{row.place}: it has none of the fields 'sentences', 'edus' and 'entities'")
        try:
            yield _discobert(row) if "disco_span" in row.fields else _own(row)
        except (KeyError, IndexError, TypeError, ValueError) as error:
            layout = "DiscoBERT's layout" if "disco_span" in row.fields else "the layout of `negsum annotate --json`"
            cause = f"{error} is missing" if isinstance(error, KeyError) else first_line(error)
            raise NegsumError(f"{row.place}: not in {layout} ({cause})") from error


def _number(value: Any) -> int:
    if type(value) is not int:
        raise TypeError(f"{value!r} is not a whole number")
    return value


def _spans(pairs: Any) -> list[Span]:
    return [(_number(start), _number(end)) for start, end in pairs]


def _own(row: Row) -> WithOffsets:
    sentences, edus, entities = (row.fields.get(name) for name in ("sentences", "edus", "entities"))
    units: Any = edus or []
    chains: Any = entities
    has_heads = any("head" in edu for edu in units)
    layers = Layers(
        _spans(sentences) if sentences else None,
        _spans((edu["start"], edu["end"]) for edu in units) or None,
        [None if edu["head"] is None else _number(edu["head"]) for edu in units] if has_heads else None,
        None if entities is None else list(map(_spans, chains)),
    )
    return WithOffsets(row.place, row.id() or "", row.text("text") if "text" in row.fields else None, layers)


def _discobert(row: Row) -> Tokenized:
    fields: Any = row.fields
    words = [Row(row.place, {"tokens": sentence["tokens"]}).texts("tokens") for sentence in fields["sent"]]
    sentences = runs(list(map(len, words)))
    edus = [
        (start + first, start + last + 1)
        for (start, _), spans in zip(sentences, fields["disco_span"], strict=True)
        for first, last in _spans(spans)
    ]
    entities = [
        _spans((sentences[m["sent_id"]][0] + m["start_id"], sentences[m["sent_id"]][0] + m["end_id"]) for m in chain)
        for chain in fields["coref"]
    ]
    heads = _oriented(_spans(link[:2] for link in fields["disco_link"]), _spans(fields["disco_dep"]), len(edus))
    summary = "\n".join(row.texts("tgt_list_str")) if "tgt_list_str" in fields else ""
    tokens = [word for sentence in words for word in sentence]
    id_ = (row.id() or "").removesuffix(".doc").removesuffix(".story")
    return Tokenized(row.place, tokens, Layers(sentences, edus, heads, entities), summary=summary, id=id_)


def _oriented(links: list[Span], dependencies: list[Span], count: int) -> Heads:
    """`disco_link` joins the heads of two subtrees, bottom up and from 1, without saying which is the nucleus.

    It is the one that a later link joins again. `disco_dep`, (dependent, head) within sentences, settles the last.
    """
    heads: Heads = [None] * count
    placed: set[int] = set()
    for left, right in reversed(links):
        if not 1 <= left < right <= count:
            raise ValueError(f"the link from {left} to {right} does not join two of its {count} EDUs")
        left_depends = right in placed if placed else (left, right) in dependencies
        dependent, head = (left, right) if left_depends else (right, left)
        heads[dependent - 1] = head - 1
        placed |= {left, right}
    return heads
