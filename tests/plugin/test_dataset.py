import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum.plugin.data.paired_negative_dataset import Negatives, PairedNegativeDataset

USELESS = [2]
sequences = st.lists(st.integers(4, 5), min_size=1, max_size=12).map(lambda ids: [0, *ids, 2])
negatives = st.one_of(st.just(USELESS), sequences)
examples = st.lists(st.tuples(sequences, sequences, negatives, negatives), min_size=1, max_size=8)


def unpadded(row):
    return [token for token in row.tolist() if token != 1]


@given(examples, st.integers(3, 30))
def test_batches_keep_negatives_with_their_dialogues_and_within_the_limit(rows, limit):
    sources, targets, *cues = ([torch.tensor(tokens) for tokens in column] for column in zip(*rows, strict=True))
    dataset = PairedNegativeDataset(sources, targets, Negatives(dict(zip("ab", cues, strict=True))), pad=1)
    assert dataset.truncate(limit, limit) == sum(max(len(row[0]), len(row[1])) > limit for row in rows)
    assert dataset.truncate(limit, limit) == 0

    def cut(tokens):
        return [*tokens[:-1][: limit - 1], 2]

    seen = []
    for indices in dataset.batch_by_size(dataset.ordered_indices(), max_tokens=limit):
        batch = dataset.collater([dataset[index] for index in indices])
        ids = batch["id"].tolist()
        seen += ids
        assert list(map(unpadded, batch["net_input"]["src_tokens"])) == [cut(rows[id_][0]) for id_ in ids]
        found = []
        for part in batch["negatives"]:
            assert list(map(unpadded, part["target"])) == list(map(unpadded, batch["target"][part["rows"]]))
            pairs = zip(part["rows"], part["net_input"]["src_tokens"], strict=True)
            found += [(ids[row], unpadded(tokens)) for row, tokens in pairs]
        usable = [(id_, cut(n)) for id_ in ids for n in rows[id_][2:] if n != USELESS and cut(n) != cut(rows[id_][0])]
        assert sorted(found) == sorted(usable)
        assert batch["useless_negatives"] == 2 * len(ids) - len(usable)
        for part in (batch, *batch["negatives"]):
            assert max(part["net_input"]["src_tokens"].numel(), part["target"].numel()) <= limit
            assert np.all(np.diff(part["net_input"]["src_lengths"].numpy()) <= 0)
            shifted = [[2, *unpadded(target)[:-1]] for target in part["target"]]
            assert list(map(unpadded, part["net_input"]["prev_output_tokens"])) == shifted
    assert sorted(seen) == list(range(len(rows)))
