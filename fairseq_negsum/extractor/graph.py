"""The heterogeneous graph of section 2.1 of the graph paper, over an encoder's subwords."""

from dataclasses import dataclass, fields, replace
from itertools import chain

import numpy as np

from fairseq_negsum.discourse.annotation import Annotation
from fairseq_negsum.extractor.encoder_spec import EncoderSpec
from fairseq_negsum.extractor.oracle import MOST_EDUS, MOST_SENTENCES, oracle
from fairseq_negsum.text.plain_text import Ints, plain_text
from fairseq_negsum.text.turns import Span

GRAPH_VERSION = 1


@dataclass(frozen=True)
class Graph:
    """Spans are of shape (count, 2), with the end exclusive."""

    tokens: Ints
    """A start and an end token stand around each sentence."""
    sentence_starts: Ints
    """The start tokens. Where the limit cuts the last sentence, that one has a start token but no node."""
    sentence_spans: Ints
    """In characters, one for each sentence node."""
    edu_spans: Ints
    edu_tokens: Ints
    edu_sentence: Ints
    edu_head: Ints
    """The discourse edges, from each EDU to its head. -1 at a root, or where the head was cut."""
    mention_tokens: Ints
    mention_entity: Ints
    mention_edu: Ints
    """The EDU in which each mention starts. With `mention_entity`, these are the coreference edges."""
    needs: Ints
    """(count, 2), as in `Annotation`."""
    oracle_edus: Ints
    oracle_sentences: Ints

    @property
    def entities(self) -> int:
        return int(self.mention_entity.max(initial=-1)) + 1

    def packed(self) -> Ints:
        """All but the tokens in one array: the version, the size of each field, and then the fields."""
        arrays = [getattr(self, name).ravel() for name in _PACKED]
        return np.concatenate([[GRAPH_VERSION, *map(len, arrays)], *arrays]).astype(np.int64)

    @classmethod
    def unpack(cls, tokens: Ints, packed: Ints) -> "Graph":
        sizes, body = packed[1 : 1 + len(_PACKED)], packed[1 + len(_PACKED) :]
        if packed[0] != GRAPH_VERSION or sizes.sum() != len(body):
            raise ValueError(f"not a graph of version {GRAPH_VERSION}")
        arrays = dict(zip(_PACKED, np.split(body, np.cumsum(sizes)[:-1]), strict=True))
        return cls(tokens, **arrays | {name: arrays[name].reshape(-1, 2) for name in _PAIRS})

    def labelled(self, text: str, summary: str) -> "Graph":
        """With the oracles' choices among the nodes that are left."""
        edus, sentences = ([text[a:b] for a, b in spans.tolist()] for spans in (self.edu_spans, self.sentence_spans))
        return replace(
            self,
            oracle_edus=np.array(oracle(edus, summary, MOST_EDUS), np.int64),
            oracle_sentences=np.array(oracle(sentences, summary, MOST_SENTENCES), np.int64),
        )


_PACKED = [field.name for field in fields(Graph)][1:]
_PAIRS = ("sentence_spans", "edu_spans", "edu_tokens", "mention_tokens", "needs")


def build_graph(text: str, annotation: Annotation, encoder: EncoderSpec, limit: int | None = None) -> Graph:
    """A node that `limit` tokens cut is dropped with its edges."""
    sentences, edus = _pairs(annotation.sentences), _pairs(annotation.edus)
    tokens, token_spans, starts = _subwords(text, sentences, encoder, limit)
    sentence = np.searchsorted(sentences[:, 0], edus[:, 0], side="right") - 1
    edus, sentence = edus[sentence < len(starts)], sentence[sentence < len(starts)]
    edu_tokens = _token_spans(edus, token_spans)
    # A tokenizer may drop every character of an EDU. Its sentence's start token then stands for it.
    is_empty = edu_tokens[:, 0] >= edu_tokens[:, 1]
    edu_tokens[is_empty] = starts[sentence[is_empty], None] + [0, 1]

    whole = len(starts)
    if limit is not None and len(tokens) > limit:
        kept = int((np.maximum.accumulate(edu_tokens[:, 1]) < limit).sum())
        edus, sentence, edu_tokens = edus[:kept], sentence[:kept], edu_tokens[:kept]
        whole -= 1
        if kept and sentence[-1] == whole:
            tokens = np.append(tokens[: edu_tokens[:, 1].max()], encoder.end_id)
        else:
            tokens, starts = tokens[: starts[-1]], starts[:-1]

    mentions = _pairs(list(chain.from_iterable(annotation.entities)))
    entity = np.repeat(np.arange(len(annotation.entities)), list(map(len, annotation.entities)))
    mention_tokens = _token_spans(mentions, token_spans)
    edu = np.searchsorted(edus[:, 0], mentions[:, 0], side="right") - 1
    present = (edu >= 0) & (mentions[:, 1] <= edus[:, 1].max(initial=0)) & (mention_tokens[:, 0] < mention_tokens[:, 1])
    present &= np.bincount(entity, present)[entity] > 1
    heads = np.array([-1 if head is None or head >= len(edus) else head for head in annotation.heads[: len(edus)]])
    needs, nothing = _pairs(annotation.needs), np.zeros(0, np.int64)
    return Graph(
        tokens=tokens,
        sentence_starts=starts,
        sentence_spans=sentences[:whole],
        edu_spans=edus,
        edu_tokens=edu_tokens,
        edu_sentence=sentence,
        edu_head=heads.astype(np.int64),
        mention_tokens=mention_tokens[present],
        mention_entity=np.unique(entity[present], return_inverse=True)[1],
        mention_edu=edu[present],
        needs=needs[(needs < len(edus)).all(axis=1)],
        oracle_edus=nothing,
        oracle_sentences=nothing,
    )


def entity_spans(text: str, graph: Graph, encoder: EncoderSpec) -> list[list[Span]]:
    """Each entity's mentions in characters, since a stored graph has only their tokens."""
    entities: list[list[Span]] = [[] for _ in range(graph.entities)]
    if entities:
        firsts = np.flatnonzero(np.diff(graph.edu_sentence, prepend=-1))
        sentences = np.stack([graph.edu_spans[firsts, 0], graph.edu_spans[np.roll(firsts, -1) - 1, 1]], axis=1)
        tokens = _subwords(text, sentences, encoder, None)[1]
        first, last = (graph.mention_tokens - [0, 1]).clip(max=len(tokens) - 1).T
        for entity, start, end in np.stack([graph.mention_entity, tokens[first, 0], tokens[last, 1]], axis=1).tolist():
            entities[entity].append((start, end))
    return entities


def _pairs(spans: list[Span]) -> Ints:
    return np.array(spans, np.int64).reshape(-1, 2)


def _subwords(text: str, sentences: Ints, encoder: EncoderSpec, limit: int | None) -> tuple[Ints, Ints, Ints]:
    """The tokens of whole sentences until `limit` is passed, their characters, and the start tokens' places."""
    plain = plain_text(text)
    tokens: list[int] = []
    spans, starts = [np.zeros((0, 2), np.int64)], []
    for (start, end), (first, last) in zip(sentences, np.searchsorted(plain.starts, sentences), strict=True):
        if limit is not None and len(tokens) > limit:
            break
        encoding = encoder.tokenizer.encode(plain.text[first:last].rstrip(), add_special_tokens=False)
        begins, ends = first + _pairs(encoding.offsets).T
        # A blank that is a token of its own may have no width. It goes with the character after it.
        begins = begins.clip(max=last - 1)
        own = np.stack([plain.starts[begins], plain.ends[np.maximum(ends - 1, begins)]], axis=1)
        starts.append(len(tokens))
        tokens += [encoder.start_id, *encoding.ids, encoder.end_id]
        spans += [_pairs([(start, start)]), own.clip(start, end), _pairs([(end, end)])]
    return np.array(tokens, np.int64), np.concatenate(spans), np.array(starts, np.int64)


def _token_spans(spans: Ints, tokens: Ints) -> Ints:
    """The tokens that overlap each span of characters."""
    first = np.searchsorted(tokens[:, 1], spans[:, 0], side="right")
    return np.stack([first, np.searchsorted(tokens[:, 0], spans[:, 1], side="left")], axis=1)
