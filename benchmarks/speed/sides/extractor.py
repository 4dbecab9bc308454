"""usage: extractor FOLDER. Steps with and without the graph, in turn on each batch, in one process."""

import json
import sys
import time

import torch

import fairseq_negsum

fairseq_negsum.register()
from fairseq_negsum.extractor.above_encoder import Extractor  # noqa: E402
from fairseq_negsum.extractor.graph_batch import batch_graphs  # noqa: E402
from fairseq_negsum.extractor.settings import ExtractorSettings  # noqa: E402
from fairseq_negsum.extractor.text_encoder import TextEncoder  # noqa: E402
from fairseq_negsum.plugin.data.document_folder import DocumentFolder, DocumentSplit  # noqa: E402

BATCH, BATCHES, WINDOW = 2, 6, 256

folder = DocumentFolder(sys.argv[1])
split, encoder = DocumentSplit(folder, "train"), TextEncoder(folder.encoder, WINDOW, pretrained=True).train()
extractor = Extractor(encoder.width, ExtractorSettings(node_features=True))
seconds = {"encoder": 0.0, "graph": 0.0}
for number in range(BATCHES + 1):
    graphs = [split.graph(index) for index in range(number * BATCH, (number + 1) * BATCH)]
    tokens = torch.cat([torch.from_numpy(graph.tokens) for graph in graphs])
    starts = batch_graphs(graphs)["token"].is_start.nonzero()[:, 0]
    for name in list(seconds)[:: -1 if number % 2 else 1]:
        start = time.perf_counter()
        states = encoder(tokens, [len(graph.tokens) for graph in graphs], starts)
        (states if name == "encoder" else extractor(states, tokens, batch_graphs(graphs))).sum().backward()
        seconds[name] += (time.perf_counter() - start) * (number > 0)  # The first batch warms up.
print(json.dumps(seconds))
