"""Articles with their graphs and oracle labels."""

from typing import Any, NamedTuple

import numpy as np
import torch
from fairseq.data import FairseqDataset
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fairseq_negsum.extractor.graph import Graph
from fairseq_negsum.extractor.wording import one_line
from fairseq_negsum.plugin.data.dictionary import ByteDictionary
from fairseq_negsum.plugin.data.document_folder import DocumentSplit
from fairseq_negsum.text.plain_text import Ints
from fairseq_negsum.text.records import SECTIONS


class Example(NamedTuple):
    id: int
    graph: Graph
    summary: str
    sections: dict[str, list[int]]


class GraphDataset(FairseqDataset):
    def __init__(self, split: DocumentSplit, dictionary: ByteDictionary) -> None:
        self.split, self._dictionary = split, dictionary
        self.batch_tokens = int(split.sizes.max())
        """An article that is longer than --max-tokens counts as this many, and so makes a batch by itself."""

    def __len__(self) -> int:
        return len(self.split)

    def __getitem__(self, index: int) -> Example:
        record = self.split.record(index)
        return Example(int(index), self.split.graph(index), record["summary"], record.get("sections", {}))

    def num_tokens_vec(self, indices: Ints) -> Ints:
        return np.minimum(self.split.sizes[indices], self.batch_tokens)

    def num_tokens(self, index: int) -> int:
        return min(int(self.split.sizes[index]), self.batch_tokens)

    def size(self, index: int) -> int:
        return self.num_tokens(index)

    def ordered_indices(self) -> Ints:
        """Shuffled, with fairseq's seed. The encoder sorts its windows, so sorting here would save nothing."""
        return np.random.permutation(len(self)).astype(np.int64)

    def collater(self, samples: list[Example]) -> dict[str, Any]:
        from fairseq_negsum.extractor.graph_batch import batch_graphs  # Dialogues need no torch-geometric.

        if not samples:
            return {}  # A worker with no batch left. fairseq gives it a dummy one.
        graphs, pad = [example.graph for example in samples], self._dictionary.pad()
        lengths = torch.tensor([len(graph.tokens) for graph in graphs])
        targets = [self._dictionary.tokens(one_line(example.summary.splitlines())) for example in samples]
        return {
            "id": torch.tensor([example.id for example in samples]),
            "split": self.split.name,
            "nsentences": len(samples),
            "ntokens": int(lengths.sum()),
            "net_input": {
                "src_tokens": pad_sequence([torch.from_numpy(g.tokens) for g in graphs], True, pad),
                "src_lengths": lengths,
                "graph": batch_graphs(graphs),
            },
            "target": pad_sequence(targets, True, pad) if self.split.labelled else None,
            "edu_labels": torch.cat([_labels(len(g.edu_spans), g.oracle_edus) for g in graphs]),
            "sentence_labels": torch.cat([_labels(len(g.sentence_spans), g.oracle_sentences) for g in graphs]),
            "section_labels": torch.cat(list(map(_section_labels, samples))),
        }


def _section_labels(example: Example) -> Tensor:
    """(EDUs, sections). Where the corpus does not mark a section, -1 says that a line of the extract may be in it."""
    labels = -_labels(len(example.graph.edu_spans), example.graph.oracle_edus).long()[:, None].repeat(1, len(SECTIONS))
    for name, chosen in example.sections.items():
        labels[:, SECTIONS.index(name)] = _labels(len(labels), np.array(chosen))
    return labels


def _labels(count: int, chosen: Ints) -> Tensor:
    return torch.from_numpy(np.isin(np.arange(count), chosen))
