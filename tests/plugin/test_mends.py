import sys

import pytest
import torch
from fairseq.models.transformer import TransformerConfig
from fairseq.modules.transformer_layer import TransformerEncoderLayerBase

import fairseq_negsum
from tests.support import tiny
from tests.support.commands import PLUGIN, shell


def test_the_hook_is_idle_until_fairseq_is_imported_and_leaves_dataclasses_as_they_were(tmp_path):
    program = """
import sys
assert "fairseq_negsum_hook" in sys.modules and not {"fairseq_negsum", "fairseq", "torch"} & set(sys.modules)
import dataclasses
before = dict(vars(dataclasses))
import fairseq
assert before == vars(dataclasses) and "fairseq_negsum" not in sys.modules
import fairseq_negsum
fairseq_negsum.register()
fairseq_negsum.register()
print("negcue_summarization" in fairseq.tasks.TASK_REGISTRY)
"""
    (tmp_path / "program.py").write_text(program)
    assert shell(sys.executable, "program.py", cwd=tmp_path).ok().output.endswith("True\n")


def test_encoder_layers_have_no_copies_and_load_checkpoints_that_do():
    fairseq_negsum.register()
    layer = TransformerEncoderLayerBase(TransformerConfig())
    state = layer.state_dict()
    assert "fc1_weight" not in state and not layer.can_use_fastpath
    layer.load_state_dict(state | {"fc1_weight": torch.zeros(1), "fc1.bias": torch.ones_like(layer.fc1.bias)})
    assert layer.fc1.bias.eq(1).all()


@pytest.mark.parametrize("size", [1, 2, 3])
def test_repeated_ngrams_are_blocked_at_the_current_step(size):
    tiny.register()
    from fairseq.ngram_repeat_block import NGramRepeatBlock

    tokens = torch.randint(2, 5, (6, 14), generator=torch.Generator().manual_seed(size))
    for step in range(10):
        buffer = torch.cat([tokens[:, : step + 1], torch.ones(6, 5, dtype=torch.long)], dim=1)
        blocked = NGramRepeatBlock(size, use_extension=False)(buffer, torch.zeros(6, 5), 3, 2, step).isinf()
        for row, own in zip(tokens[:, : step + 1].tolist(), blocked.tolist(), strict=True):
            seen = [row[n : n + size] for n in range(len(row) - size + 1)]
            assert own == [[*row, token][-size:] in seen for token in range(5)]


def test_the_plugin_is_found_from_any_folder_and_through_a_link(tmp_path):
    (tmp_path / "my_link").symlink_to(PLUGIN)
    for name in ("fairseq_negsum", "my_link"):
        flags = f"nowhere --user-dir {name} {tiny.TASK} --arch transformer --batch-size 1 --cpu"
        assert "nowhere: there is no such folder" in shell("fairseq-train", flags, cwd=tmp_path).error()
