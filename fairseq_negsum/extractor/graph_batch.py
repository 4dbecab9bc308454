"""Several articles' graphs as one disjoint graph, in tensors."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
import torch
from torch import Tensor

from fairseq_negsum.extractor.graph import Graph
from fairseq_negsum.text.plain_text import Ints


class GraphBatch(TypedDict):
    """Tokens, EDUs, sentences and entities are each numbered through the whole batch, from 0."""

    sentence_starts: Tensor
    """Every start token, also that of a cut sentence."""
    sentence_tokens: Tensor
    """(2, members): a token, and the node that it is part of. Likewise the next two."""
    edu_tokens: Tensor
    entity_tokens: Tensor
    sentence_start: Tensor
    """(sentences,): each node's start token."""
    sentence_places: Tensor
    """(sentences, 4): its article, its sentence's number there, its own number, and its number in the sentence."""
    edu_places: Tensor
    entities: int
    discourse_edges: Tensor
    """(2, edges): a dependent EDU and its head."""
    coreference_edges: Tensor
    """(2, edges): an EDU and an entity."""
    sentence_edges: Tensor
    """(2, edges): an EDU and its sentence."""


def batch_graphs(graphs: Sequence[Graph]) -> GraphBatch:
    parts: dict[str, list[Ints]] = {}
    token = edu = sentence = entity = 0
    for article, graph in enumerate(graphs):
        edus, sentences = np.arange(len(graph.edu_spans)), np.arange(len(graph.sentence_spans))
        bounds = np.append(graph.sentence_starts, len(graph.tokens))
        sentence_tokens = np.stack([bounds[:-1], bounds[1:]], axis=1)[sentences]
        in_sentence = edus - np.searchsorted(graph.edu_sentence, graph.edu_sentence)
        own = {
            "sentence_starts": graph.sentence_starts + token,
            "sentence_tokens": _members(sentence_tokens + token, sentences + sentence),
            "edu_tokens": _members(graph.edu_tokens + token, edus + edu),
            # Nested mentions of one entity share tokens, which count once.
            "entity_tokens": _unique(_members(graph.mention_tokens + token, graph.mention_entity + entity)),
            "sentence_start": sentence_tokens[:, 0] + token,
            "sentence_places": np.stack([sentences * 0 + article, sentences, sentences, sentences * 0]),
            "edu_places": np.stack([edus * 0 + article, graph.edu_sentence, edus, in_sentence]),
            "discourse_edges": np.stack([edus, graph.edu_head])[:, graph.edu_head >= 0] + edu,
            "coreference_edges": _unique(np.stack([graph.mention_edu + edu, graph.mention_entity + entity])),
            "sentence_edges": np.stack([edus + edu, graph.edu_sentence + sentence])[
                :, graph.edu_sentence < len(sentences)
            ],
        }
        for name, part in own.items():
            parts.setdefault(name, []).append(part)
        token, edu = token + len(graph.tokens), edu + len(edus)
        sentence, entity = sentence + len(sentences), entity + graph.entities
    tensors = {name: torch.from_numpy(np.concatenate(part, axis=-1)) for name, part in parts.items()}
    places = {name: tensors[name].T for name in ("sentence_places", "edu_places")}
    return GraphBatch(**tensors | places, entities=entity)  # type: ignore[typeddict-item, no-any-return]


def _members(spans: Ints, nodes: Ints) -> Ints:
    lengths = spans[:, 1] - spans[:, 0]
    tokens = np.arange(lengths.sum()) + np.repeat(spans[:, 1] - np.cumsum(lengths), lengths)
    return np.stack([tokens, np.repeat(nodes, lengths)])


def _unique(pairs: Ints) -> Ints:
    base = pairs[1].max(initial=0) + 1
    return np.stack(np.divmod(np.unique(pairs[0] * base + pairs[1]), base))
