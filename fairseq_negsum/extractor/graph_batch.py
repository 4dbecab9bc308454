"""Articles' graphs as torch-geometric holds them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch_geometric.data import Batch, HeteroData

from fairseq_negsum.extractor.graph import Graph
from fairseq_negsum.text.plain_text import Ints


def batch_graphs(graphs: Sequence[Graph]) -> Batch:
    """One disjoint graph. A node's `batch` is its article."""
    return Batch.from_data_list(list(map(hetero_data, graphs)))


def hetero_data(graph: Graph) -> HeteroData:
    """A node's `places` are its sentence's number, its own, and its number in the sentence.

    A sentence that the limit cut has no node, but a token that `is_start`.
    """
    edus, sentences = np.arange(len(graph.edu_spans)), np.arange(len(graph.sentence_spans))
    bounds = np.append(graph.sentence_starts, len(graph.tokens))
    sentence_tokens = np.stack([bounds[:-1], bounds[1:]], axis=1)[sentences]
    in_sentence = edus - np.searchsorted(graph.edu_sentence, graph.edu_sentence)
    data = HeteroData()
    for name, own in (("token", graph.tokens), ("edu", edus), ("sentence", sentences)):
        data[name].num_nodes = len(own)
    data["entity"].num_nodes = graph.entities
    data["token"].is_start = torch.from_numpy(np.isin(np.arange(len(graph.tokens)), graph.sentence_starts))
    data["edu"].places = torch.from_numpy(np.stack([graph.edu_sentence, edus, in_sentence], axis=1))
    data["sentence"].places = torch.from_numpy(np.stack([sentences, sentences, sentences * 0], axis=1))
    edges = {
        ("token", "starts", "sentence"): np.stack([sentence_tokens[:, 0], sentences]),
        ("token", "in", "sentence"): _members(sentence_tokens, sentences),
        ("token", "in", "edu"): _members(graph.edu_tokens, edus),
        # Nested mentions of one entity share tokens, which count once.
        ("token", "in", "entity"): _unique(_members(graph.mention_tokens, graph.mention_entity)),
        ("edu", "depends", "edu"): np.stack([edus, graph.edu_head])[:, graph.edu_head >= 0],
        ("edu", "in", "sentence"): np.stack([edus, graph.edu_sentence])[:, graph.edu_sentence < len(sentences)],
        ("edu", "mentions", "entity"): _unique(np.stack([graph.mention_edu, graph.mention_entity])),
    }
    for kind, pairs in edges.items():
        data[kind].edge_index = torch.from_numpy(pairs)
    return data


def _members(spans: Ints, nodes: Ints) -> Ints:
    lengths = spans[:, 1] - spans[:, 0]
    tokens = np.arange(lengths.sum()) + np.repeat(spans[:, 1] - np.cumsum(lengths), lengths)
    return np.stack([tokens, np.repeat(nodes, lengths)])


def _unique(pairs: Ints) -> Ints:
    base = pairs[1].max(initial=0) + 1
    return np.stack(np.divmod(np.unique(pairs[0] * base + pairs[1]), base))
