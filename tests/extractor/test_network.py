import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional

from fairseq_negsum.extractor.above_encoder import Extractor
from fairseq_negsum.extractor.encoder_spec import EncoderSpec
from fairseq_negsum.extractor.graph import build_graph
from fairseq_negsum.extractor.graph_batch import batch_graphs
from fairseq_negsum.extractor.graph_layers import GraphAttention, SpanPooling
from fairseq_negsum.extractor.settings import ExtractorSettings
from fairseq_negsum.extractor.text_encoder import TextEncoder
from tests.support import documents

SMALL = ExtractorSettings(heads=2, head_size=4, span_hidden=5, dropout=0.0)
VARIANTS = [
    {},
    {"node_features": True},
    {"discourse_edges": False},
    {"coreference_edges": False},
    {"sentence_edges": False},
    {"iterations": 0},
    {"iterations": 0, "sentences_as_units": True},
    {"sentences_as_units": True, "node_features": True},
    {"sentences_as_units": True, "sentence_edges": False},
    {"layer": "gatv2"},
    {"layer": "hgt"},
    {"layer": "hgt", "sentence_edges": False},
    {"layer": "hgt", "discourse_edges": False, "sentences_as_units": True},
]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def spec(encoder):
    return EncoderSpec.fetch(str(encoder))


def graphs_of(spec, count, seed=0, limit=None):
    texts, chance = (record["article"] for record in documents.reports(count, seed)), random.Random(seed)
    return [build_graph(text, documents.random_annotation(text, chance), spec, limit) for text in texts]


def dense_pooling(layer, h):
    alpha = torch.relu(h @ layer.w_1.weight.T + layer.w_1.bias) @ layer.v_2.weight[0]
    return alpha.softmax(dim=0) @ h


def dense_attention(layer, h, edges):
    rows = []
    for i in range(len(h)):
        neighbours, heads = [j for j, to in edges if to == i], []
        for head in range(layer.heads):
            q, k, v = (w.weight.view(layer.heads, layer.head_size, -1)[head] for w in (layer.w_q, layer.w_k, layer.w_v))
            w_a, total = layer.w_a[:, head].flatten(), h.new_zeros(layer.head_size)
            if neighbours:
                alpha = torch.stack([w_a @ torch.cat([q @ h[i], k @ h[j]]) for j in neighbours])
                total = functional.leaky_relu(alpha, 0.2).softmax(dim=0) @ (h[neighbours] @ v.T)
            heads.append(total)
        rows.append(layer.w_t.weight @ (functional.elu(torch.cat(heads)) + h[i]))
    return torch.stack(rows)


def assert_same_with_gradients(ours, dense, inputs):
    torch.testing.assert_close(ours, dense, atol=1e-5, rtol=1e-4)
    weights = torch.randn_like(ours)
    gradients = (torch.autograd.grad((x * weights).sum(), inputs, materialize_grads=True) for x in (ours, dense))
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)


def test_equations_1_to_3():
    layer, h = SpanPooling(6, 4), torch.randn(7, 6, requires_grad=True)
    nodes = [[0, 1, 2], [3], [2, 5, 6]]
    members = torch.tensor([(token, n) for n, tokens in enumerate(nodes) for token in tokens]).T
    dense = torch.stack([dense_pooling(layer, h[tokens]) for tokens in nodes])
    assert_same_with_gradients(layer(h, members, 3), dense, [h, *layer.parameters()])


@pytest.mark.parametrize("edges", [[], [(0, 1), (2, 1), (3, 1), (1, 0), (2, 0), (4, 2)]])
def test_equations_4_to_6(edges):
    layer, h = GraphAttention(2, 3), torch.randn(5, 6, requires_grad=True)
    torch.nn.init.normal_(layer.w_t.weight)
    ours = layer(h, torch.tensor(edges, dtype=torch.long).reshape(-1, 2).T)
    assert_same_with_gradients(ours, dense_attention(layer, h, edges), [h, *layer.parameters()])


def test_the_whole_extractor_and_equation_7(spec):
    (graph,), model = graphs_of(spec, 1, limit=36), Extractor(6, SMALL)
    h = torch.randn(len(graph.tokens), 6, requires_grad=True)
    edus, sentences = len(graph.edu_spans), len(graph.sentence_spans)
    assert graph.entities > 0
    nodes = [dense_pooling(model.edu_pooling, h[a:b]) for a, b in graph.edu_tokens]
    nodes += list(h[graph.sentence_starts[:sentences]])
    for entity in range(graph.entities):
        tokens = sorted({t for a, b in graph.mention_tokens[graph.mention_entity == entity] for t in range(a, b)})
        nodes.append(dense_pooling(model.entity_pooling, h[tokens]))
    both_ways = {(edu, edus + s) for edu, s in enumerate(graph.edu_sentence) if s < sentences}
    both_ways |= set(zip(graph.mention_edu, edus + sentences + graph.mention_entity, strict=True))
    edges = [
        *both_ways,
        *((b, a) for a, b in both_ways),
        *((e, head) for e, head in enumerate(graph.edu_head) if head >= 0),
    ]
    dense = model.projection(torch.stack(nodes))
    for _ in range(3):
        dense = dense_attention(model.graph, dense, edges)
    dense = torch.sigmoid(dense[:edus] @ model.prediction.weight[0] + model.prediction.bias)
    ours = model(h, torch.from_numpy(graph.tokens), batch_graphs([graph])).sigmoid()
    assert_same_with_gradients(ours, dense, [h, *model.parameters()])


def scores(encoder, model, graphs):
    tokens, batch = torch.from_numpy(np.concatenate([graph.tokens for graph in graphs])), batch_graphs(graphs)
    states = encoder(tokens, [len(graph.tokens) for graph in graphs], batch["token"].is_start.nonzero()[:, 0])
    return model(states, tokens, batch)


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_an_article_scores_the_same_alone_and_in_a_batch(spec, variant):
    encoder, model = TextEncoder(spec, 16, pretrained=True).eval(), Extractor(16, replace(SMALL, **variant))
    graphs = [*graphs_of(spec, 2), *graphs_of(spec, 2, seed=1, limit=9)]
    together = scores(encoder, model, graphs)
    torch.testing.assert_close(together, torch.cat([scores(encoder, model, [graph]) for graph in graphs]))
    assert sum(model.unit_counts(batch_graphs(graphs))) == len(together)
    together.sum().backward()
    assert all(parameter.grad is not None for parameter in (*encoder.parameters(), *model.parameters()))


def test_windows_hold_whole_sentences_where_they_can(spec):
    encoder, tokens = TextEncoder(spec, 8, pretrained=True).eval(), torch.arange(4, 28)
    expected = [encoder.model(window[None]).last_hidden_state[0] for window in tokens.split([7, 8, 6, 3])]
    torch.testing.assert_close(encoder(tokens, [21, 3], torch.tensor([0, 3, 7, 18, 21])), torch.cat(expected))


def test_longformer_reads_it_whole_with_global_attention_on_the_start_tokens(tmp_path):
    spec = EncoderSpec.fetch(str(documents.save_encoder(tmp_path, "longformer", 1030, attention_window=4)))
    encoder, graphs = TextEncoder(spec, pretrained=True).eval(), graphs_of(spec, 2)
    assert (type(encoder.model).__name__, encoder.window) == ("LongformerModel", 1029)
    tokens, starts = torch.from_numpy(graphs[0].tokens), torch.from_numpy(graphs[0].sentence_starts)
    ours = encoder(tokens, [len(tokens)], starts)
    is_start = (tokens == spec.start_id).long()[None]
    torch.testing.assert_close(ours, encoder.model(tokens[None], global_attention_mask=is_start).last_hidden_state[0])
    assert not torch.allclose(ours, encoder.model(tokens[None]).last_hidden_state[0], atol=1e-3)
    model = Extractor(16, SMALL)
    together = scores(encoder, model, graphs)
    torch.testing.assert_close(together, torch.cat([scores(encoder, model, [graph]) for graph in graphs]))
    together.sum().backward()
    assert all(parameter.grad is not None for parameter in encoder.parameters())


@pytest.mark.parametrize("kind", ["discourse", "coreference", "sentence"])
def test_a_task_that_only_the_edges_can_solve(spec, kind):
    """One EDU is marked. The model must find the others that this kind of edge joins to it."""

    def example(seed):
        graphs, states, labels = graphs_of(spec, 24, seed), [], []
        for graph in graphs:
            marked = graph.mention_edu[0] if kind == "coreference" else seed % len(graph.edu_spans)
            own = torch.zeros(len(graph.tokens), 2)
            own[slice(*graph.edu_tokens[marked]), 0] = 4
            entities = graph.mention_entity[graph.mention_edu == marked]
            joined = {
                "discourse": [graph.edu_head[marked]],
                "coreference": graph.mention_edu[np.isin(graph.mention_entity, entities)],
                "sentence": np.flatnonzero(graph.edu_sentence == graph.edu_sentence[marked]),
            }[kind]
            edus = np.arange(len(graph.edu_spans))
            states.append(own)
            labels.append(torch.from_numpy(np.isin(edus, joined) & (edus != marked)))
        return (torch.cat(states), None, batch_graphs(graphs)), torch.cat(labels)

    def f1_after_training(**edges):
        torch.manual_seed(0)
        model = Extractor(2, replace(SMALL, head_size=8, iterations=2, **edges))
        optimizer = torch.optim.Adam(model.parameters(), 0.03)
        for step in range(80):
            inputs, labels = training[step % len(training)]
            optimizer.zero_grad()
            functional.binary_cross_entropy_with_logits(model(*inputs), labels.float()).backward()
            optimizer.step()
        found = model(*unseen[0]) > 0
        return 2 * (found & unseen[1]).sum() / (found.sum() + unseen[1].sum())

    *training, unseen = map(example, range(5))
    none = dict.fromkeys(["discourse_edges", "coreference_edges", "sentence_edges"], False)
    assert f1_after_training(**none | {f"{kind}_edges": True}) > 0.95
    assert f1_after_training(**{f"{kind}_edges": False}) < 0.5
