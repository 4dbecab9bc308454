"""Possible mentions. Each is known by its head word, and finds its two ends only once it is in an entity."""

from dataclasses import dataclass

import numpy as np

from fairseq_negsum.discourse.analysis import NOUNS, Analysis, Bools
from fairseq_negsum.discourse.builtin.chooser import Ensemble, Problem, bucket, joined
from fairseq_negsum.text.plain_text import Ints

_REACH = 32


@dataclass(frozen=True)
class Mentions:
    head: Ints
    is_list: Bools
    """The whole of "A and B", whose head is A's too."""

    def __len__(self) -> int:
        return len(self.head)

    def take(self, chosen: Ints) -> "Mentions":
        return Mentions(self.head[chosen], self.is_list[chosen])


def find_mentions(tokens: Analysis) -> Mentions:
    t = tokens
    is_name, modifies = t.has_tag("NNP NNPS"), t.has_dep("compound amod nmod")
    ends_entity = (t.entity_type > 0) & (np.roll(t.starts_entity, -1) | (np.roll(t.entity_type, -1) == 0))
    nouns = t.has_tag(NOUNS) & (~modifies | (is_name & (ends_entity | ~is_name[t.head])))
    stands_alone = t.has_dep("nsubj nsubjpass dobj pobj attr appos npadvmod conj")
    years = t.has_tag("CD") & t.has_entity_type("DATE") & ends_entity
    heads = np.flatnonzero(nouns | years | t.has_tag("PRP PRP$") | (t.has_tag("DT CD") & stands_alone))
    lists = heads[(t.first_child(t.has_dep("conj"))[heads] >= 0) & ~t.has_dep("conj")[heads]]
    order = np.argsort(np.concatenate([lists, heads]), kind="stable")
    return Mentions(np.concatenate([lists, heads])[order], order < len(lists))


def find_ends(chooser: Ensemble, tokens: Analysis, mentions: Mentions) -> tuple[Ints, Ints]:
    """The first and the last token of each mention."""
    posed = problem(tokens, mentions)
    chosen = np.take_along_axis(posed.candidates, chooser.probabilities(posed).argmax(axis=1)[:, None], axis=1)
    return chosen[: len(mentions), 0], chosen[len(mentions) :, 0]


def problem(tokens: Analysis, mentions: Mentions) -> Problem:
    """First each mention chooses its first token, and then each its last."""
    t = tokens
    head, is_list = np.tile(mentions.head, 2)[:, None], np.tile(mentions.is_list, 2)[:, None]
    forward = np.repeat([0, 1], len(mentions))[:, None]
    step, steps = 2 * forward - 1, np.arange(_REACH)
    end = (head + step * steps).clip(0, len(t) - 1)
    beyond = (end + step).clip(0, len(t) - 1)
    edge = np.where(forward, t.right[head], t.left[head])
    past = (end - edge) * step
    candidates = np.where((end == head + step * steps) & (past <= np.where(forward, 10, 4)), end, -1)

    def branch(token: Ints) -> Ints:
        """The child of the head that each token is under, or the head itself."""
        for _ in range(8):
            token = np.where((t.head[token] == head) | (token == head), token, t.head[token])
        return np.where(t.head[token] == head, token, head)

    inner, outer = branch(end), branch(beyond)
    commas = np.cumsum(t.has_tag(", : -LRB-")[end], axis=1)
    brackets = np.cumsum(t.has_tag("-LRB- ``")[end] * 1 - t.has_tag("-RRB- ''")[end], axis=1)
    same_entity = (t.entity_type[end] > 0) & (t.entity_type[end] == t.entity_type[beyond])
    pair_features = [
        bucket(steps) * 2 + forward,
        (past.clip(-3, 3) + 3) * 4 + forward * 2 + is_list,
        (inner != outer) * 4 + forward * 2 + is_list,
        np.where(inner == head, 0, t.dep[inner]),
        np.where(outer == head, 0, t.dep[outer]),
        np.where(forward, t.tag[beyond], 0),
        np.where(forward, 0, t.tag[beyond]),
        commas.clip(max=3) * 4 + (brackets != 0) * 2 + same_entity,
        np.logical_or.accumulate(t.has_dep("conj cc")[inner] & (inner != head), axis=1) * 2 + is_list,
        np.logical_or.accumulate(t.has_dep("appos")[inner] & (inner != head), axis=1) * 2
        + (t.sentence[end] != t.sentence[head]),
    ]
    features = [t.word, t.tag, t.dep, t.entity_type, joined(t.tag, t.tag[t.near(t.index, 1)])]
    return Problem(features, t.vectors, head[:, 0], candidates, pair_features)
