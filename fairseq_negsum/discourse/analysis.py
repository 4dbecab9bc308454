"""spaCy's analysis of an article, as one array for each attribute of its tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import numpy.typing as npt
from spacy.strings import get_string_id

from fairseq_negsum.base.requirements import spacy_pipeline
from fairseq_negsum.text.plain_text import Ints, PlainText, plain_text
from fairseq_negsum.text.turns import Span

Bools = npt.NDArray[np.bool_]

_ATTRIBUTES = "NORM SHAPE PREFIX SUFFIX IS_LOWER TAG DEP ENT_TYPE ENT_IOB IS_PUNCT IS_STOP SPACY SENT_START HEAD"
_MOST_WORDS = 300_000  # spaCy keeps each word that it has seen, so a long-running process loads it anew.
_BLOCK = 20_000  # Characters that spaCy sees at once, so that its memory does not grow with the article.


def string_ids(strings: Sequence[str]) -> Ints:
    return np.array([get_string_id(string) for string in strings], np.uint64).view(np.int64)


class Labels:
    """A closed set of strings, numbered from 1. Any other string is 0."""

    def __init__(self, names: str) -> None:
        self._numbers = {name: number for number, name in enumerate(names.split(), 1)}
        ids = string_ids(list(self._numbers))
        self._order, self._sorted = np.argsort(ids), np.sort(ids)

    def number(self, ids: Ints) -> Ints:
        places = np.searchsorted(self._sorted, ids).clip(max=len(self._sorted) - 1)
        return np.where(self._sorted[places] == ids, self._order[places] + 1, 0)

    def among(self, numbers: Ints, names: str) -> Bools:
        table = np.zeros(len(self._numbers) + 1, bool)
        table[[self._numbers[name] for name in names.split()]] = True
        return table[numbers]


_DEPS = Labels(
    "ROOT acl acomp advcl advmod agent amod appos attr aux auxpass case cc ccomp compound conj csubj csubjpass dative "
    "dep det dobj expl intj mark meta neg nmod npadvmod nsubj nsubjpass nummod oprd parataxis pcomp pobj poss preconj "
    "predet prep prt punct quantmod relcl xcomp"
)
_TAGS = Labels(
    "$ '' , -LRB- -RRB- . : ADD AFX CC CD DT EX FW HYPH IN JJ JJR JJS LS MD NFP NN NNP NNPS NNS PDT POS PRP PRP$ RB "
    "RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB XX ``"
)
_ENTITY_TYPES = Labels(
    "CARDINAL DATE EVENT FAC GPE LANGUAGE LAW LOC MONEY NORP ORDINAL ORG PERCENT PERSON PRODUCT QUANTITY TIME "
    "WORK_OF_ART"
)
_QUOTES = Labels('" “ ”')
VERBS = "VB VBD VBG VBN VBP VBZ MD"
FINITE_VERBS = "VBD VBP VBZ MD"
NOUNS = "NN NNS NNP NNPS"


@dataclass(frozen=True)
class Analysis:
    start: Ints
    end: Ints
    """Offsets in the article."""
    word: Ints
    """The id of the normalized, lower-case form."""
    shape: Ints
    initial: Ints
    """The id of the first character."""
    suffix: Ints
    is_lower: Bools
    tag: Ints
    dep: Ints
    entity_type: Ints
    starts_entity: Bools
    is_punctuation: Bools
    is_stop_word: Bools
    space_after: Bools
    starts_sentence: Bools
    """By the parser, which may also start one where there is no punctuation."""
    after_stop: Bools
    """A sentence starts here, by the splitter or as the caller gave it."""
    after_break: Bools
    """A paragraph starts here, or a sentence that the caller gave."""
    head_offset: Ints
    depth: Ints
    left_offset: Ints
    right_offset: Ints
    vectors: npt.NDArray[np.float32]
    """The contextual vectors that spaCy's own tagger and parser read."""

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def index(self) -> Ints:
        return np.arange(len(self))

    @cached_property
    def head(self) -> Ints:
        """A root is its own head."""
        return self.index + self.head_offset

    @cached_property
    def left(self) -> Ints:
        """The first token of each token's subtree."""
        return self.index + self.left_offset

    @cached_property
    def right(self) -> Ints:
        return self.index + self.right_offset

    @cached_property
    def sentence(self) -> Ints:
        return np.cumsum(self.starts_sentence) - 1

    @cached_property
    def in_quotes(self) -> Bools:
        """A quotation mark opens where it leans on the next word. A quotation ends with its paragraph."""
        marks = _QUOTES.number(self.word) > 0
        opens = marks & ~self.space_after & np.roll(self.space_after, 1)
        return np.asarray(opens[np.maximum.accumulate(np.where(marks | self.after_break, self.index, 0))])

    def has_tag(self, names: str) -> Bools:
        return _TAGS.among(self.tag, names)

    def has_dep(self, names: str) -> Bools:
        return _DEPS.among(self.dep, names)

    def has_entity_type(self, names: str) -> Bools:
        return _ENTITY_TYPES.among(self.entity_type, names)

    def near(self, tokens: Ints, offset: int) -> Ints:
        return (tokens + offset).clip(0, len(self) - 1)

    def first_child(self, wanted: Bools) -> Ints:
        """For each token, its first child among `wanted`, or -1."""
        children = np.flatnonzero(wanted & (self.head_offset != 0))[::-1]
        found = np.full(len(self), -1)
        found[self.head[children]] = children
        return found

    def tokens_at(self, offsets: Sequence[int] | Ints) -> Ints:
        """The token that holds each offset, or else the next one."""
        return np.searchsorted(self.end, offsets, side="right").clip(max=len(self) - 1)

    def tops(self, firsts: Ints) -> Ints:
        """The highest word in the parse, for each of the runs of tokens that start at `firsts`."""
        rank = (self.depth + self.is_punctuation * len(self)) * len(self) + self.index
        return np.asarray(np.minimum.reduceat(rank, firsts) % len(self))

    def spans(self, firsts: Ints) -> list[Span]:
        lasts = np.append(firsts[1:], len(self)) - 1
        return list(zip(self.start[firsts].tolist(), self.end[lasts].tolist(), strict=True))


def analyse(article: str, sentences: Sequence[Span] | None = None) -> Analysis | None:
    """None for a blank article. With `sentences`, the parser keeps to those."""
    plain = plain_text(article)
    breaks = plain.breaks if sentences is None else np.searchsorted(plain.starts, [start for start, _ in sentences])
    stops = plain.sentence_starts() if sentences is None else breaks
    blocks = [_analyse_block(plain, *span, breaks, stops, sentences is not None) for span in _blocks(plain.text, stops)]
    if len(blocks) < 2:
        return blocks[0] if blocks else None
    return Analysis(*(np.concatenate([getattr(block, field.name) for block in blocks]) for field in fields(Analysis)))


def _blocks(text: str, breaks: Ints) -> Iterator[Span]:
    start = 0
    while start < len(text):
        end = limit = start + _BLOCK
        if limit < len(text):
            before = breaks[: np.searchsorted(breaks, limit)][-1:]
            cuts = (*before.tolist(), text.rfind(". ", start, limit) + 2, text.rfind(" ", start, limit) + 1, limit)
            end = next(cut for cut in cuts if cut > start + _BLOCK // 2)
        if block := text[start:end].lstrip(" "):
            yield min(end, len(text)) - len(block), end
        start = end


def _analyse_block(plain: PlainText, start: int, end: int, breaks: Ints, stops: Ints, only_at_stops: bool) -> Analysis:
    if len(spacy_pipeline().vocab.strings) > _MOST_WORDS:
        spacy_pipeline.cache_clear()
    nlp = spacy_pipeline()
    doc = nlp.make_doc(plain.text[start:end])
    offset, length = doc.to_array(["IDX", "LENGTH"]).view(np.int64).T
    first, last = start + offset, start + offset + length - 1
    after_break, after_stop = (
        np.diff(np.searchsorted(places, last, side="right"), prepend=-1) > 0 for places in (breaks, stops)
    )
    after_a_dot = np.roll([plain.text[place] == "." for place in last.tolist()], 1)
    settled = np.where(after_stop, 1, np.where(after_a_dot | only_at_stops, -1, 0))
    doc.from_array(["SENT_START"], settled.view(np.uint64)[:, None])  # type: ignore[arg-type]
    # One document at a time, since spaCy's rounding, and so now and then its parse, depends on the batch.
    doc = nlp(doc, disable=["attribute_ruler", "lemmatizer"])

    names: Any = _ATTRIBUTES.split()
    column = dict(zip(names, np.ascontiguousarray(doc.to_array(names).view(np.int64).T), strict=True))
    depth, left, right = _subtrees(column["HEAD"])
    return Analysis(
        start=plain.starts[first],
        end=plain.ends[last],
        word=column["NORM"],
        shape=column["SHAPE"],
        initial=column["PREFIX"],
        suffix=column["SUFFIX"],
        is_lower=column["IS_LOWER"] == 1,
        tag=_TAGS.number(column["TAG"]),
        dep=_DEPS.number(column["DEP"]),
        entity_type=_ENTITY_TYPES.number(column["ENT_TYPE"]),
        starts_entity=column["ENT_IOB"] == 3,
        is_punctuation=column["IS_PUNCT"] == 1,
        is_stop_word=column["IS_STOP"] == 1,
        space_after=column["SPACY"] == 1,
        starts_sentence=(column["SENT_START"] == 1) | after_stop,
        after_stop=after_stop,
        after_break=after_break,
        head_offset=column["HEAD"],
        depth=depth,
        left_offset=left,
        right_offset=right,
        vectors=np.asarray(doc.tensor),
    )


def _subtrees(head_offset: Ints) -> tuple[Ints, Ints, Ints]:
    """Each token's depth, and the offsets of its subtree's two ends, by walking all tokens up at once."""
    index = np.arange(len(head_offset))
    depth, left, right = np.zeros_like(index), index.copy(), index.copy()
    tokens = ancestors = index
    while (moving := head_offset[ancestors] != 0).any():
        tokens, ancestors = tokens[moving], (ancestors + head_offset[ancestors])[moving]
        depth[tokens] += 1
        np.minimum.at(left, ancestors, tokens)
        np.maximum.at(right, ancestors, tokens)
    return depth, left - index, right - index
