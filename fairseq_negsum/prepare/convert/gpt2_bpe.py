"""GPT-2's byte-level BPE, in the numbering and the two files that fairseq's BART uses.

A Hugging Face `vocab.json` is in the order of the model's embeddings. fairseq's `encoder.json` is in
GPT-2's own order: the 256 bytes, the merges, `<|endoftext|>`. `dict.txt` joins the two.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tokenizers import Tokenizer, decoders, models, pre_tokenizers

ENCODER_FILE = "encoder.json"
MERGES_FILE = "vocab.bpe"


def is_byte_level(spec: Mapping[str, Any]) -> bool:
    """`spec` is a parsed `tokenizer.json`."""
    return bool(spec["model"]["type"] == "BPE" and (spec["pre_tokenizer"] or {}).get("type") == "ByteLevel")


def merges_of(spec: Mapping[str, Any]) -> list[tuple[str, str]]:
    pairs = (merge.split(" ") if isinstance(merge, str) else merge for merge in spec["model"]["merges"])
    return [(left, right) for left, right in pairs]


def gpt2_numbers(merges: Sequence[tuple[str, str]], other_tokens: Iterable[str]) -> dict[str, int]:
    tokens = [
        *sorted(pre_tokenizers.ByteLevel.alphabet()),
        *("".join(pair) for pair in merges),
        *other_tokens,
    ]
    return {token: number for number, token in enumerate(dict.fromkeys(tokens))}


def tokenizer_json(numbers: Mapping[str, int], merges: Sequence[tuple[str, str]]) -> str:
    tokenizer = Tokenizer(models.BPE(dict(numbers), list(merges)))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    return str(tokenizer.to_str())


def fairseq_files(tokenizer: str) -> dict[str, bytes]:
    """For fairseq's own `--bpe gpt2`. Nothing for another kind of tokenizer."""
    spec = json.loads(tokenizer)
    if not is_byte_level(spec):
        return {}
    merges = "".join(f"{left} {right}\n" for left, right in merges_of(spec))
    return {
        ENCODER_FILE: json.dumps(spec["model"]["vocab"]).encode(),
        MERGES_FILE: f"#version: 0.2\n{merges}".encode(),
    }
