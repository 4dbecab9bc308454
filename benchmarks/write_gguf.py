"""Writes SmolLM3 as GGUF, one tensor at a time, so that llama.cpp can be the peer in writer_speed.py.

pip install gguf
python -m benchmarks.write_gguf smollm3-bf16.gguf
llama-quantize smollm3-bf16.gguf smollm3-q4_0.gguf Q4_0
"""

import argparse
import json
from pathlib import Path

import gguf
import torch
from huggingface_hub import snapshot_download
from safetensors import safe_open

from fairseq_negsum.writers.loading import PINNED


def write(folder: Path, out: Path) -> None:
    config, writer = json.loads((folder / "config.json").read_bytes()), gguf.GGUFWriter(out, "smollm3")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_tokenizer(writer, folder)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    files = {name: file for file in folder.glob("*.safetensors") for name in safe_open(file, "pt").keys()}  # noqa: SIM118
    for name, file in files.items():
        shape = torch.Size(safe_open(file, "pt").get_slice(name).get_shape())
        kind, size = (gguf.GGMLQuantizationType.BF16, 2) if len(shape) > 1 else (gguf.GGMLQuantizationType.F32, 4)
        writer.add_tensor_info(names.get_name(name, [".weight"]), shape, None, shape.numel() * size, kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for name, file in files.items():
        weight = safe_open(file, "pt").get_tensor(name)
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbours, and transformers a head's halves.
            weight = weight.view(count, 2, -1, weight.size(1)).transpose(1, 2).reshape(weight.shape)
        writer.write_tensor_data((weight.bfloat16().view(torch.int16) if weight.dim() > 1 else weight.float()).numpy())
    writer.close()


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = {id_: (text, gguf.TokenType.NORMAL) for text, id_ in tokenizer["model"]["vocab"].items()}
    for own in tokenizer["added_tokens"]:
        tokens[own["id"]] = own["content"], gguf.TokenType.CONTROL if own["special"] else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smaug-bpe")
    writer.add_token_list([tokens[id_][0] for id_ in range(len(tokens))])
    writer.add_token_types([tokens[id_][1] for id_ in range(len(tokens))])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)  # With the chat template.


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path, help="6.2 GB")
    parser.add_argument("--folder", type=Path, help="the model's files, in place of the hub's")
    arguments = parser.parse_args()
    wanted = ["*.json", "*.jinja", "model*.safetensors"]
    folder = arguments.folder or snapshot_download(PINNED[0], revision=PINNED[1], allow_patterns=wanted)
    write(Path(folder), arguments.out)
