"""Writes the network inside an `hf_seq2seq` checkpoint as a transformers folder."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from fairseq_negsum.base.hub import quiet_transformers
from fairseq_negsum.plugin.data.base_model import BaseModel
from fairseq_negsum.text.vocabulary import Vocabulary
from fairseq_negsum.writers.seq2seq.settings import Search, generation_settings


def write_unwrapped(network: Any, base: BaseModel, vocabulary: Vocabulary, folder: Path, search: Search) -> None:
    """Of the base model's generation settings only its ids stay, since fairseq-generate knows no others."""
    bos, pad, eos = (base.rows[id_] for id_ in (vocabulary.bos, vocabulary.pad, vocabulary.eos))
    most = min(search.max_len, base.target_positions - 2)
    network.generation_config = quiet_transformers().GenerationConfig(
        **generation_settings(replace(search, min_len=min(search.min_len, most), max_len=most)),
        bos_token_id=bos,
        pad_token_id=eos if pad is None else pad,
        eos_token_id=eos,
        decoder_start_token_id=base.start,
        forced_bos_token_id=next((base.rows[id_] for id_ in vocabulary.forced), None),
        forced_eos_token_id=eos,
        suppress_tokens=None if pad is None else [pad],
        early_stopping=search.beam > 1 or None,
    )
    network.save_pretrained(folder, max_shard_size="1000GB")
    base.write_files(folder)
